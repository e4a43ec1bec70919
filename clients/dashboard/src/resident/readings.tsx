// One day's temperature, humidity and power, with a chart for each sensor that reported any.
import * as Plot from "@observablehq/plot";
import { call } from "../api/client";
import { useQuery } from "../api/query";
import type { Resident, Sensor } from "../api/types";
import { Chart, colours, tipText } from "../charts/chart";
import { dayAxis, narrowWidth } from "../charts/timeline";
import { addDays, formatMinute, fromField, minuteOfDay } from "../text/times";
import { Card, Loaded } from "../ui/layout";

interface Point {
  minute: number;
  value: number;
}

/** In the order of the charts. Each shows at least `span`, so that a steady day looks steady. */
const quantities = [
  { detail: "SENSOR_DETAIL_TEMPERATURE", unit: " °C", span: 6 },
  { detail: "SENSOR_DETAIL_HUMIDITY", unit: "%", span: 20 },
  { detail: "SENSOR_DETAIL_POWER", unit: " W", span: 50 },
];
type Quantity = (typeof quantities)[number];

function quantityOf({ kind, detail }: Sensor) {
  const measured = kind === "SENSOR_KIND_APPLIANCE" ? "SENSOR_DETAIL_POWER" : detail;
  return quantities.find((quantity) => quantity.detail === measured);
}

async function loadReadings({ id, timezone }: Resident, date: string, signal: AbortSignal) {
  const midnight = (day: string) => fromField(`${day}T00:00`, timezone);
  const day = { resident: id, startTime: midnight(date), endTime: midnight(addDays(date, 1)) };
  const bySensor = new Map<string, Point[]>();
  let pageToken = "";
  do {
    const page = await call("ListEvents", { ...day, packed: true, pageToken }, signal);
    const { sensors = [], steps = [], sensorIndexes, values = [], numbers } = page.packed ?? {};
    let [time, read] = [0, 0];
    steps.forEach((step, index) => {
      time += +step;
      if (values[index] !== "EVENT_VALUE_READING") return;
      const name = sensors[sensorIndexes![index]!]!;
      if (!bySensor.has(name)) bySensor.set(name, []);
      bySensor.get(name)!.push({ minute: minuteOfDay(time, timezone), value: numbers![read++]! });
    });
    pageToken = page.nextPageToken;
  } while (pageToken);
  return bySensor;
}

function ReadingChart(props: { sensor: Sensor; quantity: Quantity; points: Point[] }) {
  const { sensor, quantity, points } = props;
  const say = (value: number) => `${value.toLocaleString("en-GB")}${quantity.unit}`;
  const low = points.reduce((least, { value }) => Math.min(least, value), Infinity);
  const high = points.reduce((most, { value }) => Math.max(most, value), -Infinity);
  const range = low === high ? say(low) : `${low.toLocaleString("en-GB")} to ${say(high)}`;
  const isPower = quantity.detail === "SENSOR_DETAIL_POWER";
  const margin = Math.max(0, quantity.span - (high - low)) / 2;
  const at = { x: "minute", y: "value" };
  const options = (width: number): Plot.PlotOptions => ({
    height: 112,
    ...dayAxis(width),
    marginLeft: width < narrowWidth ? 56 : 96,
    marginTop: 8,
    y: {
      domain: isPower
        ? [Math.min(0, low), Math.max(high, quantity.span)]
        : [low - margin, high + margin],
      nice: true,
      ticks: 2,
      grid: true,
      label: null,
      tickSize: 0,
      tickFormat: say,
    },
    marks: [
      isPower ? Plot.areaY(points, { ...at, curve: "step-after", fill: colours.data }) : null,
      Plot.line(points, { ...at, curve: "step-after", stroke: colours.data }),
      Plot.dot(points.slice(-1), { ...at, r: 2.5, fill: colours.data }),
      Plot.tip(
        points,
        Plot.pointerX({
          ...at,
          ...tipText(points, ({ minute, value }) => `${formatMinute(minute)}: ${say(value)}`),
        }),
      ),
    ],
  });
  const room = sensor.name.includes(sensor.room) ? "" : ` (${sensor.room})`;
  return (
    <div class="stack tight">
      <h3>
        {sensor.name}
        {room} <span class="hint">{range}</span>
      </h3>
      <Chart label={`${sensor.name}: ${range}`} options={options} inputs={[points]} />
    </div>
  );
}

function DayReadings({ resident, date }: { resident: Resident; date: string }) {
  const query = useQuery([resident.id, date], (signal) => loadReadings(resident, date, signal), {
    live: true,
  });
  return (
    <Card
      title="Readings"
      hint="Each line holds a reading until the next, and ends at the day’s last."
    >
      <Loaded query={query}>
        {(bySensor) => {
          const charts = quantities.flatMap((quantity) =>
            resident.sensors
              .filter((sensor) => quantityOf(sensor) === quantity && bySensor.has(sensor.name))
              .map((sensor) => (
                <ReadingChart
                  key={sensor.name}
                  points={bySensor.get(sensor.name)!}
                  {...{ sensor, quantity }}
                />
              )),
          );
          return charts.length ? charts : <p>No reading was recorded on this day.</p>;
        }}
      </Loaded>
    </Card>
  );
}

export function Readings({ resident, date }: { resident: Resident; date: string }) {
  return date && resident.sensors.some(quantityOf) && <DayReadings {...{ resident, date }} />;
}
