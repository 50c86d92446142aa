// Puts text on the clipboard, and turns a selection of table cells into rows for a spreadsheet.

/** `text` may be a promise. */
export async function copy(text) {
  const ready = Promise.resolve(text);
  if (navigator.clipboard) {
    // Safari wants the write to start within the click.
    const item = new ClipboardItem({ "text/plain": ready.then((own) => new Blob([own], { type: "text/plain" })) });
    const [answer, written] = await Promise.allSettled([ready, navigator.clipboard.write([item])]);
    if (answer.status === "rejected") throw answer.reason;
    if (written.status === "fulfilled") return;
  }
  // A page that is served without TLS, and not on loopback, has only the older interface.
  const own = await ready, hand = (event) => { event.clipboardData.setData("text/plain", own); event.preventDefault(); event.stopPropagation(); };
  addEventListener("copy", hand, true);
  const isCopied = document.execCommand("copy");
  removeEventListener("copy", hand, true);
  if (!isCopied) throw new Error("The browser did not allow copying.");
}

/** As in a download: nothing runs as a formula, and a tab or a line break stays inside its cell. */
function asCell(cell) {
  const text = cell.querySelector(".null") ? "" : cell.textContent;
  const safe = /^[=+\-@\t\r]/.test(text) && !cell.matches("td.number") ? `'${text}` : text;
  return /["\t\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export function copySelectedCells(event) {
  const selection = getSelection(), range = selection.rangeCount && selection.getRangeAt(0);
  const table = document.querySelector(".result table");
  if (!range || !table?.contains(range.commonAncestorContainer)) return;
  const rows = [...table.rows].map((row) => [...row.cells].filter((cell) => range.intersectsNode(cell))).filter((row) => row.length);
  if (rows.flat().length < 2) return;
  const first = rows.length > 1 ? 0 : rows[0][0].cellIndex; // the cells of several rows stay in their columns
  const line = (row) => "\t".repeat(row[0].cellIndex - first) + row.map(asCell).join("\t");
  event.clipboardData.setData("text/plain", rows.map(line).join("\n"));
  event.preventDefault();
}
