// A passage in its document, and an entity with its evidence.

import { link } from "../address.js";
import { diagram } from "../diagram.js";
import { h } from "../dom.js";
import { heading, kind, nodeRow, notes, number, section, tail, words } from "../parts.js";

export function passageView({ path, before, passage, after, is_whole }) {
  const found = h(before || after ? "mark" : "span", {}, passage);
  if (before) requestAnimationFrame(() => found.scrollIntoView());
  return {
    content: h("div.stack.narrow", {}, heading(path.split("/").at(-1), tail(path)),
      h("div.card", {}, h("div.prose", {}, before, found, after), !is_whole && notes(["Only the text around the passage is shown."]))),
  };
}

export function entityView({ name, kind: own, aliases, relation_count, relations, mentions, code, diagram: drawing }) {
  const quote = ({ sentence, path, place }, claim) => h("div.row", {}, claim, h("span", {}, sentence), tail(`${path}, ${place}`));
  const claim = (each) => quote(each, h("strong", {}, `${each.source} ${words(each.relation)} ${each.target}`));
  const draw = diagram({ href: (box) => (box.mark ? null : link("entity", { name: box.id })) });
  return {
    content: h("div.stack.narrow", {},
      heading(name, kind(own), aliases.length > 0 && h("span.muted", {}, `Also ${aliases.join(", ")}`)),
      section("Relations", null, relations.length ? [draw(drawing), relations.map(claim)] : notes(["No sentence is known to state one."]),
        relation_count > relations.length && notes([`The first ${relations.length} of ${number(relation_count)} sentences are listed.`])),
      code.length > 0 && section("In the code", null, code.map((node) => nodeRow(node))),
      mentions.length > 0 && section("Mentions", null, mentions.map((each) => quote(each)))),
  };
}
