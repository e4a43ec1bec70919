// Numbers and names, as a carer would say them.
import { formatLength, formatMinute } from "./times";

const numberFormats = [0, 1, 2].map(
  (digits) => new Intl.NumberFormat("en-GB", { maximumFractionDigits: digits }),
);

/** A 64-bit count comes as text. A small figure has more decimals, so that it does not read as none. */
export function formatNumber(value: number | string) {
  const size = Math.abs(+value);
  return numberFormats[size < 0.1 ? 2 : size < 10 ? 1 : 0]!.format(+value);
}

export function count(amount: number | string, one: string, many = `${one}s`) {
  return `${formatNumber(amount)} ${+amount === 1 ? one : many}`;
}

export function percent(share: number) {
  return `${Math.round(share * 100)}%`;
}

/** The API's `unit`, in a carer's word. */
export function unitName(unit: string) {
  return unit === "activations" ? "movements" : unit;
}

/** A measure's value, in the API's `unit`. */
export function formatValue(value: number, unit: string) {
  if (unit === "clock") return formatMinute(value * 60);
  if (unit === "hours") return formatLength(value * 60);
  if (unit === "minutes") return formatLength(value);
  const [number, name] = [formatNumber(value), unitName(unit)];
  return `${number} ${number === "1" ? name.replace(/s$/, "") : name}`.trim();
}

export function formatRange(low: number, high: number, unit: string) {
  const isTime = ["clock", "hours", "minutes"].includes(unit);
  const [from, to] = [isTime ? formatValue(low, unit) : formatNumber(low), formatValue(high, unit)];
  return formatValue(low, unit) === to ? to : `${from} to ${to}`;
}

export function formatDifference(difference: number, unit: string) {
  const size = formatValue(Math.abs(difference), unit === "clock" ? "hours" : unit);
  if (/^0( |$)/.test(size)) return size;
  if (unit === "clock") return `${size} ${difference < 0 ? "earlier" : "later"}`;
  return `${difference < 0 ? "−" : "+"}${size}`;
}

export function capitalise(text: string) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** "False alarm" for ALERT_OUTCOME_FALSE_ALARM, given its prefix. */
export function inWords(constant: string, prefix = "") {
  return capitalise(constant.replace(prefix, "").replaceAll("_", " ").toLowerCase());
}

export function nameOf(who: { displayName: string } & ({ id: string } | { resident: string })) {
  return who.displayName || ("id" in who ? who.id : who.resident);
}

/** An alert's first sentence says what was seen, and the rest what to make of it. */
export function splitSentence(text: string): [first: string, rest: string] {
  // A full stop inside quotation marks belongs to a name. Two words, as in "Markedly worse.", only
  // introduce the sentence that follows.
  const first = /^(?:\p{L}+ \p{L}+\. )?(?:"[^"]*"|[^"])*?\.(?= \p{Lu}|$)/u.exec(text)?.[0] ?? text;
  // A length of time is not broken over two lines.
  return [
    first.replace(/(?<=\d) (?=h\b|min\b)|(?<=\d h) (?=\d)/g, "\u00a0"),
    text.slice(first.length).trim(),
  ];
}
