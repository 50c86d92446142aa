// The lake's repositories and projects, and one repository's health and map.

import { changed, fileLink, isDay, link, param, remember, symbolLink } from "../address.js";
import { get, region, shared } from "../api.js";
import { diagram } from "../diagram.js";
import { h, svg } from "../dom.js";
import {
  badge, consoleLink, count, empty, folderTrail, heading, largest, noRepository, number, section, status, tabs, tail, trail, words,
} from "../parts.js";
import { savedTrends } from "./trends.js";

const ALL_OMITTED = "SELECT repo, path, status, reason\nFROM files\nWHERE repo = REPO AND status <> 'indexed'\nORDER BY ALL";
const UNRESOLVED = "SELECT reason, name, count(*) AS sites, min(path) AS first_file\nFROM unresolved\nWHERE repo = REPO\nGROUP BY ALL\nORDER BY sites DESC LIMIT 1000";
const ofRepo = (query, repo) => query.replace("REPO", () => `'${repo.replaceAll("'", "''")}'`);

export function overview(lake) {
  if (!lake.repositories.length) return { content: [heading("Overview"), noRepository(lake)] };
  const repo = param("repo") ?? largest(lake);
  const build = lake.repositories.find((each) => each.repo === repo);
  const beside = (...body) => h("div.split", {}, sidebar(lake, repo), h("div.stack", {}, body));
  if (!build) return { content: beside(heading(repo), empty(param("at") ? "This repository has no build on that day" : "The lake has no current build of this repository")) };

  remember({ repo });
  const health = shared(() => get("repository", { repo }));
  const omissions = region(health, (answer) => drawOmissions(repo, answer));
  const figures = region(health, (answer) => {
    if (omissions.element.querySelector(".failure")) omissions.show({}, true);
    return drawFigures(build, answer);
  });
  const kinds = tabs("map", { folders: "Folders", communities: "Communities" }, { under: null, community: null });
  const map = region(({ by, ...values }) => get(`map/${by}`, values), drawMap);
  const commit = build.commit ? `commit ${build.commit.slice(0, 8)}` : "working files";
  figures.show();
  omissions.show();
  return {
    content: beside(
      heading(repo, h("span.muted", { title: build.published_at }, isDay(param("at")) ? `Built for ${build.day} from ${commit}` : `Built ${ago(build.published_at)} from ${commit}`)),
      figures.element, savedTrends(), section("Map", kinds.element, map.element), section("Files not read in full", null, omissions.element)),
    update() {
      const by = param("map") === "communities" ? "communities" : "folders";
      kinds.show(by);
      map.show({ by, repo, under: param("under"), community: param("community") });
    },
  };
}

function ago(moment) {
  const minutes = (Date.now() - new Date(/Z$|[+-]\d\d:\d\d$/.test(moment) ? moment : `${moment}Z`)) / 60_000;
  const [unit, length] = [["day", 1440], ["hour", 60], ["minute", 1]].find(([, size]) => minutes >= size) ?? [];
  return unit ? `${count(Math.floor(minutes / length), unit)} ago` : "just now";
}

function sidebar(lake, chosen) {
  const repository = ({ repo, node_count, published_at, day }) =>
    h("a.row", { href: link("", { repo }), "aria-current": repo === chosen && "true", "data-key": `repo ${repo}` },
      h("strong", {}, repo), h("span.muted", {}, `${count(node_count, "node")} · ${isDay(param("at")) ? day : ago(published_at)}`));
  const project = ({ name, repos, is_outdated }) =>
    h("a.row", { href: link("flows", { project: name }) },
      h("span.line", {}, h("strong", {}, name), is_outdated && badge("outdated", "warning")), h("span.muted", {}, repos.join(", ")));
  return h("aside.side", {}, h("h3", {}, "Repositories"), lake.repositories.map(repository),
    h("h3", {}, "Projects"), lake.projects.length ? lake.projects.map(project) : h("p.note", {}, "None is linked."));
}

