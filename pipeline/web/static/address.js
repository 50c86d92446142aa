// The state that a user would share. It lives after the `#`, as `#/view?name=value`.

export function encode(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return String(new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")));
}

export function here() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view, params: new URLSearchParams(query) };
}

export const param = (name, otherwise = null) => here().params.get(name) ?? otherwise;
export const isDay = (moment) => /^\d{4}-\d\d?-\d\d?$/.test(moment ?? "");
export const params = (name) => here().params.getAll(name);

/** A link keeps the chosen day, unless `values` has an `at` of its own. */
export function link(view, values = {}) {
  const query = encode(Object.hasOwn(values, "at") ? values : { ...values, at: param("at") });
  return `#/${view}${query && "?"}${query}`;
}

export const symbolLink = (name, more) => link("symbol", { name, ...more });
export const fileLink = ({ repo, path, line }, more) => link("file", { repo, path, line, ...more });

/** The current address, with some values changed. */
export function changed(values) {
  const { view, params: now } = here();
  return link(view, { ...Object.fromEntries([...now.keys()].map((name) => [name, now.getAll(name)])), ...values });
}

/** The attributes of a link to `changed(values)` that may stay in the page while the address moves on. */
export const changing = (values) => ({ href: changed(values), onclick: (event) => { event.currentTarget.href = changed(values); } });

/** Record a change without a step in the browser's history. */
export const remember = (values) => history.replaceState(null, "", changed(values));

/** Record a change as a step that Back undoes. */
export const go = (values) => { location.hash = changed(values); };

export function amend(values) {
  remember(values);
  dispatchEvent(new Event("hashchange"));
}
