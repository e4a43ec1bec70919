// What each sensor is and where, and the questions that Hearth has about them.
import { call } from "../api/client";
import { useAction, useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Resident, Sensor } from "../api/types";
import { count } from "../text/values";
import { Failure, Form, Options, type Values } from "../ui/forms";
import { Card, Note, Table } from "../ui/layout";

const usualRooms = [
  "Kitchen",
  "Bathroom",
  "Bedroom",
  "Lounge",
  "Hallway",
  "Dining Room",
  "Study",
  "Entrance",
  "Garden",
];

type Role = Partial<Pick<Sensor, "kind" | "detail">>;

const roles: Record<string, Role> = {
  Motion: { kind: "SENSOR_KIND_MOTION" },
  "Presence (radar)": { kind: "SENSOR_KIND_MOTION", detail: "SENSOR_DETAIL_PRESENCE" },
  "Inside contact": { kind: "SENSOR_KIND_CONTACT" },
  "Outside door": { kind: "SENSOR_KIND_OUTSIDE_DOOR" },
  Outdoors: { kind: "SENSOR_KIND_OUTDOORS" },
  Bed: { kind: "SENSOR_KIND_BED_OR_CHAIR", detail: "SENSOR_DETAIL_BED" },
  Chair: { kind: "SENSOR_KIND_BED_OR_CHAIR", detail: "SENSOR_DETAIL_CHAIR" },
  "Appliance, switched by hand": { kind: "SENSOR_KIND_APPLIANCE", detail: "SENSOR_DETAIL_BY_HAND" },
  Cooker: { kind: "SENSOR_KIND_APPLIANCE", detail: "SENSOR_DETAIL_COOKER" },
  "Appliance, automatic": { kind: "SENSOR_KIND_APPLIANCE", detail: "SENSOR_DETAIL_AUTOMATIC" },
  "Call button": { kind: "SENSOR_KIND_CALL_BUTTON" },
  "Fall detector": { kind: "SENSOR_KIND_HAZARD", detail: "SENSOR_DETAIL_FALL" },
  "Smoke alarm": { kind: "SENSOR_KIND_HAZARD", detail: "SENSOR_DETAIL_SMOKE" },
  "Carbon monoxide alarm": { kind: "SENSOR_KIND_HAZARD", detail: "SENSOR_DETAIL_CARBON_MONOXIDE" },
  "Gas alarm": { kind: "SENSOR_KIND_HAZARD", detail: "SENSOR_DETAIL_GAS" },
  "Water alarm": { kind: "SENSOR_KIND_HAZARD", detail: "SENSOR_DETAIL_WATER" },
  Temperature: { kind: "SENSOR_KIND_READING", detail: "SENSOR_DETAIL_TEMPERATURE" },
  Humidity: { kind: "SENSOR_KIND_READING", detail: "SENSOR_DETAIL_HUMIDITY" },
  Power: { kind: "SENSOR_KIND_READING", detail: "SENSOR_DETAIL_POWER" },
  "Not used": { kind: "SENSOR_KIND_NOT_USED" },
};

const unplaced = "Cannot place";

export function roleName({ kind, detail }: Role) {
  const isIt = ([, role]: [string, Role]) =>
    role.kind === kind && (role.detail ?? "SENSOR_DETAIL_UNSPECIFIED") === detail;
  return Object.entries(roles).find(isIt)?.[0] ?? unplaced;
}

const origins: Partial<Record<Sensor["kindOrigin"], string>> = {
  ORIGIN_NAME: "Its name",
  ORIGIN_HUB: "The hub",
  ORIGIN_PREDECESSOR: "Carried over",
  ORIGIN_PERSON: "A person",
};

/** The kinds that say where the resident is. */
const kindsInRooms: Sensor["kind"][] = [
  "SENSOR_KIND_MOTION",
  "SENSOR_KIND_CONTACT",
  "SENSOR_KIND_BED_OR_CHAIR",
];

/** Only what is given changes, so a colleague's edit meanwhile is no conflict. */
function updateSensors({ id }: Resident, sensors: Partial<Sensor>[]) {
  return call("UpdateResident", { resident: { id, sensors }, updateMask: "sensors" });
}

