import { count, formatNumber } from "../text/values";

const [days, step, height] = [14, 8, 26];

/** A bar for each of the last 14 days, and a ring for one that was not observed. Plain SVG: a list has many. */
export function Fortnight({ activations }: { activations: number[] }) {
  const observed = activations.filter((day) => day >= 0);
  if (!activations.length) return null;
  const most = Math.max(1, ...observed);
  const label = observed.length
    ? `${count(observed.length, "day")} observed in two weeks, with ${formatNumber(Math.min(...observed))} to ${formatNumber(most)} activations`
    : "No day observed in two weeks";
  return (
    <svg class="fortnight" width={days * step} height={height} role="img" aria-label={label}>
      <title>{label}</title>
      {activations.map((value, index) => {
        const x = (days - activations.length + index) * step;
        const bar = Math.max(1, (height * value) / most);
        return value < 0 ? (
          <circle class="gap" cx={x + 3} cy={height - 3} r="2.3" />
        ) : (
          <rect x={x} y={height - bar} width="6" height={bar} rx="1.5" />
        );
      })}
    </svg>
  );
}
