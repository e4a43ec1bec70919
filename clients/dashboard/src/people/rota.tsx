// One team's weekly shifts, exceptions and chain.
import type { ComponentChildren } from "preact";
import { call } from "../api/client";
import { useAction, useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Question, Team } from "../api/types";
import { fromField, weekdays } from "../text/times";
import { Failure, Field, Form, Options, type Values, ZoneField } from "../ui/forms";
import { Card, Loaded, Note } from "../ui/layout";
import { link } from "../ui/route";
import { DutyDays } from "./duty_days";
import { choicesOf, useStaff } from "./lists";
import { formatSpan } from "./rota_gaps";

interface Part {
  team: Team;
  staff: string[];
}

function change({ name, etag }: Team, fields: NonNullable<Question<"SetTeam">["team"]>) {
  return call("SetTeam", {
    team: { name, etag, ...fields },
    updateMask: Object.keys(fields).join(),
  });
}

function StaffField(props: {
  label: string;
  name: string;
  staff: string[];
  none?: string;
  initial?: string;
}) {
  return (
    <Field label={props.label}>
      <select name={props.name} required={!props.none}>
        <Options
          choices={choicesOf([props.initial ?? "", ...props.staff].sort(), props.none)}
          initial={props.initial}
        />
      </select>
    </Field>
  );
}

/** A list whose entries can be removed, over the form that adds one. */
function Entries<Entry>(props: {
  entries: Entry[];
  words: (entry: Entry) => [who: string, when: string];
  onKeep: (entries: Entry[]) => Promise<unknown>;
  adding: string;
  children: ComponentChildren;
}) {
  const { mayAct } = useCaller();
  const action = useAction();
  const remove = (entry: Entry) =>
    action.run(() => props.onKeep(props.entries.filter((each) => each !== entry)));
  return (
    <>
      <Failure error={action.error} />
      {props.entries.length > 0 && (
        <ul class="divided">
          {props.entries.map((entry) => {
            const [who, when] = props.words(entry);
            return (
              <li class="rota-entry">
                <div>
                  <strong>{who}</strong>
                  <p class="hint">{when}</p>
                </div>
                {mayAct && (
                  <button
                    class="plain"
                    aria-label={`Remove ${who}, ${when}`}
                    onClick={() => remove(entry)}
                  >
                    Remove
                  </button>
                )}
              </li>
            );
          })}
        </ul>
      )}
      {mayAct && (
        <details>
          <summary>{props.adding}</summary>
          {props.children}
        </details>
      )}
    </>
  );
}

function Shifts({ team, staff }: Part) {
  const add = (values: Values) => {
    const days = values.all("weekdays").map(Number);
    if (!days.length) throw new Error("Choose the days on which the shift starts.");
    const shift = {
      staff: values("staff"),
      start: values("start"),
      end: values("end"),
      weekdays: days,
    };
    return change(team, { shifts: [...team.shifts, shift] });
  };
  const daysOf = (days: number[]) =>
    days.length % 7 ? days.map((day) => weekdays[day - 1]!.slice(0, 3)).join(", ") : "Every day";
  return (
    <Card title="Weekly shifts">
      <Entries
        entries={team.shifts}
        words={(shift) => [
          shift.staff,
          `${daysOf(shift.weekdays)}, ${shift.start} to ${shift.end}`,
        ]}
        onKeep={(shifts) => change(team, { shifts })}
        adding="Add a shift"
      >
        <Form id={`${team.name} shift`} clears submit="Add the shift" done="Added." onSubmit={add}>
          <StaffField label="Who" name="staff" staff={staff} />
          <div class="fields">
            <Field label="Starts at">
              <input type="time" name="start" required />
            </Field>
            <Field label="Ends at" hint="An earlier time is on the next day.">
              <input type="time" name="end" required />
            </Field>
          </div>
          <fieldset class="tools">
            <legend>Starting on</legend>
            {weekdays.map((name, index) => (
              <label key={name} class="inline">
                <input type="checkbox" name="weekdays" value={index + 1} defaultChecked />{" "}
                {name.slice(0, 3)}
              </label>
            ))}
          </fieldset>
        </Form>
      </Entries>
    </Card>
  );
}

function Exceptions({ team, staff }: Part) {
  const add = (values: Values) => {
    const exception = {
      startTime: fromField(values("from"), team.timezone),
      endTime: fromField(values("until"), team.timezone),
      off: values("off"),
      on: values("on"),
      note: values("note").trim(),
    };
    return change(team, { exceptions: [...team.exceptions, exception] });
  };
  return (
    <Card title="Leave and cover">
      <Entries
        entries={team.exceptions}
        words={({ on, off, note, ...span }) => [
          !on ? `${off} is off` : off ? `${on} for ${off}` : `${on} as well`,
          formatSpan(span, team.timezone) + (note && `. ${note}`),
        ]}
        onKeep={(exceptions) => change(team, { exceptions })}
        adding="Add an exception"
      >
        <Form
          id={`${team.name} exception`}
          submit="Add the exception"
          done="Added."
          clears
          onSubmit={add}
        >
          <div class="fields">
            <Field label="From">
              <input type="datetime-local" name="from" required />
            </Field>
            <Field label="Until">
              <input type="datetime-local" name="until" required />
            </Field>
            <StaffField
              label="Who is off"
              name="off"
              staff={staff}
              none="Nobody: this is extra cover"
            />
            <StaffField label="Who covers" name="on" staff={staff} none="Nobody" />
            <Field label="Note">
              <input name="note" />
            </Field>
          </div>
        </Form>
      </Entries>
    </Card>
  );
}

function Chain({ team, staff }: Part) {
  const { mayAct } = useCaller();
  const save = (values: Values) =>
    change(team, {
      backups: [...team.backups, ""].map((_, place) => values(`backup ${place}`)).filter(Boolean),
      manager: values("manager"),
      timezone: values("timezone"),
    });
  return (
    <Card
      title="If nobody on duty answers"
      hint={
        [...team.backups, team.manager].filter(Boolean).join(", then ") ||
        "There is no backup or manager."
      }
    >
      {mayAct && (
        <details>
          <summary>Change who is next, or the time zone</summary>
          <Form id={`${team.name} chain`} submit="Save the team" done="Saved." onSubmit={save}>
            <div class="fields">
              {[...team.backups, ""].map((backup, place) => (
                <StaffField
                  label={`Backup ${place + 1}`}
                  name={`backup ${place}`}
                  staff={staff}
                  none="Nobody"
                  initial={backup}
                />
              ))}
              <StaffField
                label="Manager"
                name="manager"
                staff={staff}
                none="Nobody"
                initial={team.manager}
              />
              <ZoneField label="The team’s time zone" initial={team.timezone || undefined} />
            </div>
          </Form>
        </details>
      )}
    </Card>
  );
}

export function Rota({ name }: { name: string }) {
  const query = useCall("GetRota", { team: name }, { live: true });
  const staff = useStaff(name).data?.map((member) => member.name) ?? [];
  return (
    <Loaded query={query}>
      {({ team, spells }) => (
        <div class="columns">
          {team!.shifts.length ? (
            <DutyDays spells={spells} zone={team!.timezone} />
          ) : (
            <Note>
              {name} has no rota. Add its <a href={link(["rota", "staff"])}>staff</a>, and then
              their shifts.
            </Note>
          )}
          <div class="stack">
            <Shifts team={team!} staff={staff} />
            <Exceptions team={team!} staff={staff} />
            <Chain team={team!} staff={staff} />
          </div>
        </div>
      )}
    </Loaded>
  );
}
