import { ChevronLeft, ChevronRight } from "lucide-preact";
import { call } from "../api/client";
import { useQuery } from "../api/query";
import type { ActivityDay, DaySummary, Resident } from "../api/types";
import { uncountedHours, uncountedSpans } from "../charts/activity_map";
import { Timeline, type Visit, visitsOf } from "../charts/timeline";
import { addDays, formatDate, formatIn, formatLength } from "../text/times";
import { count, formatNumber } from "../text/values";
import { DateChooser } from "../ui/forms";
import { Card, Empty, Fact, Facts, Loaded, Note, Table } from "../ui/layout";
import { useRoute } from "../ui/route";
import { Readings } from "./readings";

/** A room without movement has no row, so it must be said if that is its sensor's doing. */
async function findUnseenRooms(
  resident: string,
  { knownRooms, rooms, date }: DaySummary,
  home: ActivityDay,
  signal: AbortSignal,
) {
  const still = knownRooms.filter(
    ({ room }) => !rooms.some((seen) => seen.room === room && seen.activations),
  );
  const maps = await Promise.all(
    still.map(({ room }) =>
      call("GetActivityMap", { resident, room, endDate: date, days: 1 }, signal),
    ),
  );
  return still
    .filter(
      (_, index) => maps[index]!.days[0]!.unobservedHours.length > home.unobservedHours.length,
    )
    .map(({ room }) => room);
}

async function loadDay(
  { id: resident, timezone }: Resident,
  wanted: string | undefined,
  signal: AbortSignal,
) {
  const [coverage] = (await call("GetActivityMap", { resident, endDate: wanted, days: 1 }, signal))
    .days;
  if (!coverage || (wanted && coverage.date !== wanted)) return {};
  const request = { resident, startDate: coverage.date, endDate: coverage.date };
  const [{ days }, { rooms }] = await Promise.all([
    call("ListDaySummaries", request, signal),
    call("ListTemporalClusters", request, signal),
  ]);
  const [summary] = days;
  const unseenRooms = summary ? await findUnseenRooms(resident, summary, coverage, signal) : [];
  return { coverage, summary, unseenRooms, visits: visitsOf(rooms, timezone) };
}

function VisitTable({ visits, picked }: { visits: Visit[]; picked?: Visit }) {
  return (
    <details>
      <summary>List the day’s {count(visits.length, "visit")}</summary>
      <Table label="Visits" columns={["Time", "Room", "Length", "Movements", "Sensors"]}>
        {visits.map((visit) => (
          <tr class={visit === picked ? "picked" : ""}>
            <th scope="row">{visit.when}</th>
            <td>{visit.room}</td>
            <td>{formatLength(visit.minutes)}</td>
            <td>{formatNumber(visit.activations)}</td>
            <td class="prose">{visit.sensors.join(", ")}</td>
          </tr>
        ))}
      </Table>
    </details>
  );
}

export function DayTab({ resident }: { resident: Resident }) {
  const { parameters, change } = useRoute();
  const query = useQuery(
    [resident.id, parameters.date],
    (signal) => loadDay(resident, parameters.date, signal),
    { live: true },
  );
  const date =
    (isNaN(Date.parse(parameters.date ?? "")) ? query.data?.coverage?.date : parameters.date) ?? "";
  const go = (date: string) => change({ date, room: "", start: "", end: "" });
  const clock = (time?: string) =>
    time ? formatIn(time, resident.timezone, "clock") : "None seen";
  return (
    <>
      <Card
        title={date ? formatDate(date, "long") : "The latest day"}
        tools={
          date && (
            <>
              <DateChooser label="Date" value={date} onChange={go} />
              <button aria-label="The day before" onClick={() => go(addDays(date, -1))}>
                <ChevronLeft />
              </button>
              <button aria-label="The day after" onClick={() => go(addDays(date, 1))}>
                <ChevronRight />
              </button>
            </>
          )
        }
      >
        <Loaded query={query}>
          {({ coverage, summary, visits = [], unseenRooms = [] }) => {
            if (!coverage || !summary)
              return (
                <Empty title="Nothing was recorded">
                  Hearth has no events from this home for this day.
                </Empty>
              );
            const picked = visits.find(
              ({ room, startTime, endTime }) =>
                room === parameters.room &&
                startTime === parameters.start &&
                endTime === parameters.end,
            );
            return (
              <>
                <Facts>
                  <Fact label="First movement">{clock(summary.firstActivationTime)}</Fact>
                  <Fact label="Last movement">{clock(summary.lastActivationTime)}</Fact>
                  <Fact label="Movements">{formatNumber(summary.movements)}</Fact>
                  {uncountedHours(uncountedSpans([coverage], resident.timezone)).map(
                    ({ label, hours }) => (
                      <Fact key={label} label={label}>
                        {count(hours, "hour")}
                      </Fact>
                    ),
                  )}
                  {picked && <Fact label={`This visit: ${picked.room}`}>{picked.when}</Fact>}
                </Facts>
                {unseenRooms.length > 0 && (
                  <Note>
                    Not observed, because a sensor was silent or faulty: {unseenRooms.join(", ")}.
                  </Note>
                )}
                <Timeline zone={resident.timezone} {...{ summary, coverage, visits, picked }} />
                {visits.length > 0 && <VisitTable visits={visits} picked={picked} />}
              </>
            );
          }}
        </Loaded>
      </Card>
      <Readings resident={resident} date={date} />
    </>
  );
}
