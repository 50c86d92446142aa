// Draws a definition's source before and after, side by side.

import { symbolLink } from "./address.js";
import { h } from "./dom.js";
import { count, empty, highlighted, notes, place, tail } from "./parts.js";

/** `ends` has the `at` of each side. `marked` is the side and line of an edge. */
export function sourceChange(answer, ends, marked) {
  const { pairs, is_cut } = answer, sides = ["before", "after"].filter((side) => answer[side]);
  const when = (side) => ends[side].split(":").at(-1).slice(0, 10);
  if (sides.every((side) => !answer[side].path)) return empty("It has no source of its own");
  const lost = sides.filter((side) => !answer[side].is_at_hand);
  if (lost.length) {
    return empty(`The source of ${lost.map(when).join(" and ")} is not at hand`, "The lake stores none, and the indexed bytes are neither on disk nor in git.");
  }
  const head = (side) => h("a.head", { href: symbolLink(answer.node_hash, { at: ends[side] }) }, h("strong", {}, when(side)), tail(place(answer[side].path, answer[side].line)));
  const cell = (pair, side) => {
    const line = pair[side], isMarked = side === marked.side && answer[side].path === marked.path && line?.number === marked.line;
    return h("div", { class: [side, line ? pair.kind : "absent", isMarked && "marked"].filter(Boolean).join(" "), "data-line": line?.number },
      line && h(pair.kind === "same" ? "span" : side === "before" ? "del" : "ins", {}, highlighted(line.pieces)));
  };
  const row = (pair) => (pair.kind === "folded" ? h("div.fold", {}, `${count(pair.hidden, "line")} unchanged`) : sides.map((side) => cell(pair, side)));
  const isSame = sides.length === 2 && !marked.side && pairs.every(({ kind }) => kind !== "changed");
  return [h("div.code.sides", { "data-sides": sides.length }, sides.map(head), pairs.map(row)),
    isSame && notes(["These lines are the same. The change is in another part of the definition, or in its line endings."]),
    marked.side && answer[marked.side]?.path !== marked.path && notes([`This is the edge's source. The edge itself comes from ${place(marked.path, marked.line)}.`]),
    is_cut && notes([`Only the first ${count(pairs.length, "row")} are shown.`])];
}
