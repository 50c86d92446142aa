// The pieces that several views are made of.

import { amend, changed, param, symbolLink } from "./address.js";
import { keepingFocus } from "./api.js";
import { fill, h } from "./dom.js";

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const words = (name) => name.replaceAll("_", " ");
export const place = (path, line) => (path ? `${path}${line ? `:${line}` : ""}` : "");
export const badge = (text, tone = "") => h("span.badge", { "data-tone": tone }, text);
export const kind = (name) => h("span.kind", { "data-kind": name }, words(name));
const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", {}, part) : part));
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

export const nodeRow = (node, attributes) =>
  h("a.row", { href: symbolLink(node.node_hash), ...attributes },
    h("span.line", {}, h("span.name", {}, node.symbol), kind(node.kind), node.is_test && badge("test")),
    tail([node.repo, place(node.path, node.line)].filter(Boolean).join(" · ")));

/** Links that set one value of the address, and clear those in `resets`. */
export function tabs(name, choices, resets = {}) {
  const element = h("nav.tabs", { "aria-label": name });
  function show(current, labels = choices) {
    const tab = ([value, label]) =>
      h("a", { href: changed({ ...resets, [name]: value }), "aria-current": value === current && "true", "data-key": value },
        label);
    keepingFocus(element, () => fill(element, Object.entries(labels).map(tab)));
  }
  return { element, show };
}

export function picker(label, choices, current, onPick) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === current }, text));
  return h("select", { "aria-label": label, "data-key": label, onchange: (event) => onPick(event.target.value) }, options);
}

/** A box that sets `containing` in the address. */
export function filter(label) {
  let timer;
  const input = h("input", { type: "search", placeholder: label, "aria-label": label, value: param("containing") });
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => input.isConnected && amend({ containing: input.value, offset: null }), 150);
  });
  return input;
}

export function pager(offset, size, total) {
  const step = (label, to, possible) =>
    h("button", { disabled: !possible, "data-key": possible && label, onclick: () => amend({ offset: to || null }) }, label);
  return (total > size || offset > 0) && h("div.pager", {},
    h("span", {}, `${number(Math.min(offset + 1, total))}–${number(Math.min(offset + size, total))} of ${number(total)}`),
    step("Previous", Math.max(0, offset - size), offset > 0), step("Next", offset + size, offset + size < total));
}

export function table(columns, rows, numeric = []) {
  const cells = (tag, row) => h("tr", {}, row.map((cell, at) => h(numeric[at] ? `${tag}.number` : tag, {}, cell)));
  return h("div.scroll", { tabindex: 0 },
    h("table", {}, h("thead", {}, cells("th", columns)), h("tbody", {}, rows.map((row) => cells("td", row)))));
}
