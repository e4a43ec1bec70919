// Did the carer come, and did what is expected happen?
import { useCall } from "../api/query";
import type { Resident } from "../api/types";
import { Chooser, DateChooser } from "../ui/forms";
import { Card, Empty, Loaded } from "../ui/layout";
import { residentLink, useRoute } from "../ui/route";
import { CallTable } from "./call_table";
import { Expectations } from "./expectations";

function Calls({ resident }: { resident: Resident }) {
  const { parameters, change } = useRoute();
  const { days = "7", date = "" } = parameters;
  const query = useCall(
    "ListCareCalls",
    { resident: resident.id, days: +days, lastDate: date },
    { live: true },
  );
  return (
    <Card
      title="Care calls"
      hint="Judged from the door and the movement. No sensor can say who came."
      tools={
        <>
          <Chooser
            label="Period"
            value={days}
            onChange={(days) => change({ days })}
            choices={[
              ["7", "1 week"],
              ["28", "4 weeks"],
              ["84", "12 weeks"],
            ]}
          />
          <DateChooser
            label="Up to"
            value={date || (query.data?.lastDate ?? "")}
            onChange={(date) => change({ date })}
          />
        </>
      }
    >
      <Loaded query={query}>
        {({ calls, totals }) => (
          <>
            <p>{totals?.summary}</p>
            {calls.length > 0 && (
              <CallTable calls={[...calls].reverse()} zone={resident.timezone} />
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function PlanTab({ resident }: { resident: Resident }) {
  return (
    <>
      <Expectations resident={resident} />
      {resident.lifeEvents.some(({ kind }) => kind === "LIFE_EVENT_KIND_CARE_CALL") ? (
        <Calls resident={resident} />
      ) : (
        <div class="card">
          <Empty title="No care calls are planned">
            <a href={residentLink(resident.id, "set-up")}>Record a regular care call</a>, and Hearth
            says each day whether somebody seems to have come.
          </Empty>
        </div>
      )}
    </>
  );
}
