// Everything that a person can do about an alert. Each control keeps its place whatever a colleague
// does meanwhile, so that a click lands on what it was meant for.
import { Check } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useAction } from "../api/query";
import type { Alert, Question } from "../api/types";
import { AssigneeField } from "../people/lists";
import { reasons, sayOutcome } from "../text/outcomes";
import { isActive, standing } from "../ui/badges";
import { useDraft } from "../ui/draft";
import { Failure, Field, Options, valuesOf } from "../ui/forms";
import { Card } from "../ui/layout";
import { HabitOffer } from "./habit_offer";

type Work = Omit<Question<"WorkAlert">, "alert" | "etag" | "note" | "seenEntries">;

interface Working {
  alert: Alert;
  work: (work: Work) => Promise<unknown>;
  run: (action: () => Promise<unknown>) => void;
}

const snoozes = [
  [1, "1 hour"],
  [2, "2 hours"],
  [4, "4 hours"],
  [8, "8 hours"],
  [24, "1 day"],
  [72, "3 days"],
  [168, "1 week"],
  [336, "2 weeks"],
] as const;

const outcomes = [
  ["ALERT_OUTCOME_REAL", "Real"],
  ["ALERT_OUTCOME_EXPECTED", "Expected"],
  ["ALERT_OUTCOME_FALSE_ALARM", "False alarm"],
] as const;

/** Unlike a disabled button, it keeps the focus once its work is done. */
function Control(props: {
  when: boolean;
  primary?: boolean;
  onClick: () => void;
  children: ComponentChildren;
}) {
  return (
    <button
      class={props.primary ? "primary" : undefined}
      aria-disabled={!props.when}
      onClick={(event) => {
        event.preventDefault();
        if (props.when) props.onClick();
      }}
    >
      {props.children}
    </button>
  );
}

function Assign({ alert, work, run }: Working) {
  const { form, saving } = useDraft("assign");
  const assign = () => {
    const assign = valuesOf(form.current!)("assignee").trim();
    run(saving(() => work({ assign })));
  };
  return (
    <form ref={form} class="with-button">
      <AssigneeField alert={alert} />
      <Control when={isActive(alert)} onClick={assign}>
        Assign
      </Control>
    </form>
  );
}

function Snooze({ alert, work, run }: Working) {
  const { form, saving } = useDraft("snooze");
  const choices = snoozes
    .filter(([hours]) => hours * 3600 <= parseFloat(alert.longestSnooze!))
    .map(([hours, label]) => [`${hours * 3600}s`, label] as const);
  const snooze = () => {
    const snoozeFor = valuesOf(form.current!)("length");
    run(saving(() => work({ snoozeFor })));
  };
  return (
    <div class="stack tight">
      <form ref={form} class="with-button">
        <Field label="Snooze for">
          <select name="length">
            <Options choices={choices} />
          </select>
        </Field>
        <Control when={isActive(alert)} onClick={snooze}>
          Snooze
        </Control>
      </form>
      <Control
        when={alert.state === "ALERT_STATE_SNOOZED"}
        onClick={() => run(() => work({ endSnooze: true }))}
      >
        End the snooze
      </Control>
    </div>
  );
}

function Outcomes({ alert, work, run }: Working) {
  const [chosen, choose] = useState<Alert["outcomeReason"]>();
  const reason = chosen ?? alert.outcomeReason;
  const hasNewReason = reason !== alert.outcomeReason && reason !== "OUTCOME_REASON_UNSPECIFIED";
  const close = (close: Alert["outcome"]) => {
    const by = alert.history.findLast(({ kind }) => /CLOSED|ACCEPTED/.test(kind))?.author;
    const label = sayOutcome(close, reason);
    const question = `${standing(alert, "UTC")}, by ${by}. Change that to “${label}”?`;
    if (alert.state !== "ALERT_STATE_CLOSED" || confirm(question))
      run(() => work({ close, reason }));
  };
  return (
    <div class="stack tight">
      <Field label="What lay behind it">
        <select
          value={reason}
          onChange={(event) => choose(event.currentTarget.value as typeof reason)}
        >
          <Options choices={Object.entries(reasons)} initial={reason} />
        </select>
      </Field>
      <fieldset class="stack tight">
        <legend>{isActive(alert) ? "Close it as" : "It turned out to be"}</legend>
        <div class="outcomes">
          {outcomes.map(([outcome, label]) => (
            <Control
              key={outcome}
              when={alert.outcome !== outcome || hasNewReason}
              onClick={() => close(outcome)}
            >
              {label}
            </Control>
          ))}
        </div>
        <p class="hint">Choose “Expected” if it was true, but you knew already.</p>
      </fieldset>
    </div>
  );
}

function Accept({ alert, work, run }: Working) {
  return (
    <div class="stack tight">
      <Control when={!alert.endedAt} onClick={() => run(() => work({ acceptAsNormal: true }))}>
        Accept as the new normal
      </Control>
      <p class="hint">
        For a change that is here to stay. The alert closes, and Hearth compares with the new
        routine from now on. You have a week to undo it.
      </p>
      {alert.canUndoAccept && (
        <button onClick={() => run(() => work({ undoAccept: true }))}>Undo the acceptance</button>
      )}
    </div>
  );
}

export function AlertActions({ alert }: { alert: Alert }) {
  const action = useAction();
  const { form, isEdited, saving } = useDraft("note");
  // A note goes by itself, so that it never conflicts, and an action never waits on its words.
  const addNote = () =>
    saving(async ({ note: [typed = ""] = [] }) => {
      if (typed.trim()) await call("WorkAlert", { alert: alert.id, note: typed.trim() });
    }, true)();
  const working: Working = {
    alert,
    work: (work) =>
      call("WorkAlert", { alert: alert.id, seenEntries: alert.history.length, ...work }),
    run: (act) => action.run(() => act().then(addNote)),
  };
  const note = (
    <form ref={form} class="stack tight">
      <Field
        label="Note"
        hint={alert.shared ? undefined : "It is saved with whatever you do next."}
      >
        <textarea name="note" rows={3} />
      </Field>
      <Control when={isEdited} onClick={() => action.run(addNote)}>
        Add the note
      </Control>
    </form>
  );
  const progress = (
    <span class="hint" role="status">
      {action.busy ? "Saving…" : action.done && !isEdited && "Saved."}
    </span>
  );
  if (alert.shared) {
    return (
      <Card
        title="Act on it"
        hint="This alert covers other teams’ homes too, and goes on for them until they take it. Someone who sees them all can close it."
      >
        <Control
          primary
          when={alert.state === "ALERT_STATE_OPEN"}
          onClick={() => working.run(() => working.work({ acknowledge: true }))}
        >
          <Check /> Acknowledge for your homes
        </Control>
        {note}
        {progress}
        <Failure error={action.error} />
      </Card>
    );
  }
  return (
    <div class="stack actions">
      <Card title="Act on it" tools={progress}>
        <Control
          primary
          when={isActive(alert) && alert.state !== "ALERT_STATE_ACKNOWLEDGED"}
          onClick={() => working.run(() => working.work({ acknowledge: true }))}
        >
          <Check /> Acknowledge
        </Control>
        {note}
        <Assign {...working} />
        <Snooze {...working} />
        <Outcomes {...working} />
        {alert.category === "ALERT_CATEGORY_BEHAVIOUR" && <Accept {...working} />}
        <Failure error={action.error} />
      </Card>
      {alert.suggestedHabit && (
        <HabitOffer resident={alert.resident} habit={alert.suggestedHabit} />
      )}
    </div>
  );
}
