// What an address gives that names no view.

import { link } from "../address.js";
import { h } from "../dom.js";
import { empty, heading } from "../parts.js";

export const missingView = () =>
  ({ content: [heading("Not found"), empty("There is no such view", h("a", { href: link("") }, "Go to the overview"))] });
