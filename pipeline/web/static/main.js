// Shows the view that the address names. A view is built once for its `identity` and day, and then only updated.

import { here, link, param } from "./address.js";
import { get, region } from "./api.js";
import { dayPicker } from "./days.js";
import { h } from "./dom.js";
import { empty, heading, syncFilters } from "./parts.js";
import { consoleView, lastQuery } from "./views/console.js";
import { dependenciesView, packageView } from "./views/dependencies.js";
import { entityView, passageView } from "./views/documents.js";
import { fileView } from "./views/file.js";
import { flowsView } from "./views/flows.js";
import { historyView } from "./views/history.js";
import { hotspotsView } from "./views/hotspots.js";
import { overview } from "./views/overview.js";
import { rulesView } from "./views/rules.js";
import { MOST_SYMBOLS, searchView, startFinder } from "./views/search.js";
import { symbolHelp, symbolView } from "./views/symbol.js";
import { trendsView } from "./views/trends.js";

const lake = () => get("lake");
const nothing = async () => null;
// `ofDay` has the values of the address that mean nothing on another day. `help` is shown below a failure.
const VIEWS = new Map(Object.entries({
  "": { identity: ["repo"], load: lake, make: overview, ofDay: ["community"] },
  search: { identity: ["q"], load: ({ q }) => get("search", { q: q || " ", limit: MOST_SYMBOLS }), make: searchView },
  symbol: { identity: ["name", "repo"], load: (values) => get("symbol", values), make: symbolView, help: symbolHelp, ofDay: ["line", "of"] },
  file: { identity: ["repo", "path", "line"], load: (values) => get("file", values), make: fileView },
  passage: { identity: ["chunk_id", "path", "containing"], load: (values) => get("passage", values), make: passageView },
  entity: { identity: ["name"], load: (values) => get("entity", values), make: entityView },
  trends: { identity: [], load: () => Promise.all([lake(), get("trends")]), make: trendsView, ofDay: ["day", "series"] },
  hotspots: { identity: ["repo"], load: lake, make: hotspotsView },
  dependencies: { identity: ["repo"], load: lake, make: dependenciesView },
  package: { identity: ["ecosystem", "name"], load: (values) => get("package", values), make: packageView, tab: "dependencies" },
  rules: { identity: ["repo"], load: lake, make: rulesView },
  flows: { identity: ["project"], load: lake, make: flowsView, ofDay: ["start", "opened", "closed"] },
  history: { identity: ["repo"], load: lake, make: historyView, ofDay: ["before", "after", "shown"] },
  console: { identity: [], load: nothing, make: consoleView, ofDay: ["day"] },
}));
const MISSING = {
  identity: [],
  load: nothing,
  make: () => ({ content: [heading("Not found"), empty("There is no such view", h("a", { href: link("") }, "Go to the overview"))] }),
};

const viewOf = (name) => VIEWS.get(name) ?? MISSING;
const showDay = dayPicker(() => ["offset", ...(viewOf(here().view).ofDay ?? [])]);
let current, identity;

const page = region(({ view, values }) => viewOf(view).load(values), (answer, { view }) => {
  current = viewOf(view).make(answer);
  identity = JSON.stringify(wanted()); // the view may have written its defaults into the address
  current.update?.();
  scrollTo(0, 0);
  return current.content;
}, document.querySelector("main"), (error, { view, values }) => viewOf(view).help?.(error, values));

function wanted() {
  const { view } = here();
  return { view, values: Object.fromEntries([...viewOf(view).identity, "at"].map((name) => [name, param(name)])) };
}

function route() {
  const { view } = here();
  showDay();
  syncFilters();
  document.querySelector("[data-home]").href = link("");
  for (const tab of document.querySelectorAll("[data-view]")) {
    tab.ariaCurrent = tab.dataset.view === (viewOf(view).tab ?? view) ? "page" : null;
    tab.href = link(tab.dataset.view, tab.dataset.view === "console" ? lastQuery() : {});
  }
  if (identity === JSON.stringify(wanted())) return current?.update?.();
  identity = JSON.stringify(wanted());
  current = null;
  document.title = "codelake";
  page.show(wanted(), true);
}

function startTheme() {
  const root = document.documentElement;
  root.dataset.theme = localStorage.theme ?? "";
  document.getElementById("theme").addEventListener("click", () => {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
  });
}

addEventListener("hashchange", route);
document.getElementById("skip").addEventListener("click", () => (document.querySelector("main textarea") ?? page.element).focus());
startTheme();
startFinder();
route();
