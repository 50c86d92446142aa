// Shows the lines of codelake.toml that save a trend. The explorer itself writes nothing.

import { copy } from "./clipboard.js";
import { h } from "./dom.js";

// A JSON string is a TOML string too, but for DEL.
const asToml = (value) => JSON.stringify(value).replaceAll("\x7f", "\\u007f");

export function savingHelp(title, settings) {
  const name = title.toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "") || "trend";
  const keys = Object.entries({ title, ...settings }).filter(([, value]) => value).map(([key, value]) => `${key} = ${asToml(value)}`);
  const text = [`[trends.${name}]`, ...keys, ""].join("\n"), outcome = h("span", { role: "status" }, "Add this to the lake's codelake.toml.");
  const onclick = () => copy(text).then(() => "Copied. Add it to the lake's codelake.toml.", ({ message }) => message).then((said) => { outcome.textContent = said; });
  return h("details.saving", {}, h("summary", {}, "Show this on the overview"), h("pre.code.inset", {}, text),
    h("div.pager", {}, outcome, h("button", { onclick }, "Copy these lines")));
}
