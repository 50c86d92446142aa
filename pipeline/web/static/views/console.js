// SQL and Cypher, with the cookbook, the schema and earlier queries beside them.

import { changed, go, param } from "../address.js";
import { get, keepingFocus, region, shared } from "../api.js";
import { fill, h } from "../dom.js";
import { addRecent, draftAt, isAt, recentQueries, setDraft, setLastQuery } from "../drafts.js";
import { badge, heading, notes, section, tabs } from "../parts.js";
import { queryResult } from "./result.js";

const EXAMPLES = {
  sql: "SELECT edge_type, count(*) AS edges\nFROM edges\nGROUP BY ALL\nORDER BY edges DESC",
  cypher: "MATCH (caller)-[:CALLS]->(callee)\nRETURN caller.symbol, callee.symbol\nLIMIT 20",
};
const FRESH = { show: null, day: null };

export function consoleView() {
  const languages = tabs("language", { sql: "SQL", cypher: "Cypher" }, { ...FRESH, text: null });
  const shelves = tabs("shelf", { cookbook: "Cookbook", schema: "Schema", recent: "Recent" });
  const editor = h("textarea", { "aria-label": "Query", spellcheck: "false", rows: 9, maxlength: 20_000 });
  const result = queryResult(editor), hint = h("span"), reference = shared(() => get("reference"));
  const shelf = region(({ name }) => name !== "recent" && reference(), (found, { name, language }) =>
    (name === "schema" ? drawSchema(found) : name === "recent" ? drawRecent() : drawCookbook(found, language)));
  let place = {}, unrun = null;

  function run() {
    const query = { language: place.language, text: editor.value.trim() };
    if (!query.text) return;
    setDraft(place, null);
    setDraft(query, null);
    addRecent(query);
    if (isAt(place)(query)) return result.show(place, true);
    go({ ...FRESH, ...query });
  }

  /** A link to a query. What was typed and not run is kept, and offered below the editor. */
  const opener = (query, ...content) => h("a.row", {
    href: changed({ ...FRESH, ...query }),
    onclick(event) {
      event.currentTarget.href = changed({ ...FRESH, ...query });
      const typed = draftAt(place)?.trim();
      if (typed && typed !== query.text) addRecent((unrun = { language: place.language, text: typed }));
      setDraft(query, null);
      if (isAt(place)(query)) load();
    },
  }, content);
  const drawCookbook = ({ recipes }, wanted) =>
    recipes.filter(({ language }) => language === wanted).map(({ title, language, text }) => opener({ language, text }, title));
  const drawRecent = () => (recentQueries().length
    ? recentQueries().map((query) => opener(query, h("span.snippet.value", {}, query.text))) : notes(["This tab has run no query yet."]));

  function load() {
    const kept = unrun;
    editor.value = draftAt(place) ?? (place.text || EXAMPLES[place.language]);
    unrun = null;
    const restore = () => {
      setDraft({ language: kept.language, text: "" }, kept.text);
      go({ ...FRESH, language: kept.language, text: null });
    };
    keepingFocus(hint, () => fill(hint, kept ? h("button", { onclick: restore }, "Back to what you typed")
      : [h("kbd", {}, "Ctrl"), " ", h("kbd", {}, "Enter"), " runs it"]));
  }

  editor.addEventListener("input", () => setDraft(place, editor.value));
  editor.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());
  // On a touch screen the keyboard would cover the page, and a user of the day picker wants to stay there.
  if (matchMedia("(pointer: fine)").matches && !document.activeElement.closest("#day")) queueMicrotask(() => editor.focus({ preventScroll: true }));
  return {
    content: h("div.stack", {}, heading("Console", h("span.muted", {}, "Read-only, within 5 seconds and 256 MiB")),
      h("div.split.side-last", {},
        h("div.stack", {}, section("Query", languages.element, editor, h("div.pager", {}, hint, h("button.primary", { onclick: run }, "Run"))), result.element),
        h("aside.side", {}, shelves.element, shelf.element))),
    update() {
      const wanted = { language: param("language") === "cypher" ? "cypher" : "sql", text: param("text", "") };
      if (!isAt(place)(wanted)) {
        // The language's own tab leads back to what the editor holds.
        if (place.language && place.language !== wanted.language) setDraft({ language: place.language, text: "" }, editor.value);
        place = wanted;
        setLastQuery(place);
        load();
      }
      result.show(place);
      languages.show(place.language);
      shelves.show(param("shelf", "cookbook"));
      shelf.show({ name: param("shelf"), language: place.language, recent: param("shelf") === "recent" && recentQueries() });
    },
  };
}

function drawSchema({ entries }) {
  const entry = ({ kind, name, description, columns }) =>
    h("details", {}, h("summary", {}, h("span.name", {}, name), kind === "macro" && badge("macro")),
      h("div.inset", {}, h("p.muted", {}, description), columns.map(({ column, type, meaning }) =>
        h("span.line", { title: meaning }, h("span.name", {}, column), h("span.end", {}, type.split("(")[0].toLowerCase())))));
  const list = h("div", {}, entries.map(entry));
  const holds = (text) => ({ name, columns }) => name.includes(text) || columns.some(({ column }) => column.includes(text));
  const label = "Filter by view or column";
  const oninput = (event) => fill(list, entries.filter(holds(event.target.value.trim().toLowerCase())).map(entry));
  return [h("input", { type: "search", placeholder: label, "aria-label": label, oninput }), list];
}
