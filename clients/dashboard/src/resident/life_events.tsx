// What the care team knows and the sensors do not.
import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useAction, useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { LifeEvent, Resident } from "../api/types";
import { fromField, minutesBetween, toField, weekdays } from "../text/times";
import { Failure, Field, Form, Options, type Values } from "../ui/forms";
import { Card } from "../ui/layout";
import { describeWhen, isMoment, lifeEventNames } from "../ui/life_events";

type Kind = LifeEvent["kind"];

const absence = "Left out of what is usual. Safety checks rest until there is movement at home.";
const company = "Alerts will say that movement may not be the resident’s.";
const effects: Partial<Record<Kind, string>> = {
  LIFE_EVENT_KIND_AWAY: absence,
  LIFE_EVENT_KIND_HOSPITAL: absence,
  LIFE_EVENT_KIND_VISITORS: "Left out of what is usual. Safety checks go on.",
  LIFE_EVENT_KIND_CARE_CALL: "Left out of what is usual. A call that seems missed is alerted.",
  LIFE_EVENT_KIND_HABIT: "A silence that begins then is no alert until an hour after the end.",
  LIFE_EVENT_KIND_PET: company,
  LIFE_EVENT_KIND_SECOND_OCCUPANT: company,
  LIFE_EVENT_KIND_MOVE: "Hearth learns what is usual again from the start.",
  LIFE_EVENT_KIND_INTERVENTION: "A date to compare before with after.",
};

type Daily = Pick<LifeEvent, "dailyStart" | "dailyEnd" | "weekdays" | "plannedLength">;

export function DailyFields({ kind, event }: { kind?: Kind; event?: Daily }) {
  const isCall = kind === "LIFE_EVENT_KIND_CARE_CALL";
  return (
    <>
      <div class="fields">
        <Field label={isCall ? "Arrives" : "Starts"}>
          <input type="time" name="dailyStart" required defaultValue={event?.dailyStart} />
        </Field>
        <Field label={isCall ? "Leaves" : "Ends"} hint="It may be the next morning.">
          <input type="time" name="dailyEnd" required defaultValue={event?.dailyEnd} />
        </Field>
        {isCall && (
          <Field label="Minutes" hint="If it is a shorter call at any time between those.">
            <input
              type="number"
              name="plannedLength"
              min={5}
              defaultValue={event?.plannedLength && `${parseFloat(event.plannedLength) / 60}`}
            />
          </Field>
        )}
      </div>
      <fieldset class="tools">
        <legend>On these days (none means every day)</legend>
        {weekdays.map((name, index) => (
          <label key={name} class="inline">
            <input
              type="checkbox"
              name="weekdays"
              value={index + 1}
              defaultChecked={event?.weekdays.includes(index + 1)}
            />
            {name}
          </label>
        ))}
      </fieldset>
    </>
  );
}

export function dailyOf(values: Values) {
  return {
    dailyStart: values("dailyStart"),
    dailyEnd: values("dailyEnd"),
    weekdays: values.all("weekdays").map(Number),
  };
}

