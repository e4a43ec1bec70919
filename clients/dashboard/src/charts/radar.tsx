// Visits by time of day, on a spoke for each of the seven.
import * as Plot from "@observablehq/plot";
import type { RoutinePanel } from "../api/types";
import { formatNumber } from "../text/values";
import { Chart, colours } from "./chart";

type Spoke = RoutinePanel["radar"][number];

/** `most` is the outer ring, which all the radars of a set share. */
export function Radar({
  title,
  spokes,
  before,
  most,
}: {
  title: string;
  spokes: Spoke[];
  before: Spoke[];
  most: number;
}) {
  const angle = (index: number) => (2 * Math.PI * index) / spokes.length;
  const polar = (radius: (spoke: Spoke) => number) => ({
    x: (spoke: Spoke, index: number) => (radius(spoke) / most) * Math.sin(angle(index)),
    y: (spoke: Spoke, index: number) => (radius(spoke) / most) * Math.cos(angle(index)),
  });
  const hours = (spoke: Spoke, index: number) =>
    `${spoke.startHour}–${spokes[(index + 1) % spokes.length]!.startHour}`;
  const closed = { curve: "linear-closed" } as const;
  const [rim, means] = [polar(() => most), polar((spoke) => spoke.mean)];
  const options = (width: number): Plot.PlotOptions => ({
    height: width - 24,
    margin: 0,
    marginLeft: 12,
    marginRight: 12,
    x: { domain: [-1.4, 1.4], axis: null },
    y: { domain: [-1.4, 1.4], axis: null },
    marks: [
      [0.5, 1].map((ring) =>
        Plot.line(spokes, { ...polar(() => most * ring), ...closed, stroke: colours.line }),
      ),
      Plot.link(spokes, { x1: 0, y1: 0, x2: rim.x, y2: rim.y, stroke: colours.line }),
      Plot.text(spokes, { ...polar(() => most * 1.25), text: hours, fontSize: 11 }),
      Plot.line(before, { ...means, ...closed, stroke: colours.soft, strokeDasharray: "4 3" }),
      Plot.line(spokes, {
        ...means,
        ...closed,
        stroke: colours.data,
        fill: colours.data,
        fillOpacity: 0.16,
        strokeWidth: 2,
      }),
      Plot.tip(
        spokes,
        Plot.pointer({
          ...means,
          title: (spoke: Spoke, index: number) =>
            `${hours(spoke, index)} o’clock: ${formatNumber(spoke.mean)} a day, ± ${formatNumber(spoke.deviation)}`,
        }),
      ),
    ],
  });
  const values = spokes.map(
    (spoke, index) => `${hours(spoke, index)} o’clock, ${formatNumber(spoke.mean)}`,
  );
  return (
    <Chart
      label={`${title}, visits a day: ${values.join("; ")}`}
      options={options}
      inputs={[spokes]}
    />
  );
}
