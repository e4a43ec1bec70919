// A measure by day, against its usual range.
import * as Plot from "@observablehq/plot";
import type { Evidence, MeasureSeries } from "../api/types";
import { dayMs, daysBetween, formatDate, formatDates } from "../text/times";
import { formatNumber, formatRange, formatValue } from "../text/values";
import { Chart, colours, dateAxis, Key, Legend, tipText } from "./chart";

type Day = MeasureSeries["days"][number];
const at = { x: (day: Day) => new Date(day.date), y: "value" };

/** A value for every date in a range. It is NaN for one that was not observed, which breaks a line. */
function withGaps(days: Day[], first: string, last: string) {
  const values = new Float64Array(daysBetween(first, last) + 1).fill(NaN);
  for (const { date, value } of days) values[daysBetween(first, date)] = value;
  return values;
}

/** Each observed day's mean with the observed days within `reach` of it, if most of them are. */
function movingAverage(values: Float64Array, reach: number) {
  return values.map((value, index) => {
    let [sum, observed] = [0, 0];
    for (const near of values.subarray(Math.max(0, index - reach), index + reach + 1)) {
      if (isNaN(near)) continue;
      sum += near;
      observed++;
    }
    return isNaN(value) || observed <= reach ? NaN : sum / observed;
  });
}

const minutesIn: Record<string, number> = { minutes: 1, hours: 60 };
/** The steps between a time axis's labels, in minutes. Longer ones are whole days. */
const lengthSteps = [1, 2, 5, 10, 20, 30, 60, 120, 180, 240, 360, 720];

function roundStep(minutes: number) {
  return lengthSteps.find((each) => each >= minutes) ?? Math.ceil(minutes / 1440) * 1440;
}

/** An axis with about `ticks` steps, that holds all of `values`. */
function valueAxis(unit: string, ticks: number, values: number[]): Plot.ScaleOptions {
  const axis = { label: null, tickSize: 0, grid: true };
  const most = Math.max(...values);
  if (unit === "clock") {
    const step = roundStep((60 * (most - Math.min(...values))) / ticks) / 60;
    const [first, last] = [Math.floor(Math.min(...values) / step), Math.ceil(most / step)];
    const marks = Array.from(
      { length: Math.max(2, last - first + 1) },
      (_, index) => (first + index) * step,
    );
    const tickFormat = (hour: number) => formatValue(hour, unit);
    return { ...axis, domain: [marks[0], marks.at(-1)], ticks: marks, tickFormat };
  }
  const minutes = minutesIn[unit];
  if (!minutes) {
    return {
      ...axis,
      domain: [0, Math.max(most, 1)],
      ticks: Math.min(ticks, Math.ceil(most) || 1),
      nice: true,
      tickFormat: formatNumber,
    };
  }
  const step = roundStep((most * minutes) / ticks);
  const steps = Math.max(1, Math.ceil((most * minutes) / step));
  return {
    ...axis,
    domain: [0, (steps * step) / minutes],
    ticks: Array.from({ length: steps + 1 }, (_, index) => (index * step) / minutes),
    tickFormat: (value: number) =>
      !value
        ? "0"
        : step < 60
          ? `${Math.round(value * minutes)} min`
          : `${(value * minutes) / 60} h`,
  };
}

function plotted(days: Day[], usualRange: number[]) {
  return [...usualRange, ...days.map((day) => day.value)];
}

function usualBand(low: number, high: number) {
  // The stroke keeps a range of no width visible.
  return Plot.rect([0], {
    y1: low,
    y2: high,
    fill: colours.band,
    stroke: colours.band,
    strokeWidth: 3,
  });
}

function divider(date: Date) {
  return Plot.ruleX([date], { stroke: colours.ink, strokeDasharray: "3 3" });
}

function dayTip(days: Day[], unit: string) {
  const title = (day: Day) => `${formatDate(day.date, "long")}\n${formatValue(day.value, unit)}`;
  return Plot.tip(days, Plot.pointerX({ ...at, ...tipText(days, title) }));
}

/** With more days than this, they are too close to tell apart, and only their spread is drawn. */
const mostDots = 200;

/** The line is an average over `averaged` days, so that a long period stays legible. */
export function trendStyle(first: string, last: string) {
  return daysBetween(first, last) > mostDots
    ? { dots: false, averaged: 29 }
    : { dots: true, averaged: 7 };
}

type TrendProps = Pick<MeasureSeries, "label" | "unit" | "usual" | "days"> & {
  first: string;
  last: string;
  divide?: string;
};

