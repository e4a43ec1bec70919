// One day, room by room.
import * as Plot from "@observablehq/plot";
import type { ActivityDay, DaySummary, RoomClusters } from "../api/types";
import { formatDate, formatIn, formatLength, formatMinute, minutesBetween } from "../text/times";
import { count } from "../text/values";
import { UncountedKeys, uncountedSpans } from "./activity_map";
import { Chart, colours, Key, Legend } from "./chart";

const [slotMinutes, dayMinutes] = [10, 1440];
const rowHeight = 52;
export const narrowWidth = 560;

export function visitsOf(rooms: RoomClusters[], zone: string) {
  return rooms
    .flatMap(({ room, sensors, clusters }) =>
      clusters.map(({ startTime = "", endTime = "", startMinute, sensorActivations }) => ({
        room,
        startTime,
        endTime,
        startMinute,
        minutes: minutesBetween(startTime, endTime),
        when: `${formatIn(startTime, zone, "clock")} to ${formatIn(endTime, zone, "clock")}`,
        activations: sensorActivations.reduce((sum, each) => sum + each, 0),
        sensors: sensors.filter((_, index) => sensorActivations[index]),
      })),
    )
    .sort((a, b) => Date.parse(a.startTime) - Date.parse(b.startTime));
}
export type Visit = ReturnType<typeof visitsOf>[number];

/** Each room's activations by slot, with a last row for sensors that have no room. */
function rowsOf({ rooms, slotActivations }: DaySummary) {
  const rows = rooms.map((room) => ({ room: room.room, slots: room.slotActivations }));
  const unplaced = slotActivations.map((all, slot) =>
    rows.reduce((left, row) => left - (row.slots[slot] ?? 0), all),
  );
  return unplaced.some((left) => left > 0) ? [...rows, { room: "No room", slots: unplaced }] : rows;
}

function slotsOut({ outSlots }: DaySummary) {
  return Array.from({ length: dayMinutes / slotMinutes }, (_, slot) => slot).filter(
    (slot) => (BigInt(outSlots[slot >> 6] ?? 0) >> BigInt(slot & 63)) & 1n,
  );
}

/** The hours of one day, and the room that their labels need. */
export function dayAxis(width: number): Plot.PlotOptions {
  const step = width < narrowWidth ? 360 : 120;
  return {
    marginRight: 16,
    marginBottom: 28,
    x: {
      domain: [0, dayMinutes],
      label: null,
      ticks: Array.from({ length: dayMinutes / step + 1 }, (_, index) => index * step),
      tickFormat: formatMinute,
      tickSize: 0,
      tickPadding: 8,
      grid: true,
    },
  };
}

interface TimelineProps {
  summary: DaySummary;
  coverage: ActivityDay;
  visits: Visit[];
  picked?: Visit;
  zone: string;
}

export function Timeline({ summary, coverage, visits, picked, zone }: TimelineProps) {
  const rows = rowsOf(summary);
  const out = slotsOut(summary);
  const uncounted = uncountedSpans([coverage], zone);
  const options = (width: number): Plot.PlotOptions => {
    // Each room has one unit of y: its name, then bars that stand on 0.72, then its clusters.
    const rowOf = (visit: Visit) => rows.findIndex((row) => row.room === visit.room);
    const most = Math.max(1, ...rows.flatMap((row) => row.slots));
    const bars = rows.flatMap(({ slots }, row) =>
      slots.flatMap((value, slot) =>
        value ? [{ row, slot, height: 0.55 * Math.sqrt(value / most) }] : [],
      ),
    );
    const span = {
      x1: "startMinute",
      x2: (visit: Visit) => Math.min(dayMinutes, visit.startMinute + visit.minutes),
    };
    const clusterY = (visit: Visit) => rowOf(visit) + 0.84;
    const narrow = width < narrowWidth;
    const names = {
      y: (_: unknown, row: number) => row + (narrow ? 0.14 : 0.58),
      text: "room",
      fill: colours.ink,
    };
    return {
      height: Math.max(1, rows.length) * rowHeight + 48,
      marginLeft: narrow ? 16 : 96,
      marginTop: 20,
      ...dayAxis(width),
      y: { domain: [Math.max(1, rows.length), 0], axis: null },
      color: { type: "identity" },
      marks: [
        Plot.rect(out, {
          x1: (slot: number) => slot * slotMinutes,
          x2: (slot: number) => (slot + 1) * slotMinutes,
          fill: "var(--slate-wash)",
          shapeRendering: "crispEdges",
        }),
        Plot.text(
          out.filter((slot) => !out.includes(slot - 1)),
          {
            x: (slot: number) => slot * slotMinutes,
            text: () => "Out",
            frameAnchor: "top",
            textAnchor: "start",
            dy: -15,
          },
        ),
        Plot.rect(uncounted, {
          x1: (each: { from: number }) => each.from * 60,
          x2: (each: { to: number }) => each.to * 60,
          fill: "fill",
          fillOpacity: 0.55,
        }),
        Plot.ruleY(rows, { y: (_, row) => row + 0.72, stroke: colours.line }),
        Plot.rect(bars, {
          x1: (bar: (typeof bars)[0]) => bar.slot * slotMinutes + 1,
          x2: (bar: (typeof bars)[0]) => (bar.slot + 1) * slotMinutes - 1,
          y1: (bar: (typeof bars)[0]) => bar.row + 0.72,
          y2: (bar: (typeof bars)[0]) => bar.row + 0.72 - bar.height,
          fill: colours.data,
        }),
        Plot.ruleY(visits, {
          ...span,
          y: clusterY,
          stroke: "var(--gold)",
          strokeWidth: 5,
          strokeLinecap: "round",
        }),
        picked && [
          Plot.rect([picked], {
            ...span,
            y1: rowOf(picked) + 0.08,
            y2: rowOf(picked) + 0.97,
            insetLeft: -6,
            insetRight: -6,
            rx: 5,
            stroke: colours.change,
            strokeWidth: 2,
          }),
          Plot.text([picked], {
            x: "startMinute",
            y: rowOf(picked) + 0.2,
            dx: -10,
            textAnchor: "end",
            text: () => "This visit",
            fill: colours.change,
            stroke: colours.card,
            fontWeight: 600,
          }),
        ],
        Plot.text(rows, {
          ...names,
          frameAnchor: "left",
          stroke: colours.card,
          ...(narrow
            ? { textAnchor: "start" }
            : { textAnchor: "end", dx: -12, lineWidth: 7, textOverflow: "ellipsis" }),
        }),
        Plot.tip(
          visits,
          Plot.pointer({
            ...span,
            y: clusterY,
            title: (visit: Visit) =>
              `${visit.room}, ${visit.when}\n${formatLength(visit.minutes)}, ${count(visit.activations, "movement")}`,
          }),
        ),
      ],
    };
  };
  return (
    <>
      <Chart
        label={`${formatDate(coverage.date, "long")}: ${count(summary.movements, "movement")} in ${count(rows.length, "room")}`}
        options={options}
        inputs={[summary, picked?.startTime]}
      />
      <Legend>
        <Key shape="bars">Movements in 10 minutes</Key>
        <Key shape="visit">A visit to the room</Key>
        {out.length > 0 && <Key shape="out">Out</Key>}
        <UncountedKeys spans={uncounted} />
      </Legend>
    </>
  );
}
