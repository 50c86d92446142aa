// One symbol: its neighbourhood, source, edges and impact.

import { amend, changed, changing, link, param, params, symbolLink } from "../address.js";
import { get, keepingFocus, region } from "../api.js";
import { diagram } from "../diagram.js";
import { fill, h } from "../dom.js";
import {
  badge, empty, filter, heading, highlighted, kind, nodeRow, notes, number, pager, picker, place, section, table, tabs, tail, words,
} from "../parts.js";

const PAGE = 50, SOURCE_LINES = 300;
const LISTS = { in: "Used by", out: "Uses", members: "Members", impact: "Impact" };
const NONE = { in: "Nothing is known to use it", out: "It is not known to use anything", members: "It has no members" };
const GROUPS = { route: "Routes", page: "Pages", test: "Tests to run", owner: "Owners to tell" };

/** Where to go from a name that fits several symbols, or none on this day. */
export function help({ candidates = [], isMistake }, { name }) {
  const row = (each) => {
    const element = nodeRow(each, each.day && { href: symbolLink(each.node_hash, { at: each.day }) });
    if (each.day) element.firstChild.append(h("span.end", {}, `last there on ${each.day}`));
    return element;
  };
  const search = isMistake && name && !/^[0-9a-f]{64}$/.test(name) && h("a.row", { href: link("search", { q: name.slice(0, 500) }) }, `Search for “${name}”`);
  return (candidates.length > 0 || search) && h("div.card.help", {}, candidates.map(row), search);
}

export function symbolView(node) {
  const ask = (part) => (values) => get(`symbol/${node.node_hash}/${part}`, values);
  // The rest of a box's neighbours are listed on this page, so that the open boxes stay open.
  const listOf = (hash, side) =>
    ({ list: side === "left" ? "in" : "out", of: hash === node.node_hash ? null : hash, offset: null, edge_type: null, containing: null });
  const draw = diagram({
    href: ({ kind, node_hash, side, mark }) => (mark ? null : kind === "more" ? changed(listOf(node_hash, side)) : symbolLink(node_hash)),
    toggle: ({ id, state }) =>
      amend({ opened: state === "open" ? params("opened").filter((each) => each !== id) : [...params("opened"), id] }),
  });
  const graph = region(ask("graph"), (data) => (data.arrows.length ? draw(data) : empty("No edge leads to it or from it")));
  const source = region(ask("source"), (answer, { line }) => drawSource(node, answer, Number(line)));
  const lists = tabs("list", LISTS, { offset: null, edge_type: null });
  const types = h("span"), narrowing = h("div.tools", {}, filter("Filter by name or path"), types);
  const list = region(
    ({ of, ...values }) => get(`symbol/${encodeURIComponent(of ?? node.node_hash)}/${values.depth ? "impact" : "edges"}`, values),
    (answer, values) => (values.depth ? drawImpact(answer, values) : drawEdges(node, answer, values, types)));
  const whose = region(({ of }) => of && get("symbol", { name: of }), (other) => other && h("div.tools", {},
    h("span", {}, "Those of ", h("a.name", { href: symbolLink(other.node_hash) }, other.symbol)),
    h("a", changing({ of: null, offset: null, edge_type: null }), `Back to ${node.symbol}`)));
  const relations = section("Edges", lists.element, whose.element, narrowing, list.element);
  const first = node.kind === "file" ? "members" : "in";
  graph.element.addEventListener("click", (event) => event.target.closest('[data-kind="more"]') && relations.scrollIntoView());
  return {
    content: h("div.stack", {}, introduce(node),
      section("Neighbourhood", h("span.muted", {}, "What uses it is on the left, what it uses on the right"), graph.element),
      h("div.pair", {}, section("Source", tail(place(node.path, node.line)), source.element), relations)),
    update() {
      const direction = Object.hasOwn(LISTS, param("list")) ? param("list") : first;
      graph.show({ opened: params("opened") });
      source.show({ line: param("line") });
      lists.show(direction);
      narrowing.hidden = direction === "impact";
      whose.show({ of: param("of") });
      list.show(direction === "impact" ? { of: param("of"), depth: param("depth") || "3" }
        : { of: param("of"), direction, edge_type: param("edge_type"), containing: param("containing"), offset: param("offset") });
    },
  };
}

