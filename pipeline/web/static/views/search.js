// The search box at the top, and the page of all its results.

import { link, param } from "../address.js";
import { get, region } from "../api.js";
import { h } from "../dom.js";
import { count, empty, heading, kind, nodeRow, section } from "../parts.js";

function groups({ symbols, passages, entities }) {
  const entity = ({ entity_id, name, kind: own, mention_count }) =>
    h("a.row", { href: link("entity", { name: entity_id }) },
      h("span.line", {}, h("strong", {}, name), kind(own), h("span.end", {}, count(mention_count, "mention"))));
  const passage = ({ chunk_id, path, place, snippet }) =>
    h("a.row", { href: link("passage", { chunk_id }), title: path },
      h("span.line", {}, h("strong", {}, path.split("/").at(-1)), h("span.muted", {}, place)), h("span.snippet", {}, snippet));
  return [["Symbols", symbols.map((node) => nodeRow(node))], ["Entities", entities?.map(entity)], ["Documents", passages?.map(passage)]]
    .filter(([, rows]) => rows?.length);
}

const nothing = (hits) => empty("Nothing matches", hits.passages ? null : "Only code was searched: the lake has no documents.");

export function searchView(hits) {
  const found = groups(hits).map(([title, rows]) => section(title, null, rows));
  return { content: h("div.stack.narrow", {}, heading(`Results for “${param("q", "")}”`), found.length ? found : nothing(hits)) };
}

export function startFinder() {
  const input = document.getElementById("search"), list = document.getElementById("hits");
  let options = [], chosen = 0, timer, asking = Promise.resolve();

  const results = region(({ q }) => get("search", { q, limit: 7 }), (hits, { q }) => {
    const found = groups(hits), all = h("a.row.all", { href: link("search", { q }) }, "Show more results");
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
