// One alert: what was seen, against what is usual, and what has been done about it.
import { ChevronLeft } from "lucide-preact";
import { call } from "../api/client";
import { useQuery } from "../api/query";
import { useCaller } from "../api/session";
import type { Alert, Evidence, Resident } from "../api/types";
import { EvidenceChart } from "../charts/trend";
import { WhomToRing } from "../follow_up/whom_to_ring";
import { spanShowing } from "../resident/choosers";
import {
  browserZone,
  dateOf,
  daysBetween,
  formatDate,
  formatDates,
  formatTime,
} from "../text/times";
import { count, formatRange, formatValue, inWords, nameOf, splitSentence } from "../text/values";
import { residentsById } from "../ui/alert_list";
import { AlertBadge, endingOf, isAlarm, originOf, sentenceOf, standing } from "../ui/badges";
import { useSteadyControls } from "../ui/focus";
import { History } from "../ui/history";
import { Card, Fact, Facts, Loaded, Note } from "../ui/layout";
import { link, residentLink, useTitle } from "../ui/route";
import { Standing } from "../ui/standing";
import { AlertActions } from "./alert_actions";
import { GuestOffer } from "./guest_offer";

function EvidenceCard({
  evidence,
  time,
  zone,
}: {
  evidence: Evidence;
  time: string;
  zone: string;
}) {
  const { unit, changeDate, baselineStartDate, baselineEndDate } = evidence;
  const learned =
    baselineStartDate &&
    `“Usual” is from ${formatDates(baselineStartDate, baselineEndDate)}${evidence.provisional ? ", which is too short to be settled" : ""}.`;
  return (
    <Card title={evidence.measure} hint={`As it stood on ${formatTime(time, zone)}. ${learned}`}>
      <Facts>
        <Fact label={changeDate ? `Since ${formatDate(changeDate, "day")}` : "This time"}>
          {formatValue(evidence.recent, unit)}
        </Fact>
        {(baselineStartDate || evidence.usual > 0) && (
          <Fact
            label="Usual"
            detail={
              baselineStartDate &&
              `Most days: ${formatRange(evidence.usualLow, evidence.usualHigh, unit)}`
            }
          >
            {formatValue(evidence.usual, unit)}
          </Fact>
        )}
      </Facts>
      <EvidenceChart evidence={evidence} raised={dateOf(time, zone)} />
    </Card>
  );
}

/** The evidence behind the alert's newest sentence, and then the rest. */
function evidenceOf(alert: Alert) {
  const dated = (time: string | undefined, pieces: Evidence[]) =>
    pieces.map((evidence) => ({ evidence, time: time! }));
  const worsened = alert.history.findLast(
    (entry) => entry.kind === "ALERT_ENTRY_KIND_WORSENED" && entry.evidence.length,
  );
  const others = alert.history.filter(
    (entry) => entry.kind === "ALERT_ENTRY_KIND_SEEN_AGAIN" && !alert.since,
  );
  return [
    ...dated(worsened?.time, worsened?.evidence ?? []),
    ...dated(alert.raisedAt, alert.evidence),
    ...others.flatMap((entry) => dated(entry.time, entry.evidence)),
  ];
}

function AlarmCard({ alert }: { alert: Alert }) {
  return (
    <Card
      title={inWords(alert.kind)}
      hint="Only a person can close this alert. Neither movement in the home nor resetting the device ends it."
    >
      <Facts>
        <Fact label="Device">{alert.subject}</Fact>
        {alert.rooms[0] && <Fact label="Room">{alert.rooms[0]}</Fact>}
      </Facts>
    </Card>
  );
}

const deliveryTones: Record<string, string> = {
  DELIVERY_STATE_DELIVERED: "teal",
  DELIVERY_STATE_RETRYING: "ember",
  DELIVERY_STATE_REFUSED: "ember",
  DELIVERY_STATE_NOT_REACHED: "ember",
  DELIVERY_STATE_UNCERTAIN: "amber",
};
/** Retries say much the same each time. */
const mostAttempts = 3;

function Deliveries({ alert, zone }: { alert: Alert; zone: string }) {
  // An alert that no route matched has a delivery to nobody.
  const sent = alert.deliveries.filter((delivery) => delivery.recipient);
  if (alert.deliveredCount !== undefined) {
    return (
      <Card title="Who was told">
        <p>
          {count(alert.deliveredCount, "message has", "messages have")} been delivered. Only someone
          who sees every team can see to whom.
        </p>
      </Card>
    );
  }
  if (!sent.length) {
    return (
      <Card title="Who was told">
        <p>
          Nobody.{" "}
          {alert.deliveries.length ? (
            <a href={link(["set-up", "messages"])}>No messages are set up for this alert.</a>
          ) : (
            "No message has been sent about this alert."
          )}
        </p>
      </Card>
    );
  }
  return (
    <Card title="Who was told">
      <ul class="divided">
        {sent.map(({ id, recipient, channel, reason, state, attempts, nextAttemptTime }) => (
          <li key={id}>
            <strong>{recipient}</strong>, by {channel} ({reason}){" "}
            <span class={`badge ${deliveryTones[state] ?? "grey"}`}>
              {inWords(state, "DELIVERY_STATE_")}
            </span>
            {attempts.slice(-mostAttempts).map(({ time, error }) => (
              <p class="hint">
                {formatTime(time!, zone)}
                {error && ` · Failed: ${error}`}
              </p>
            ))}
            {nextAttemptTime && <p class="hint">Due {formatTime(nextAttemptTime, zone)}</p>}
          </li>
        ))}
      </ul>
    </Card>
  );
}

