// A resident in the triage list. `now` is the server's clock.
import { Check } from "lucide-preact";
import { call } from "../api/client";
import { useAction } from "../api/query";
import { useCaller } from "../api/session";
import type { Alert, Case } from "../api/types";
import { Fortnight } from "../charts/fortnight";
import { formatAgo, formatTime } from "../text/times";
import { capitalise, count, nameOf, splitSentence } from "../text/values";
import { AlertBadge, isActive, originOf, sentenceOf, standing } from "../ui/badges";
import { Failure } from "../ui/forms";
import { link, residentLink } from "../ui/route";

interface CaseProps {
  item: Case;
  now: string;
}

function LastMovement({ item: { lastMovementTime, timezone }, now }: CaseProps) {
  return (
    <time
      dateTime={lastMovementTime}
      title={lastMovementTime && formatTime(lastMovementTime, timezone)}
    >
      <span class="unseen">Last movement: </span>
      {lastMovementTime
        ? capitalise(formatAgo(lastMovementTime, now, timezone))
        : "No movement yet"}
    </time>
  );
}

function Unplaced({ item }: { item: Case }) {
  if (!item.unplacedSensors.length) return null;
  return (
    <p class="hint">
      <a href={residentLink(item.resident, "sensors")}>
        Hearth cannot place {count(item.unplacedSensors.length, "sensor")}
      </a>
    </p>
  );
}

function OtherAlerts({ item }: { item: Case }) {
  const unlisted =
    item.activeAlerts - item.otherAlerts.filter(isActive).length - (item.alert ? 1 : 0);
  return (
    <>
      {item.otherAlerts.map((alert) => {
        const [seen] = splitSentence(sentenceOf(alert));
        const isTheReason = !isActive(alert) && splitSentence(item.reason)[0].endsWith(seen);
        return (
          <p key={alert.id} class="also">
            <AlertBadge alert={alert} />{" "}
            <a href={link(["alerts", alert.id])}>{isTheReason ? "See the alert" : seen}</a>{" "}
            {!isTheReason && alert.state !== "ALERT_STATE_OPEN" && (
              <span class="hint">{standing(alert, item.timezone)}</span>
            )}
          </p>
        );
      })}
      {unlisted > 0 && (
        <p class="also">
          <a href={residentLink(item.resident)}>{count(unlisted, "more alert")}</a>
        </p>
      )}
    </>
  );
}

function Why({ item, now }: CaseProps) {
  const { alert } = item;
  const [first, rest] = splitSentence(item.reason);
  const [worsened] = alert?.history ?? [];
  const more = (alert && originOf(alert)) || rest;
  return (
    <div class="why">
      {alert ? (
        <>
          <p class="byline">
            <AlertBadge alert={alert} />
            <span>
              Raised {formatAgo(alert.raisedAt!, now, item.timezone)}
              {worsened && `, updated ${formatAgo(worsened.time!, now, item.timezone)}`}
            </span>
          </p>
          <a href={link(["alerts", alert.id])}>{first}</a>
          {more && <p class="hint">{more}</p>}
        </>
      ) : (
        <p>{item.reason}</p>
      )}
      <OtherAlerts item={item} />
      {item.caveat && <p class="hint">{item.caveat}</p>}
      <Unplaced item={item} />
    </div>
  );
}

export function CaseRow({ item, now }: CaseProps) {
  const { alert } = item;
  const { mayAct } = useCaller();
  const action = useAction();
  const acknowledge = ({ id }: Alert) =>
    action.run(() => call("WorkAlert", { alert: id, acknowledge: true }));
  return (
    <li class={alert ? "case alerted" : "case"}>
      <div class="who">
        <a href={residentLink(item.resident)}>{nameOf(item)}</a>
        {item.team && <p class="hint">{item.team}</p>}
      </div>
      <Why item={item} now={now} />
      <div class="moved">
        <LastMovement item={item} now={now} /> <p class="hint">{item.lastRoom}</p>
      </div>
      <div class="days">
        <Fortnight activations={item.recentActivations} />
      </div>
      <div class="act" aria-live="polite">
        {alert &&
          (alert.state === "ALERT_STATE_OPEN" && mayAct ? (
            <button
              aria-label={`Acknowledge the alert for ${nameOf(item)}`}
              onClick={() => acknowledge(alert)}
            >
              <Check /> Acknowledge
            </button>
          ) : (
            <p class="taken">{standing(alert, item.timezone)}</p>
          ))}
        {item.assignee && <p class="hint">With {item.assignee}</p>}
      </div>
      <Failure error={action.error} />
    </li>
  );
}

/** For one of many residents of whom the same is to be said. */
export function CaseTile({ item, now }: CaseProps) {
  return (
    <li class="tile">
      <div>
        <a href={residentLink(item.resident)}>{nameOf(item)}</a>
        <p class="hint">
          <LastMovement item={item} now={now} />
          {item.lastRoom && `, ${item.lastRoom}`}
        </p>
        {item.caveat && <p class="hint">{item.caveat}</p>}
        <Unplaced item={item} />
      </div>
      <Fortnight activations={item.recentActivations} />
    </li>
  );
}
