import { useCall } from "../api/query";
import type { Resident } from "../api/types";
import { ActivityMap } from "../charts/activity_map";
import { AlertList } from "../ui/alert_list";
import { Card, Loaded } from "../ui/layout";
import { residentLink, useRoute } from "../ui/route";
import { RoomChooser, useSpan } from "./choosers";
import { NoEvents } from "./no_events";

export function OverviewTab({ resident }: { resident: Resident }) {
  const { room = "" } = useRoute().parameters;
  const [days, spanChooser] = useSpan();
  const query = useCall("GetActivityMap", { resident: resident.id, days, room });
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
              <NoEvents />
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
