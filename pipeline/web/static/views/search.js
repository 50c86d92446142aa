// The search box at the top, and the page of all its results.

import { changed, fileLink, link, param } from "../address.js";
import { get, region } from "../api.js";
import { fill, h } from "../dom.js";
import { count, empty, heading, kind, nodeRow, notes, section, status, tabs, tail, words } from "../parts.js";

const AT_A_GLANCE = 5;
export const MOST_SYMBOLS = 100;

/** The titles and rows. A file that the text names in full comes first, since it answers the search. */
function groups({ symbols, passages, entities, files }, text) {
  const entity = ({ entity_id, name, kind: own, mention_count }) =>
    h("a.row", { href: link("entity", { name: entity_id }) },
      h("span.line", {}, h("strong", {}, name), kind(own), h("span.end", {}, count(mention_count, "mention"))));
  const passage = ({ chunk_id, path, place, snippet }) =>
    h("a.row", { href: link("passage", { chunk_id, containing: snippet.slice(0, 80) }), title: path },
      h("span.line", {}, h("strong", {}, path.split("/").at(-1)), tail(`${path.split("/").slice(-3, -1).join("/")} · ${place}`)), h("span.snippet", {}, snippet));
  const file = ({ repo, path, status: own, reason }) => h("a.row", { href: fileLink({ repo, path }) },
    h("span.line", {}, h("span.name", {}, path), status(own), h("span.end", {}, repo)), h("span.snippet", {}, words(reason ?? own)));
  const omitted = ["Files not read in full", files.map(file)], [first] = files.map(({ repo, path }) => `/${repo}/${path}`.toLowerCase());
  const others = [["Symbols", symbols.map((node) => nodeRow(node))], ["Documents", passages?.map(passage)], ["Entities", entities?.map(entity)]];
  return (first?.endsWith(`/${text.trim().toLowerCase()}`) ? [omitted, ...others] : [...others, omitted]).filter(([, rows]) => rows?.length);
}

const nothing = (hits) => empty("Nothing matches", hits.passages ? null : "Only code was searched: the lake has no documents.");

export function searchView(hits) {
  const text = param("q", ""), found = groups(hits, text), body = h("div.results");
  // The server gives a third as many of the other kinds.
  const size = (title, { length }) => `${length}${length >= (title === "Symbols" ? MOST_SYMBOLS : MOST_SYMBOLS / 3) ? "+" : ""}`;
  const kinds = tabs("among", Object.fromEntries([["all", "All"], ...found.map(([title, rows]) => [title, `${title} (${size(title, rows)})`])]));
  const first = ([title, rows]) => section(title, rows.length > AT_A_GLANCE && h("a", { href: changed({ among: title }) }, "Show more"), rows.slice(0, AT_A_GLANCE));
  return {
    content: h("div.stack", {}, heading(`Results for “${text}”`, kinds.element), found.length ? body : nothing(hits), notes(hits.notes)),
    update() {
      const only = found.length === 1 ? found[0] : found.find(([title]) => title === param("among"));
      if (found.length > 1) kinds.show(only?.[0] ?? "all");
      fill(body, only ? section(only[0], null, only[1]) : found.map(first));
    },
  };
}

export function startFinder() {
  const input = document.getElementById("search"), list = document.getElementById("hits");
  let options = [], chosen = 0, timer, asking = Promise.resolve();

  const results = region(({ q }) => get("search", { q, limit: 5 }), (hits, { q }) => {
    const found = groups(hits, q), all = h("a.row.all", { href: link("search", { q }) }, "Show more results");
    options = found.length ? [...found.flatMap(([, rows]) => rows), all] : [];
    options.forEach((option, at) => Object.assign(option, { id: `hit-${at}`, role: "option", tabIndex: -1 }));
    choose(0);
    return found.length ? [found.map(([title, rows]) => [h("h3", {}, title), rows]), all] : nothing(hits);
  }, list);

  function choose(at) {
    chosen = (at + options.length) % options.length || 0;
    options.forEach((option, own) => { option.ariaSelected = String(own === chosen); });
    input.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
    options[chosen]?.scrollIntoView({ block: "nearest" });
  }

  function reveal(isShown) {
    list.hidden = !isShown;
    input.ariaExpanded = String(isShown);
  }

  function ask() {
    clearTimeout(timer);
    timer = null;
    options = [];
    if (input.value.trim()) asking = results.show({ q: input.value.trim() }, true);
  }

  function onInput() {
    reveal(Boolean(input.value.trim()));
    clearTimeout(timer);
    timer = setTimeout(ask, 90);
  }

  input.addEventListener("input", onInput);
  input.addEventListener("focus", onInput);
  input.addEventListener("blur", () => reveal(false));
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step || event.key === "Escape") event.preventDefault();
    if (step) choose(chosen + step);
    if (event.key === "Escape") input.blur();
    if (event.key === "Enter" && !event.isComposing) {
      if (timer) ask();
      await asking; // Enter may come before the results of what was typed
      options[chosen]?.click();
    }
  });
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", (event) => event.target.closest("a") && document.querySelector("main").focus({ preventScroll: true }));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, textarea")) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
