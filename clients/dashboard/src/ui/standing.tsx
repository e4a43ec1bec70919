import { useCall, useIsOutOfDate } from "../api/query";
import { browserZone, formatAgo, formatIn } from "../text/times";
import { splitSentence } from "../text/values";
import { Badge, caseLooks, lastKnown } from "./badges";
import { link } from "./route";

/** How a resident is at this moment and, with `why`, the reason unless all is well. */
export function Standing({ resident, why }: { resident: string; why?: boolean }) {
  const query = useCall("ListCaseload", { resident }, { live: true });
  const isOutOfDate = useIsOutOfDate(query);
  const { data } = query;
  const item = data?.cases[0];
  if (!item) return <p class="standing" />;
  const { lastMovementTime, lastRoom, timezone } = item;
  const facts = [
    lastMovementTime &&
      `Last movement ${formatAgo(lastMovementTime, data.time!, timezone)}${lastRoom && `, ${lastRoom}`}`,
    item.team && `Team ${item.team}`,
    timezone !== browserZone &&
      `It is ${formatIn(data.time!, timezone, "clock")} there (${timezone.replaceAll("_", " ")})`,
    item.caveat,
  ];
  const [reason] = splitSentence(item.reason);
  return (
    <div class="standing stack tight">
      <p class="byline">
        <Badge {...(isOutOfDate ? lastKnown(caseLooks[item.state]) : caseLooks[item.state])} />
        {facts.filter(Boolean).join(" · ")}
      </p>
      {why && item.state !== "CASE_STATE_FINE" && (
        <p>
          {reason}{" "}
          {item.alert && (
            <a href={link(["alerts", item.alert.id])}>
              See the alert of {formatIn(item.alert.raisedAt!, timezone, "day")}
            </a>
          )}
        </p>
      )}
    </div>
  );
}
