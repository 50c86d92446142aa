// Shows the view that the address names. A view is built once for its `identity` and day, and then only updated.

import { here, link, param } from "./address.js";
import { get, region } from "./api.js";
import { dayPicker } from "./days.js";
import { lastQuery } from "./drafts.js";
import { syncFilters } from "./parts.js";
import { MOST_SYMBOLS, startFinder } from "./views/search.js";

const lake = () => get("lake");
const nothing = async () => null;
// `make` names a module in `views/` and its function. `ofDay` has the values of the address that mean nothing on another day.
const VIEWS = new Map(Object.entries({
  "": { identity: ["repo"], load: lake, make: ["overview", "overview"], ofDay: ["community"] },
  search: { identity: ["q"], load: ({ q }) => get("search", { q: q || " ", limit: MOST_SYMBOLS }), make: ["search", "searchView"] },
  symbol: { identity: ["name", "repo"], load: (values) => get("symbol", values), make: ["symbol", "symbolView"], ofDay: ["line", "of"] },
  file: { identity: ["repo", "path", "line"], load: (values) => get("file", values), make: ["file", "fileView"] },
  passage: { identity: ["chunk_id", "path", "containing"], load: (values) => get("passage", values), make: ["documents", "passageView"] },
  entity: { identity: ["name"], load: (values) => get("entity", values), make: ["documents", "entityView"] },
  trends: { identity: [], load: () => Promise.all([lake(), get("trends")]), make: ["trends", "trendsView"], ofDay: ["day", "series"] },
  hotspots: { identity: ["repo"], load: lake, make: ["hotspots", "hotspotsView"] },
  dependencies: { identity: ["repo"], load: lake, make: ["dependencies", "dependenciesView"] },
  package: { identity: ["ecosystem", "name"], load: (values) => get("package", values), make: ["dependencies", "packageView"], tab: "dependencies" },
  rules: { identity: ["repo"], load: lake, make: ["rules", "rulesView"] },
  flows: { identity: ["project"], load: lake, make: ["flows", "flowsView"], ofDay: ["start", "opened", "closed"] },
  history: { identity: ["repo"], load: lake, make: ["history", "historyView"], ofDay: ["before", "after", "shown"] },
  console: { identity: [], load: nothing, make: ["console", "consoleView"], ofDay: ["day"] },
}));
const MISSING = { identity: [], load: nothing, make: ["missing", "missingView"] };

const viewOf = (name) => VIEWS.get(name) ?? MISSING;
const showDay = dayPicker(() => ["offset", ...(viewOf(here().view).ofDay ?? [])]);
let current, identity;

/** A view's code is loaded together with its first answer. Its module may export `help`, to show below a failure. */
async function load({ view, values }) {
  const [file, name] = viewOf(view).make;
  const [code, answer] = await Promise.allSettled([import(`./views/${file}.js`), viewOf(view).load(values)]);
  if (answer.reason) throw Object.assign(answer.reason, { help: code.value?.help });
  if (code.reason) throw new Error("The code of this view did not load. Reload the page.");
  return () => code.value[name](answer.value);
}

const page = region(load, (make) => {
  current = make();
  identity = JSON.stringify(wanted()); // the view may have written its defaults into the address
  current.update?.();
  scrollTo(0, 0);
  return current.content;
}, document.querySelector("main"), (error, { values }) => error.help?.(error, values));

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
