import { csvFormatRows } from "d3-dsv";
import type { MeasureSeries } from "../api/types";

/** A spreadsheet would run a cell that starts like a formula. */
function asText(cell: string) {
  return /^\s*[=+\-@]|^[\t\r]/.test(cell) ? `'${cell}` : cell;
}

/** A row for each day and a column for each measure. What was not observed is empty, never zero. */
export function measuresCsv(resident: string, measures: MeasureSeries[]) {
  const columns = measures.map(({ days }) => new Map(days.map((day) => [day.date, day.value])));
  const dates = [...new Set(columns.flatMap((column) => [...column.keys()]))].sort();
  const headings = measures.map(({ label, unit }) =>
    asText(`${label} (${unit === "clock" ? "hours after midnight" : unit})`),
  );
  const rows = dates.map((date) => [
    asText(resident),
    date,
    ...columns.map((column) => (column.has(date) ? String(+column.get(date)!.toFixed(3)) : "")),
  ]);
  // Excel reads a file as UTF-8 only if it starts with the byte-order mark.
  return `\ufeff${csvFormatRows([["resident", "date", ...headings], ...rows])}\n`;
}
