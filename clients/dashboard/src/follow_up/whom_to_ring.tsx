// The top of an alert's page: whom to ring, where to go, and one tap for what came of it.
import { KeyRound, MapPin, Phone } from "lucide-preact";
import { useRef } from "preact/hooks";
import { call } from "../api/client";
import { useAction, useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Alert, Question } from "../api/types";
import { WayIn } from "../people/way_in";
import { formatIn } from "../text/times";
import { Badge, isActive } from "../ui/badges";
import { Failure } from "../ui/forms";
import { Card, Loaded } from "../ui/layout";
import { residentLink } from "../ui/route";

type Result = NonNullable<Question<"LogAttempt">["result"]>;

const ofCall: [Result, string][] = [
  ["ATTEMPT_RESULT_SPOKE", "Spoke"],
  ["ATTEMPT_RESULT_NO_ANSWER", "No answer"],
  ["ATTEMPT_RESULT_LEFT_MESSAGE", "Left a message"],
];

/** `whom` is empty for the resident, or for a visit by the caller. */
function Attempts(props: {
  alert: Alert;
  label: string;
  whom: string;
  results: [Result, string][];
}) {
  const { alert, whom, label, results } = props;
  const action = useAction();
  if (!useCaller().mayAct) return null;
  return (
    <div class="tools attempts" role="group" aria-label={label}>
      {results.map(([result, text]) => (
        <button
          key={result}
          onClick={() => action.run(() => call("LogAttempt", { alert: alert.id, result, whom }))}
        >
          {text}
        </button>
      ))}
      <Failure error={action.error} />
    </div>
  );
}

function Phones({ phones }: { phones: string[] }) {
  return (
    <p class="tools">
      {phones.map((phone) => (
        <a key={phone} class="button primary" href={`tel:${phone}`}>
          <Phone /> {phone}
        </a>
      ))}
      {!phones.length && <span class="hint">No phone number is recorded.</span>}
    </p>
  );
}

/** It is folded away unless someone must act today. */
export function WhomToRing({ alert, name, zone }: { alert: Alert; name: string; zone: string }) {
  const query = useCall("GetDetails", { resident: alert.resident });
  const { mayAct } = useCaller();
  const isOpen = useRef(false);
  const attempts = alert.history.filter(({ kind }) => kind === "ALERT_ENTRY_KIND_ATTEMPT");
  const card = (
    <Loaded query={query}>
      {({ address, phones, note, contacts, hasWayIn }) => (
        <div class="columns reach">
          <Card title="Whom to ring">
            {note && <p class="as-typed">{note}</p>}
            <ol class="divided">
              <li>
                <p>
                  <strong>{name}</strong>
                </p>
                <Phones phones={phones} />
                <Attempts alert={alert} label={`Rang ${name}`} whom="" results={ofCall} />
              </li>
              {contacts.map((contact) => (
                <li key={contact.id}>
                  <p>
                    <strong>{contact.name}</strong> {contact.relation}{" "}
                    {contact.holdsKey && <Badge label="Has a key" Icon={KeyRound} tone="teal" />}
                  </p>
                  <Phones phones={contact.phones} />
                  <Attempts
                    alert={alert}
                    label={`Rang ${contact.name}`}
                    whom={contact.name}
                    results={[...ofCall, ["ATTEMPT_RESULT_GOING", "Is going"]]}
                  />
                </li>
              ))}
            </ol>
            {mayAct && !(phones.length && contacts.length && address) && (
              <a href={residentLink(alert.resident, "contacts")}>Add what is missing</a>
            )}
          </Card>
          <Card title="Where to go">
            <p class="as-typed">
              <MapPin /> {address || "No address is recorded."}
            </p>
            {hasWayIn && mayAct && <WayIn resident={alert.resident} />}
            <Attempts
              alert={alert}
              label="A visit"
              whom=""
              results={[["ATTEMPT_RESULT_GOING", "I am going"]]}
            />
          </Card>
        </div>
      )}
    </Loaded>
  );
  const tried = (
    <ol class="tried" aria-live="polite" aria-label="Tried so far">
      {attempts.map(({ time, author, text }) => (
        <li>
          <time dateTime={time}>{formatIn(time!, zone, "clock")}</time> {text}{" "}
          <span class="hint">{author}</span>
        </li>
      ))}
    </ol>
  );
  const isPressing =
    alert.category === "ALERT_CATEGORY_SAFETY" || alert.severity === "ALERT_SEVERITY_URGENT";
  const goesOn = alert.outcome === "ALERT_OUTCOME_REAL" && !alert.endedAt;
  // It must not fold under someone who is ringing when a colleague closes the alert.
  isOpen.current ||= isPressing && (isActive(alert) || goesOn);
  return isOpen.current ? (
    <>
      {card}
      {tried}
    </>
  ) : (
    <details>
      <summary>Whom to ring, and where to go</summary>
      {card}
    </details>
  );
}