/** Records a life event, or changes `event`. */
function LifeEventForm({
  resident,
  event,
  onClose,
}: {
  resident: Resident;
  event?: LifeEvent;
  onClose?: () => void;
}) {
  const zone = resident.timezone;
  // No kind is chosen beforehand: a stay away that is recorded by a slip rests the safety checks.
  const [kind, setKind] = useState<Kind>(event?.kind ?? "LIFE_EVENT_KIND_UNSPECIFIED");
  const isIntervention = kind === "LIFE_EVENT_KIND_INTERVENTION";
  const save = async (values: Values, edited: string[]) => {
    const lifeEvent = {
      id: event?.id,
      kind,
      startTime: fromField(values("startTime"), zone),
      endTime: fromField(values("endTime"), zone),
      expectedReturnTime: fromField(values("expectedReturnTime"), zone),
      note: values("note"),
      plannedLength: values("plannedLength") ? `${60 * +values("plannedLength")}s` : undefined,
      ...dailyOf(values),
    };
    // Only what this person changed is sent. Another kind has other fields.
    const updateMask = event && !edited.includes("kind") ? edited.join() : undefined;
    if (updateMask !== "")
      await call("SetLifeEvent", { resident: resident.id, lifeEvent, updateMask });
    onClose?.();
  };
  const time = (
    name: "startTime" | "endTime" | "expectedReturnTime",
    label: string,
    hint: string,
  ) => (
    <Field key={name} label={label} hint={hint}>
      <input type="datetime-local" name={name} defaultValue={toField(event?.[name], zone)} />
    </Field>
  );
  return (
    <Form
      id={`life event ${event?.id ?? "to add"}`}
      submit={event ? "Save" : "Record it"}
      done="Recorded."
      clears
      onSubmit={save}
      onCancel={onClose}
    >
      <div class="fields">
        <Field label="What" hint={effects[kind]}>
          <select
            name="kind"
            required
            onChange={({ currentTarget }) =>
              setKind((currentTarget.value || "LIFE_EVENT_KIND_UNSPECIFIED") as Kind)
            }
          >
            <Options
              choices={[
                ["", "Choose…"],
                ...Object.entries(lifeEventNames).filter(([name]) => name in effects),
              ]}
              initial={event?.kind}
            />
          </select>
        </Field>
        <Field label={isIntervention ? "Its name" : "Note"}>
          <input name="note" required={isIntervention} defaultValue={event?.note} />
        </Field>
      </div>
      <div class="fields">
        {time("startTime", isMoment(kind) ? "When" : "From", "Empty means now.")}
        {effects[kind] === absence &&
          time("expectedReturnTime", "Expected back", "An overdue return is alerted.")}
        {!isMoment(kind) && time("endTime", "Ended", "Empty while it lasts.")}
      </div>
      {(kind === "LIFE_EVENT_KIND_CARE_CALL" || kind === "LIFE_EVENT_KIND_HABIT") && (
        <DailyFields kind={kind} event={event} />
      )}
    </Form>
  );
}

/** `now` is the server's clock. */
function LifeEventRow({
  resident,
  event,
  now,
}: {
  resident: Resident;
  event: LifeEvent;
  now?: string;
}) {
  const { mayAct } = useCaller();
  const [editing, setEditing] = useState(false);
  const action = useAction();
  const name = lifeEventNames[event.kind];
  const endNow = async () => {
    const { time } = await call("ListCaseload", { resident: resident.id });
    await call("SetLifeEvent", {
      resident: resident.id,
      lifeEvent: { id: event.id, endTime: time },
      updateMask: "endTime",
    });
  };
  const isAhead = (time?: string) => !!time && !!now && minutesBetween(now, time) > 0;
  const isGoingOn =
    !!now && !isAhead(event.startTime) && (!event.endTime || isAhead(event.endTime));
  const remove = () => {
    if (confirm(`Delete “${name}”? Do this only if it never happened, or is called off.`)) {
      action.run(() => call("DeleteLifeEvent", { resident: resident.id, lifeEvent: event.id }));
    }
  };
  if (editing)
    return <LifeEventForm resident={resident} event={event} onClose={() => setEditing(false)} />;
  return (
    <div class="spread">
      <div>
        <strong>{name}</strong>
        {event.note && `: ${event.note}`}
        <p class="hint">
          {isAhead(event.startTime) && "Planned · "}
          {describeWhen(event, resident.timezone)}
          {event.author && ` · recorded by ${event.author}`}
        </p>
      </div>
      {mayAct && (
        <div class="tools">
          {isGoingOn && !isMoment(event.kind) && (
            <button onClick={() => action.run(endNow)}>
              {effects[event.kind] === absence ? "Back home now" : "End now"}
            </button>
          )}
          <button onClick={() => setEditing(true)}>Change</button>
          <button onClick={remove}>Delete</button>
        </div>
      )}
      <Failure error={action.error} />
    </div>
  );
}

export function LifeEvents({ resident }: { resident: Resident }) {
  const { mayAct } = useCaller();
  const now = useCall("ListCaseload", { resident: resident.id }, { live: true }).data?.time;
  return (
    <Card
      title="Time away, and other life events"
      hint={`They may be backdated. Times are in the home’s zone, ${resident.timezone}.`}
    >
      {mayAct && <LifeEventForm resident={resident} />}
      {resident.lifeEvents.length > 0 ? (
        <ul class="divided">
          {[...resident.lifeEvents].reverse().map((event) => (
            <li key={event.id}>
              <LifeEventRow resident={resident} event={event} now={now} />
            </li>
          ))}
        </ul>
      ) : (
        !mayAct && <p>None has been recorded.</p>
      )}
    </Card>
  );
}
