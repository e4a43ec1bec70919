// The record of who agreed to monitoring, or to anything else.
import { call } from "../api/client";
import { useCaller } from "../api/session";
import type { Resident } from "../api/types";
import { formatTime } from "../text/times";
import { nameOf } from "../text/values";
import { Field, Form, Options, type Values } from "../ui/forms";
import { Card } from "../ui/layout";

type State = Resident["consents"][number]["state"];

const consentWords: Partial<Record<State, string>> = {
  CONSENT_STATE_GIVEN: "Given by the resident",
  CONSENT_STATE_GIVEN_BY_PROXY: "Given on their behalf",
  CONSENT_STATE_WITHDRAWN: "Withdrawn",
};

interface RecordProps {
  /** Tells it from the page's other records. */
  id: string;
  consents: Resident["consents"];
  timezone: string;
  onRecord: (consent: { state: State; note: string }) => Promise<unknown>;
}

export function ConsentRecord({ id, consents, timezone, onRecord }: RecordProps) {
  const { mayAct } = useCaller();
  const record = (values: Values) =>
    onRecord({ state: values("state") as State, note: values("note") });
  return (
    <>
      {mayAct && (
        <Form id={id} submit="Record consent" done="Recorded." clears onSubmit={record}>
          <div class="fields">
            <Field label="Consent is">
              <select name="state">
                <Options choices={Object.entries(consentWords)} />
              </select>
            </Field>
            <Field label="Who decided, and where the form is kept">
              <input name="note" />
            </Field>
          </div>
        </Form>
      )}
      {consents.length > 0 && (
        <ul class="divided">
          {[...consents].reverse().map(({ state, note, time, author }) => (
            <li>
              <strong>{consentWords[state]}</strong>
              {note && `: ${note}`}
              <p class="hint">
                {formatTime(time!, timezone)} · recorded by {author}
              </p>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

export function Consent({ resident }: { resident: Resident }) {
  const record: RecordProps["onRecord"] = async (consent) => {
    const warning = `Record that ${nameOf(resident)} has withdrawn? Monitoring ends, and the home’s events are refused.`;
    if (consent.state === "CONSENT_STATE_WITHDRAWN" && !confirm(warning))
      throw new Error("Nothing was recorded.");
    await call("RecordConsent", { resident: resident.id, consent });
  };
  return (
    <Card
      title="Consent"
      hint={resident.consents.length ? "The newest entry holds." : "None has been recorded."}
    >
      <ConsentRecord
        id="consent"
        consents={resident.consents}
        timezone={resident.timezone}
        onRecord={record}
      />
    </Card>
  );
}
