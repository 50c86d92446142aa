// Draws a laid-out diagram as an SVG that pans and zooms. Its boxes are links.

import { fill, h, svg } from "./dom.js";
import { notes } from "./parts.js";

const MARGIN = 28, LEGIBLE = 0.75, HEAD = 7;

/**
 * `href(box)` is where a box leads; `toggle(box)` opens or closes it. The zoom is kept across drawings.
 * A diagram that `isWhole` opens with every box in sight, however small that makes them.
 */
export function diagram({ href, toggle, isWhole = false }) {
  const port = h(isWhole ? "div.port.whole" : "div.port"), foot = h("div.foot");
  const button = (text, label, act) => h("button", { "aria-label": label, title: label, onclick: act }, text);
  const element = h("div.diagram", {}, port, h("div.bar", {}, foot, h("div.zoom", {},
    button("−", "Zoom out", () => zoom(scale / 1.25)), button("+", "Zoom in", () => zoom(scale * 1.25)),
    button("Fit", "Fit the whole diagram", () => zoom(Math.min(fitting(), port.clientHeight / size.height))))));
  let picture, size, scale = 1, isZoomed = false, anchor = null;

  const fitting = () => Math.min(1, (port.clientWidth - 2) / size.width);

  function resize(to) {
    scale = Math.max(0.05, Math.min(3, to));
    picture.setAttribute("width", size.width * scale);
    picture.setAttribute("height", size.height * scale);
  }

  function zoom(to, x = port.clientWidth / 2, y = port.clientHeight / 2) {
    const before = scale;
    port.style.height = `${port.offsetHeight}px`; // or the buttons would move away under the pointer
    isZoomed = true;
    resize(to);
    port.scrollTo(((port.scrollLeft + x) * scale) / before - x, ((port.scrollTop + y) * scale) / before - y);
  }

  function draw(data) {
    size = { width: data.width + 2 * MARGIN, height: data.height + 2 * MARGIN };
    const arrows = data.arrows.map(drawArrow);
    const light = (id) => data.arrows.forEach((arrow, at) =>
      arrows[at].classList.toggle("lit", arrow.source === id || arrow.target === id));
    const flip = (box) => { anchor = box.id; toggle(box); };
    picture = svg("svg", { viewBox: `${-MARGIN} ${-MARGIN} ${size.width} ${size.height}`, role: "group", "aria-label": "Diagram" },
      arrows, data.boxes.map((box) => drawBox(box, href(box), flip, light)));
    // The caller has put the element in the page by then, so it has a width.
    queueMicrotask(() => {
      resize(isZoomed ? scale : isWhole ? fitting() : Math.max(LEGIBLE, fitting()));
      const box = data.boxes.find((each) => each.id === anchor) ?? data.boxes.find((each) => each.mark === "focus") ?? data.boxes[0];
      const middle = (start, length) => (MARGIN + start + length / 2) * scale;
      if (box) port.scrollTo(middle(box.x, box.width) - port.clientWidth / 2, middle(box.y, box.height) - port.clientHeight / 2);
      if (anchor) picture.querySelector(`[data-key="${CSS.escape(anchor)}"]`)?.focus({ preventScroll: true });
      anchor = null;
    });
    port.style.height = "";
    fill(port, picture);
    fill(foot, notes(data.notes));
    return element;
  }

  if (isWhole) new ResizeObserver(() => picture && !isZoomed && port.clientWidth && requestAnimationFrame(() => resize(fitting()))).observe(element);
  port.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { left, top } = port.getBoundingClientRect();
    zoom(scale * Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
  }, { passive: false });
  port.addEventListener("pointerdown", (event) => {
    const isOnBar = event.target === port && (event.offsetX >= port.clientWidth || event.offsetY >= port.clientHeight);
    if (event.pointerType === "mouse" && !isOnBar && !event.target.closest(".box")) port.setPointerCapture(event.pointerId);
  });
  port.addEventListener("pointermove", (event) => {
    if (port.hasPointerCapture(event.pointerId)) port.scrollBy(-event.movementX, -event.movementY);
  });
  return draw;
}

function drawBox(box, href, flip, light) {
  const face = svg(href ? "a" : "g", { href, class: "face", "aria-label": `${box.name}, ${box.detail || box.kind}` },
    svg("title", {}, [box.name, box.hint].filter(Boolean).join("\n")),
    svg("rect", { width: box.width, height: box.height, rx: 8 }),
    box.label.map((line, at) => svg("text", { class: "label", x: 14, y: (box.detail ? 19 : 26) + 15 * at }, line)),
    svg("text", { class: "detail", x: 14, y: box.height - 10 }, box.detail));
  const isOpen = box.state === "open";
  const knob = box.state && svg("g", {
    class: "knob", role: "button", tabindex: 0, "data-key": box.id, "aria-expanded": String(isOpen),
    "aria-label": `${isOpen ? "Collapse" : "Expand"} ${box.name}`,
    transform: `translate(${box.side === "left" ? 0 : box.width} ${box.height / 2})`,
    onclick: () => flip(box),
    onkeydown: (event) => { if (event.key === "Enter" || event.key === " ") { event.preventDefault(); flip(box); } },
  }, svg("circle", { r: 9 }), svg("path", { d: isOpen ? "M-4 0h8" : "M-4 0h8M0-4v8" }));
  const on = () => light(box.id), off = () => light(null);
  return svg("g", {
    class: "box", "data-kind": box.kind, "data-mark": box.mark, transform: `translate(${box.x} ${box.y})`,
    onpointerenter: on, onpointerleave: off, onkeyup: on,
  }, face, knob);
}

function drawArrow(arrow) {
  if (!arrow.points.length) return svg("g");
  const [start, ...curves] = arrow.points, [x, y] = curves.at(-1);
  const [fromX, fromY] = arrow.points.findLast(([px, py]) => Math.hypot(px - x, py - y) > 3) ?? start;
  const turn = Math.atan2(y - fromY, x - fromX), head = HEAD + 3 * arrow.strength;
  const neck = [x - head * 0.8 * Math.cos(turn), y - head * 0.8 * Math.sin(turn)];
  return svg("g", { class: arrow.is_dashed ? "arrow dashed" : "arrow" },
    arrow.hint && svg("title", {}, arrow.hint) || null,
    svg("path", { d: `M${start}C${[...curves.slice(0, -1), neck].join(" ")}`, "stroke-width": 1.2 + 2.4 * arrow.strength }),
    svg("polygon", { points: `0,0 ${-head},${head / 2} ${-head},${-head / 2}`, transform: `translate(${x} ${y}) rotate(${(turn * 180) / Math.PI})` }),
    arrow.label_at && svg("text", { x: arrow.label_at[0], y: arrow.label_at[1] + 2 }, arrow.label));
}
