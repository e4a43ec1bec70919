// Lets staff confirm the guest whom the sensors suggest.
import { call } from "../api/client";
import type { Alert } from "../api/types";
import { fromField } from "../text/times";
import { Field, Form, type Values } from "../ui/forms";
import { Card } from "../ui/layout";

export function GuestOffer({ alert, zone }: { alert: Alert; zone: string }) {
  const save = async (values: Values) => {
    await call("SetLifeEvent", {
      resident: alert.resident,
      lifeEvent: {
        kind: "LIFE_EVENT_KIND_VISITORS",
        startTime: fromField(`${values("first")}T00:00`, zone),
        endTime: fromField(`${values("last")}T23:59`, zone),
        note: values("note"),
      },
    });
    await call("WorkAlert", { alert: alert.id, close: "ALERT_OUTCOME_REAL" });
  };
  return (
    <Card
      title="Confirm the guest"
      hint="Their days are left out of what is usual, and this alert is closed. Safety checks go on."
    >
      <Form submit="Mark visitors" done="Recorded." onSubmit={save}>
        <div class="fields">
          <Field label="First day">
            <input type="date" name="first" required defaultValue={alert.evidence[0]?.changeDate} />
          </Field>
          {/* A stay with no end would hide every later change in the resident. */}
          <Field label="Last day" hint="As far as you know.">
            <input type="date" name="last" required />
          </Field>
          <Field label="Who">
            <input name="note" placeholder="Her daughter" />
          </Field>
        </div>
      </Form>
    </Card>
  );
}
