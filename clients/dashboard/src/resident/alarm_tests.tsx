// Call buttons and hazard alarms, and the installer's way to try each without raising an alert.
import { useEffect } from "preact/hooks";
import { call } from "../api/client";
import { refresh } from "../api/live";
import { useAction, useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Resident, Sensor } from "../api/types";
import { formatIn, formatTime, minutesBetween } from "../text/times";
import { Failure } from "../ui/forms";
import { Card, Table } from "../ui/layout";
import { roleName } from "./sensor_roles";

const testMinutes = 15;
/** A test press changes no alert, so nothing tells the page of it. */
const testPollMs = 2_000;

function isAlarm({ kind, retired }: Sensor) {
  return !retired && (kind === "SENSOR_KIND_CALL_BUTTON" || kind === "SENSOR_KIND_HAZARD");
}

function TestResult({ sensor, last, zone }: { sensor: Sensor; last?: string; zone: string }) {
  const { testStartTime: start, testEndTime: end } = sensor;
  if (!start || !end) return <span class="hint">Never tested</span>;
  if (!last || minutesBetween(start, last) < 0) {
    return <>Nothing has arrived since {formatTime(start, zone)}</>;
  }
  if (minutesBetween(last, end) <= 0) return <>It has gone off since its test</>;
  return (
    <span>
      <span class="badge teal">Arrived</span> {formatTime(last, zone)}
    </span>
  );
}

export function AlarmTests({ resident }: { resident: Resident }) {
  const { id, timezone } = resident;
  const { mayAct } = useCaller();
  const action = useAction();
  const health = useCall("ListSensorHealth", { resident: id }, { live: true }).data?.sensors;
  // By the server's clock: this computer's may be wrong.
  const clock = { resident: id, pageSize: 1 };
  const now = useCall("ListCaseload", clock, { live: true }).data?.time;
  const isUnderTest = ({ testEndTime }: Sensor) =>
    !!now && !!testEndTime && minutesBetween(now, testEndTime) > 0;
  const alarms = resident.sensors.filter(isAlarm);
  const isTesting = alarms.some(isUnderTest);
  useEffect(() => {
    if (!isTesting) return;
    const poll = setInterval(refresh, testPollMs);
    return () => clearInterval(poll);
  }, [isTesting]);
  if (!alarms.length) return null;

  const setTest = (name: string, minutes: number) =>
    action.run(async () => {
      const { time } = await call("ListCaseload", clock);
      const testEndTime = new Date(Date.parse(time!) + minutes * 60_000).toISOString();
      const sensors = [{ name, testEndTime }];
      await call("UpdateResident", { resident: { id, sensors }, updateMask: "sensors" });
    });
  return (
    <Card
      title="Alarms"
      hint={`Each raises an urgent alert at once, except during its test, which lasts ${testMinutes} minutes. Hearth is not a certified alarm, and calls no emergency service.`}
    >
      <Failure error={action.error} />
      <Table
        label="Alarms"
        columns={["Alarm", "Kind", "State", "Latest test", ...(mayAct ? ["Test"] : [])]}
      >
        {alarms.map((sensor) => {
          const { name, testEndTime } = sensor;
          const testing = isUnderTest(sensor);
          const last = health?.find((each) => each.sensor === name)?.lastActivationTime;
          const verb = testing ? "End the test" : "Start a test";
          return (
            <tr key={name}>
              <th scope="row">{name}</th>
              <td>{roleName(sensor)}</td>
              <td>
                {testing ? (
                  <span class="badge amber">
                    No alerts until {formatIn(testEndTime!, timezone, "clock")}
                  </span>
                ) : resident.monitoring === "MONITORING_ENDED" ? (
                  "Not monitored"
                ) : (
                  "Raises alerts"
                )}
              </td>
              <td>
                <span role="status">
                  <TestResult sensor={sensor} last={last} zone={timezone} />
                </span>
              </td>
              {mayAct && (
                <td>
                  <button
                    aria-label={`${verb} of ${name}`}
                    onClick={() => setTest(name, testing ? -1 : testMinutes)}
                  >
                    {verb}
                  </button>
                </td>
              )}
            </tr>
          );
        })}
      </Table>
    </Card>
  );
}
