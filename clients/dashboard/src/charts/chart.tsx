// What all charts share: their frame, colours, fill patterns, legends and date axis.
import * as Plot from "@observablehq/plot";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { daysBetween, formatDate } from "../text/times";

export const colours = {
  ink: "var(--ink)",
  soft: "var(--soft)",
  line: "var(--line)",
  card: "var(--card)",
  data: "var(--teal)",
  band: "var(--band)",
  change: "var(--ember)",
  unobserved: "url(#unobserved)",
  away: "url(#away)",
  company: "url(#company)",
};

/** From quiet to busy. Plot interpolates these, so they cannot be CSS variables. */
export const ramp = ["#f3f1e7", "#bcdccd", "#6db3a5", "#2a7c78", "#123f4a"];

const rampScale = Plot.scale({
  color: { type: "linear", domain: [0, 63], range: ramp, interpolate: "rgb" },
});
/** The ramp in even steps, for an image with too many cells to put each through a scale. */
export const shades = Array.from({ length: 64 }, (_, step) => rampScale.apply(step) as string);

interface ChartProps<T> {
  /** What the chart shows, for those who cannot see it. */
  label: string;
  options: (width: number) => Plot.PlotOptions;
  /** The chart is drawn again when one of these changes. */
  inputs: unknown[];
  /** Called on a click, with the datum that a pointer mark has found. */
  onPick?: (datum: T) => void;
}

function listenForPicks<T>(plot: ReturnType<typeof Plot.plot>, onPick: (datum: T) => void) {
  // A press of the mouse would pin Plot's tip, and the next click would be spent on freeing it.
  const keepTipFree = (event: Event) => {
    if ((event as PointerEvent).pointerType === "mouse") event.stopImmediatePropagation();
  };
  plot.addEventListener("pointerdown", keepTipFree, { capture: true });
  plot.addEventListener("click", () => {
    // Plot finds what is pointed at on the next frame, which a quick tap does not wait for.
    requestAnimationFrame(() => {
      if (plot.value) onPick(plot.value as T);
    });
  });
}

export function Chart<T>({ label, options, inputs, onPick }: ChartProps<T>) {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = frame.current!;
    let drawnWidth = 0;
    const draw = () => {
      const width = element.clientWidth;
      if (!width || width === drawnWidth) return;
      drawnWidth = width;
      const plot = Plot.plot({ width, ...options(width) });
      // The content policy allows no inline style, so charts.css has these rules instead.
      plot.querySelector("style")?.remove();
      plot.setAttribute("aria-hidden", "true");
      if (onPick) listenForPicks(plot, onPick);
      element.replaceChildren(plot);
    };
    draw();
    const observer = new ResizeObserver(draw);
    observer.observe(element);
    // A page is laid out again for paper, and no observer is told.
    const printing = matchMedia("print");
    printing.addEventListener("change", draw);
    return () => {
      observer.disconnect();
      printing.removeEventListener("change", draw);
    };
    // eslint-disable-next-line react-hooks/exhaustive-deps -- the caller lists them
  }, inputs);
  return (
    <div ref={frame} class={onPick ? "chart pickable" : "chart"} role="img" aria-label={label} />
  );
}

/** A tip's options. Its words are made only for the datum that is pointed at: a chart has thousands. */
export function tipText<T>(data: T[], describe: (datum: T) => string) {
  return {
    lineHeight: 1.3,
    title: (_: T, index: number) => index,
    format: { title: (index: number) => describe(data[index]!) },
  };
}

/** The steps between a date axis's labels, each with its length in days. */
const dateSteps = [
  ["day", 1],
  ["2 days", 2],
  ["week", 7],
  ["2 weeks", 14],
  ["month", 30],
  ["2 months", 61],
  ["3 months", 91],
  ["6 months", 182],
] as const;

