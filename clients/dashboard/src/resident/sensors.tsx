// Whether each sensor is working, and where it is.
import { call } from "../api/client";
import { useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Resident, Sensor } from "../api/types";
import { formatTime } from "../text/times";
import { count, formatNumber, splitSentence } from "../text/values";
import { AlertBadge, sentenceOf } from "../ui/badges";
import { type Choices, Form, Options, type Values } from "../ui/forms";
import { Card, Empty, Loaded, Note, Table } from "../ui/layout";
import { link } from "../ui/route";

const usualRooms = [
  "Kitchen",
  "Bathroom",
  "Bedroom",
  "Lounge",
  "Hallway",
  "Dining Room",
  "Study",
  "Entrance",
];

const sensorKinds: Choices = [
  ["SENSOR_KIND_MOTION", "Motion"],
  ["SENSOR_KIND_CONTACT", "Contact"],
  ["SENSOR_KIND_OUTSIDE_DOOR", "Outside door"],
];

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
  const heartbeat = query.data?.lastHubHeartbeatTime;
  return (
    <Card
      title="Sensor health"
      hint={
        heartbeat
          ? `The hub last reported in on ${formatTime(heartbeat, resident.timezone)}.`
          : "From the 12 weeks up to the home’s latest event."
      }
    >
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
              "Last activation",
              "Activations a day",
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

function Naming({ resident }: { resident: Resident }) {
  const unplaced = resident.sensors.filter((sensor) => !sensor.room).length;
  const save = (values: Values) => {
    const edited = resident.sensors.map(({ name }, index) => ({
      name,
      room: values(`room-${index}`).trim(),
      kind: values(`kind-${index}`) as Sensor["kind"],
      retired: !!values(`retired-${index}`),
    }));
    return call("UpdateResident", {
      resident: { id: resident.id, etag: resident.etag, sensors: edited },
      updateMask: "sensors",
    });
  };
  return (
    <Card
      title="Rooms and kinds"
      hint="A change applies to the whole history. Retire a sensor that was replaced, so that its silence is no fault."
    >
      {unplaced > 0 && (
        <Note>
          {count(unplaced, "sensor has", "sensors have")} no room. Hearth cannot learn a room’s
          routine from a sensor until you name its room.
        </Note>
      )}
      <Form submit="Save sensors" done="Saved." onSubmit={save}>
        <datalist id="rooms">
          {[...new Set([...usualRooms, ...resident.sensors.map((sensor) => sensor.room)])].map(
            (room) => (
              <option key={room} value={room} />
            ),
          )}
        </datalist>
        <Table label="Rooms and kinds" columns={["Sensor", "Room", "Kind", "Retired"]}>
          {resident.sensors.map(({ name, room, kind, retired }, index) => (
            <tr key={JSON.stringify([name, room, kind, retired])}>
              <th scope="row">{name}</th>
              <td>
                <input
                  name={`room-${index}`}
                  list="rooms"
                  aria-label={`Room of ${name}`}
                  defaultValue={room}
                />
              </td>
              <td>
                <select name={`kind-${index}`} aria-label={`Kind of ${name}`}>
                  <Options choices={sensorKinds} initial={kind} />
                </select>
              </td>
              <td>
                <input
                  name={`retired-${index}`}
                  type="checkbox"
                  aria-label={`${name} is retired`}
                  defaultChecked={retired}
                />
              </td>
            </tr>
          ))}
        </Table>
      </Form>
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
      <Health resident={resident} />
      {mayAct && <Naming resident={resident} />}
    </>
  );
}
