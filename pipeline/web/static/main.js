// Shows the view that the address names. A view is built once for its `identity`, and then only updated.

import { here, link, param } from "./address.js";
import { get, region } from "./api.js";
import { h } from "./dom.js";
import { empty, heading } from "./parts.js";
import { consoleView } from "./views/console.js";
import { entityView, passageView } from "./views/documents.js";
import { flowsView } from "./views/flows.js";
import { historyView } from "./views/history.js";
import { overview } from "./views/overview.js";
import { searchView, startFinder } from "./views/search.js";
import { symbolView } from "./views/symbol.js";

const lake = () => get("lake");
const nothing = async () => null;
const VIEWS = new Map(Object.entries({
  "": { identity: ["repo"], load: lake, make: overview },
  search: { identity: ["q"], load: ({ q }) => get("search", { q: q || " ", limit: 100 }), make: searchView },
  symbol: { identity: ["name", "repo"], load: (values) => get("symbol", values), make: symbolView },
  passage: { identity: ["chunk_id"], load: (values) => get("passage", values), make: passageView },
  entity: { identity: ["name"], load: (values) => get("entity", values), make: entityView },
  flows: { identity: ["project"], load: lake, make: flowsView },
  history: { identity: ["repo"], load: lake, make: historyView },
  console: { identity: [], load: nothing, make: consoleView },
}));
const MISSING = {
  identity: [],
  load: nothing,
  make: () => ({ content: [heading("Not found"), empty("There is no such view", h("a", { href: link("") }, "Go to the overview"))] }),
};

const viewOf = (name) => VIEWS.get(name) ?? MISSING;
let current, identity;

const page = region(({ view, values }) => viewOf(view).load(values), (answer, { view }) => {
  current = viewOf(view).make(answer);
  identity = JSON.stringify(wanted()); // the view may have written its defaults into the address
  current.update?.();
  scrollTo(0, 0);
  return current.content;
}, document.querySelector("main"));

function wanted() {
  const { view } = here();
  return { view, values: Object.fromEntries(viewOf(view).identity.map((name) => [name, param(name)])) };
}

function route() {
  const { view } = here();
  for (const tab of document.querySelectorAll("[data-view]")) tab.ariaCurrent = tab.dataset.view === view ? "page" : null;
  if (identity === JSON.stringify(wanted())) return current?.update?.();
  identity = JSON.stringify(wanted());
  current = null;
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
startTheme();
startFinder();
route();
