// A passage in its document, and an entity with its evidence.

import { fileLink, link, param } from "../address.js";
import { diagram } from "../diagram.js";
import { h } from "../dom.js";
import { heading, kind, nodeRow, notes, number, section, tail, words } from "../parts.js";

const noHistory = () => param("at") && notes(["Documents have no history, so this is as they are now."]);

/** `containing` in the address is the start of a snippet or sentence, whose spaces may stand for any others. */
export function passageView({ path, before, passage, after, is_whole, file }) {
  const spelt = param("containing", "").replace(/ …$/, "").trim().split(/\s+/).map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const { index = 0, 0: hit = "" } = new RegExp(spelt.join("\\s+")).exec(passage) ?? {};
  const tidy = (text) => text.replace(/\n(?:[^\S\n]*\n){3,}/g, "\n\n\n"); // blank lines could fill the screen
  const found = h("mark", {}, tidy(hit));
  requestAnimationFrame(() => found.getBoundingClientRect().top > innerHeight / 2 && found.scrollIntoView({ block: "center" }));
  const remarks = [!is_whole && "Only the text around the passage is shown.", /\.x?html?$/i.test(path) && "Of an HTML file, only the visible text is read."];
  return {
    content: h("div.stack.narrow", {}, heading(path.split("/").at(-1), tail(path), file && h("a", { href: fileLink(file, { at: null }) }, "Open it in the graph")),
      h("div.card", {}, h("div.prose", {}, tidy(before),
        h(before || after ? "span.passage" : "span", {}, tidy(passage.slice(0, index)), found, tidy(passage.slice(index + hit.length))), tidy(after)),
      notes(remarks.filter(Boolean)), noHistory())),
  };
}

export function entityView({ name, kind: own, aliases, relation_count, relations, mentions, code, diagram: drawing }) {
  const quote = ({ sentence, path, place }, claim) => h("a.row", { href: link("passage", { path, containing: sentence.slice(0, 80) }) },
    claim, h("span", {}, sentence), tail(`${path}, ${place}`));
  const claim = (each) => quote(each, h("strong", {}, `${each.source} ${words(each.relation)} ${each.target}`));
  const draw = diagram({ href: (box) => (box.mark ? null : link("entity", { name: box.id })) });
  return {
    content: h("div.stack.narrow", {},
      heading(name, kind(own), aliases.length > 0 && h("span.muted", {}, `Also ${aliases.join(", ")}`)),
      section("Relations", null, relations.length ? [draw(drawing), relations.map(claim)] : notes(["No sentence is known to state one."]),
        relation_count > relations.length && notes([`The first ${relations.length} of ${number(relation_count)} sentences are listed.`])),
      code.length > 0 && section("In the code", null, code.map((node) => nodeRow(node))),
      mentions.length > 0 && section("Mentions", null, mentions.map((each) => quote(each))), noHistory()),
  };
}
