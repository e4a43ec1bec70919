// A resident's pages, under one heading.
import { useCall } from "../api/query";
import type { Resident } from "../api/types";
import { formatAgo, formatIn } from "../text/times";
import { nameOf } from "../text/values";
import { Badge, caseLooks } from "../ui/badges";
import { Loaded, Tabs } from "../ui/layout";
import { useRoute, useTitle } from "../ui/route";
import { DayTab } from "./day";
import { InterventionsTab } from "./interventions";
import { OverviewTab } from "./overview";
import { ReportTab } from "./report";
import { RoutineTab } from "./routine";
import { SensorsTab } from "./sensors";
import { SetUpTab } from "./set_up";
import { TrendsTab } from "./trends";

const tabs = [
  { name: "", label: "Overview", Tab: OverviewTab },
  { name: "day", label: "Day", Tab: DayTab },
  { name: "trends", label: "Trends", Tab: TrendsTab },
  { name: "routine", label: "Routine", Tab: RoutineTab },
  { name: "interventions", label: "Before and after", Tab: InterventionsTab },
  { name: "sensors", label: "Sensors", Tab: SensorsTab },
  { name: "report", label: "Report", Tab: ReportTab },
  { name: "set-up", label: "Set-up", Tab: SetUpTab },
] as const;

function Standing({ resident }: { resident: Resident }) {
  const { data } = useCall("ListCaseload", { resident: resident.id }, { live: true });
  const item = data?.cases[0];
  const zone = resident.timezone;
  return (
    <p class="byline standing">
      {item && <Badge {...caseLooks[item.state]} />}
      {item &&
        [
          item.lastMovementTime &&
            `Last movement: ${formatAgo(item.lastMovementTime, data.time!, zone).replace("Just", "just")}${item.lastRoom && `, ${item.lastRoom}`}`,
          item.team,
          `${formatIn(data.time!, zone, "clock")} at home (${zone})`,
          item.caveat,
        ]
          .filter(Boolean)
          .join(" · ")}
    </p>
  );
}

export function ResidentPage({ id }: { id: string }) {
  const [, , name] = useRoute().path;
  const tab = tabs.find((each) => each.name === name) ?? tabs[0];
  const query = useCall("GetResident", { resident: id }, { live: true });
  useTitle(`${query.data ? nameOf(query.data) : id}: ${tab.label}`);
  return (
    <Loaded query={query}>
      {(resident) => (
        <>
          <header class="page-head">
            <h1>{nameOf(resident)}</h1>
            <Standing resident={resident} />
          </header>
          <Tabs
            label="Resident"
            base={["residents", id]}
            current={tab.name}
            tabs={tabs.map((each) => [each.name, each.label])}
          />
          <tab.Tab resident={resident} />
        </>
      )}
    </Loaded>
  );
}
