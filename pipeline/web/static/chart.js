// Draws a plot as a line chart that the server lays out. The pointer or the arrow keys choose a point.

import { keepingFocus, post, region } from "./api.js";
import { fill, h, svg } from "./dom.js";
import { empty, notes } from "./parts.js";

const MOST_LINES = 8;

export function figure(value, unit) {
  if (unit === "share") return `${(value * 100).toFixed(1)}%`;
  return value.toLocaleString("en", Math.abs(value) < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 2 });
}

/** Gives `draw(plot, picked)`. `onPick(series, day)` is called for a chosen point, and `picked` is the one to mark. */
export function chart({ height = 320, onPick }) {
  const legend = h("div.legend"), foot = h("div"), tip = h("div.tip", { role: "status", hidden: true });
  const label = "Chart. The arrow keys move between its points, and Enter lists the rows behind one.";
  const frame = region(layOut, drawFrame, h("div.frame", { style: { height: `${height}px` } }));
  const area = h("div.plot", { tabindex: 0, role: "application", "aria-label": label }, frame.element, tip);
  const element = h("div.chart", {}, area, legend, foot);
  const switched = new Map(); // by name, the series that the user has shown or hidden
  let plot, picked, lines = [], dots = [], cursor = null;

  function layOut({ lines: values, days, ...rest }) {
    const rounded = (line) => line.map((value) => (value === null ? null : Number(value.toPrecision(8))));
    const times = days.map((day) => (day.includes("T") ? day : `${day}T00:00:00`));
    return values.flat().some((value) => value !== null) && post("chart", { ...rest, height, days: times, lines: values.map(rounded) });
  }

  function drawFrame(shape, { width }) {
    [dots, cursor, tip.hidden] = [[], null, true];
    if (!shape) return empty(plot.waiting ? "The first day is being measured" : lines.length || !plot.series.length ? "There are no values" : "Every line is hidden");
    const build = ({ tag, attributes, text, children }) => svg(tag, attributes, text, children.map(build));
    const picture = svg("svg", { width, height, "aria-hidden": "true" }, build(shape));
    dots = lines.map((line, row) => {
      const circles = [...picture.querySelectorAll(`.serie-${row} circle`)];
      for (const group of picture.querySelectorAll(`.serie-${row}`)) group.dataset.colour = line.colour;
      return line.values.flatMap((value, at) => (value === null ? [] : [{ line, row, value, day: plot.days[at] }]))
        .map((dot, at) => ({ ...dot, circle: circles[at] }));
    });
    for (const { circle, line, day } of dots.flat()) Object.assign(circle.dataset, { series: line.name, day });
    picture.classList.toggle("dense", plot.days.length * 12 > width);
    mark();
    return picture;
  }

  function mark() {
    for (const { circle, line, day } of dots.flat()) circle.classList.toggle("picked", line.name === picked?.series && day === picked.day);
  }

  function point(dot) {
    cursor?.circle.classList.remove("pointed");
    cursor = dot;
    tip.hidden = !dot;
    if (!dot) return;
    dot.circle.classList.add("pointed");
    const own = dot.circle.getBoundingClientRect(), around = area.getBoundingClientRect();
    fill(tip, h("strong", {}, figure(dot.value, plot.unit)), h("span", {}, dot.line.name), h("span.muted", {}, dot.day));
    const x = own.x - around.x, y = own.y - around.y;
    tip.style.left = `${Math.max(4, x > around.width / 2 ? x - tip.offsetWidth - 10 : x + 20)}px`;
    tip.style.top = `${Math.max(4, Math.min(y - 24, around.height - tip.offsetHeight - 4))}px`;
  }

  function nearest({ clientX, clientY }) {
    const toPicture = dots.flat()[0]?.circle.getScreenCTM().inverse();
    if (!toPicture) return null;
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toPicture);
    const distance = ({ circle }) => Math.hypot(4 * (circle.cx.baseVal.value - x), circle.cy.baseVal.value - y); // the day counts most
    return dots.flat().reduce((best, dot) => (distance(dot) < distance(best) ? dot : best));
  }

  function step(key) {
    const rows = dots.filter((row) => row.length);
    if (!cursor) return rows[0]?.at(-1);
    const own = dots[cursor.row], at = own.indexOf(cursor), down = { ArrowUp: -1, ArrowDown: 1 }[key];
    if (!down) return own[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: own.length - 1 }[key]] ?? cursor;
    const other = rows.at((rows.indexOf(own) + down) % rows.length);
    return other.find(({ day }) => day >= cursor.day) ?? other.at(-1);
  }

  function entry({ name, values }) {
    const line = lines.find((each) => each.name === name), known = values.filter((value) => value !== null);
    const growth = known.at(-1) - known[0], toggle = () => { switched.set(name, !line); redraw(); };
    const change = growth ? `${growth < 0 ? "−" : "+"}${figure(Math.abs(growth), plot.unit).replace("%", " points")}` : null;
    return h("button", { "aria-pressed": String(Boolean(line)), "data-colour": line?.colour, "data-key": name, title: name, onclick: toggle },
      h("span.name", {}, name), known.length > 0 && h("strong", {}, figure(known.at(-1), plot.unit)), change && h("span.muted", {}, change));
  }

  function redraw() {
    const wish = ({ name }) => switched.get(name) ?? (name === picked?.series || null);
    const wanted = plot.series.filter((each, at) => wish(each) ?? at < MOST_LINES);
    const kept = wanted.toSorted((a, b) => Boolean(wish(b)) - Boolean(wish(a))).slice(0, MOST_LINES);
    // The largest keep their colours while others are switched on and off.
    const free = [...Array(MOST_LINES).keys()].filter((at) => !kept.includes(plot.series[at]));
    lines = wanted.filter((each) => kept.includes(each))
      .map((each) => ({ ...each, colour: plot.series.indexOf(each) < MOST_LINES ? plot.series.indexOf(each) : free.shift() }));
    keepingFocus(legend, () => fill(legend, plot.series.map(entry)));
    fill(foot, notes([...plot.notes, ...(plot.series.length > MOST_LINES ? [`At most ${MOST_LINES} lines are drawn: choose them above.`] : [])]));
    const width = Math.min(4000, Math.max(200, area.clientWidth)), names = lines.map(({ name }) => name);
    if (area.clientWidth) frame.show({ days: plot.days, unit: plot.unit, width, names, lines: lines.map(({ values }) => values) });
    mark();
  }

  area.addEventListener("pointermove", (event) => point(nearest(event)));
  area.addEventListener("pointerleave", () => point(null));
  area.addEventListener("blur", () => point(null));
  area.addEventListener("click", (event) => {
    const dot = nearest(event);
    if (dot) onPick(dot.line.name, dot.day);
  });
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && cursor) onPick(cursor.line.name, cursor.day);
    if (!/^(Arrow|Home|End)/.test(event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    point(step(event.key));
  });
  let resizing;
  new ResizeObserver(() => {
    clearTimeout(resizing);
    resizing = setTimeout(() => plot && redraw(), 100);
  }).observe(area);

  return (latest, chosen = null) => {
    [plot, picked] = [latest, chosen];
    if (area.isConnected) redraw();
    else queueMicrotask(redraw); // the caller has put it in the page by then, so it has a width
    return element;
  };
}