/** Each name is a request. Any further homes are listed by id. */
const mostNamedHomes = 100;

function Homes({ homes }: { homes: string[] }) {
  const { data: residents } = useQuery(homes, (signal) =>
    residentsById(homes.slice(0, mostNamedHomes), signal),
  );
  return (
    <Card title={`${count(homes.length, "home")} that could not be seen`}>
      <ul class="tools">
        {homes.map((home) => (
          <li key={home}>
            <a href={residentLink(home)}>{residents?.get(home)?.displayName || home}</a>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function ResidentNow({ alert, resident: { id, timezone } }: { alert: Alert; resident: Resident }) {
  const { mayAct } = useCaller();
  const { changeDate, scope } = alert.evidence[0] ?? {};
  const links = [
    ["Overview", residentLink(id)],
    !!changeDate &&
      (!!scope || alert.category === "ALERT_CATEGORY_BEHAVIOUR") && [
        "Show in Trends",
        residentLink(id, "trends", {
          alert: alert.id,
          days: spanShowing(daysBetween(changeDate, dateOf(new Date().toISOString(), timezone))),
        }),
      ],
    alert.category === "ALERT_CATEGORY_EQUIPMENT" && ["Sensors", residentLink(id, "sensors")],
    ["The alert’s day", residentLink(id, "day", { date: dateOf(alert.raisedAt!, timezone) })],
    mayAct && ["Mark as away", residentLink(id, "set-up")],
  ];
  return (
    <Card title="The resident now">
      <Standing resident={id} />
      <p class="tools">
        {links
          .filter((each) => each !== false)
          .map(([label, href]) => (
            <a key={label} class="button" href={href}>
              {label}
            </a>
          ))}
      </p>
    </Card>
  );
}

function Ending({ alert, zone }: { alert: Alert; zone: string }) {
  const entry = endingOf(alert);
  const time = formatTime(alert.endedAt!, zone);
  return (
    <Note>
      {entry?.kind === "ALERT_ENTRY_KIND_ACCEPTED" ? (
        <strong>
          {entry.author || "Hearth"} accepted this as the new normal on {time}.
        </strong>
      ) : (
        <strong>This has been over since {time}.</strong>
      )}{" "}
      {!entry?.author && entry?.text} Below is what Hearth said at the time.
    </Note>
  );
}

function AlertView({ alert, resident }: { alert: Alert; resident?: Resident }) {
  const zone = resident?.timezone ?? browserZone;
  const who = resident ? nameOf(resident) : "Several homes";
  const [main, ...more] = isAlarm(alert) ? [] : evidenceOf(alert);
  const [first, rest] = splitSentence(sentenceOf(alert));
  const lede = originOf(alert) || rest;
  const { mayAct } = useCaller();
  const controls = useSteadyControls();
  useTitle(`Alert: ${who}`);
  return (
    <>
      <header class="page-head">
        <a class="back" href="#/">
          <ChevronLeft /> Today
        </a>
        {alert.endedAt && <Ending alert={alert} zone={zone} />}
        <h1 class="sentence">
          <strong>{who}</strong> {first}
        </h1>
        {lede && <p class="lede">{lede}</p>}
        <p class="byline" role="status">
          <AlertBadge alert={alert} />
          {[
            standing(alert, zone),
            alert.assignee && `With ${alert.assignee}`,
            `Raised ${formatTime(alert.raisedAt!, zone)}`,
          ]
            .filter(Boolean)
            .join(" · ")}
        </p>
      </header>
      {resident && <WhomToRing alert={alert} name={who} zone={zone} />}
      {alert.caveat && <Note>{alert.caveat}</Note>}
      <div class="columns alert-columns">
        <div class="stack">
          {isAlarm(alert) && <AlarmCard alert={alert} />}
          {mayAct && alert.kind === "POSSIBLE_GUEST" && alert.state !== "ALERT_STATE_CLOSED" && (
            <GuestOffer alert={alert} zone={zone} />
          )}
          {alert.homes.length > 0 ? (
            <Homes homes={alert.homes} />
          ) : (
            main && <EvidenceCard {...main} zone={zone} />
          )}
          {more.length > 0 && (
            <details>
              <summary>{count(more.length, "more chart")}</summary>
              <div class="stack">
                {more.map((piece) => (
                  <EvidenceCard {...piece} zone={zone} />
                ))}
              </div>
            </details>
          )}
        </div>
        <aside ref={controls} aria-label="Actions">
          {mayAct ? (
            <AlertActions alert={alert} />
          ) : (
            <Note>You can view alerts, but not act on them.</Note>
          )}
        </aside>
        <div class="stack">
          {resident && <ResidentNow alert={alert} resident={resident} />}
          <Card
            title="History"
            hint={`Times are in ${resident ? "the home’s" : "your"} zone, ${zone}.`}
          >
            <History entries={alert.history} zone={zone} ofAlarm={isAlarm(alert)} />
          </Card>
          <Deliveries alert={alert} zone={zone} />
        </div>
      </div>
    </>
  );
}

export function AlertPage({ id }: { id: string }) {
  const query = useQuery(
    id,
    async (signal) => {
      const alert = await call("GetAlert", { alert: id }, signal);
      return {
        alert,
        resident: alert.resident
          ? await call("GetResident", { resident: alert.resident }, signal)
          : undefined,
      };
    },
    { live: true },
  );
  return <Loaded query={query}>{(data) => <AlertView {...data} />}</Loaded>;
}
