// Whether each sensor is working, and where it is.
import { useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Resident } from "../api/types";
import { formatTime } from "../text/times";
import { count, formatNumber, splitSentence } from "../text/values";
import { AlertBadge, sentenceOf } from "../ui/badges";
import { Card, Empty, Loaded, Table } from "../ui/layout";
import { link } from "../ui/route";
import { AlarmTests } from "./alarm_tests";
import { SensorQuestions, SensorRoles } from "./sensor_roles";

function Health({ resident }: { resident: Resident }) {
  const query = useCall("ListSensorHealth", { resident: resident.id }, { live: true });
  const faults =
    useCall(
      "ListAlerts",
      { resident: resident.id, activeOnly: true, category: "ALERT_CATEGORY_EQUIPMENT" },
      { live: true },
    ).data?.alerts ?? [];
  const when = (time?: string) =>
    time ? formatTime(time, resident.timezone) : <span class="hint">Not in 12 weeks</span>;
  const { lastHubHeartbeatTime: heartbeat, heardDays = 0 } = query.data ?? {};
  const hints = [
    heardDays > 0 &&
      `From the ${count(heardDays, "day")} on which the home was heard from, in the 12 weeks up to its latest event.`,
    heartbeat && `The hub last reported in on ${formatTime(heartbeat, resident.timezone)}.`,
  ];
  return (
    <Card title="Sensor health" hint={hints.filter(Boolean).join(" ")}>
      {faults.map((alert) => (
        <p key={alert.id}>
          <AlertBadge alert={alert} /> {splitSentence(sentenceOf(alert))[0]}{" "}
          <a href={link(["alerts", alert.id])}>See the alert</a>
        </p>
      ))}
      <Loaded query={query}>
        {({ sensors }) => (
          <Table
            label="Sensor health"
            columns={[
              "Sensor",
              "Room",
              "Last heard from",
              "Last set off",
              "Times set off a day",
              "Battery",
            ]}
          >
            {sensors.map((health) => (
              <tr key={health.sensor}>
                <th scope="row">
                  {health.sensor}{" "}
                  {faults.some((alert) => alert.subject === health.sensor) && (
                    <span class="badge slate">Check</span>
                  )}
                  {resident.sensors.some(
                    ({ name, retired }) => retired && name === health.sensor,
                  ) && <span class="badge grey">Retired</span>}
                </th>
                <td>{health.room || <span class="hint">None</span>}</td>
                <td>{when(health.lastEventTime)}</td>
                <td>{when(health.lastActivationTime)}</td>
                <td>{formatNumber(health.dailyActivations)}</td>
                <td>
                  {health.batteryPercent === undefined ? (
                    <span class="hint">Not reported</span>
                  ) : (
                    `${health.batteryPercent}%`
                  )}
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Loaded>
    </Card>
  );
}

export function SensorsTab({ resident }: { resident: Resident }) {
  const { mayAct } = useCaller();
  if (!resident.sensors.length) {
    return (
      <div class="card">
        <Empty title="No sensors yet">Each sensor appears here with its first event.</Empty>
      </div>
    );
  }
  return (
    <>
      <SensorQuestions resident={resident} />
      <AlarmTests resident={resident} />
      <Health resident={resident} />
      {mayAct && <SensorRoles resident={resident} />}
    </>
  );
}
