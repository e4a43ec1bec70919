// A date is a home's local date, "2019-06-30". A time is RFC 3339, and is shown in the home's zone.
import { TZDate } from "@date-fns/tz/date";

export const dayMs = 86_400_000;
export const weekdays = [
  "Monday",
  "Tuesday",
  "Wednesday",
  "Thursday",
  "Friday",
  "Saturday",
  "Sunday",
];
export const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

const styles = {
  clock: { hour: "2-digit", minute: "2-digit", hourCycle: "h23" },
  day: { day: "numeric", month: "short" },
  weekday: { weekday: "short", day: "numeric", month: "short" },
  month: { month: "short", year: "numeric" },
  date: { day: "numeric", month: "short", year: "numeric" },
  long: { weekday: "long", day: "numeric", month: "long", year: "numeric" },
  parts: { day: "2-digit", month: "2-digit", year: "numeric" },
} satisfies Record<string, Intl.DateTimeFormatOptions>;
type Style = keyof typeof styles;

// Making a formatter costs far more than using one.
const formatters = new Map<string, Intl.DateTimeFormat>();

export function formatIn(time: string | Date, timeZone: string, style: Style) {
  const key = `${style} ${timeZone}`;
  const formatter =
    formatters.get(key) ?? new Intl.DateTimeFormat("en-GB", { ...styles[style], timeZone });
  formatters.set(key, formatter);
  return formatter.format(new Date(time));
}

export function formatDate(date: string | Date, style: Style = "date") {
  return formatIn(date, "UTC", style);
}

export function formatDates(first: string, last: string) {
  if (first === last) return formatDate(last);
  const sameYear = first.slice(0, 4) === last.slice(0, 4);
  return `${formatDate(first, sameYear ? "day" : "date")} to ${formatDate(last)}`;
}

export function formatTime(time: string, zone: string) {
  return `${formatIn(time, zone, "date")}, ${formatIn(time, zone, "clock")}`;
}

/** "08:30" for 510. It wraps at midnight. */
export function formatMinute(minute: number) {
  return formatIn(new Date(Math.round(minute) * 60_000), "UTC", "clock");
}

export function formatLength(minutes: number) {
  const whole = Math.round(minutes);
  if (whole < 60) return `${whole} min`;
  const hours = Math.round(whole / 60);
  if (hours >= 72) return `${Math.floor(hours / 24)} days${hours % 24 ? ` ${hours % 24} h` : ""}`;
  return `${Math.floor(whole / 60)} h${whole % 60 ? ` ${whole % 60} min` : ""}`;
}

export function minutesBetween(start: string, end: string) {
  return (Date.parse(end) - Date.parse(start)) / 60_000;
}

/** "12 min ago", or the date once it is weeks back. `now` is the server's clock. */
export function formatAgo(time: string, now: string, zone: string) {
  const minutes = minutesBetween(time, now);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${Math.floor(minutes)} min ago`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ago`;
  if (minutes < 14 * 24 * 60) return `${Math.floor(minutes / (24 * 60))} days ago`;
  return formatIn(time, zone, "date");
}

export function dateOf(time: string | Date, zone: string) {
  return formatIn(time, zone, "parts").split("/").reverse().join("-");
}

/** Minutes after midnight on the home's clock, for milliseconds since 1970. */
export function minuteOfDay(time: number, zone: string) {
  const local = new TZDate(time, zone);
  return local.getHours() * 60 + local.getMinutes() + local.getSeconds() / 60;
}

export function addDays(date: string, days: number) {
  return new Date(Date.parse(date) + days * dayMs).toISOString().slice(0, 10);
}

export function daysBetween(first: string, last: string) {
  return (Date.parse(last) - Date.parse(first)) / dayMs;
}

/** A time as the value of a datetime-local field. */
export function toField(time: string | Date | undefined, zone: string) {
  return time ? `${dateOf(time, zone)}T${formatIn(time, zone, "clock")}` : "";
}

export function fromField(value: string, zone: string) {
  if (!value) return undefined;
  const [year = 0, month = 1, day = 1, hour = 0, minute = 0] = value.split(/\D/).map(Number);
  return new Date(+new TZDate(year, month - 1, day, hour, minute, zone)).toISOString();
}
