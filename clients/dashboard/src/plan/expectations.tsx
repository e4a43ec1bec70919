// What should happen in certain hours, or should not. A rule is tried on the past before it is saved.
import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useAction, useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Answer, Expectation, Question, Resident } from "../api/types";
import { DailyFields, dailyOf } from "../resident/life_events";
import { formatDate, weekdays } from "../text/times";
import { count } from "../text/values";
import { Badge } from "../ui/badges";
import { type Choices, Failure, Field, Form, Options, type Values } from "../ui/forms";
import { Card, Loaded, Table } from "../ui/layout";
import { verdictLooks } from "./verdicts";

type Draft = NonNullable<Question<"SetExpectation">["expectation"]>;
type Preview = Answer<"PreviewExpectation">;

const showsResident = ["MOTION", "CONTACT", "OUTSIDE_DOOR", "BED_OR_CHAIR", "APPLIANCE"].map(
  (kind) => `SENSOR_KIND_${kind}`,
);

function PreviewedDays({ preview }: { preview: Preview }) {
  return (
    <>
      <p role="status">{preview.summary}</p>
      {(["VERDICT_MISSED", "VERDICT_CANNOT_TELL", "VERDICT_MET"] as const).map((verdict) => {
        const look = verdictLooks[verdict];
        const days = preview.days.filter((day) => day.verdict === verdict).reverse();
        if (!days.length) return null;
        return (
          <details key={verdict} open={verdict === "VERDICT_MISSED" && days.length <= 10}>
            <summary>
              <Badge {...look} /> {count(days.length, "day")}
            </summary>
            <Table label={look.label} columns={["Date", "What was seen"]}>
              {days.map((day) => (
                <tr key={day.date}>
                  <td>{formatDate(day.date, "weekday")}</td>
                  <td class="prose">{day.evidence}</td>
                </tr>
              ))}
            </Table>
          </details>
        );
      })}
    </>
  );
}

/** Each value is "room:" or "sensor:", and a name. */
function placesOf(resident: Resident, saved?: Expectation): Choices {
  const sensors = resident.sensors.filter(
    ({ name, kind, detail, retired }) =>
      name === saved?.sensor ||
      (!retired && showsResident.includes(kind) && detail !== "SENSOR_DETAIL_AUTOMATIC"),
  );
  const rooms = [...new Set(sensors.map(({ room }) => room).filter(Boolean))].sort();
  return [
    ["", "Choose…"],
    ...rooms.map((room) => [`room:${room}`, `Room: ${room}`] as const),
    ...sensors.map(({ name }) => [`sensor:${name}`, `Sensor: ${name}`] as const),
  ];
}

function ExpectationForm(props: { resident: Resident; saved?: Expectation; onClose: () => void }) {
  const { resident, saved, onClose } = props;
  const [tried, setTried] = useState<{ expectation: Draft; preview: Preview }>();
  const action = useAction();
  const tryIt = async (values: Values) => {
    const [, by = "", place] = /^(\w+):(.*)$/s.exec(values("place")) ?? [];
    const expectation = {
      id: saved?.id,
      name: values("name"),
      shouldNot: values("should") === "not",
      [by]: place,
      ...dailyOf(values),
    };
    const preview = await call("PreviewExpectation", { resident: resident.id, expectation });
    setTried({ expectation, preview });
  };
  const save = async (expectation: Draft) => {
    await call("SetExpectation", { resident: resident.id, expectation });
    onClose();
  };
  return (
    <div class="stack" onInput={() => setTried(undefined)}>
      <Form
        id={`expectation ${saved?.id ?? "to add"}`}
        submit="Try it on the last eight weeks"
        onSubmit={tryIt}
        onCancel={onClose}
      >
        <div class="fields">
          <Field label="Room or sensor">
            <select name="place" required>
              <Options
                choices={placesOf(resident, saved)}
                initial={saved && (saved.sensor ? `sensor:${saved.sensor}` : `room:${saved.room}`)}
              />
            </select>
          </Field>
          <Field label="In these hours it should">
            <select name="should">
              <Options
                choices={[
                  ["be", "be used or opened"],
                  ["not", "not be used, nor left open"],
                ]}
                initial={saved?.shouldNot ? "not" : "be"}
              />
            </select>
          </Field>
          <Field label="Name" hint="For its alerts, such as “Morning tablets”.">
            <input name="name" defaultValue={saved?.name} />
          </Field>
        </div>
        <DailyFields event={saved} />
      </Form>
      {tried && (
        <>
          <strong>{tried.preview.rule}</strong>
          <PreviewedDays preview={tried.preview} />
          <div class="tools">
            <button class="primary" onClick={() => action.run(() => save(tried.expectation))}>
              Save, and alert when it is missed
            </button>
          </div>
          <Failure error={action.error} />
        </>
      )}
    </div>
  );
}

function PastWeeks({ resident, expectation }: { resident: Resident; expectation: Expectation }) {
  const query = useCall("PreviewExpectation", { resident: resident.id, expectation });
  return <Loaded query={query}>{(preview) => <PreviewedDays preview={preview} />}</Loaded>;
}

function ExpectationRow({ resident, saved }: { resident: Resident; saved: Expectation }) {
  const { mayAct } = useCaller();
  const [editing, setEditing] = useState(false);
  const [showsPast, setShowsPast] = useState(false);
  const action = useAction();
  const name = saved.name || saved.sensor || saved.room;
  const remove = () => {
    if (confirm(`Delete “${name}”? It will alert no more.`)) {
      action.run(() => call("DeleteExpectation", { resident: resident.id, expectation: saved.id }));
    }
  };
  if (editing)
    return <ExpectationForm {...{ resident, saved }} onClose={() => setEditing(false)} />;
  return (
    <div class="stack">
      <div class="spread">
        <div>
          <strong>{name}</strong>
          <p class="hint">
            {saved.sensor || saved.room} should {saved.shouldNot ? "not be in use" : "be used"} from{" "}
            {saved.dailyStart} to {saved.dailyEnd},{" "}
            {saved.weekdays.map((day) => weekdays[day - 1]).join(", ") || "every day"} · set by{" "}
            {saved.author}
          </p>
        </div>
        <div class="tools">
          <button aria-expanded={showsPast} onClick={() => setShowsPast(!showsPast)}>
            Last eight weeks
          </button>
          {mayAct && <button onClick={() => setEditing(true)}>Change</button>}
          {mayAct && <button onClick={remove}>Delete</button>}
        </div>
      </div>
      <Failure error={action.error} />
      {showsPast && <PastWeeks resident={resident} expectation={saved} />}
    </div>
  );
}

export function Expectations({ resident }: { resident: Resident }) {
  const { mayAct } = useCaller();
  const [adding, setAdding] = useState(false);
  return (
    <Card
      title="Expectations"
      hint="Such as the pill box opened by 10:00, or the front door shut after 21:00."
      tools={mayAct && !adding && <button onClick={() => setAdding(true)}>Add one</button>}
    >
      {adding && <ExpectationForm resident={resident} onClose={() => setAdding(false)} />}
      {resident.expectations.length > 0 ? (
        <ul class="divided">
          {resident.expectations.map((saved) => (
            <li key={saved.id}>
              <ExpectationRow {...{ resident, saved }} />
            </li>
          ))}
        </ul>
      ) : (
        !adding && <p>None has been set.</p>
      )}
    </Card>
  );
}
