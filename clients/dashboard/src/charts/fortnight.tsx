import { count, formatNumber } from "../text/values";
import { Key, Legend } from "./chart";

const [days, step, height] = [14, 8, 26];

/** A bar for each of the last 14 days, and a ring for one that does not count. Plain SVG: a list has many. */
export function Fortnight({ activations }: { activations: number[] }) {
  const observed = activations.filter((day) => day >= 0);
  if (!activations.length) return null;
  const most = Math.max(1, ...observed);
  const label = observed.length
    ? `${count(observed.length, "day")} observed in two weeks, with ${formatNumber(Math.min(...observed))} to ${formatNumber(most)} movements`
    : "No day observed in two weeks";
  const marks = activations.map((value, index) => {
    const x = (days - activations.length + index) * step;
    if (value < 0) return `M${x + 3} ${height - 0.7}a2.3 2.3 0 1 1 .01 0z`;
    const bar = Math.max(1, (height * value) / most).toFixed(1);
    return `M${x} ${height}v-${bar}h6v${bar}z`;
  });
  return (
    <svg class="fortnight" width={days * step} height={height} role="img" aria-label={label}>
      <title>{label}</title>
      <path d={marks.filter((_, day) => activations[day]! >= 0).join("")} />
      <path class="gap" d={marks.filter((_, day) => activations[day]! < 0).join("")} />
    </svg>
  );
}

export function FortnightLegend() {
  return (
    <Legend>
      <Key shape="days">Movement on each of the last 14 days</Key>
      <Key shape="gap">Not observed, away or with visitors</Key>
    </Legend>
  );
}
