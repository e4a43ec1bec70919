// A resident's pages, under one heading.
import { useCall } from "../api/query";
import { FamilyTab } from "../family/family_tab";
import { ContactsTab } from "../people/contacts";
import { PlanTab } from "../plan/plan_tab";
import { nameOf } from "../text/values";
import { Loaded, Tabs } from "../ui/layout";
import { useRoute, useTitle } from "../ui/route";
import { Standing } from "../ui/standing";
import { AssessmentTab } from "./assessment";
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
  { name: "contacts", label: "Contacts", Tab: ContactsTab },
  { name: "care-plan", label: "Care plan", Tab: PlanTab },
  { name: "day", label: "Day", Tab: DayTab },
  { name: "trends", label: "Trends", Tab: TrendsTab },
  { name: "routine", label: "Routine", Tab: RoutineTab },
  { name: "interventions", label: "Before and after", Tab: InterventionsTab },
  { name: "sensors", label: "Sensors", Tab: SensorsTab },
  { name: "family", label: "Family", Tab: FamilyTab },
  { name: "assessment", label: "Assessment", Tab: AssessmentTab },
  { name: "report", label: "Report", Tab: ReportTab },
  { name: "set-up", label: "Set-up", Tab: SetUpTab },
] as const;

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
            <Standing resident={id} why />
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
