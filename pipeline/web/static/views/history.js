// A repository's days, and what changed between two of them.

import { amend, changed, link, param, remember, symbolLink } from "../address.js";
import { get, keepingFocus, region } from "../api.js";
import { fill, h } from "../dom.js";
import { badge, empty, filter, heading, kind, number, pager, picker, place, section, table, tabs, tail, words } from "../parts.js";
import { noRepository } from "./overview.js";

const PAGE = 100;
const TONES = { added: "good", removed: "fault", changed: "warning" };

export function historyView(lake) {
  if (!lake.repositories.length) return { content: [heading("History"), noRepository(lake)] };
  const repo = param("repo") ?? lake.repositories.toSorted((a, b) => b.days - a.days)[0].repo;
  const choice = picker("Repository", lake.repositories.map((each) => [each.repo, each.repo]), repo,
    (to) => { location.hash = link("history", { repo: to }); });
  let update;
  remember({ repo });
  const body = region(() => get("history", { repo }), (snapshots) => {
    if (snapshots.length < 2) {
      return empty(`${repo} has only one snapshot`, "Index it again on a later day, or build its past from git:", `codelake backfill ${repo} --from DAY`);
    }
    if (!body.element.isConnected) return null; // the user has gone on, and the address is another view's
    const made = comparison(repo, snapshots);
    (update = made.update)();
    return made.content;
  });
  body.show();
  return { content: h("div.stack", {}, heading("History", choice), body.element), update: () => update?.() };
}

function comparison(repo, snapshots) {
  const moment = ({ day, commit }) => day ?? commit;
  const title = ({ day, commit }) => [day, commit?.slice(0, 8)].filter(Boolean).join(" · ");
  const earlier = snapshots.find(({ build }) => build !== snapshots[0].build) ?? snapshots[1];
  const days = h("aside.side"), range = h("span.line"), verbs = h("span");
  const nouns = tabs("what", {}, { offset: null, change: null });
  const changes = region((values) => get("diff", values), (answer, values) => {
    const size = (noun, verb) => answer.counts[`${noun} ${verb}`] ?? 0;
    const all = (noun) => number(Object.keys(TONES).reduce((sum, verb) => sum + size(noun, verb), 0));
    const choices = Object.keys(TONES).filter((verb) => size(values.what, verb) || verb === values.change)
      .map((verb) => [verb, `${verb} (${number(size(values.what, verb))})`]);
    nouns.show(values.what, { symbol: `Symbols (${all("symbol")})`, edge: `Edges (${all("edge")})` });
    keepingFocus(verbs, () => fill(verbs, picker("Change", [["", "All changes"], ...choices], values.change, (change) => amend({ change, offset: null }))));
    return drawChanges(answer, values);
  });

  function update() {
    const before = param("before", moment(earlier)), after = param("after", moment(snapshots[0]));
    remember({ before, after }); // so that a shared address means the same tomorrow
    const end = (label, name, current) => [h("span.muted", {}, label), picker(label,
      [...snapshots.map((each) => [moment(each), title(each)]), ...(snapshots.some((each) => moment(each) === current) ? [] : [[current, current]])],
      current, (to) => amend({ [name]: to, offset: null }))];
    const day = (each, at) => h("a.row", {
      href: changed({ before: moment(snapshots[at + 1] ?? each), after: moment(each), offset: null }),
      "aria-current": moment(each) === after && "true", "data-key": moment(each),
    },
      h("span.line", {}, h("strong", {}, each.day ?? "A commit"), h("span.end", { title: "Edges added and removed" },
        each.added > 0 && badge(`+${number(each.added)}`, "good"), each.removed > 0 && badge(`−${number(each.removed)}`, "fault"))),
      h("span.muted", {}, `${each.commit?.slice(0, 8) ?? "working files"} · ${number(each.edge_count)} edges`));
    keepingFocus(days, () => fill(days, h("h3", {}, "Snapshots"), snapshots.map(day)));
    keepingFocus(range, () => fill(range, end("From", "before", before), end("to", "after", after)));
    changes.show({ repo, before, after, what: param("what", "symbol"), change: param("change"), containing: param("containing"), offset: param("offset") });
  }

  const tools = h("div.tools", {}, nouns.element, filter("Filter by name or path"), verbs);
  return { update, content: h("div.split", {}, days, section("What changed", range, tools, changes.element)) };
}

function drawChanges({ counts, total, changes }, { repo, what, offset }) {
  if (!changes.length) return empty(Object.keys(counts).length ? "No such change" : "Nothing changed between the two");
  const name = (text, change) => change === "removed" ? h("span.name", {}, text) : h("a.name", { href: symbolLink(text, { repo }) }, text);
  const row = ({ change, kind: own, name: text, target, path, line }) => [badge(change, TONES[change]),
    ...(what === "symbol" ? [name(text, change), kind(own)] : [name(text, change), words(own), name(target, change)]), tail(place(path, line))];
  const columns = what === "symbol" ? ["Change", "Symbol", "Kind", "Place"] : ["Change", "From", "Edge", "To", "Place"];
  return [table(columns, changes.map(row)), pager(Number(offset), PAGE, total)];
}