export function dateAxis(first: string, last: string, width: number): Plot.ScaleOptions {
  const days = daysBetween(first, last);
  const [format, labelWidth] = days > 200 ? (["month", 76] as const) : (["day", 62] as const);
  const step = dateSteps.find(
    ([, length]) =>
      ((width - 70) * length) / days >= labelWidth && (format === "day" || length >= 30),
  );
  return {
    type: "utc",
    label: null,
    ticks: step?.[0] ?? "year",
    tickSize: 0,
    tickPadding: 8,
    tickFormat: (date: Date) => formatDate(date, format),
  };
}

/** The fills that tell time that was not seen from time that was quiet. Once on each page. */
export function Patterns() {
  return (
    <svg class="patterns" aria-hidden="true">
      <pattern
        id="unobserved"
        width="6"
        height="6"
        patternUnits="userSpaceOnUse"
        patternTransform="rotate(45)"
      >
        <rect width="6" height="6" fill="#fff" />
        <rect width="1.6" height="6" fill="#7f879c" />
      </pattern>
      <pattern id="away" width="6" height="6" patternUnits="userSpaceOnUse">
        <rect width="6" height="6" fill="#fbf0d3" />
        <circle cx="3" cy="3" r="1.1" fill="#9a7412" />
      </pattern>
      {/* These hours were seen, so their activity shows through. */}
      <pattern id="company" width="5" height="5" patternUnits="userSpaceOnUse">
        <rect width="5" height="5" fill="#f0d9ea" opacity="0.45" />
        <rect width="5" height="1.4" fill="#96477f" />
      </pattern>
    </svg>
  );
}

export function Legend({ children }: { children: ComponentChildren }) {
  return <ul class="legend">{children}</ul>;
}

const keyShapes = {
  dot: <circle cx="9" cy="7" r="3" fill={colours.data} opacity="0.6" />,
  line: <path d="M0 7h18" stroke={colours.data} stroke-width="2" />,
  spread: <path d="M1 9l3-7 3 10 3-8 3 9 4-10" fill="none" stroke={colours.data} opacity="0.4" />,
  band: <rect width="18" height="14" fill={colours.band} />,
  divide: <path d="M9 0v14" stroke={colours.ink} stroke-dasharray="3 2" />,
  changed: <path d="M9 2l5 5-5 5-5-5z" fill={colours.change} />,
  bars: <path d="M3 14V8m6 6V1m6 13V6" stroke={colours.data} stroke-width="4" />,
  days: <path class="fortnight" d="M0 14V5h5v9zm6.5 0V1h5v13zm6.5 0V4h5v10z" />,
  gap: <circle cx="9" cy="7" r="2.3" fill="none" stroke="var(--edge)" />,
  visit: <rect y="4" width="18" height="6" rx="3" fill="var(--gold)" />,
  out: <rect width="18" height="14" fill="var(--slate-wash)" />,
  unobserved: <rect width="18" height="14" fill={colours.unobserved} />,
  away: <rect width="18" height="14" fill={colours.away} />,
  company: <rect width="18" height="14" fill={colours.company} />,
  moved: <path d="M9 0v14" stroke={colours.change} stroke-width="2" />,
  dashed: <path d="M0 7h18" stroke={colours.soft} stroke-width="1.5" stroke-dasharray="4 3" />,
  ring: <circle cx="9" cy="7" r="6" fill="none" stroke={colours.change} stroke-width="1.5" />,
  outline: <rect x="1" y="1" width="16" height="12" rx="6" fill="none" stroke={colours.soft} />,
  highlight: (
    <rect
      x="1"
      y="1"
      width="16"
      height="12"
      rx="6"
      fill="var(--ember-wash)"
      stroke={colours.change}
      stroke-width="2"
    />
  ),
};

export function Key({
  shape,
  children,
}: {
  shape: keyof typeof keyShapes;
  children: ComponentChildren;
}) {
  return (
    <li>
      <svg width="18" height="14" aria-hidden="true">
        {keyShapes[shape]}
      </svg>
      {children}
    </li>
  );
}

export function RampKey({ from, to }: { from: string; to: string }) {
  return (
    <li>
      {from}
      <span class="ramp" style={{ background: `linear-gradient(to right, ${ramp.join()})` }} />
      {to}
    </li>
  );
}
