// What happened in the shift, and what the next one takes over.
import { Printer } from "lucide-preact";
import { call } from "../api/client";
import { useQuery } from "../api/query";
import type { Answer } from "../api/types";
import { browserZone, formatIn, formatTime } from "../text/times";
import { count, splitSentence } from "../text/values";
import { AlertBadge, isAlarm, sentenceOf, standing } from "../ui/badges";
import { Chooser, type Choices } from "../ui/forms";
import { History } from "../ui/history";
import { Card, Empty, Loaded, Note } from "../ui/layout";
import { link, useRoute, useTitle } from "../ui/route";
import { whoIn } from "./waiting";

type Handover = Answer<"GetHandover">;
type Shift = Handover["shifts"][number];

function Items({ items, none }: { items: Handover["open"]; none: string }) {
  if (!items.length) return <Empty title={none} />;
  return (
    <ul class="alert-list divided handed-over">
      {items.map((item) => {
        const alert = item.alert!;
        const zone = item.timezone || browserZone;
        // The link says what was raised.
        const entries = alert.history.map((entry) =>
          entry.kind === "ALERT_ENTRY_KIND_RAISED" ? { ...entry, text: "" } : entry,
        );
        return (
          <li key={alert.id}>
            <p class="byline">
              <strong>{whoIn(item)}</strong>
              <AlertBadge alert={alert} />
              {standing(alert, zone)}
              {alert.assignee && ` · With ${alert.assignee}`}
            </p>
            <a href={link(["alerts", alert.id])}>{splitSentence(sentenceOf(alert))[0]}</a>
            <History entries={entries} zone={zone} ofAlarm={isAlarm(alert)} />
            {!entries.length && (
              <p class="hint">Raised {formatTime(alert.raisedAt!, zone)}. Nothing new since.</p>
            )}
          </li>
        );
      })}
    </ul>
  );
}

const staffOf = ({ staff }: Shift) => staff.join(", ") || "nobody";

function Duty({ shifts, endTime, timezone }: Handover) {
  const at = shifts.findLastIndex(
    ({ startTime }) => Date.parse(startTime!) <= Date.parse(endTime!),
  );
  const [now, next] = [shifts[at], shifts[at + 1]];
  if (!now) return null;
  return (
    <p>
      On duty: <strong>{staffOf(now)}</strong>.{" "}
      {next && (
        <>
          From {formatIn(next.startTime!, timezone, "clock")}: <strong>{staffOf(next)}</strong>.
        </>
      )}
    </p>
  );
}

export function HandoverPage() {
  useTitle("Handover");
  const { parameters, change } = useRoute();
  const { team = "", since = "", hours = "" } = parameters;
  const query = useQuery(
    [team, since, hours],
    (signal) => {
      const back = hours && new Date(Date.now() - Number(hours) * 3_600_000).toISOString();
      return call("GetHandover", { team, startTime: since || back || undefined }, signal);
    },
    { live: true },
  );
  return (
    <>
      <header class="page-head">
        <h1>Handover</h1>
      </header>
      <Loaded query={query}>
        {(handover) => {
          const { startTime, endTime, teams, shifts, open, finished } = handover;
          const zone = handover.timezone || browserZone;
          const starts: Choices = shifts
            .slice(1) // The first began before the list does.
            .filter((shift) => Date.parse(shift.startTime!) <= Date.parse(endTime!))
            .reverse()
            .map((shift) => [
              shift.startTime!,
              `Since ${formatTime(shift.startTime!, zone)} (${staffOf(shift)})`,
            ]);
          return (
            <>
              <div class="spread">
                <div class="stack tight">
                  <p class="lede">
                    {formatTime(startTime!, zone)} to {formatTime(endTime!, zone)} ({zone})
                  </p>
                  <Duty {...handover} />
                </div>
                <div class="tools handover-tools">
                  {teams.length > 1 && (
                    <Chooser
                      label="Team"
                      value={team}
                      onChange={(team) => change({ team, since: "" })}
                      choices={[["", "All teams"], ...teams.map((name) => [name, name] as const)]}
                    />
                  )}
                  <Chooser
                    label="Period"
                    value={since || hours}
                    onChange={(value) =>
                      change(
                        Number(value) ? { hours: value, since: "" } : { hours: "", since: value },
                      )
                    }
                    choices={[
                      ["", shifts.length ? "The shift to hand over" : "The last 12 hours"],
                      ...starts,
                      ["24", "The last 24 hours"],
                      ["72", "The last 3 days"],
                    ]}
                  />
                  <button onClick={() => print()}>
                    <Printer /> Print
                  </button>
                </div>
              </div>
              {handover.isCutShort && (
                <Note>
                  There is more than fits here. <a href={link(["alerts"])}>Alerts</a> lists it all.
                </Note>
              )}
              <Card
                title="Still open"
                hint={`${count(open.length, "alert")}, the worst first. Times are in each home’s zone.`}
              >
                <Items items={open} none="No alert is open" />
              </Card>
              <Card
                title="Closed or over"
                hint={`${count(finished.length, "alert")}, the latest first.`}
              >
                <Items items={finished} none="Nothing else happened in this time" />
              </Card>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