function drawFigures(build, { coverage, sizes, stale }) {
  const { repo } = build, rows = (text) => link("console", { text: ofRepo(text, repo) });
  const tile = (label, href, value, ...below) => h("a.card.tile", { href }, h("span.muted", {}, label), h("b", {}, value), below);
  const small = (text) => h("span.muted", {}, text);
  const share = coverage.resolved_share;
  const trend = (column) => sizes.length > 1 ? sparkline(sizes, column) : small(!sizes.length ? "This commit ends no day" : param("at") ? "This is the first built day" : "Only one day is built");
  const tiles = h("div.tiles", {},
    tile("Nodes", link("trends", { repo, by: "language" }), number(build.node_count), trend("node_count")),
    tile("Edges", link("history", { repo }), number(build.edge_count), trend("edge_count")),
    tile("References resolved", rows(UNRESOLVED), share == null ? "–" : `${(share * 100).toFixed(1)}%`, small(`${number(coverage.unresolved)} have no edge`)),
    tile("Files indexed", rows(ALL_OMITTED), number(coverage.indexed + coverage.partial), small(`${number(coverage.skipped)} skipped, ${number(coverage.failed)} failed; ${number(coverage.unread_source)} of them source`)));
  const banner = stale && h("p.banner", {}, `This build is stale (${stale}). Run `, h("code", {}, "codelake index"), " again.");
  return banner ? h("div.stack", {}, banner, tiles) : tiles;
}

function sparkline(sizes, column) {
  const values = sizes.map((size) => size[column]), days = sizes.map((size) => Date.parse(size.day));
  const spread = (all, value) => (value - Math.min(...all)) / (Math.max(...all) - Math.min(...all) || 1);
  const points = values.map((value, at) => `${100 * spread(days, days[at])},${22 - 20 * spread(values, value)}`);
  const growth = values.at(-1) - values[0];
  return [
    svg("svg", { class: "spark", viewBox: "0 0 100 24", preserveAspectRatio: "none", "aria-hidden": "true" }, svg("polyline", { points: points.join(" ") })),
    h("span.muted", {}, `${growth < 0 ? "−" : "+"}${number(Math.abs(growth))} since ${sizes[0].day}`),
  ];
}

function drawOmissions(repo, { omissions }) {
  const reason = ({ status: own, reason, files, examples }) =>
    h("details", {},
      h("summary", {}, h("span", {}, words(reason)), status(own), h("span.end", {}, number(files))),
      h("div.inset", {}, examples.map((path) => h("a", { href: fileLink({ repo, path }) }, tail(path))),
        files > examples.length && consoleLink(ofRepo(ALL_OMITTED, repo), `and ${number(files - examples.length)} more`)));
  return omissions.length ? omissions.map(reason) : empty("Every file was read in full");
}

function drawMap({ within, total, parts, diagram: drawing }, { by, repo, community }) {
  if (!parts.length && by === "communities" && !community) {
    if (param("at")) return empty("This day has no communities", "Only the current builds are analysed.");
    return empty("This build has no communities yet", "An analysis finds them, and the explorer writes nothing. Run:", `codelake report --repo ${repo}`);
  }
  const href = ({ kind, id, node_hash }) =>
    kind === "file" ? node_hash && symbolLink(node_hash) : changed({ [kind === "folder" ? "under" : "community"]: id });
  const way = by === "folders" ? folderTrail(repo, within) : trail([["All communities", { community: null }], ...(within ? [[within, {}]] : [])]);
  const isTiny = document.documentElement.clientWidth < 0.7 * drawing.width; // the list then has the names to read
  const part = (each) => h("a.part", { href: href(each), title: each.name }, h("span.name", {}, each.name), h("span.end", {}, number(each.size)));
  return [
    h("div.tools", {}, way, h("span.muted", {}, "Arrows point to what is used; tests are left out")),
    parts.length ? diagram({ href, isWhole: true })(drawing) : empty("There is no code outside tests here"),
    (isTiny || parts.length > drawing.boxes.length) && h("details", { open: isTiny && parts.length <= 40 },
      h("summary", {}, total > parts.length ? `The largest ${parts.length} of ${number(total)} parts` : `All ${total} parts`),
      h("div.parts", {}, parts.map(part))),
  ];
}
