// The pieces that several views are made of.

import { amend, changed, changing, fileLink, link, param, symbolLink } from "./address.js";
import { keepingFocus } from "./api.js";
import { fill, h } from "./dom.js";

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const words = (name) => name.replaceAll("_", " ");
export const place = (path, line) => (path ? `${path}${line ? `:${line}` : ""}` : "");
export const badge = (text, tone = "") => h("span.badge", { "data-tone": tone }, text);
export const status = (name) => badge(name, { failed: "fault", partial: "warning" }[name]);
export const kind = (name) => h("span.kind", { "data-kind": name }, words(name));
export const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));
export const notes = (lines) => lines.map((line) => h("p.note", {}, withCode(line[0].toUpperCase() + line.slice(1))));
export const section = (title, tools, ...body) =>
  h("section.card", {}, h("header", {}, h("h2", {}, title), tools), body);
export const empty = (title, advice, command) =>
  h("div.empty", {}, h("strong", {}, title), advice && h("p", {}, advice), command && h("code", {}, command));

export function heading(title, ...beside) {
  document.title = `${title} · codelake`;
  return h("div.heading", {}, h("h1", {}, title), beside);
}

/** A path that loses its start, not its end, when it does not fit. */
export const tail = (text) => h("span.tail", { title: text }, h("bdi", {}, text));

export const highlighted = (pieces) => pieces.map(([style, text]) => (style ? h("span", { class: style }, text) : text));

export const siteLink = (site, more) => h("a.site", { href: fileLink(site, more) }, tail(place(site.path, site.line)));

export const nodeRow = (node, attributes) =>
  h("a.row", { href: symbolLink(node.node_hash), ...attributes },
    h("span.line", {}, h("span.name", {}, node.symbol), kind(node.kind), node.is_test && badge("test")),
    tail([node.repo, place(node.path, node.line)].filter(Boolean).join(" · ")));

/** Links that set one value of the address, and clear those in `resets`. */
export function tabs(name, choices, resets = {}) {
  const element = h("nav.tabs", { "aria-label": name });
  function show(current, labels = choices) {
    const tab = ([value, label]) =>
      h("a", { ...changing({ ...resets, [name]: value }), "aria-current": value === current && "true", "data-key": value },
        label);
    keepingFocus(element, () => fill(element, Object.entries(labels).map(tab)));
  }
  return { element, show };
}

export function picker(label, choices, current, onPick) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === current }, text));
  return h("select", { "aria-label": label, "data-key": label, onchange: (event) => onPick(event.target.value) }, options);
}

/** Chooses `repo` in the address. Without `all`, one must be chosen. */
export function repoPicker({ repositories }, current, onPick, all = null) {
  const names = new Set([...repositories.map(({ repo }) => repo), current].filter(Boolean));
  return picker("Repository", [...(all ? [["", all]] : []), ...[...names].map((name) => [name, name])], current ?? "", onPick);
}

export const largest = ({ repositories }) => repositories.toSorted((a, b) => b.node_count - a.node_count)[0].repo;

export function noRepository(lake) {
  const advice = lake.has_documents ? "The lake's documents can be searched above. To add code, run:" : "Index a repository, then reload this page.";
  return empty("No repository is indexed yet", advice, "codelake index PATH");
}

/** The folders from a repository's root down to `within`, each as a link that sets `under`. */
export function folderTrail(repo, within) {
  const folders = within.split("/").filter(Boolean);
  return trail([[repo, { under: "/" }], ...folders.map((name, at) => [name, { under: folders.slice(0, at + 1).join("/") }])]);
}

export const trail = (steps) =>
  h("nav.trail", { "aria-label": "Place" }, steps.map(([name, values]) => h("a", { href: changed(values) }, name)));

/** Scrolls to a card that has just been filled, if it starts below the fold. */
export function reveal(element) {
  const { top } = element.getBoundingClientRect();
  if (top > innerHeight - 160) scrollBy(0, top - innerHeight + 260);
}

export const consoleLink = (text, label) => h("a", { href: link("console", { text }) }, label);

/** A box that sets `containing` in the address. `syncFilters` sets it from there. */
export function filter(label) {
  let timer;
  const input = h("input", { type: "search", class: "filter", placeholder: label, "aria-label": label, value: param("containing") });
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => input.isConnected && amend({ containing: input.value, offset: null }), 150);
  });
  return input;
}

export function syncFilters() {
  for (const input of document.querySelectorAll("input.filter")) {
    if (input.value !== param("containing", "")) input.value = param("containing", "");
  }
}

export function pager(offset, size, total, resets = {}) {
  const step = (label, to, possible) =>
    h("button", { disabled: !possible, "data-key": possible && label, onclick: () => amend({ ...resets, offset: to || null }) }, label);
  return (total > size || offset > 0) && h("div.pager", {},
    h("span", {}, `${number(Math.min(offset + 1, total))}–${number(Math.min(offset + size, total))} of ${number(total)}`),
    step("Previous", Math.max(0, offset - size), offset > 0), step("Next", offset + size, offset + size < total));
}

export function table(columns, rows, numeric = []) {
  const cells = (tag, row) => h("tr", {}, row.map((cell, at) => h(numeric[at] ? `${tag}.number` : tag, {}, cell)));
  return h("div.scroll", { tabindex: 0 },
    h("table", {}, h("thead", {}, cells("th", columns)), h("tbody", {}, rows.map((row) => cells("td", row)))));
}
