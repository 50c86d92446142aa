// What became of a file. A link to a file that is in the graph goes on to its source.

import { link, param, symbolLink } from "../address.js";
import { h } from "../dom.js";
import { heading, number, status, words } from "../parts.js";

export { help } from "./symbol.js";

export function fileView({ repo, path, status: own, reason, language, size, lines, node_hash, chunk_id }) {
  const source = node_hash && symbolLink(node_hash, { line: param("line") });
  if (source && (own === "indexed" || param("line"))) {
    queueMicrotask(() => location.replace(source)); // once this view is in place, so that the next one replaces it
    return { content: null };
  }
  const facts = { Repository: repo, Path: path, Reason: reason && words(reason), Language: language, Lines: lines, Bytes: size };
  const folder = path.replace(/\/$/, "").split("/").slice(0, -1).join("/");
  return {
    content: h("div.stack.narrow", {}, heading(path.match(/[^/]*\/?$/)[0], status(own)),
      h("div.card", {},
        h("dl", {}, Object.entries(facts).filter(([, value]) => value !== null)
          .map(([name, value]) => [h("dt", {}, name), h("dd", {}, typeof value === "number" ? number(value) : value)])),
        source && h("a.row", { href: source }, "Open what was read of it"),
        chunk_id && h("a.row", { href: link("passage", { chunk_id }) }, "Read it among the documents"),
        h("a.row", { href: link("", { repo, under: folder || "/" }) }, "Show its folder on the map"))),
  };
}
