// The server's JSON routes, and regions of the page that show their loading, answer or failure.

import { encode, param } from "./address.js";
import { fill, h } from "./dom.js";

async function request(url, options, read = (response) => response.json()) {
  let response;
  try {
    response = await fetch(`api/${url}`, options);
  } catch {
    throw new Error("The server does not answer. Is `codelake serve` still running?");
  }
  if (response.ok) return read(response);
  const body = await response.json().catch(() => null);
  const message = body?.detail ?? `The server failed with status ${response.status}; see its output.`;
  throw Object.assign(new Error(message), { isMistake: response.status === 400, candidates: body?.candidates });
}

/** It asks about the chosen day. */
export const get = (route, values = {}) => request(`${route}?${encode({ at: param("at"), ...values })}`);
export const post = (route, body, read) =>
  request(route, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) }, read);

/** Makes one request for all who call the result. A failure is not kept, so that trying again asks again. */
export function shared(load) {
  let answer;
  return () => (answer ??= load().catch((error) => { answer = null; throw error; }));
}

/**
 * `show(values)` loads and draws, unless those values are already shown. Only the latest answer is drawn.
 * `help(error, values)` gives what to show below a failure.
 */
export function region(load, draw, element = h("div"), help = null) {
  let shown, turn = 0;
  element.classList.add("region");
  async function show(values = {}, again = false) {
    if (!again && shown === JSON.stringify(values)) return;
    shown = JSON.stringify(values);
    const mine = ++turn;
    element.setAttribute("aria-busy", "true");
    let content;
    try {
      const answer = await load(values);
      if (mine === turn) content = draw(answer, values);
    } catch (error) {
      const retry = !error.isMistake && h("button", { onclick: () => show(values, true) }, "Try again");
      content = h("div.failure", { role: "alert" }, h("span", {}, error.message), retry);
      if (mine === turn) content = [content, help?.(error, values)];
    }
    if (mine !== turn) return;
    keepingFocus(element, () => fill(element, content));
    element.removeAttribute("aria-busy");
  }
  return { element, show };
}

/** What replaces the focused element, by its `data-key`, gets the focus; failing that, the region does. */
export function keepingFocus(element, replace) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  replace();
  if (!focused || document.activeElement === focused) return;
  const heir = element.querySelector(`[data-key="${CSS.escape(focused.dataset.key ?? "")}"]`);
  if (!heir) element.tabIndex = -1;
  (heir ?? element).focus({ preventScroll: true });
}
