import { Check } from "lucide-preact";
import { call } from "../api/client";
import { useAction } from "../api/query";
import { useCaller } from "../api/session";
import type { Alert, Case } from "../api/types";
import { Fortnight } from "../charts/fortnight";
import { formatAgo, formatTime } from "../text/times";
import { count, nameOf } from "../text/values";
import { AlertBadge, standing } from "../ui/badges";
import { Problem } from "../ui/layout";
import { link, residentLink } from "../ui/route";

/** One resident's line in the triage list. `now` is the server's clock. */
export function CaseRow({ item, now }: { item: Case; now: string }) {
  const { alert, timezone, lastMovementTime } = item;
  const { mayAct } = useCaller();
  const action = useAction();
  const acknowledge = ({ id, etag }: Alert) =>
    action.run(() => call("WorkAlert", { alert: id, etag, acknowledge: true }));
  return (
    <li class={alert ? "case alerted" : "case"}>
      <div class="who">
        <a href={residentLink(item.resident)}>{nameOf(item)}</a>
        {item.team && <p class="hint">{item.team}</p>}
      </div>
      <div class="why">
        {alert && (
          <p class="byline">
            <AlertBadge alert={alert} />
            {item.activeAlerts > 1 && (
              <a href={residentLink(item.resident)}>
                and {count(item.activeAlerts - 1, "more alert")}
              </a>
            )}
          </p>
        )}
        <p>{alert ? <a href={link(["alerts", alert.id])}>{item.reason}</a> : item.reason}</p>
        {item.caveat && <p class="hint">{item.caveat}</p>}
      </div>
      <div class="moved" title={lastMovementTime && formatTime(lastMovementTime, timezone)}>
        <span class="unseen">Last movement: </span>
        {lastMovementTime ? formatAgo(lastMovementTime, now, timezone) : "None yet"}{" "}
        <p class="hint">{item.lastRoom}</p>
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
            <p class="hint">{standing(alert, timezone)}</p>
          ))}
        {item.assignee && <p class="hint">With {item.assignee}</p>}
      </div>
      {action.error && <Problem>{action.error.message}</Problem>}
    </li>
  );
}