function introduce(node) {
  const folders = node.path?.split("/").slice(0, -1) ?? [], { repo } = node;
  const trail = [
    h("a", { href: link("", { repo }) }, repo),
    folders.map((name, at) => h("a", { href: link("", { repo, under: folders.slice(0, at + 1).join("/") }) }, name)),
    node.holders.map(({ node_hash, symbol, kind }) => h("a", { href: symbolLink(node_hash) }, symbol.split(kind === "file" ? "/" : ".").at(-1))),
  ];
  const owners = node.owners.map(({ name, role }) => badge(`${role === "owner" ? "Owned" : "Mostly written"} by ${name}`));
  const isCalled = ["function", "method", "constructor", "class", "struct", "external"].includes(node.kind);
  const trend = isCalled && h("a", { href: link("trends", { measure: "call_sites", symbol: node.node_hash }) }, "Call sites by day");
  return h("div.intro", {}, h("nav.trail", { "aria-label": "Place" }, trail),
    heading(node.symbol, kind(node.kind), node.is_test && badge("test"), h("span.end", {}, owners, trend)),
    node.doc ? h("p.doc", {}, node.doc) : null);
}

function drawSource(node, { first_line, lines, start_line, end_line }, marked) {
  if (!node.path && !lines) return empty("It has no source here", "The repository names it, but does not define it.");
  if (!lines) {
    return [node.signature ? h("pre.code.inset", {}, node.signature) : null,
      empty("The source is not at hand", "The lake stores none, and the file has changed or moved since it was indexed.")];
  }
  const last = first_line + lines.length - 1;
  const rows = lines.map((pieces, at) =>
    h("div", { class: first_line + at === marked && "marked" },
      h("a", { ...changing({ line: first_line + at }), tabindex: -1, "data-line": first_line + at, "aria-hidden": "true" }),
      highlighted(pieces), "\n"));
  const code = h("pre.code.scroll", { tabindex: 0 }, rows);
  queueMicrotask(() => {
    const row = rows[marked - first_line];
    if (row) code.scrollTop = row.offsetTop - code.clientHeight / 2;
    row?.scrollIntoView({ block: "nearest" });
  });
  const step = (label, line, possible) => h("button", { disabled: !possible, "data-key": possible && label, onclick: () => amend({ line }) }, label);
  return [code, (first_line > start_line || last < end_line) && h("div.pager", {},
    h("span", {}, `Lines ${number(first_line)}–${number(last)} of ${number(end_line)}`),
    step("Earlier", first_line - SOURCE_LINES, first_line > start_line), step("Later", last + 1, last < end_line))];
}

function drawEdges(node, { counts, total, edges, notes: remarks }, values, types) {
  const choices = Object.entries(counts).map(([type, size]) => [type, `${words(type)} (${number(size)})`]);
  const all = Object.values(counts).reduce((sum, size) => sum + size, 0);
  keepingFocus(types, () => fill(types,
    picker("Edge type", [["", `All types (${number(all)})`], ...choices], values.edge_type, (edge_type) => amend({ edge_type, offset: null }))));
  const site = ({ source_hash, site_path, site_line }) => site_path &&
    h("a", source_hash === node.node_hash ? changing({ line: site_line }) : { href: symbolLink(source_hash, { line: site_line }) },
      tail(place(site_path, site_line)));
  const row = (edge) => h("div.row", {},
    h("span.line", {}, h("a.name", { href: symbolLink(edge.node_hash) }, edge.symbol), edge.is_test && badge("test"),
      edge.repo !== node.repo && badge(edge.repo), h("span.end", {}, values.direction === "members" ? kind(edge.kind) : badge(words(edge.edge_type)))),
    h("span.line", {}, site(edge), h("span.end", { title: "Provenance and confidence" }, `${words(edge.provenance)} · ${edge.confidence.toFixed(2)}`)));
  return [edges.length ? h("div.scroll", {}, edges.map(row)) : empty(all ? "No edge fits the filter" : NONE[values.direction]),
    pager(Number(values.offset), PAGE, total), notes(remarks)];
}

function drawImpact({ groups, notes: remarks }, { depth }) {
  const name = ({ repo, symbol, kind, path }) =>
    path ? h("a.name", { href: symbolLink(`${repo}/${path}${kind === "file" ? "" : `::${symbol}`}`), title: path }, symbol) : symbol;
  const group = ({ section: part, depth: own, total, first }, at) =>
    h("details", { open: at === 0 },
      h("summary", {}, GROUPS[part] ?? `Depth ${own}`, h("span.end", {}, number(total))),
      table(["Symbol", "Reached from"], first.map((each) => [name(each), h("span.muted", {}, `${each.possible ? "possibly " : ""}${each.via} (${words(each.edge_type)})`)])),
      total > first.length && notes([`The first ${first.length} are listed; \`codelake affected\` lists all.`]));
  const depths = [1, 2, 3, 5, 8, 12].map((each) => [String(each), `Up to depth ${each}`]);
  return [h("div.tools", {}, h("span.muted", {}, "What a change to it may reach"), picker("Depth", depths, depth, (to) => amend({ depth: to }))),
    groups.length ? groups.map(group) : empty("Nothing is known to depend on it"), notes(remarks)];
}
