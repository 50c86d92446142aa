// A repository's days, what changed between two of them, and the source before and after.

import { amend, changed, go, isDay, link, param, remember, symbolLink } from "../address.js";
import { get, keepingFocus, region } from "../api.js";
import { fill, h } from "../dom.js";
import {
  badge, empty, filter, heading, kind, noRepository, notes, number, pager, picker, place, repoPicker, section, tabs, tail, words,
} from "../parts.js";
import { sourceChange } from "../source_change.js";

const PAGE = 100;
const TONES = { added: "good", removed: "fault", changed: "warning" };
const FIRST_PAGE = { offset: null, shown: null };

const moment = ({ day, commit }) => day ?? commit;

export function historyView(lake) {
  if (!lake.repositories.length) return { content: [heading("History"), noRepository(lake)] };
  const repo = param("repo") ?? lake.repositories.toSorted((a, b) => b.days - a.days)[0].repo;
  const choice = repoPicker(lake, repo, (to) => { location.hash = link("history", { repo: to }); });
  let update;
  remember({ repo });
  const body = region(() => get("history", { repo }), (snapshots) => {
    if (snapshots.length < 2) {
      return empty(`${repo} has only one snapshot`, "Index it again on a later day, or build its past from git:", `codelake backfill ${repo} --from DAY`);
    }
    if (!body.element.isConnected) return null; // the user has gone on, and the address is another view's
    const made = comparison(repo, snapshots, lake.repositories.find((each) => each.repo === repo));
    (update = made.update)();
    return made.content;
  });
  body.show();
  return { content: h("div.stack", {}, heading("History", choice), body.element), update: () => update?.() };
}

function comparison(repo, snapshots, chosen) {
  const title = ({ day, commit }) => [day, commit?.slice(0, 8)].filter(Boolean).join(" · ");
  const latest = (param("at") && snapshots.find(({ day, commit }) => (isDay(param("at")) ? day === chosen?.day : commit === chosen?.commit)))
    || snapshots.find(({ day }) => day) || snapshots[0];
  // A commit that ended no day is listed by when it was indexed, so a day is compared only with days.
  function older(at, fits = () => true) {
    for (let next = at + 1; next < snapshots.length; next++) {
      if ((snapshots[next].day || !snapshots[at].day) && fits(snapshots[next])) return moment(snapshots[next]);
    }
    return null;
  }

  const days = h("aside.side"), range = h("span.line.wrap"), verbs = h("span");
  const nouns = tabs("what", {}, { ...FIRST_PAGE, change: null });
  const tools = h("div.tools", {}, nouns.element, filter("Filter by name or path"), verbs);
  const changes = region((values) => values.before && values.before !== values.after && get("diff", values), (answer, values) => {
    tools.hidden = !answer;
    if (values.before === values.after) return empty("Both ends are the same snapshot", "Choose another one to compare it with.");
    if (!answer) return empty("This is the first snapshot", ["There is nothing earlier to compare it with. ",
      h("a", { href: link("", { repo, at: atOf(repo, values.after) }) }, "Look at the code as it was then")]);
    const size = (noun, verb) => answer.counts[`${noun} ${verb}`] ?? 0;
    const all = (noun) => number(Object.keys(TONES).reduce((sum, verb) => sum + size(noun, verb), 0));
    const choices = Object.keys(TONES).filter((verb) => size(values.what, verb) || verb === values.change)
      .map((verb) => [verb, `${verb} (${number(size(values.what, verb))})`]);
    nouns.show(values.what, { symbol: `Symbols (${all("symbol")})`, edge: `Edges (${all("edge")})` });
    keepingFocus(verbs, () => fill(verbs, picker("Change", [["", "All changes"], ...choices], values.change, (change) => amend({ ...FIRST_PAGE, change }))));
    const isUnordered = !isDay(values.before) || !isDay(values.after);
    return [isUnordered && notes(["A commit that ended no day has no place among the days, so From may be the later one."]), drawChanges(answer, values)];
  });

  function update() {
    const after = param("after", moment(latest)), last = snapshots.find((each) => moment(each) === after) ?? latest;
    const position = snapshots.indexOf(last);
    const before = param("before", older(position, ({ build }) => build !== last.build) ?? older(position) ?? "");
    remember({ before, after }); // so that a shared address means the same tomorrow
    const end = (label, name, current) => h("label.line", {}, h("span.muted", {}, label), picker(label,
      [...snapshots.map((each) => [moment(each), title(each)]), ...(snapshots.some((each) => moment(each) === current) ? [] : [[current, current || "nothing"]])],
      current, (to) => go({ ...FIRST_PAGE, [name]: to })));
    const day = (each, at) => h("a.row", {
      href: changed({ ...FIRST_PAGE, before: older(at), after: moment(each) }),
      "aria-current": moment(each) === after && "true", "data-key": moment(each),
    },
      h("span.line", {}, h("strong", {}, each.day ?? "A commit"), h("span.end", { title: "Edges added and removed" },
        !older(at) && badge("first"),
        each.added > 0 && badge(`+${number(each.added)}`, "good"), each.removed > 0 && badge(`−${number(each.removed)}`, "fault"))),
      h("span.muted", {}, `${each.commit?.slice(0, 8) ?? "working files"} · ${number(each.edge_count)} edges`));
    keepingFocus(days, () => fill(days, h("h3", {}, "Snapshots"), snapshots.map(day)));
    keepingFocus(range, () => fill(range, end("From", "before", before), end("to", "after", after)));
    changes.show({ repo, before, after, what: param("what", "symbol"), change: param("change"), containing: param("containing"), offset: param("offset") });
  }

  return { update, content: h("div.split", {}, days, section("What changed", range, tools, changes.element)) };
}

/** Another repository may have the same commit, so that is named with its own. */
const atOf = (repo, when) => (isDay(when) ? when : `${repo}:${when}`);

function drawChanges({ counts, total, changes }, { repo, before, after, what, offset }) {
  if (!changes.length) return empty(Object.keys(counts).length ? "No such change" : "Nothing changed between the two");
  const ends = { before: atOf(repo, before), after: atOf(repo, after) };
  // At first, one source is open. That of a file would repeat those of the definitions in it.
  const opening = what === "symbol" ? changes.findIndex(({ kind, change }) => kind !== "file" && change === "changed") : -1;
  const shown = Number(param("shown", opening));

  function row({ change, kind: own, name, target, path, line, node_hash, target_hash }, at) {
    const side = change === "removed" ? "before" : "after";
    const named = (text, hash) => h("a.name", { href: symbolLink(hash, { at: ends[side] }) }, text);
    const marked = what === "edge" ? { side, path, line } : {};
    const source = region(() => get("diff/source", { repo, before, after, node_hash, ...marked }), (answer) => sourceChange(answer, ends, marked));
    const button = h("button.small", { "aria-label": `Source of ${name}`, onclick: () => { open(source.element.hidden); remember({ shown: source.element.hidden ? -1 : at }); } }, "Source");
    function open(isOpen) {
      source.element.hidden = !isOpen;
      button.ariaExpanded = String(isOpen);
      if (isOpen) source.show();
    }
    open(at === shown);
    return h("div.change", {}, h("div.row", {},
      h("span.line.wrap", {}, badge(change, TONES[change]), named(name, node_hash),
        what === "symbol" ? kind(own) : [h("span.muted", {}, words(own)), named(target, target_hash)]),
      h("span.line", {}, tail(place(path, line)), path && h("span.end", {}, button))), source.element);
  }

  return [changes.map(row), pager(Number(offset), PAGE, total, { shown: null })];
}
