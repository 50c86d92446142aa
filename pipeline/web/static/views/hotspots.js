// A repository's functions as a treemap, and the riskiest of them.

import { changed, link, param, remember, symbolLink } from "../address.js";
import { get, region } from "../api.js";
import { h } from "../dom.js";
import { count, empty, folderTrail, heading, largest, noRepository, notes, number, place, repoPicker, section, table, tail } from "../parts.js";

export function hotspotsView(lake) {
  if (!lake.repositories.length) return { content: [heading("Hotspots"), noRepository(lake)] };
  const repo = param("repo") ?? largest(lake);
  remember({ repo });
  const body = region((values) => get("hotspots", values), draw, h("div.stack"));
  // The tiles are placed in percent, so the width only decides their shapes.
  const width = () => Math.max(200, Math.min(1500, document.documentElement.clientWidth - 48));
  return {
    content: h("div.stack", {}, heading("Hotspots", repoPicker(lake, repo, (to) => { location.hash = link("hotspots", { repo: to }); })), body.element),
    update: () => body.show({ repo, under: param("under"), width: width() }),
  };
}

function draw({ under, height, tiles, total, riskiest, has_commits }, { repo, width }) {
  const way = h("div.tools", {}, folderTrail(repo, under), tiles.length > 0 && h("span.line.muted", {}, "Less", h("span.scale"), "more risk"));
  if (!tiles.length) return h("section.card", {}, way, empty("There is no function outside tests here"));
  const most = riskiest[0].risk || 1, percent = (part, whole) => `${(100 * part) / whole}%`;

  function tile({ kind, name, path, node_hash, lines, risk, riskiest: worst, area: [x, y, across, down], tiles: inner }) {
    const href = kind === "function" ? symbolLink(node_hash) : path !== under && changed({ under: path });
    const about = `${kind === "function" || kind === "rest" ? name : path}: ${count(lines, "line")}, risk ${number(risk)}${kind === "function" ? "" : ` in ${worst}`}`;
    const label = kind === "function" ? name.replace(/^[^(]*\./, "") : name;
    const style = { left: percent(x, width), top: percent(y, height), width: percent(across, width), height: percent(down, height) };
    const element = h(href ? "a" : "div", { href, style, title: about, "aria-label": about, class: inner.length ? "group" : down > 15 * Math.ceil((7 * label.length) / (across - 10)) + 2 ? "leaf tall" : "leaf", "data-tile": kind },
      across > 44 && down > 17 && h("span", {}, label));
    element.style.setProperty("--heat", `${Math.round(100 * (risk / most) ** 0.7)}%`);
    return [element, inner.map(tile)];
  }

  const row = (each) => [[h("a.name", { href: symbolLink(each.node_hash) }, each.symbol), tail(place(each.path, each.line))],
    ...[each.complexity && each.risk, each.complexity, each.commit_count, each.lines].map((value) => (value === null ? "–" : number(value)))];
  const risk = has_commits ? "its complexity times the commits that changed its file" : "its complexity alone, since the build has no commit log";
  const colour = riskiest[0].complexity === null ? "No function here has a complexity, so none is ranked; a build of release 0.1.0 must be indexed again."
    : `Colour is the risk of the riskiest: ${risk}.`;
  return [
    h("section.card", {}, way, h("div.treemap", { style: { height: `${height}px` }, role: "group", "aria-label": "Treemap" }, tiles.map(tile)),
      notes([`Area is the lines of the functions outside tests. ${colour}`])),
    section("Riskiest functions", h("span.muted", {}, `${riskiest.length} of ${number(total)}`),
      table(["Function", "Risk", "Complexity", "Commits", "Lines"], riskiest.map(row), [false, true, true, true, true])),
  ];
}
