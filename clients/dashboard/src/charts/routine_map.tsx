// Maps of visits, on which alike visits lie together.
import * as Plot from "@observablehq/plot";
import type { RoutineMap, RoutinePanel, RoutinePoint } from "../api/types";
import { formatDate, formatIn, formatLength, minutesBetween } from "../text/times";
import { count } from "../text/values";
import { Chart, colours, tipText } from "./chart";

type Change = RoutinePanel["blobs"][number]["change"];

const changeWords: Partial<Record<Change, string>> = {
  BLOB_CHANGE_APPEARED: "New",
  BLOB_CHANGE_VANISHED: "Stopped",
  BLOB_CHANGE_GREW: "More often",
  BLOB_CHANGE_SHRANK: "Less often",
  BLOB_CHANGE_MOVED: "Moved",
};

/** The word for a blob's change in a panel, if it has changed. */
export function changeOf(panel: RoutinePanel, blob: number) {
  const use = panel.blobs[blob];
  return use && changeWords[use.change];
}

export function pointsOf({ points, profile }: RoutineMap, { period, weekday }: RoutinePanel) {
  const { startDate, endDate } = profile!.periods[period]!;
  return points.filter(
    (point) =>
      startDate <= point.date && point.date <= endDate && (!weekday || point.weekday === weekday),
  );
}

export function describePoint({ date, startTime = "", endTime = "" }: RoutinePoint, zone: string) {
  return `${formatDate(date)}, ${formatIn(startTime, zone, "clock")}, for ${formatLength(minutesBetween(startTime, endTime))}`;
}

interface MapProps {
  map: RoutineMap;
  panel: RoutinePanel;
  /** The blobs' outlines belong to the UMAP layout, so t-SNE has only their numbers. */
  tsne: boolean;
}

function position(tsne: boolean) {
  return (point: RoutinePoint) => (tsne ? { x: point.tsneX, y: point.tsneY } : point);
}

/** The corners of the frame that all of a map's panels share. */
export function frameOf(map: RoutineMap, tsne: boolean) {
  const places = [
    ...map.points.map(position(tsne)),
    ...(tsne ? [] : map.blobs.flatMap((blob) => blob.outline)),
  ];
  const frame = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { x, y } of places) {
    [frame.left, frame.right] = [Math.min(frame.left, x - 0.03), Math.max(frame.right, x + 0.03)];
    [frame.top, frame.bottom] = [Math.min(frame.top, y - 0.03), Math.max(frame.bottom, y + 0.03)];
  }
  return { ...frame, width: frame.right - frame.left, height: frame.bottom - frame.top };
}

/** A panel of the grid. All its points are one path, because a grid holds tens of thousands. */
export function SmallMap({
  map,
  panel,
  tsne,
  frame,
}: MapProps & { frame: ReturnType<typeof frameOf> }) {
  const { left, top, width, height } = frame;
  const place = ({ x, y }: { x: number; y: number }) =>
    `${Math.round(x * 1000)} ${Math.round(y * 1000)}`;
  const points = pointsOf(map, panel);
  const dots = (changed: boolean) =>
    points
      .filter((point) => !!changeOf(panel, point.blob) === changed)
      .map((point) => `M${place(position(tsne)(point))}h.1`)
      .join("");
  const outlines = (changed: boolean) =>
    map.blobs
      .filter((blob, index) => !tsne && blob.outline.length && !!changeOf(panel, index) === changed)
      .map((blob) => `M${blob.outline.map(place).join("L")}Z`)
      .join("");
  const dot = {
    "stroke-linecap": "round",
    "stroke-width": panel.weekday ? 3 : 2,
    "stroke-opacity": 0.7,
  } as const;
  return (
    <svg
      viewBox={[left, top, width, height].map((side) => side * 1000).join(" ")}
      aria-hidden="true"
    >
      <path d={outlines(false)} fill={colours.card} stroke="#cfcabd" />
      <path
        d={outlines(true)}
        fill="var(--ember-wash)"
        stroke={colours.change}
        stroke-width="1.75"
      />
      <path d={dots(false)} stroke={colours.data} {...dot} />
      <path d={dots(true)} stroke={colours.change} {...dot} />
    </svg>
  );
}

