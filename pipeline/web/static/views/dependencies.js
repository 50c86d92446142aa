// The packages of all repositories, and one package's versions, users and exposures.

import { amend, fileLink, link, param, symbolLink } from "../address.js";
import { get, keepingFocus, region } from "../api.js";
import { fill, h } from "../dom.js";
import {
  badge, count, empty, filter, heading, noRepository, notes, number, pager, picker, place, repoPicker, section, siteLink, tabs, tail, words,
} from "../parts.js";

const PAGE = 100, FEW = 4;
const SHOWN = { direct: "Direct", drifting: "Several versions", exposed: "Exposed", all: "All" };
const NONE = {
  direct: "No manifest declares such a package", drifting: "No such package has several pinned versions",
  exposed: "No loaded advisory is known to affect such a package", all: "No manifest or lock file names such a package",
};
const EVIDENCE = { called: "fault", may_be_called: "warning", imported: "warning" };

const noAdvisories = (title) => empty(title, "So nothing was compared. Download OSV records, and run:", "codelake advisories load PATH");
const few = (items, draw) => [items.slice(0, FEW).map(draw), items.length > FEW && h("span.muted", {}, `and ${items.length - FEW} more`)];

export function dependenciesView(lake) {
  if (!lake.repositories.length) return { content: [heading("Dependencies"), noRepository(lake)] };
  const repo = param("repo"), shown = tabs("show", {}, { offset: null }), kinds = h("span");
  const list = region((values) => get("packages", values), (answer, { show, ecosystem, offset }) => {
    const { counts, packages, has_advisories } = answer, isKnown = (name) => name !== "exposed" || has_advisories;
    shown.show(show, Object.fromEntries(Object.entries(SHOWN).map(([name, label]) => [name, isKnown(name) ? `${label} (${number(counts[name])})` : label])));
    const choices = [...new Set([...Object.keys(answer.ecosystems), ecosystem].filter(Boolean))].map((name) => [name, name]);
    keepingFocus(kinds, () => fill(kinds, picker("Ecosystem", [["", "All ecosystems"], ...choices], ecosystem, (to) => amend({ ecosystem: to, offset: null }))));
    if (!isKnown(show)) return noAdvisories("No advisories are loaded");
    return [packages.length ? packages.map(drawPackage) : empty(NONE[show]), pager(Number(offset), PAGE, counts[show]), notes(answer.notes)];
  });
  const choice = repoPicker(lake, repo, (to) => { location.hash = link("dependencies", { repo: to }); }, "All repositories");
  return {
    content: h("div.stack", {}, heading("Dependencies", choice),
      h("section.card", {}, h("div.tools", {}, shown.element, filter("Filter by name"), kinds), list.element)),
    update() {
      const show = Object.hasOwn(SHOWN, param("show")) ? param("show") : "direct";
      list.show({ repo, show, ecosystem: param("ecosystem"), containing: param("containing"), offset: param("offset") });
    },
  };
}

function drawPackage({ ecosystem, name, repos, versions, advisories }) {
  const tone = versions.filter(Boolean).length > 1 ? "warning" : "";
  return h("a.row.columns", { href: link("package", { ecosystem, name }) },
    h("span.line.wrap", {}, h("span.name", {}, name), h("span.muted", {}, ecosystem),
      advisories > 0 && badge(`${number(advisories)} advisor${advisories === 1 ? "y" : "ies"}`, "fault")),
    h("span.line.wrap", {}, few(versions, (version) => badge(version ?? "not pinned", version ? tone : ""))),
    h("span.line.wrap", {}, few(repos, (repo) => h("span.muted", {}, repo))));
}

export function packageView({ ecosystem, name, total, versions }) {
  const exposures = region(() => get("package/exposures", { ecosystem, name }), (answer) => drawExposures(ecosystem, answer));
  const users = region((values) => get("package/users", { ecosystem, name, ...values }), (answer, values) =>
    (ecosystem === "golang" && name === "stdlib" ? empty("This is Go's standard library", "Its users are not listed. The exposures name their sites.") : drawUsers(answer, values)));
  const file = (each) => h("a.line.wrap", { href: fileLink(each) }, tail(`${each.repo} · ${each.path}`),
    h("span.end", {}, [each.role, each.requirement, each.scope, each.is_direct === false && "indirect"].filter(Boolean).join(" · ")));
  const version = ([pinned, own]) => h("div.row", {},
    h("span.line", {}, h("strong", {}, pinned ?? "Not pinned"), h("span.end", {}, [...new Set(own.map(({ repo }) => repo))].join(", "))), own.map(file));
  exposures.show();
  return {
    content: h("div.stack", {},
      h("div.intro", {}, h("nav.trail", { "aria-label": "Place" }, h("a", { href: link("dependencies") }, "Dependencies"),
        h("a", { href: link("dependencies", { ecosystem }) }, ecosystem)), heading(name)),
      h("div.pair.even", {},
        h("div.stack", {}, section("Versions", null, h("div.scroll", {}, [...Map.groupBy(versions, (each) => each.version)].map(version)),
          total > versions.length && notes([`The first ${versions.length} of ${number(total)} rows are listed.`])),
        section("Exposures", null, exposures.element)),
        section("Used by", filter("Filter by name or path"), users.element))),
    update: () => users.show({ containing: param("containing"), offset: param("offset") }),
  };
}

function drawUsers({ total, users, notes: remarks }, { containing, offset }) {
  const row = ({ repo, path, line, symbol, node_hash, is_test, names }) => h("a.row", { href: symbolLink(node_hash, { line }) },
    h("span.line", {}, h("span.name", {}, symbol === path ? path.split("/").at(-1) : symbol), is_test && badge("test"), h("span.end", {}, repo)),
    h("span.snippet", {}, names.join(", ")), tail(place(path, line)));
  const none = containing ? empty("No user fits the filter") : empty("No code is known to import it", "Another package, a tool or a framework may still need it.");
  return [users.length ? h("div.scroll", {}, users.map(row)) : none, pager(Number(offset), PAGE, total), notes(remarks)];
}

function drawExposures(ecosystem, { advisories, total, exposures }) {
  if (!advisories) return noAdvisories(`No advisories are loaded for ${ecosystem}`);
  if (!total) return empty("No loaded advisory affects these versions", `${number(advisories)} for ${ecosystem} were compared. That does not show that they are safe.`);
  const site = (repo, text) => siteLink({ repo, path: text.slice(0, text.lastIndexOf(":")), line: text.split(":").at(-1) });
  const row = (each) => h("div.row", {},
    h("span.line.wrap", {}, h("strong", {}, each.advisory), each.severity && badge(each.severity), badge(words(each.evidence), EVIDENCE[each.evidence]),
      each.doubt && badge(`in doubt: ${words(each.doubt)}`, "warning")),
    h("span.text", {}, each.summary),
    h("span.muted", {}, [`${each.repo} has ${each.version ?? "no pinned version"}`, each.fixed_version ? `fixed in ${each.fixed_version}` : "no fix is named", ...each.aliases].join(" · ")),
    each.call_sites?.map((text) => site(each.repo, text)),
    each.routes?.length > 0 && h("span.muted", {}, `Reached from ${each.routes.join(", ")}`));
  return [h("div.scroll", {}, exposures.map(row)), total > exposures.length && notes([`The first ${count(exposures.length, "row")} are listed; \`codelake exposures\` lists all.`])];
}
