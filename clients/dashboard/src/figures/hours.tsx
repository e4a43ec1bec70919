import * as Plot from "@observablehq/plot";
import { Chart, colours } from "../charts/chart";
import { formatMinute } from "../text/times";
import { count } from "../text/values";

/** A bar for each of the 24 hours. */
export function AlertsByHour({ counts }: { counts: number[] }) {
  const describe = (hour: number) =>
    `${count(counts[hour]!, "alert")} from ${formatMinute(hour * 60)}`;
  const hours = [...counts.keys()];
  const most = Math.max(...counts);
  return (
    <Chart
      label={`Alerts by hour: ${hours
        .filter((hour) => counts[hour])
        .map(describe)
        .join(", ")}`}
      inputs={[counts]}
      options={(width) => ({
        height: 190,
        marginLeft: 36,
        marginRight: 18,
        x: {
          domain: [0, 24],
          label: null,
          ticks: [...hours, 24].filter((hour) => hour % (width < 480 ? 6 : 3) === 0),
          tickSize: 0,
          tickPadding: 8,
          tickFormat: (hour: number) => formatMinute(hour * 60),
        },
        y: {
          label: null,
          grid: true,
          nice: true,
          ticks: Math.min(most, 4),
          tickSize: 0,
          tickFormat: "d",
        },
        marks: [
          Plot.rectY(hours, {
            x1: (hour: number) => hour + 0.08,
            x2: (hour: number) => hour + 0.92,
            y: counts,
            fill: colours.data,
            title: describe,
          }),
          Plot.ruleY([0], { stroke: colours.line }),
        ],
      })}
    />
  );
}
