// A project's flows: the pages or endpoints on the left, and a diagram that opens and closes.

import { amend, changed, fileLink, link, param, params, remember, symbolLink } from "../address.js";
import { get, keepingFocus, region } from "../api.js";
import { diagram } from "../diagram.js";
import { fill, h } from "../dom.js";
import { badge, count, empty, filter, heading, notes, number, picker, section, siteLink, tabs, words } from "../parts.js";

const VIEWS = {
  full: { label: "Full stack", title: "From page to table", starts: "pages", lack: "pages that make an HTTP call" },
  backend: { label: "Backend", title: "From endpoint to table", starts: "endpoints", lack: "routes" },
  frontend: { label: "Frontend", title: "From page to page", starts: "pages", lack: "pages" },
};
// For each kind of loose end: its name, its tone, and what to say if there is none among so many pages and calls.
const ENDS = {
  link: ["Dead links", "fault", ({ pages }) => (pages ? `None among the links that were found on ${count(pages, "page")}` : "No page is known")],
  page: ["Unreachable pages", "warning", ({ pages }) => (pages ? `None among ${count(pages, "page")}` : "No page is known")],
  call: ["Calls without a route", "fault", ({ calls }) => (calls ? `None among ${count(calls, "HTTP call")}` : "No HTTP call is known")],
};
const REASONS = { unreached: "no link was found", other_method: "the route takes another method", other_host: "another host" };
const FRESH = { start: null, opened: null, closed: null };

export function flowsView({ projects, repositories }) {
  if (!projects.length) {
    const advice = "A project is a set of repositories that run as one system. Link one, then reload this page.";
    return { content: [heading("Flows"), empty("No project is linked yet", advice, "codelake link PROJECT REPO...")] };
  }
  const project = param("project") ?? projects[0].name;
  remember({ project });
  const choice = picker("Project", projects.map(({ name }) => [name, name]), project, (to) => { location.hash = link("flows", { project: to }); });
  const members = projects.find(({ name }) => name === project)?.repos ?? [];
  const absent = param("at") ? members.filter((name) => !repositories.some(({ repo }) => repo === name)) : [];
  if (absent.length && absent.length === members.length) {
    return { content: [heading("Flows", choice), empty(`No repository of ${project} has a build on that day`, "Choose a later one.")] };
  }
  const labels = Object.fromEntries(Object.entries(VIEWS).map(([name, { label }]) => [name, label]));
  const views = tabs("view", labels, FRESH), starts = h("div.starts");
  const draw = diagram({
    href: ({ node_hash, site }) => (node_hash ? symbolLink(node_hash) : site && fileLink(site)),
    toggle({ id, state }) {
      const [gains, loses] = state === "open" ? ["closed", "opened"] : ["opened", "closed"];
      amend({ [gains]: [...params(gains), id], [loses]: params(loses).filter((each) => each !== id) });
    },
  });
  const flow = region((values) => get("flows", values), (answer, { view }) => {
    keepingFocus(starts, () => fill(starts, drawStarts(answer, VIEWS[view])));
    return [
      answer.is_outdated && h("p.banner", {}, "A repository has a newer build than these links. Run ", h("code", {}, `codelake link ${project}`)),
      section(VIEWS[view].title, legend(answer.diagram), answer.diagram.arrows.length || answer.total
        ? draw(answer.diagram) : empty(`${project} has no ${VIEWS[view].lack}`)),
    ];
  });
  const ends = region(() => get("flows/loose-ends", { project }), drawEnds);
  ends.show();
  return {
    content: h("div.stack", {}, heading("Flows", choice, views.element),
      absent.length > 0 && h("p.banner", {}, `Left out, since they have no build on that day: ${absent.join(", ")}`),
      h("div.split.starts-beside", {}, h("aside.side", {}, filter("Filter"), starts),
        h("div.stack", {}, h("section.card", { "aria-label": "Loose ends" }, ends.element), flow.element))),
    update() {
      const view = Object.hasOwn(VIEWS, param("view")) ? param("view") : "full";
      views.show(view);
      flow.show({ project, view, start: param("start"), containing: param("containing"), opened: params("opened"), closed: params("closed") });
    },
  };
}

function drawStarts({ starts, start: chosen, total }, view) {
  const entry = (id, ...content) =>
    h("a.row", { href: changed({ ...FRESH, start: id }), "aria-current": id === chosen && "true", "data-key": id }, content);
  return [
    entry("all", h("span.line", {}, h("strong", {}, `All ${view.starts}`), h("span.end", {}, number(total)))),
    [...Map.groupBy(starts, ({ repo }) => repo)].map(([repo, own]) => [h("h3", {}, repo),
      own.map(({ id, name, is_unreached, dangling }) => entry(id, h("span.line.wrap", {}, h("span.name", {}, name),
        is_unreached && badge("unreachable", "warning"), dangling > 0 && badge(`${dangling} dangling`, "fault"))))]),
    total > starts.length && notes([`The first ${starts.length} are listed: filter for the others.`]),
  ];
}

function drawEnds(found) {
  const { counts, ends } = found, kinds = Object.entries(ENDS);
  const row = (end) => h("div.row", {},
    h("span.line.wrap", {}, h("a.name", { href: fileLink(end) }, end.name), badge(REASONS[end.reason] ?? words(end.reason)), h("span.end", {}, end.repo)),
    siteLink(end));
  return [
    kinds.filter(([kind]) => counts[kind]).map(([kind, [title, tone]]) => {
      const own = ends.filter((end) => end.kind === kind);
      return h("details", {}, h("summary", {}, title, badge(number(counts[kind]), tone)),
        h("div.scroll", {}, own.map(row)), counts[kind] > own.length && notes([`The first ${own.length} are listed.`]));
    }),
    kinds.some(([kind]) => !counts[kind]) && h("div.findings", {}, kinds.filter(([kind]) => !counts[kind])
      .map(([, [title, , none]]) => h("span", {}, h("strong", {}, title), h("span.muted", {}, none(found))))),
  ];
}

function legend({ boxes }) {
  const has = (mark) => boxes.some((box) => box.mark === mark);
  return h("span.line", {}, has("fault") && badge("leads nowhere", "fault"), has("warning") && badge("unreachable or cut", "warning"));
}
