// The rules of codelake.toml, and the places that break them.

import { changed, fileLink, link, param } from "../address.js";
import { get, keepingFocus, region } from "../api.js";
import { fill, h } from "../dom.js";
import { badge, count, empty, filter, heading, noRepository, notes, number, pager, repoPicker, section, siteLink, withCode } from "../parts.js";

const PAGE = 100;
const TONES = { kept: "good", violated: "fault", capped: "fault", error: "warning" };
const EXAMPLE = '[rules.domain-is-pure]\nfrom = "domain/"\nforbid = ["web/", "library:sqlalchemy"]';

export function rulesView(lake) {
  if (!lake.repositories.length) return { content: [heading("Rules"), noRepository(lake)] };
  const repo = param("repo"), list = h("aside.side");
  const body = region((values) => get("rules", values), (answer, values) => {
    card.firstChild.hidden = list.hidden = !answer.rules.length;
    keepingFocus(list, () => fill(list, drawRules(answer.rules, values.rule)));
    if (answer.rules.length) return drawViolations(answer, values);
    return empty(repo ? `No rule applies to ${repo}` : "The lake has no rules", "Write one into its codelake.toml, then reload this page:", EXAMPLE);
  });
  const card = section("Violations", filter("Filter by path or text"), body.element);
  const choice = repoPicker(lake, repo, (to) => { location.hash = link("rules", { repo: to }); }, "All repositories");
  return {
    content: h("div.stack", {}, heading("Rules", choice), h("div.split", {}, list, card)),
    update: () => body.show({ repo, rule: param("rule"), containing: param("containing"), offset: param("offset") }),
  };
}

function drawRules(rules, chosen) {
  const entry = (rule, ...content) =>
    h("a.row", { href: changed({ rule, offset: null }), "aria-current": rule === chosen && "true", "data-key": rule ?? "" }, h("span.line", {}, content));
  const standing = ({ status, violations }) => badge(violations ? `${number(violations)}${status === "capped" ? "+" : ""}` : status, TONES[status]);
  return [entry(null, h("strong", {}, "All rules"), h("span.end", {}, number(rules.reduce((sum, { violations }) => sum + violations, 0)))),
    rules.map((each) => entry(each.rule, h("span.name", {}, each.rule), h("span.end", {}, standing(each))))];
}

function drawViolations({ rules, total, violations, notes: remarks }, { repo, rule, containing, offset }) {
  const chosen = rules.filter((each) => !rule || each.rule === rule), checked = chosen.filter(({ status }) => status !== "error");
  if (!chosen.length) return empty(`There is no rule ${rule} here`);
  const row = (each) => h("div.row", {}, h("span.text", {}, each.message),
    h("span.line.wrap", {}, !rule && badge(each.rule), each.repo && h("span.muted", {}, each.repo), each.repo && each.path && siteLink(each),
      each.target_repo && each.target_path && h("a.end", { href: fileLink({ repo: each.target_repo, path: each.target_path }) }, "Open the target")));
  const none = containing ? empty("No violation fits the filter") : checked.length > 0 && empty(`No violation of ${rule ?? count(checked.length, "rule")} was found`);
  return [
    rule && h("div.tools", {}, h("span.text", {}, chosen[0].reason ?? "The rule gives no reason."),
      h("a", { href: link("trends", { measure: "violations", by: "rule", repo }) }, "Violations by day")),
    chosen.filter(({ message }) => message).map((each) => h("p.banner", {}, h("strong", {}, each.rule), ": ", withCode(each.message))),
    violations.length ? violations.map(row) : none, pager(Number(offset), PAGE, total), checked.length > 0 && notes(remarks),
  ];
}
