import { csvFormatRows } from "d3-dsv";

/** A spreadsheet would run a cell that starts like a formula. */
function asText(cell: string) {
  return /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
}

export function csvOf(rows: string[][]) {
  // Excel reads a file as UTF-8 only if it starts with the byte-order mark.
  return `\ufeff${csvFormatRows(rows.map((row) => row.map(asText)))}\n`;
}
