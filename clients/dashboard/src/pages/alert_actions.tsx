// Everything that a person can do about an alert.
import { Check } from "lucide-preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useAction } from "../api/query";
import { useCaller } from "../api/session";
import type { Alert, Question } from "../api/types";
import { isActive } from "../ui/badges";
import { type Choices, Field, Options, valuesOf } from "../ui/forms";
import { Card, Problem } from "../ui/layout";
import { HabitOffer } from "./habit_offer";

type Work = Omit<Question<"WorkAlert">, "alert" | "etag" | "note">;

// In hours. The server allows a safety alert 12 hours at most, and any other 30 days.
const safetySnoozes: Choices = [
  ["1", "1 hour"],
  ["2", "2 hours"],
  ["4", "4 hours"],
  ["8", "8 hours"],
];
const otherSnoozes: Choices = [
  ["4", "4 hours"],
  ["24", "1 day"],
  ["72", "3 days"],
  ["168", "1 week"],
  ["336", "2 weeks"],
];

const outcomes = [
  ["ALERT_OUTCOME_REAL", "Real"],
  ["ALERT_OUTCOME_EXPECTED", "Expected"],
  ["ALERT_OUTCOME_FALSE_ALARM", "False alarm"],
] as const;

export function AlertActions({ alert }: { alert: Alert }) {
  const { name } = useCaller();
  const [note, setNote] = useState("");
  const action = useAction();
  const send = async (work: Work) => {
    await call("WorkAlert", { alert: alert.id, etag: alert.etag, note: note.trim(), ...work });
    setNote("");
  };
  const work = (work: Work) => action.run(() => send(work));
  const assign = (event: SubmitEvent) => {
    event.preventDefault();
    work({ assign: valuesOf(event.target as HTMLFormElement)("assignee").trim() });
  };
  const snooze = (event: SubmitEvent) => {
    event.preventDefault();
    const hours = +valuesOf(event.target as HTMLFormElement)("hours");
    action.run(async () => {
      // By the server's clock: this computer's may be wrong.
      const { time } = await call("ListCaseload", { resident: alert.resident, pageSize: 1 });
      await send({ snoozeUntil: new Date(Date.parse(time!) + hours * 3_600_000).toISOString() });
    });
  };
  const noteField = (
    <div class="stack tight">
      <Field
        label="Note"
        hint={alert.shared ? undefined : "It is saved with whatever you do next."}
      >
        <textarea
          rows={3}
          maxLength={2000}
          value={note}
          onInput={(event) => setNote(event.currentTarget.value)}
        />
      </Field>
      <button disabled={!note.trim()} onClick={() => work({})}>
        Add the note
      </button>
    </div>
  );
  const problem = action.error && <Problem>{action.error.message}</Problem>;
  if (alert.shared) {
    return (
      <Card
        title="Add a note"
        hint="This alert covers other teams’ homes too. Someone who sees them all can acknowledge or close it."
      >
        {problem}
        {noteField}
      </Card>
    );
  }
  return (
    <div class="stack">
      {alert.suggestedHabit && (
        <HabitOffer resident={alert.resident} habit={alert.suggestedHabit} />
      )}
      <Card title="Act on it">
        {problem}
        {isActive(alert) && alert.state !== "ALERT_STATE_ACKNOWLEDGED" && (
          <button class="primary" onClick={() => work({ acknowledge: true })}>
            <Check /> Acknowledge
          </button>
        )}
        {noteField}
        {isActive(alert) && (
          <>
            <form class="with-button" onSubmit={assign}>
              <Field label="Assign to">
                <input
                  key={alert.assignee}
                  name="assignee"
                  defaultValue={alert.assignee || name}
                  placeholder="Nobody"
                />
              </Field>
              <button>Assign</button>
            </form>
            <form class="with-button" onSubmit={snooze}>
              <Field label="Snooze for">
                <select name="hours">
                  <Options
                    choices={
                      alert.category === "ALERT_CATEGORY_SAFETY" ? safetySnoozes : otherSnoozes
                    }
                  />
                </select>
              </Field>
              <button>Snooze</button>
            </form>
          </>
        )}
        <fieldset class="stack tight">
          <legend>{isActive(alert) ? "Close it as" : "It turned out to be"}</legend>
          <div class="outcomes">
            {outcomes.map(([close, label]) => (
              <button
                key={close}
                disabled={!isActive(alert) && alert.outcome === close}
                onClick={() => work({ close })}
              >
                {label}
              </button>
            ))}
          </div>
          <p class="hint">Choose “Expected” if it was true, but you knew already.</p>
        </fieldset>
        {alert.category === "ALERT_CATEGORY_BEHAVIOUR" && !alert.endedAt && (
          <button onClick={() => work({ acceptAsNormal: true })}>Accept as the new normal</button>
        )}
      </Card>
    </div>
  );
}
