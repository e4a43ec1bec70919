// Care calls against the plan.
import type { CareCall } from "../api/types";
import { formatDate, formatIn, formatLength } from "../text/times";
import { Badge } from "../ui/badges";
import { Table } from "../ui/layout";
import { callLook } from "./verdicts";

export function CallTable({ calls, zone }: { calls: CareCall[]; zone: string }) {
  const clock = (time?: string) => time && formatIn(time, zone, "clock");
  return (
    <Table label="Care calls" columns={["Date", "Planned", "Verdict", "Visit", "What was seen"]}>
      {calls.map((call) => (
        <tr key={`${call.lifeEvent} ${call.date}`}>
          <td>{formatDate(call.date, "weekday")}</td>
          <td>
            {clock(call.plannedStartTime)} to {clock(call.plannedEndTime)}
          </td>
          <td>
            <Badge {...callLook(call)} />
          </td>
          <td>
            {call.length &&
              `${clock(call.arrivalTime)}, ${formatLength(parseFloat(call.length) / 60)}`}
          </td>
          <td class="prose">{call.evidence}</td>
        </tr>
      ))}
    </Table>
  );
}
