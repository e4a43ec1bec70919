// Offers to remember a silence that was closed as expected.
import { call } from "../api/client";
import type { LifeEvent } from "../api/types";
import { DailyFields, dailyOf } from "../resident/life_events";
import { Field, Form, type Values } from "../ui/forms";
import { Card } from "../ui/layout";

export function HabitOffer({ resident, habit }: { resident: string; habit: LifeEvent }) {
  const save = (values: Values) =>
    call("SetLifeEvent", {
      resident,
      lifeEvent: { kind: habit.kind, note: values("note"), ...dailyOf(values) },
    });
  return (
    <Card
      title="Is this a habit?"
      hint="Record it, and a silence that begins then is no alert until an hour after the end."
    >
      <Form submit="Record the habit" done="Recorded." onSubmit={save}>
        <Field label="What they do">
          <input name="note" placeholder="At the day centre" />
        </Field>
        <DailyFields kind={habit.kind} event={habit} />
      </Form>
    </Card>
  );
}
