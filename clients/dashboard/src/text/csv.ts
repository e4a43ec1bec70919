import { csvFormatRows } from "d3-dsv";
import type { Answer } from "../api/types";
import { addDays, daysBetween } from "./times";
import { unitName } from "./values";

/** A spreadsheet would run a cell that starts like a formula. */
function asText(cell: string) {
  return /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
}

export function csvOf(rows: string[][]) {
  return csvFile(rows.map((row) => row.map(asText)));
}

function csvFile(rows: string[][]) {
  // Excel reads a file as UTF-8 only if it starts with the byte-order mark.
  return `\ufeff${csvFormatRows(rows)}\n`;
}

/** A row for each day and a column for each measure. What was not observed is empty, never zero. */
export function measuresCsv(
  resident: string,
  { startDate, endDate, measures }: Answer<"ListDailyMeasures">,
) {
  const columns = measures.map(({ days }) => new Map(days.map((day) => [day.date, day.value])));
  const dates = Array.from({ length: daysBetween(startDate, endDate) + 1 }, (_, day) =>
    addDays(startDate, day),
  );
  const headings = measures.map(({ label, unit }) =>
    asText(`${label} (${unit === "clock" ? "hours after midnight" : unitName(unit)})`),
  );
  const rows = dates.map((date) => [
    asText(resident),
    date,
    ...columns.map((column) => (column.has(date) ? String(+column.get(date)!.toFixed(3)) : "")),
  ]);
  return csvFile([["resident", "date", ...headings], ...rows]);
}
