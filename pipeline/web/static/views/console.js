// SQL and Cypher, with the cookbook and the schema beside them.

import { changed, param, remember, symbolLink } from "../address.js";
import { get, post, region } from "../api.js";
import { fill, h } from "../dom.js";
import { badge, count, empty, heading, notes, number, section, table, tabs } from "../parts.js";

const EXAMPLES = {
  sql: "SELECT edge_type, count(*) AS edges\nFROM edges\nGROUP BY ALL\nORDER BY edges DESC",
  cypher: "MATCH (caller)-[:CALLS]->(callee)\nRETURN caller.symbol, callee.symbol\nLIMIT 20",
};
const NODE_HASH = /^(node|source|target|caller|handler|route|page)_hash$/;

export function consoleView() {
  const languages = tabs("language", { sql: "SQL", cypher: "Cypher" }, { text: null });
  const shelves = tabs("shelf", { cookbook: "Cookbook", schema: "Schema" });
  const editor = h("textarea", { "aria-label": "Query", spellcheck: "false", rows: 9, maxlength: 20_000 });
  const answer = region((question) => (question.text ? post("query", question) : null), drawTable, h("div.card", { "aria-live": "polite" }));
  const reference = get("reference");
  const shelf = region(() => reference, (found, { name, language }) => (name === "schema" ? drawSchema(found) : drawCookbook(found, language)));
  const drafts = { ...EXAMPLES };
  let language, asked;

  function run() {
    remember({ language, text: (asked = editor.value.trim()) });
    shelves.show(param("shelf", "cookbook"));
    answer.show({ language, text: asked }, true);
  }

  editor.addEventListener("input", () => { drafts[language] = editor.value; });
  editor.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run());
  return {
    content: h("div.stack", {}, heading("Console", h("span.muted", {}, "Read-only, within 5 seconds, 10,000 rows and 256 MiB")),
      h("div.split", {}, h("aside.side", {}, shelves.element, shelf.element),
        h("div.stack", {}, section("Query", languages.element, editor,
          h("div.pager", {}, h("span", {}, h("kbd", {}, "Ctrl"), " ", h("kbd", {}, "Enter"), " runs it"), h("button.primary", { onclick: run }, "Run"))),
        answer.element))),
    update() {
      const wanted = param("language") === "cypher" ? "cypher" : "sql", text = param("text", "");
      if (wanted !== language || text !== asked) {
        [language, asked] = [wanted, text];
        editor.value = drafts[language] = text || drafts[language];
        answer.show({ language, text });
      }
      languages.show(language);
      shelves.show(param("shelf", "cookbook"));
      shelf.show({ name: param("shelf"), language });
    },
  };
}

function drawTable(result) {
  if (!result) return empty("Nothing has run yet", "Write a query, or take one from the cookbook.");
  const { columns, rows, total, seconds } = result;
  const cell = (value, at) => {
    if (value === null) return h("span.muted", {}, "null");
    if (NODE_HASH.test(columns[at]) && typeof value === "string") return h("a.value", { href: symbolLink(value) }, value);
    return h("span.value", {}, typeof value === "object" ? JSON.stringify(value) : String(value));
  };
  const numeric = columns.map((_, at) => rows.every((row) => row[at] === null || typeof row[at] === "number"));
  const shown = rows.length < total ? `, of which the first ${number(rows.length)} are shown` : "";
  return [h("header", {}, h("h2", {}, "Result"), h("span.muted", {}, `${count(total, "row")} in ${seconds.toFixed(2)} s${shown}`)),
    rows.length ? table(columns, rows.map((row) => row.map(cell)), numeric) : empty("No rows"), notes(result.notes)];
}

const drawCookbook = ({ recipes }, language) => recipes.filter((recipe) => recipe.language === language)
  .map(({ title, text }) => h("a.row", { href: changed({ language, text }) }, title));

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
