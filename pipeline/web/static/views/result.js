// The result of a query in the console: its table or chart, ways to take it out, and the place of a mistake.

import { fileLink, go, param, symbolLink } from "../address.js";
import { post, region } from "../api.js";
import { chart } from "../chart.js";
import { copy, copySelectedCells } from "../clipboard.js";
import { fill, h } from "../dom.js";
import { count, empty, notes, number, reveal, section, table, tabs } from "../parts.js";
import { savingHelp } from "../saving.js";

const NODE_HASH = /^(node|source|target|caller|handler|route|page)_hash$/;
const POSITION = /^line (\d+), column (\d+):|\(line (\d+), column (\d+)\)$/; // of Cypher, and of SQL

addEventListener("copy", copySelectedCells);

export function queryResult(editor) {
  const ask = (query, more) => post("query", { ...query, cut: true, ...more });
  let update = null;
  const answer = region((query) => { update = null; return query.text && ask(query); }, (result, query) => {
    if (!result) return h("div.card", {}, empty("Nothing has run yet", "Write a query, or take one from the cookbook."));
    const shapes = tabs("show", { table: "Table", chart: "Chart" }, { day: null }), body = h("div");
    const rows = [result.rows.length ? drawTable(result) : empty("No rows"), notes(result.notes)];
    const draw = result.plot && chart({ onPick: (_, day) => go({ day }) });
    const behind = region(({ on }) => on && ask(query, { on }), (found, { on }) =>
      (found ? section(`Rows of ${on}`, h("span.muted", {}, count(found.total, "row")), drawTable(found)) : null));
    const saving = query.language === "sql" && savingHelp("My trend", { sql: query.text });
    update = () => {
      const isChart = Boolean(draw) && param("show") === "chart";
      if (draw) shapes.show(isChart ? "chart" : "table");
      if (body.dataset.shape !== (body.dataset.shape = String(isChart))) fill(body, isChart ? [draw(result.plot), saving] : rows);
      behind.show({ on: isChart && param("day") }).then(() => isChart && param("day") && reveal(behind.element));
    };
    update();
    return [h("section.card", {}, h("header", {}, h("h2", {}, "Result"), h("span.muted.grow", { role: "status" }, summary(result)), shapes.element),
      result.rows.length > 0 && takeOut(query), body), behind.element];
  }, h("div.stack.result"), (error, { text }) => pointAt(error.message, text, editor));
  return {
    element: answer.element,
    show({ language, text }, again) {
      answer.show({ language, text, at: param("at", "") }, again);
      update?.();
    },
  };
}

function summary({ rows, total, seconds, is_cut }) {
  const shown = rows.length < total ? `, of which the first ${number(rows.length)} are shown` : "";
  return `${is_cut ? "Over " : ""}${count(total, "row")} in ${seconds.toFixed(2)} s${shown}`;
}

function drawTable({ columns, rows }) {
  const [repo, line] = ["repo", "line"].map((name) => columns.indexOf(name));
  const cell = (row) => (value, at) => {
    if (value === null) return h("span.muted.null", {}, "null");
    if (typeof value === "string" && NODE_HASH.test(columns[at])) return h("a.value", { href: symbolLink(value) }, value);
    if (typeof value === "string" && columns[at] === "path" && /^[^_]/.test(row[repo] ?? "")) {
      return h("a.value", { href: fileLink({ repo: row[repo], path: value, line: Number.isInteger(row[line]) ? row[line] : null }) }, value);
    }
    return h("span.value", {}, typeof value === "object" ? JSON.stringify(value) : String(value));
  };
  const numeric = columns.map((_, at) => rows.every((row) => row[at] === null || typeof row[at] === "number"));
  return table(columns, rows.map((row) => row.map(cell(row))), numeric);
}

/** The query runs again for each of these, without the limits of the page. */
function takeOut(query) {
  const outcome = h("span.grow.muted", { role: "status" }, "Every row, up to 1,000,000:");
  const file = (format) => post("download", { ...query, format }, (response) => response.blob());

  async function save(format) {
    const href = URL.createObjectURL(await file(format));
    h("a", { href, download: `result.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  const button = (label, act, done) => h("button.small", {
    async onclick() {
      outcome.textContent = "Running the query…";
      outcome.textContent = await act().then(() => done, ({ message }) => message);
    },
  }, label);
  return h("div.tools", {}, outcome, button("Copy", () => copy(file("tsv").then((blob) => blob.text())), "Copied every row."),
    button("Download CSV", () => save("csv"), "Downloaded every row."), button("Download Parquet", () => save("parquet"), "Downloaded every row."));
}

/** Quotes the line of a mistake, and puts the editor's cursor there. */
function pointAt(message, text, editor) {
  const [line, column] = POSITION.exec(message)?.slice(1).filter(Boolean).map(Number) ?? [];
  const lines = text.split("\n"), own = [...(lines[line - 1] ?? "")];
  if (!line || line > lines.length) return null;
  const before = own.slice(0, column - 1).join(""), rest = own.slice(column - 1).join(""), word = /^(?:[\p{L}\p{N}_]+|.?)/u.exec(rest)[0];
  const start = editor.value.indexOf(text) + [...lines.slice(0, line - 1), before].join("\n").length;
  if (editor.value.trim() === text.trim()) editor.setSelectionRange(start, start + word.length);
  return h("pre.card.code.mistake", {}, h("span.muted", {}, `${line}  `), before.slice(-200), h("mark", {}, word || " "), rest.slice(word.length, 200));
}
