import { exported } from "../api/client";
import { useCall } from "../api/query";
import type { Answer, Resident, RoutinePanel } from "../api/types";
import { Key, Legend } from "../charts/chart";
import { Radar } from "../charts/radar";
import { addDays, daysBetween, formatDates, weekdays } from "../text/times";
import { count } from "../text/values";
import { MeasuresDownload } from "../ui/download";
import { Card, Empty, Loaded } from "../ui/layout";
import { MeasureCharts } from "../ui/measures";
import { useRoute } from "../ui/route";
import { RoomChooser, useSpan } from "./choosers";
import { NoEvents } from "./no_events";

function Radars({ profile: { panels, leftOut } }: { profile: Answer<"GetRoutineProfile"> }) {
  const latest = panels.filter((panel) => panel.period === 1);
  const earlier = panels.filter((panel) => panel.period === 0 && panel.observedDays);
  if (!latest.some((panel) => panel.clusters))
    return <Empty title="No visits to this room count in this period">{leftOut}</Empty>;
  const most = Math.ceil(
    Math.max(...panels.flatMap((panel) => panel.radar.map((spoke) => spoke.mean))),
  );
  // A period's first panel is of all its days.
  const dates = ([all]: RoutinePanel[]) => formatDates(all!.firstDate, all!.lastDate);
  return (
    <>
      <Legend>
        <Key shape="line">{dates(latest)}</Key>
        {earlier.length > 0 && <Key shape="dashed">{dates(earlier)}</Key>}
        <li>The outer ring is {count(most, "visit")} a day</li>
      </Legend>
      {leftOut && <p class="hint">{leftOut}</p>}
      <div class="radars">
        {latest.map(({ weekday, radar, observedDays }) => {
          const title = weekdays[weekday - 1] ?? "All days";
          const before = earlier.find((panel) => panel.weekday === weekday)?.radar ?? [];
          return (
            <div key={weekday}>
              <h3>{title}</h3>
              <p class="hint">
                {observedDays ? `From ${count(observedDays, "day")}` : "No day counts"}
              </p>
              {radar.length > 0 && <Radar {...{ title, before, most }} spokes={radar} />}
            </div>
          );
        })}
      </div>
    </>
  );
}

/** The period from `startDate` to `endDate`, against as many days before it. */
function TimesOfDay({
  resident,
  startDate,
  endDate,
}: Record<"resident" | "startDate" | "endDate", string>) {
  const { room = "" } = useRoute().parameters;
  const before = {
    startDate: addDays(startDate, daysBetween(endDate, startDate) - 1),
    endDate: addDays(startDate, -1),
  };
  const query = useCall("GetRoutineProfile", {
    resident,
    room,
    choice: { periods: [before, { startDate, endDate }] },
  });
  return (
    <Card
      title="Visits by time of day"
      hint="Each spoke is a time of day, in hours, clockwise from the night at the top."
      tools={
        <RoomChooser rooms={query.data?.rooms ?? []} value={room || (query.data?.room ?? "")} />
      }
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
        tools={
          <>
            {spanChooser}
            {query.data?.endDate && (
              <MeasuresDownload
                resident={resident.id}
                measures={query.data}
                parts={(request) => exported("ExportMeasures", request)}
              />
            )}
          </>
        }
      >
        <Loaded query={query}>
          {(measures) =>
            measures.endDate ? (
              <MeasureCharts {...{ measures, alert }} />
            ) : (
              <NoEvents resident={resident.id} />
            )
          }
        </Loaded>
      </Card>
      {query.data?.endDate && (
        <TimesOfDay
          resident={resident.id}
          startDate={query.data.startDate}
          endDate={query.data.endDate}
        />
      )}
    </>
  );
}
