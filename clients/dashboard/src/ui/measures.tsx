// A resident's daily measures: as charts, and as a comparison of two periods.
import { ArrowDown, ArrowUp, Bell } from "lucide-preact";
import type { Answer, MeasureEffect, MeasureSeries, Resident } from "../api/types";
import { Key, Legend } from "../charts/chart";
import { TrendChart, trendStyle } from "../charts/trend";
import { dateOf, formatDate } from "../text/times";
import { count, formatDifference, formatRange, formatValue, nameOf } from "../text/values";
import { Badge } from "./badges";
import { Empty, Note, Table } from "./layout";

type Measures = Answer<"ListDailyMeasures">;

function usualWords({ usual, unit, alert }: MeasureSeries) {
  if (!usual) return "Too few days to say what is usual";
  const range = formatRange(usual.low, usual.high, unit);
  return alert
    ? `Usual before the alert: ${formatValue(usual.typical, unit)} (most days ${range})`
    : `Usually ${range}`;
}

/** The measures that alerts rest on come first, and that of `alert` before all. */
export function MeasureCharts({
  measures,
  divide,
  alert,
}: {
  measures: Measures;
  divide?: { date: string; label: string };
  alert?: string;
}) {
  const rank = (measure: MeasureSeries) => (measure.alert ? (measure.alert === alert ? 0 : 1) : 2);
  const seen = measures.measures
    .filter((measure) => measure.days.length)
    .sort((a, b) => rank(a) - rank(b));
  const changeIn = ({ changeDate }: MeasureSeries) =>
    !divide && changeDate >= measures.startDate ? changeDate : undefined;
  const { dots, averaged } = trendStyle(measures.startDate, measures.endDate);
  const divider = divide && divide.date >= measures.startDate ? divide : undefined;
  if (!seen.length)
    return (
      <Empty title="No day of this period counts">
        Each was mostly unobserved, or spent away or with visitors.
      </Empty>
    );
  return (
    <>
      <Legend>
        <Key shape={dots ? "dot" : "spread"}>Each day</Key>
        <Key shape="line">Average of {averaged} days</Key>
        <Key shape="band">Usual range: 8 days in 10, over 12 weeks before any lasting change</Key>
        <li>A gap is an outage, a faulty sensor, time away or visitors</li>
        {divider && <Key shape="divide">{divider.label}</Key>}
        {seen.some(changeIn) && <Key shape="divide">Start of an alert’s change</Key>}
      </Legend>
      <div class="multiples">
        {seen.map((measure) => (
          <div key={measure.id}>
            <h3>
              {measure.label} {measure.alert && <Badge label="Alert" Icon={Bell} tone="amber" />}
            </h3>
            <p class="hint">{usualWords(measure)}</p>
            <TrendChart
              {...measure}
              first={measures.startDate}
              last={measures.endDate}
              divide={divider?.date ?? changeIn(measure)}
            />
          </div>
        ))}
      </div>
    </>
  );
}

function EffectRow({ effect }: { effect: MeasureEffect }) {
  const { unit, difference } = effect;
  if (effect.tooFewDays) {
    return (
      <tr>
        <th scope="row">{effect.label}</th>
        <td colSpan={4} class="hint">
          Too few days to compare: {count(effect.daysBefore, "day")}, then {effect.daysAfter}
        </td>
      </tr>
    );
  }
  const range = [effect.differenceLow, effect.differenceHigh].map((end) =>
    formatDifference(end, unit),
  );
  return (
    <tr>
      <th scope="row">{effect.label}</th>
      <td>{formatValue(effect.meanBefore, unit)}</td>
      <td>{formatValue(effect.meanAfter, unit)}</td>
      <td>
        {effect.clear ? (
          <Badge
            label={formatDifference(difference, unit)}
            Icon={difference < 0 ? ArrowDown : ArrowUp}
            tone="amber"
          />
        ) : (
          <span class="hint">No clear change</span>
        )}
      </td>
      <td class="hint">{[...new Set(range)].join(" to ")}</td>
    </tr>
  );
}

export function Effects({
  effects,
  before,
  after,
}: {
  effects: MeasureEffect[];
  before: string;
  after: string;
}) {
  if (effects.every((effect) => effect.tooFewDays)) {
    return <Empty title="Too few days to compare">Each period needs seven observed days.</Empty>;
  }
  return (
    <>
      <Table
        label="Daily averages in both periods"
        columns={["Daily average", before, after, "Change", "Likely range of the change"]}
      >
        {effects.map((effect) => (
          <EffectRow key={effect.id} effect={effect} />
        ))}
      </Table>
      <p class="hint">
        A change is clear when the ups and downs from day to day are too small to explain it.
      </p>
    </>
  );
}

/** A comparison across a move is of two homes. */
export function MoveNote({ resident, measures }: { resident: Resident; measures: Measures }) {
  const move = resident.lifeEvents
    .filter(({ kind }) => kind === "LIFE_EVENT_KIND_MOVE")
    .map(({ startTime }) => dateOf(startTime!, resident.timezone))
    .find((date) => measures.startDate < date && date <= measures.endDate);
  return (
    move && (
      <Note>
        {nameOf(resident)} moved home on {formatDate(move)}, so a change may come from the new home
        and its sensors.
      </Note>
    )
  );
}