export function SensorQuestions({ resident }: { resident: Resident }) {
  const { mayAct } = useCaller();
  const action = useAction();
  const health = useCall("ListSensorHealth", { resident: resident.id }, { live: true });
  const offers = health.data?.sensors.filter((each) => each.mayReplace) ?? [];
  const names = resident.sensors
    .filter((sensor) => !sensor.retired && roleName(sensor) === unplaced)
    .map((sensor) => `“${sensor.name}”`);
  if (!offers.length && !names.length) return null;
  return (
    <Card title="To sort out">
      {names.length > 0 && (
        <Note>
          Hearth cannot place {names.join(", ")}. An unplaced sensor raises no alarm, and counts as
          the resident only in a home with no known indoor sensor.{" "}
          {mayAct ? "Choose a kind below." : "A coordinator can choose a kind."}
        </Note>
      )}
      {offers.map(({ sensor, mayReplace }) => (
        <div key={sensor} class="spread">
          <p>
            “{sensor}” started about when “{mayReplace}” stopped. If it is the successor, it takes
            that one’s room and kind, and that one is retired.
          </p>
          {mayAct && (
            <button
              aria-label={`${sensor} replaces ${mayReplace}`}
              onClick={() =>
                action.run(() => updateSensors(resident, [{ name: sensor, replaces: mayReplace }]))
              }
            >
              It replaces it
            </button>
          )}
        </div>
      ))}
      <Failure error={action.error} />
    </Card>
  );
}

function RoleRow({ sensor, index }: { sensor: Sensor; index: number }) {
  const { name } = sensor;
  const role = roleName(sensor);
  const choices = [...(role === unplaced ? [unplaced] : []), ...Object.keys(roles)];
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>
        <input
          name={`room-${index}`}
          list="rooms"
          aria-label={`Room of ${name}`}
          defaultValue={sensor.room}
        />
      </td>
      <td>
        <select name={`kind-${index}`} aria-label={`Kind of ${name}`}>
          <Options choices={choices.map((each) => [each, each])} initial={role} />
        </select>
      </td>
      <td class="hint">{origins[sensor.kindOrigin]}</td>
      <td>
        <input
          name={`inverted-${index}`}
          type="checkbox"
          aria-label={`${name} is inverted`}
          defaultChecked={sensor.inverted}
        />
      </td>
      <td>
        <input
          name={`retired-${index}`}
          type="checkbox"
          aria-label={`${name} is retired`}
          defaultChecked={sensor.retired}
        />
      </td>
    </tr>
  );
}

export function SensorRoles({ resident }: { resident: Resident }) {
  const roomless = resident.sensors.filter(
    ({ room, kind, retired }) => !room && !retired && kindsInRooms.includes(kind),
  ).length;
  // Only what was changed is sent, since the hub cannot revise what a person has chosen.
  const changesTo = (sensor: Sensor, index: number, values: Values) => {
    const room = values(`room-${index}`).trim();
    const role = values(`kind-${index}`);
    const inverted = !!values(`inverted-${index}`);
    const retired = !!values(`retired-${index}`);
    return {
      name: sensor.name,
      ...(room !== sensor.room && { room, roomOrigin: "ORIGIN_PERSON" as const }),
      ...(role !== roleName(sensor) && roles[role]),
      ...(inverted !== !!sensor.inverted && { inverted }),
      ...(retired !== !!sensor.retired && { retired }),
    };
  };
  const save = (values: Values) =>
    updateSensors(
      resident,
      resident.sensors.map((sensor, index) => changesTo(sensor, index, values)),
    );
  return (
    <Card
      title="Rooms and kinds"
      hint="A change applies to the whole history. An inverted sensor reports “on” for closed. Retire one that was taken away, so that its silence is no fault."
    >
      {roomless > 0 && (
        <Note>
          {count(roomless, "sensor has", "sensors have")} no room. Hearth cannot learn a room’s
          routine from a sensor until you name its room.
        </Note>
      )}
      <Form id="sensors" submit="Save sensors" done="Saved." onSubmit={save}>
        <datalist id="rooms">
          {[...new Set([...usualRooms, ...resident.sensors.map((sensor) => sensor.room)])].map(
            (room) => (
              <option key={room} value={room} />
            ),
          )}
        </datalist>
        <Table
          label="Rooms and kinds"
          columns={["Sensor", "Room", "Kind", "Kind from", "Inverted", "Retired"]}
        >
          {resident.sensors.map((sensor, index) => (
            <RoleRow key={sensor.name} sensor={sensor} index={index} />
          ))}
        </Table>
      </Form>
    </Card>
  );
}
