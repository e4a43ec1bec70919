import { call } from "../api/client";
import { useQuery } from "../api/query";
import type { Resident } from "../api/types";
import { ActivityMap } from "../charts/activity_map";
import { dateOf } from "../text/times";
import { AlertList } from "../ui/alert_list";
import { Card, Loaded } from "../ui/layout";
import { residentLink, useRoute } from "../ui/route";
import { RoomChooser, useSpan } from "./choosers";
import { NoEvents } from "./no_events";

/**
 * A monitored home's map runs up to today, so that a silence shows. If all of it would be silence,
 * it ends with the latest event, as any other home's does.
 */
async function loadActivity(resident: Resident, days: number, room: string, signal: AbortSignal) {
  const request = { resident: resident.id, days, room };
  if (resident.monitoring === "MONITORING_ON") {
    const endDate = dateOf(new Date(), resident.timezone);
    const map = await call("GetActivityMap", { ...request, endDate }, signal);
    if (map.days.some((day) => day.activations.some(Boolean))) return map;
  }
  return call("GetActivityMap", request, signal);
}

export function OverviewTab({ resident }: { resident: Resident }) {
  const { room = "" } = useRoute().parameters;
  const [days, spanChooser] = useSpan();
  const query = useQuery([resident.id, days, room], (signal) =>
    loadActivity(resident, days, room, signal),
  );
  return (
    <>
      <Card
        title="Activity by day and hour"
        hint="Each column is a day, from midnight at the top. Click one to open it."
        tools={
          <>
            <RoomChooser rooms={query.data?.rooms ?? []} value={room} whole="Whole home" />
            {spanChooser}
          </>
        }
      >
        <Loaded query={query}>
          {({ days }) =>
            days.length ? (
              <ActivityMap
                days={days}
                zone={resident.timezone}
                onPick={({ date }) => location.assign(residentLink(resident.id, "day", { date }))}
              />
            ) : (
              <NoEvents resident={resident.id} />
            )
          }
        </Loaded>
      </Card>
      <Card title="Alerts">
        <AlertList
          request={{ resident: resident.id, pageSize: 8 }}
          none={
            resident.monitoring === "MONITORING_ON"
              ? "No alerts have been raised"
              : "Alerts are raised only while a resident is monitored"
          }
        />
      </Card>
    </>
  );
}
