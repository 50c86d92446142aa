// A measure by day, the rows behind one of its points, and the trends that codelake.toml saves.

import { changed, fileLink, go, isDay, link, param, symbolLink } from "../address.js";
import { get, keepingFocus, post, region } from "../api.js";
import { chart } from "../chart.js";
import { fill, h } from "../dom.js";
import { badge, empty, heading, nodeRow, noRepository, notes, number, pager, picker, place, repoPicker, reveal, section, tabs, tail } from "../parts.js";
import { savingHelp } from "../saving.js";

const PAGE = 100, POLL_MS = 1500;
const SPLITS = { repo: "Repository", team: "Team", language: "Language", rule: "Rule", none: "Total" };
const RANGES = [["", "All days"], ["30", "Last 30 days"], ["90", "Last 90 days"], ["365", "Last year"]];
const NO_POINT = { series: null, day: null, offset: null };

const titleOf = ({ title }, by, symbol) => `${title}${symbol ? ` of ${symbol}` : ""}${by === "none" ? "" : ` by ${SPLITS[by].toLowerCase()}`}`;
const settingsOf = ({ measure, by, repo, symbol, days }) => ({ measure, by, repo, symbol, days: days || null });
const savedLink = ({ settings }, more) =>
  (settings.sql ? link("console", { text: settings.sql, show: "chart", ...more }) : link("trends", { ...settingsOf(settings), ...more }));

/** A region with a chart. It asks again while days are still being measured. */
function curve({ height, onPick, picked = () => null, onAnswer, help }) {
  const draw = chart({ height, onPick }), progress = h("p.note", { role: "status" });
  let latest, timer;

  function show(answer, values) {
    latest = answer;
    const total = answer.days.length;
    progress.hidden = !answer.waiting;
    fill(progress, h("progress", { max: total, value: total - answer.waiting }), ` ${total - answer.waiting} of ${total} days are measured.`);
    clearTimeout(timer);
    const again = (later) => latest === answer && show(later, values), failed = () => latest === answer && whole.show(values, true);
    if (answer.waiting) timer = setTimeout(() => progress.isConnected && get("trend", values).then(again, failed), POLL_MS);
    onAnswer?.(answer, values);
    return [draw(answer, picked()), progress];
  }

  const whole = region((values) => { latest = null; return get("trend", values); }, show, h("div"), help);
  return { ...whole, mark: () => latest && draw(latest, picked()) };
}

export function trendsView([lake, { measures, saved }]) {
  if (!lake.repositories.length) return { content: [heading("Trends"), noRepository(lake)] };
  const title = h("h2"), meaning = h("p.note"), pickers = h("span.line.wrap"), list = h("aside.side"), saving = h("div");
  const splits = tabs("by", {}, NO_POINT), finder = symbolFinder();
  const measureOf = (name) => measures.find((each) => each.name === name) ?? measures[0];
  const trend = curve({
    onPick: (series, day) => go({ series, day, offset: null }),
    picked: () => ({ series: param("series"), day: param("day") }),
    help: (error, values) => error.isMistake && values.symbol && candidatesOf(values.symbol),
    onAnswer({ symbol }, values) {
      const name = (title.textContent = titleOf(measureOf(values.measure), values.by, symbol));
      if (saving.dataset.of === (saving.dataset.of = JSON.stringify(values))) return;
      fill(saving, savingHelp(name, { ...values, days: Number(values.days) || null }));
    },
  });
  const rows = region((values) => values.day && get("trend/rows", values), (answer, values) =>
    (answer ? drawRows(answer, values, measureOf(values.measure)) : h("p.note", {}, "Click a point to list the rows behind it.")));

  function update() {
    const measure = measureOf(param("measure")), needsSymbol = measure.name === "call_sites";
    const choices = Object.fromEntries(Object.entries(SPLITS).filter(([name]) => name !== "rule" || measure.name === "violations"));
    const by = Object.hasOwn(choices, param("by")) ? param("by") : "repo";
    const values = { measure: measure.name, by, repo: param("repo"), symbol: needsSymbol ? param("symbol") : null, days: param("days") };
    const ranges = RANGES.some(([days]) => days === param("days", "")) ? RANGES : [...RANGES, [values.days, `Last ${values.days} days`]];
    const entry = ({ name, title: text }) =>
      h("a.row", { href: changed({ ...NO_POINT, measure: name }), "aria-current": name === measure.name && "true", "data-key": name }, text);
    keepingFocus(list, () => fill(list, h("h3", {}, "Measures"), measures.map(entry), saved.length > 0 && h("h3", {}, "Saved"),
      saved.filter(({ error }) => !error).map((each) => h("a.row", { href: savedLink(each), "data-key": `saved ${each.name}` }, each.settings.title || each.name))));
    keepingFocus(pickers, () => fill(pickers, repoPicker(lake, values.repo, (repo) => go({ ...NO_POINT, repo }), "All repositories"),
      picker("Range", ranges, param("days", ""), (days) => go({ ...NO_POINT, days }))));
    splits.show(by, choices);
    meaning.textContent = measure.meaning;
    finder.hidden = !needsSymbol;
    trend.element.hidden = rows.element.hidden = saving.hidden = needsSymbol && !values.symbol;
    if (title.dataset.of !== (title.dataset.of = JSON.stringify(values))) {
      title.textContent = titleOf(measure, by);
      fill(saving).dataset.of = "";
    }
    if (trend.element.hidden) return;
    trend.mark();
    trend.show(values);
    rows.show({ ...values, series: param("series"), day: param("day"), offset: param("offset") }).then(() => param("day") && reveal(rows.element));
  }

  return {
    update,
    content: h("div.stack", {}, heading("Trends", pickers), h("div.split.chips-above", {}, list, h("div.stack", {},
      h("section.card", {}, h("header", {}, title, splits.element), finder, meaning, trend.element, saving), rows.element))),
  };
}

