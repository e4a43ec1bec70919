// What the hours went on: in a typical day, and on each day.
import * as Plot from "@observablehq/plot";
import type { Assessment } from "../api/types";
import { Chart, colours, Legend, tipText } from "../charts/chart";
import { dayAxis } from "../charts/timeline";
import { formatDate, formatDates, formatMinute } from "../text/times";
import { percent } from "../text/values";

type Stretch = Assessment["days"][number]["stretches"][number];

/** From the bottom of the typical day up. They differ in lightness too, for a grey printer. */
const looks = new Map<Stretch["doing"], { label: string; fill: string }>([
  ["DOING_ASLEEP", { label: "Asleep", fill: "#232c52" }],
  ["DOING_BEDROOM", { label: "Bedroom", fill: "#8a90c8" }],
  ["DOING_BATHROOM", { label: "Bathroom", fill: "#5fd0e6" }],
  ["DOING_KITCHEN", { label: "Kitchen", fill: "#b8480f" }],
  ["DOING_OTHER_ROOM", { label: "Other rooms", fill: "#5a9e86" }],
  ["DOING_STILL", { label: "No movement", fill: "#efece4" }],
  ["DOING_OUT", { label: "Out", fill: "#f2cf4f" }],
  ["DOING_AWAY", { label: "Away", fill: colours.away }],
  ["DOING_UNSEEN", { label: "Not observed", fill: colours.unobserved }],
]);
const companyFill = "#96477f";
const rowHeight = 19;

const span = {
  x1: "startMinute",
  x2: "endMinute",
  fill: { value: ({ doing }: Stretch) => looks.get(doing)?.fill, scale: null },
  shapeRendering: "crispEdges",
};

function describe({ doing, startMinute, endMinute }: Stretch) {
  return `${formatMinute(startMinute)} to ${formatMinute(endMinute)}\n${looks.get(doing)?.label}`;
}

function Swatch({ label, fill, height = 14 }: { label: string; fill: string; height?: number }) {
  return (
    <li>
      <svg width="18" height={height} aria-hidden="true">
        <rect width="18" height={height} fill={fill} />
      </svg>
      {label}
    </li>
  );
}

function Swatches({ shown }: { shown: Stretch[] }) {
  return [...looks]
    .filter(([doing]) => shown.some((each) => each.doing === doing))
    .map(([doing, look]) => <Swatch key={doing} {...look} />);
}

export function TypicalDay({ shares }: { shares: Assessment["typicalDay"] }) {
  const stack = { x: "startMinute", y: "share" };
  const title = (each: (typeof shares)[number]) =>
    each.doing === "DOING_UNSEEN" ? describe(each) : `${describe(each)}: ${percent(each.share)}`;
  const options = (width: number): Plot.PlotOptions => ({
    height: 190,
    marginLeft: 44,
    marginTop: 10,
    ...dayAxis(width),
    y: { domain: [0, 1], label: null, ticks: [0, 0.5, 1], tickSize: 0, tickFormat: percent },
    marks: [
      Plot.rect(shares, { ...Plot.stackY(stack), x: undefined, ...span }),
      Plot.tip(shares, Plot.pointer(Plot.stackY({ ...stack, ...tipText(shares, title) }))),
    ],
  });
  return (
    <div class="stack tight">
      <p class="hint">How each half-hour was spent, over the days on which it was seen.</p>
      <Chart label="A typical day, by half-hour" options={options} inputs={[shares]} />
      <Legend>
        <Swatches shown={shares} />
      </Legend>
    </div>
  );
}

export function EachDay({ days }: Pick<Assessment, "days">) {
  const inRows = (list: "stretches" | "company") =>
    days.flatMap((day, row) => day[list].map((stretch) => ({ ...stretch, row })));
  const [stretches, company] = [inRows("stretches"), inRows("company")];
  const at = (offset: number) => (each: { row: number }) => each.row + offset;
  const options = (width: number): Plot.PlotOptions => ({
    height: days.length * rowHeight + 32,
    marginLeft: 84,
    marginTop: 4,
    ...dayAxis(width),
    y: {
      domain: [days.length, 0],
      label: null,
      tickSize: 0,
      ticks: days.map((_, row) => row + 0.4),
      tickFormat: (row: number) => formatDate(days[Math.floor(row)]!.date, "weekday"),
    },
    marks: [
      Plot.rect(stretches, { ...span, y1: at(0.05), y2: at(0.72) }),
      Plot.rect(company, { ...span, y1: at(0.76), y2: at(0.93), fill: companyFill }),
      Plot.tip(
        stretches,
        Plot.pointer({ x1: span.x1, x2: span.x2, y: at(0.4), ...tipText(stretches, describe) }),
      ),
    ],
  });
  return (
    <>
      <Legend>
        <Swatches shown={stretches} />
        {company.length > 0 && (
          <Swatch
            label="A care call (planned or seen), or visitors"
            fill={companyFill}
            height={4}
          />
        )}
      </Legend>
      <Chart
        label={`Each day’s timeline, ${formatDates(days[0]!.date, days.at(-1)!.date)}`}
        options={options}
        inputs={[days]}
      />
    </>
  );
}
