import { useCall } from "../api/query";
import type { Answer, Resident } from "../api/types";
import { Key, Legend } from "../charts/chart";
import { Radar } from "../charts/radar";
import { formatDates, weekdays } from "../text/times";
import { count } from "../text/values";
import { Card, Empty, Loaded } from "../ui/layout";
import { CsvButton, MeasureCharts } from "../ui/measures";
import { useRoute } from "../ui/route";
import { RoomChooser, useSpan } from "./choosers";
import { NoEvents } from "./no_events";

function Radars({ profile: { panels, periods } }: { profile: Answer<"GetRoutineProfile"> }) {
  const latest = panels.filter((panel) => panel.period === periods.length - 1);
  const earlier =
    periods.length > 1 ? panels.filter((panel) => panel.period === 0 && panel.observedDays) : [];
  if (!latest.some((panel) => panel.clusters))
    return <Empty title="No visits to this room were seen" />;
  const most = Math.ceil(
    Math.max(...panels.flatMap((panel) => panel.radar.map((spoke) => spoke.mean))),
  );
  const dates = (index: number) =>
    formatDates(periods.at(index)!.startDate, periods.at(index)!.endDate);
  return (
    <>
      <Legend>
        <Key shape="line">{dates(-1)}</Key>
        {earlier.length > 0 && <Key shape="dashed">{dates(0)}</Key>}
        <li>The outer ring is {count(most, "visit")} a day</li>
      </Legend>
      <div class="radars">
        {latest.map(({ weekday, radar, observedDays }) => {
          const title = weekdays[weekday - 1] ?? "All days";
          const before = earlier.find((panel) => panel.weekday === weekday)?.radar ?? [];
          return (
            <div key={weekday}>
              <h3>{title}</h3>
              <p class="hint">{count(observedDays, "day")} observed</p>
              {radar.length > 0 && <Radar {...{ title, before, most }} spokes={radar} />}
            </div>
          );
        })}
      </div>
    </>
  );
}

function TimesOfDay({ resident }: { resident: Resident }) {
  const { room } = useRoute().parameters;
  const query = useCall("GetRoutineProfile", {
    resident: resident.id,
    room,
    choice: { count: 2, stepWeeks: 12 },
  });
  return (
    <Card
      title="Visits by time of day"
      hint="Each spoke is a time of day, in hours, clockwise from the night at the top."
      tools={query.data && <RoomChooser rooms={query.data.rooms} value={query.data.room} />}
    >
      <Loaded query={query}>{(profile) => <Radars profile={profile} />}</Loaded>
    </Card>
  );
}

export function TrendsTab({ resident }: { resident: Resident }) {
  const [days, spanChooser] = useSpan();
  const { alert } = useRoute().parameters;
  const query = useCall("ListDailyMeasures", { resident: resident.id, days });
  return (
    <>
      <Card
        title="Daily measures"
        hint="A gap is a day that was not observed."
        tools={
          <>
            {spanChooser}
            {query.data?.endDate && <CsvButton resident={resident.id} measures={query.data} />}
          </>
        }
      >
        <Loaded query={query}>
          {(measures) =>
            measures.endDate ? <MeasureCharts {...{ measures, alert }} /> : <NoEvents />
          }
        </Loaded>
      </Card>
      {query.data?.endDate && <TimesOfDay resident={resident} />}
    </>
  );
}