export function TrendChart({ label, unit, usual, days, first, last, divide }: TrendProps) {
  const options = (width: number): Plot.PlotOptions => {
    const values = withGaps(days, first, last);
    const { dots, averaged } = trendStyle(first, last);
    const averages = movingAverage(values, averaged >> 1);
    const start = Date.parse(first);
    const x = Array.from(values, (_, index) => new Date(start + index * dayMs));
    return {
      height: 160,
      marginLeft: 50,
      marginTop: 16,
      marginRight: 18,
      marginBottom: 24,
      x: { ...dateAxis(first, last, width), domain: [x[0], x.at(-1)] },
      y: valueAxis(unit, 4, plotted(days, usual ? [usual.low, usual.high] : [])),
      marks: [
        usual && usualBand(usual.low, usual.high),
        // A line would leave out a day that has no neighbour, as one weekday's measure has none.
        dots || days.length <= mostDots
          ? Plot.dot(days, {
              ...at,
              r: values.length > 30 ? 1.8 : 2.6,
              fill: colours.data,
              fillOpacity: 0.5,
            })
          : Plot.line(x, {
              x,
              y: values,
              stroke: colours.data,
              strokeWidth: 0.5,
              strokeOpacity: 0.3,
            }),
        Plot.line(x, { x, y: averages, stroke: colours.data, strokeWidth: 1.75 }),
        divide ? divider(new Date(divide)) : null,
        dayTip(days, unit),
      ],
    };
  };
  return (
    <Chart
      label={`${label} by day, ${formatDates(first, last)}`}
      options={options}
      inputs={[days, divide]}
    />
  );
}

function describe({ measure, unit, recent, usualLow, usualHigh }: Evidence) {
  return `${measure}: ${formatValue(recent, unit)}, against a usual ${formatRange(usualLow, usualHigh, unit)}`;
}

/** `raised` is the alert's date, on which evidence about the present moment is drawn. */
function DailyEvidence({
  evidence,
  raised,
  height,
}: {
  evidence: Evidence;
  raised: string;
  height: number;
}) {
  const { unit, changeDate } = evidence;
  const since = changeDate || raised;
  const before = evidence.days.filter((day) => day.date < since);
  const after = changeDate
    ? evidence.days.slice(before.length)
    : [{ date: raised, value: evidence.recent }];
  const days = [...before, ...after];
  const [first, last] = [days[0]!.date, days.at(-1)!.date];
  const options = (width: number): Plot.PlotOptions => ({
    height,
    marginLeft: 52,
    marginTop: 26,
    marginRight: 20,
    x: { ...dateAxis(first, last, width), inset: 10 },
    y: valueAxis(
      unit,
      height < 200 ? 3 : 5,
      plotted(days, [evidence.usualLow, evidence.usualHigh]),
    ),
    marks: [
      usualBand(evidence.usualLow, evidence.usualHigh),
      Plot.ruleY([evidence.usual], { stroke: colours.data, strokeOpacity: 0.5 }),
      Plot.ruleX(before, {
        x: at.x,
        y1: evidence.usual,
        y2: "value",
        stroke: colours.data,
        strokeOpacity: 0.3,
      }),
      Plot.dot(before, { ...at, r: width < 500 ? 2 : 2.8, fill: colours.data, fillOpacity: 0.75 }),
      changeDate ? divider(new Date(Date.parse(since) - dayMs / 2)) : null,
      Plot.text([new Date(since)], {
        x: (date: Date) => date,
        text: () => `${changeDate ? "Since " : ""}${formatDate(since, "day")}`,
        frameAnchor: "top",
        textAnchor: before.length > after.length ? "end" : "start",
        dy: -18,
        fill: colours.change,
        fontWeight: 600,
      }),
      Plot.ruleX(after, {
        x: at.x,
        y1: evidence.usual,
        y2: "value",
        stroke: colours.change,
        strokeWidth: 1.5,
      }),
      Plot.dot(after, { ...at, r: 4.5, symbol: "diamond2", fill: colours.change }),
      dayTip(days, unit),
    ],
  });
  return (
    <>
      <Chart
        label={describe(evidence)}
        options={options}
        inputs={[JSON.stringify(evidence), raised]}
      />
      <Legend>
        <Key shape="band">Usual range</Key>
        <Key shape="dot">Earlier days</Key>
        <Key shape="changed">{changeDate ? "Since the change" : "This time"}</Key>
      </Legend>
    </>
  );
}

/** One value beside the usual one, for evidence that has no days. */
function MomentEvidence({ evidence }: { evidence: Evidence }) {
  const bars = [
    { name: "Usual", value: evidence.usual || evidence.usualHigh, fill: colours.data },
    { name: "This time", value: evidence.recent, fill: colours.change },
  ];
  const text = (bar: { value: number }) => formatValue(bar.value, evidence.unit);
  const options = (): Plot.PlotOptions => ({
    height: 96,
    marginLeft: 70,
    marginRight: 100,
    x: { axis: null },
    y: { domain: bars.map((bar) => bar.name), label: null, tickSize: 0, padding: 0.35 },
    marks: [
      Plot.barX(bars, { x: "value", y: "name", fill: "fill", rx: 3 }),
      Plot.text(bars, {
        x: "value",
        y: "name",
        text,
        textAnchor: "start",
        dx: 8,
        fill: colours.ink,
      }),
    ],
  });
  return <Chart label={describe(evidence)} options={options} inputs={[JSON.stringify(evidence)]} />;
}

export function EvidenceChart({
  evidence,
  raised,
  height = 280,
}: {
  evidence: Evidence;
  raised: string;
  height?: number;
}) {
  if (evidence.days.length) return <DailyEvidence {...{ evidence, raised, height }} />;
  return evidence.usual || evidence.usualHigh ? <MomentEvidence evidence={evidence} /> : null;
}
