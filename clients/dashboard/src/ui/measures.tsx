// A resident's daily measures: as charts, as a comparison of two periods, and as a file.
import { ArrowDown, ArrowUp, Download } from "lucide-preact";
import type { Answer, MeasureEffect } from "../api/types";
import { Key, Legend } from "../charts/chart";
import { TrendChart, trendStyle } from "../charts/trend";
import { measuresCsv } from "../text/csv";
import { count, formatDifference, formatRange, formatValue } from "../text/values";
import { Badge } from "./badges";
import { Empty, Table } from "./layout";

type Measures = Answer<"ListDailyMeasures">;

export function MeasureCharts({
  measures,
  divide,
}: {
  measures: Measures;
  divide?: { date: string; label: string };
}) {
  const seen = measures.measures.filter((measure) => measure.days.length);
  const { dots, averaged } = trendStyle(measures.startDate, measures.endDate);
  const divider = divide && divide.date >= measures.startDate ? divide : undefined;
  if (!seen.length) return <Empty title="No whole day was observed in this period" />;
  return (
    <>
      <Legend>
        <Key shape={dots ? "dot" : "spread"}>Each day</Key>
        <Key shape="line">Average of {averaged} days</Key>
        <Key shape="band">Usual range: 8 days in 10, over the last 12 weeks</Key>
        {divider && <Key shape="divide">{divider.label}</Key>}
      </Legend>
      <div class="multiples">
        {seen.map(({ id, label, unit, usual, days }) => (
          <div key={id}>
            <h3>{label}</h3>
            <p class="hint">
              {usual
                ? `Usually ${formatRange(usual.low, usual.high, unit)}`
                : "Too few days to say what is usual"}
            </p>
            <TrendChart
              {...{ label, unit, usual, days }}
              first={measures.startDate}
              last={measures.endDate}
              divide={divider?.date}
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

      <td class="hint">
        {formatDifference(effect.differenceLow, unit)} to{" "}
        {formatDifference(effect.differenceHigh, unit)}
      </td>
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

export function CsvButton({ resident, measures }: { resident: string; measures: Measures }) {
  const download = () => {
    const file = new Blob([measuresCsv(resident, measures.measures)], { type: "text/csv" });
    const anchor = document.createElement("a");
    anchor.href = URL.createObjectURL(file);
    anchor.download = `${resident}-${measures.endDate}.csv`;
    anchor.click();
    URL.revokeObjectURL(anchor.href);
  };
  return (
    <button onClick={download}>
      <Download /> Download CSV
    </button>
  );
}
