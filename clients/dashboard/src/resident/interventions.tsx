// Did anything change after a new medication, a new carer or a fall?
import { call } from "../api/client";
import { useQuery } from "../api/query";
import type { Resident } from "../api/types";
import { addDays, dateOf, formatDate } from "../text/times";
import { Chips, DateChooser } from "../ui/forms";
import { Card, Empty, Loaded } from "../ui/layout";
import { Effects, MeasureCharts, MoveNote } from "../ui/measures";
import { residentLink, useRoute } from "../ui/route";
import { usePeriodLength } from "./choosers";

function Comparison({
  resident,
  date,
  days,
  name,
}: {
  resident: Resident;
  date: string;
  days: number;
  name?: string;
}) {
  const query = useQuery([resident.id, date, days], async (signal) => {
    const [{ effects }, measures] = await Promise.all([
      call("CompareIntervention", { resident: resident.id, date, days }, signal),
      call(
        "ListDailyMeasures",
        { resident: resident.id, endDate: addDays(date, days), days: 2 * days + 1 },
        signal,
      ),
    ]);
    return { effects, measures, date, name };
  });
  return (
    <Loaded query={query}>
      {({ effects, measures, date, name }) => (
        <>
          <Card
            title={`Before and after ${formatDate(date)}${name ? `: ${name}` : ""}`}
            hint="A change after a date does not show what caused it."
          >
            <MoveNote {...{ resident, measures }} />
            <Effects effects={effects} before="Before" after="After" />
          </Card>
          <Card title="Day by day">
            <MeasureCharts measures={measures} divide={{ date, label: name || formatDate(date) }} />
          </Card>
        </>
      )}
    </Loaded>
  );
}

export function InterventionsTab({ resident }: { resident: Resident }) {
  const { parameters, change } = useRoute();
  const [days, lengthChooser] = usePeriodLength();
  // Those of one date share a comparison, since nothing can tell their effects apart.
  const interventions = new Map<string, string>();
  for (const { kind, startTime, note } of resident.lifeEvents) {
    if (kind !== "LIFE_EVENT_KIND_INTERVENTION") continue;
    const day = dateOf(startTime!, resident.timezone);
    interventions.set(day, [interventions.get(day), note].filter(Boolean).join("; "));
  }
  const date = parameters.date ?? [...interventions.keys()].sort().at(-1) ?? "";
  const choose = (date: string) => change({ date });
  return (
    <>
      <div class="tools">
        {interventions.size > 0 && (
          <Chips
            label="Intervention"
            value={date}
            onChange={choose}
            choices={[...interventions]
              .sort()
              .map(([day, name]) => [day, `${formatDate(day)}${name && `: ${name}`}`])}
          />
        )}
        <DateChooser label="Date" value={date} onChange={choose} />
        {lengthChooser}
      </div>
      {date ? (
        <Comparison resident={resident} date={date} days={days} name={interventions.get(date)} />
      ) : (
        <div class="card">
          <Empty title="Did it make a difference?">
            Choose a date to compare the weeks on either side of it, or{" "}
            <a href={residentLink(resident.id, "set-up")}>record an intervention</a>, such as a new
            medication.
          </Empty>
        </div>
      )}
    </>
  );
}
