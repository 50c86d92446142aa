// The day picker in the top bar. It sets `at` in the address, which every view and link then follows.

import { amend, changing, go, isDay, param } from "./address.js";
import { get, keepingFocus } from "./api.js";
import { fill, h } from "./dom.js";
import { picker } from "./parts.js";

/** Gives a function to call whenever the address changes. `resets()` names the values that a new day clears. */
export function dayPicker(resets) {
  const element = document.getElementById("day"), banner = document.getElementById("past");
  const moveTo = (at) => ({ ...Object.fromEntries(resets().map((name) => [name, null])), at });
  let days = [], hasCurrent = true, drawn;

  function draw() {
    const at = param("at", "");
    if (!at && !hasCurrent && days.length) return amend({ at: days[0] }); // a lake that is only backfilled
    if (drawn === (drawn = JSON.stringify([at, days, hasCurrent]))) return;
    const choices = [...(hasCurrent || !at ? [["", "Latest"]] : []), ...[...new Set([...days, at].filter(Boolean))].map((day) => [day, day.slice(0, 30)])];
    const earlier = (!at || isDay(at)) && days.find((day) => day < (at || days[0])), later = isDay(at) && days.findLast((day) => day > at);
    const step = (text, label, to) => h("button.step", {
      "aria-label": label, title: label, "data-key": Boolean(to) && label, disabled: !to, onclick: () => go(moveTo(hasCurrent && to === days[0] ? null : to)),
    }, text);
    keepingFocus(element, () => fill(element, step("‹", "The built day before", earlier),
      picker("Day", choices, at, (to) => go(moveTo(to))), step("›", "The built day after", later)));
    banner.hidden = !at || at === days[0];
    const back = h("a", { ...changing({ at: null }), onclick: (event) => { event.preventDefault(); go(moveTo(null)); } }, "Show the latest");
    fill(banner, !banner.hidden && [`This is the code as it was ${isDay(at) ? "on" : "at"} ${at}. `, back]);
  }

  return () => {
    draw();
    get("days", { at: null }).then((answer) => { ({ days, has_current: hasCurrent } = answer); draw(); }, () => {}); // the view reports a failure
  };
}