/** The symbols that a name fits, to choose from. */
function candidatesOf(name) {
  const row = (node) => nodeRow(node, { href: changed({ ...NO_POINT, symbol: node.node_hash }) });
  const found = region(() => get("symbol", { name, at: null }).then(() => [], ({ candidates }) => candidates ?? []), (nodes) => nodes.map(row));
  found.show();
  return found.element;
}

/** A query sees the whole timeline, whatever the day. */
function upToTheDay(plot) {
  const length = isDay(param("at")) ? plot.days.filter((day) => day.slice(0, 10) <= param("at")).length : plot.days.length;
  return { ...plot, days: plot.days.slice(0, length), series: plot.series.map((each) => ({ ...each, values: each.values.slice(0, length) })) };
}

function symbolFinder() {
  const label = "The symbol that is called", input = h("input", { type: "search", "aria-label": label, placeholder: `${label}, such as Cart.add or yaml.load`, maxlength: 500 });
  const choose = (symbol) => { go({ ...NO_POINT, symbol }); input.value = ""; hits.show(); };
  const hits = region(({ q }) => q && get("search", { q, limit: 6, at: null }), (found) => found?.symbols?.filter(({ kind }) => kind !== "file").map((node) =>
    nodeRow(node, { href: changed({ ...NO_POINT, symbol: node.node_hash }), onclick: (event) => { event.preventDefault(); choose(node.node_hash); } })));
  let timer;
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => hits.show({ q: input.value.trim() }), 120);
  });
  input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && input.value.trim() && choose(input.value.trim()));
  return h("div", {}, h("div.tools", {}, input), hits.element);
}

function drawRows({ total, rows }, { series, day, offset, measure: name }, measure) {
  const href = (row) => (row.node_hash && name !== "violations"
    ? symbolLink(row.node_hash, { at: day, line: name === "call_sites" ? row.line : null }) : row.repo && row.path && fileLink(row, { at: day }));
  const entry = (row) => h(href(row) ? "a.row" : "div.row", { href: href(row) || null },
    h("span.line", {}, h(name === "violations" ? "span.text" : "span.name", {}, row.name),
      row.weight !== null && h("span.end", {}, `${measure.weight.toLowerCase()} ${number(row.weight)}`)),
    tail([row.repo, row.name !== row.path && place(row.path, row.line)].filter(Boolean).join(" · ")));
  return section(`${measure.rows} on ${day}`, h("span.muted", {}, `${series} · ${number(total)}`),
    rows.length ? h("div.scroll", {}, rows.map(entry)) : empty("There are none on that day"), pager(Number(offset), PAGE, total));
}

/** For the overview. */
export function savedTrends() {
  let queue = Promise.resolve(); // the server runs only two queries at once

  function ofQuery(each, onPick) {
    const ask = () => post("query", { text: each.settings.sql, at: param("at", ""), cut: true });
    const draw = chart({ height: 190, onPick });
    return region(() => (queue = queue.then(ask, ask)), ({ plot }) =>
      (plot ? draw(upToTheDay(plot)) : notes(["A chart needs rows with a column of dates and one of numbers."])));
  }

  function card(each) {
    if (each.error) return section(each.name, null, h("div.failure", { role: "alert" }, h("span", {}, `[trends.${each.name}] in codelake.toml: ${each.error}`)));
    const onPick = (series, day) => { location.hash = savedLink(each, each.settings.sql ? { day } : { series, day }); };
    const body = each.settings.sql ? ofQuery(each, onPick) : curve({ height: 190, onPick });
    body.show(each.settings.sql ? {} : settingsOf(each.settings));
    return section(each.settings.title || each.name,
      h("span.line", {}, each.settings.repo ? badge(each.settings.repo) : null, h("a", { href: savedLink(each) }, "Open")), body.element);
  }

  const all = region(() => get("trends"), ({ saved }) => saved.map(card), h("div.saved"));
  all.show();
  return all.element;
}
