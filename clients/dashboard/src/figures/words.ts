// Figures as they are shown. A dash is a figure that cannot be given.
import type { Figures } from "../api/types";
import { addDays, formatLength } from "../text/times";
import { formatNumber } from "../text/values";

export type Waits = NonNullable<Figures["responseTimes"][number]["toAcknowledge"]>;

export function addMonths(month: string, months: number) {
  const first = new Date(`${month}-01`);
  first.setUTCMonth(first.getUTCMonth() + months);
  return first.toISOString().slice(0, 7);
}

/** As the Alerts page takes them. */
export function datesOf(month: string) {
  return { from: `${month}-01`, to: addDays(`${addMonths(month, 1)}-01`, -1), past: "1" };
}

export function rateOf({ alertsPerResident }: { alertsPerResident?: number }) {
  return alertsPerResident === undefined ? "–" : formatNumber(alertsPerResident);
}

/** Rounded down, so that 100% means every hour. */
export function seenShareOf(hours: { monitoredHours: number; seenHours: number }) {
  if (!hours.monitoredHours) return "–";
  return `${Math.floor(1000 * (hours.seenHours / hours.monitoredHours)) / 10}%`;
}

export function formatWait(duration?: string) {
  if (!duration) return "–";
  const seconds = parseFloat(duration);
  return seconds < 59.5 ? `${Math.round(seconds)} s` : formatLength(seconds / 60);
}

export function sayCounts({ done, endedFirst, waiting }: Waits) {
  return `${formatNumber(done)} done, ${formatNumber(endedFirst)} ended first, ${formatNumber(waiting)} waiting`;
}

export function medianOf({ alerts, responseTimes }: Figures, to: "toAcknowledge" | "toClose") {
  const { median } = responseTimes[0]![to]!;
  return alerts && !median ? "Not reached" : formatWait(median);
}
