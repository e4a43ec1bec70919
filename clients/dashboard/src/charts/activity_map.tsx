// Movement by day and hour.
import * as Plot from "@observablehq/plot";
import type { ActivityDay } from "../api/types";
import { dayMs, formatDate, formatDates, formatMinute, toField } from "../text/times";
import { count } from "../text/values";
import { Chart, colours, dateAxis, Key, Legend, RampKey, shades, tipText } from "./chart";

/** Why an hour does not count, with the words for it in a legend. */
const reasons = {
  unobserved: "Not observed",
  away: "Away",
  company: "Visitors or a care call",
};
type Reason = keyof typeof reasons;

/** The stretches of days that do not count, in hours, each with its fill. The future is blank. */
export function uncountedSpans(days: ActivityDay[], zone: string) {
  const now = toField(new Date(), zone);
  const spans: { date: string; from: number; to: number; reason?: Reason; fill: string }[] = [];
  for (const { date, unobservedHours, awayHours, companyHours } of days) {
    for (const hour of unobservedHours) {
      const toCome = `${date}T${String(hour).padStart(2, "0")}:59` >= now;
      const reason = toCome
        ? undefined
        : awayHours.includes(hour)
          ? "away"
          : companyHours.includes(hour)
            ? "company"
            : "unobserved";
      const last = spans.at(-1);
      if (last?.date === date && last.to === hour && last.reason === reason) last.to++;
      else spans.push({ date, from: hour, to: hour + 1, reason, fill: colours[reason ?? "card"] });
    }
  }
  return spans;
}
type Spans = ReturnType<typeof uncountedSpans>;

/** Each reason that `spans` hold, with its hours. */
export function uncountedHours(spans: Spans) {
  return Object.entries(reasons)
    .map(([reason, label]) => ({
      reason: reason as Reason,
      label,
      hours: spans.reduce(
        (sum, span) => sum + (span.reason === reason ? span.to - span.from : 0),
        0,
      ),
    }))
    .filter(({ hours }) => hours);
}

export function UncountedKeys({ spans }: { spans: Spans }) {
  return uncountedHours(spans).map(({ reason, label }) => (
    <Key key={reason} shape={reason}>
      {label}
    </Key>
  ));
}

/** The darkest colour is reached by the busiest 2% of hours, so that one party does not pale the rest. */
function busyLevel(hours: number[]) {
  const active = Uint32Array.from(hours.filter(Boolean)).sort();
  return active[Math.floor(active.length * 0.98)] ?? 1;
}

function describe(day: ActivityDay, zone: string) {
  const total = day.activations.reduce((sum, hour) => sum + hour, 0);
  return [
    formatDate(day.date, "long"),
    count(total, "movement"),
    ...uncountedHours(uncountedSpans([day], zone)).map(
      ({ label, hours }) => `${label}: ${count(hours, "hour")}`,
    ),
    ...(day.moved ? ["Moved home"] : []),
  ].join("\n");
}

export function ActivityMap({
  days,
  zone,
  divide,
  onPick,
}: {
  days: ActivityDay[];
  zone: string;
  /** The day between two periods. */
  divide?: string;
  onPick?: (day: ActivityDay) => void;
}) {
  const [first, last] = [days[0]!.date, days.at(-1)!.date];
  const divided = divide !== undefined && first <= divide;
  const spans = uncountedSpans(days, zone);
  const moves = days.filter((day) => day.moved);
  const options = (width: number): Plot.PlotOptions => {
    const hours = Array.from({ length: 24 }, (_, hour) =>
      days.map((day) => day.activations[hour] ?? 0),
    ).flat();
    const busy = busyLevel(hours);
    // A date is the middle of its column, where its label goes.
    const column = {
      x1: (day: { date: string }) => Date.parse(day.date) - dayMs / 2,
      x2: (day: { date: string }) => Date.parse(day.date) + dayMs / 2,
    };
    const [start, end] = [column.x1({ date: first }), column.x2({ date: last })];
    return {
      height: 274,
      marginLeft: 44,
      marginTop: 8,
      marginRight: 20,
      marginBottom: 26,
      x: { ...dateAxis(first, last, width), domain: [start, end] },
      y: {
        domain: [24, 0],
        label: null,
        ticks: [0, 6, 12, 18, 24],
        tickSize: 0,
        tickFormat: (hour: number) => (hour < 24 ? formatMinute(hour * 60) : ""),
      },
      marks: [
        // One image, because three years would be 26,000 rectangles.
        Plot.raster(hours, {
          fill: {
            value: (activations: number) =>
              shades[Math.round((shades.length - 1) * Math.sqrt(Math.min(1, activations / busy)))],
            scale: null,
          },
          width: days.length,
          height: 24,
          x1: start,
          x2: end,
          y1: 0,
          y2: 24,
          imageRendering: "pixelated",
        }),
        Plot.rect(spans, {
          ...column,
          y1: "from",
          y2: "to",
          fill: { value: "fill", scale: null },
          shapeRendering: "crispEdges",
        }),
        divided
          ? Plot.ruleX([column.x2({ date: divide })], {
              stroke: colours.ink,
              strokeWidth: 2,
              strokeDasharray: "4 3",
              insetTop: -8,
            })
          : null,
        Plot.ruleX(moves, { x: column.x1, stroke: colours.change, strokeWidth: 2, insetTop: -8 }),
        Plot.rect(days, Plot.pointerX({ ...column, stroke: colours.ink })),
        Plot.tip(
          days,
          Plot.pointerX({
            ...column,
            ...tipText(days, (day) => describe(day, zone)),
            frameAnchor: "top",
          }),
        ),
      ],
    };
  };
  const observed = days.filter((day) => day.observed).length;
  return (
    <>
      <Chart
        label={`Activity by day and hour, ${formatDates(first, last)}. ${observed} of ${count(days.length, "day")} count.`}
        {...{ options, onPick }}
        inputs={[days, divide]}
      />
      <Legend>
        <RampKey from="Quiet" to="Busy" />
        <UncountedKeys spans={spans} />
        {moves.length > 0 && <Key shape="moved">Moved home</Key>}
        {divided && <Key shape="divide">This period starts</Key>}
      </Legend>
    </>
  );
}