/** On a map of side 1, a blob that is smaller than this would be hidden by its number. */
const smallBlob = 0.13;

/** Where a blob's number goes: in its middle, or above it. Under t-SNE, at its middle point. */
function labelPlace(map: RoutineMap, index: number, tsne: boolean) {
  const { outline, centre } = map.blobs[index]!;
  if (!tsne) {
    if (!outline.length) return centre!;
    const [xs, ys] = [outline.map(({ x }) => x), outline.map(({ y }) => y)];
    const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
    const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
    const size = Math.max(bottom - top, Math.max(...xs) - Math.min(...xs));
    return { x: mean(xs), y: size < smallBlob ? top : mean(ys) };
  }
  const members = map.points
    .filter((point) => point.blob === index)
    .sort((a, b) => a.tsneX - b.tsneX);
  const middle = members[members.length >> 1];
  return middle ? position(true)(middle) : { x: NaN, y: NaN };
}

export function LargeMap({
  map,
  panel,
  tsne,
  blob,
  onPick,
}: MapProps & { blob?: number; onPick: (point: RoutinePoint) => void }) {
  const points = pointsOf(map, panel);
  const options = (width: number): Plot.PlotOptions => {
    const frame = frameOf(map, tsne);
    const scale = Math.min(width / frame.width, 540 / frame.height);
    const side = (width - scale * frame.width) / 2;
    const at = tsne ? { x: "tsneX", y: "tsneY" } : { x: "x", y: "y" };
    const labels = map.blobs.map((_, index) => ({
      ...labelPlace(map, index, tsne),
      index,
      change: changeOf(panel, index),
    }));
    const changed = labels.filter((label) => label.change);
    return {
      height: scale * frame.height + 20,
      margin: 0,
      marginTop: 20,
      marginLeft: side,
      marginRight: side,
      x: { domain: [frame.left, frame.right], axis: null },
      y: { domain: [frame.bottom, frame.top], axis: null },
      color: { type: "identity" },
      opacity: { type: "identity" },
      marks: [
        tsne
          ? null
          : map.blobs.map(({ outline }, index) =>
              Plot.line(outline, {
                x: "x",
                y: "y",
                curve: "basis-closed",
                fill: changeOf(panel, index) ? "var(--ember-wash)" : "var(--paper)",
                stroke:
                  index === blob
                    ? colours.ink
                    : changeOf(panel, index)
                      ? colours.change
                      : "#bdb8aa",
                strokeWidth: index === blob || changeOf(panel, index) ? 2.25 : 1,
              }),
            ),
        Plot.dot(points, {
          ...at,
          r: points.length > 600 ? 2 : 3,
          fill: (point: RoutinePoint) =>
            changeOf(panel, point.blob) ? colours.change : colours.data,
          fillOpacity: (point: RoutinePoint) =>
            blob === undefined || point.blob === blob ? 0.6 : 0.18,
        }),
        Plot.dot(labels, {
          x: "x",
          y: "y",
          r: 10,
          fill: colours.card,
          fillOpacity: 0.92,
          stroke: colours.soft,
          strokeWidth: 1,
        }),
        Plot.text(labels, {
          x: "x",
          y: "y",
          text: (label: { index: number }) => `${label.index + 1}`,
          fill: colours.ink,
          fontWeight: 600,
          fontSize: 11,
        }),
        Plot.text(changed, {
          x: "x",
          y: "y",
          text: "change",
          dy: -19,
          fill: colours.change,
          stroke: colours.card,
          strokeWidth: 4,
          fontWeight: 700,
        }),
        Plot.tip(
          points,
          Plot.pointer({
            ...at,
            maxRadius: 16,
            ...tipText(
              points,
              (point) =>
                `${describePoint(point, map.profile!.timezone)}\nClick to see it in its day`,
            ),
          }),
        ),
      ],
    };
  };
  return (
    <Chart
      label={`A map of ${count(points.length, "visit")} in ${count(map.blobs.length, "kind")}, which the list names`}
      {...{ options, onPick }}
      inputs={[panel, tsne, blob]}
    />
  );
}
