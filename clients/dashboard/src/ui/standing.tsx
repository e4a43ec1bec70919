import { useCall } from "../api/query";
import { browserZone, formatAgo, formatIn } from "../text/times";
import { Badge, caseLooks } from "./badges";

/** How a resident is at this moment, in one line. */
export function Standing({ resident }: { resident: string }) {
  const { data } = useCall("ListCaseload", { resident }, { live: true });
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
  return (
    <p class="byline standing">
      <Badge {...caseLooks[item.state]} />
      {facts.filter(Boolean).join(" · ")}
    </p>
  );
}
