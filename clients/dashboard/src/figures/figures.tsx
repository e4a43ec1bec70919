// How the service itself did in one month.
import { useState } from "preact/hooks";
import { type ApiError, call } from "../api/client";
import { useCall, useQuery } from "../api/query";
import type { Answer, Figures } from "../api/types";
import { TeamChooser } from "../people/list_filters";
import { formatDate } from "../text/times";
import { count, formatNumber } from "../text/values";
import { Chooser } from "../ui/forms";
import { Card, Empty, Fact, Facts, Loaded } from "../ui/layout";
import { link, useRoute, useTitle } from "../ui/route";
import { AlertsByHour } from "./hours";
import {
  Comparison,
  Kinds,
  LeastSeenHomes,
  NoisiestHomes,
  Outcomes,
  ResponseTimes,
} from "./tables";
import { addMonths, datesOf, medianOf, rateOf, sayCounts, seenShareOf } from "./words";

const monthsOffered = 120;
const monthsCompared = 6;

const nameOfMonth = (month: string) => formatDate(`${month}-01`, "month");

function Headline({ total, alertsLink }: { total: Figures; alertsLink: string }) {
  const { toAcknowledge, toClose } = total.responseTimes[0]!;
  return (
    <div class="card">
      <Facts>
        <Fact label="Alerts" detail={`among ${count(total.residents, "resident")}`}>
          <a href={alertsLink}>{formatNumber(total.alerts)}</a>
        </Fact>
        <Fact label="Per resident" detail="for a whole month">
          {rateOf(total)}
        </Fact>
        <Fact label="Median time to acknowledge" detail={sayCounts(toAcknowledge!)}>
          {medianOf(total, "toAcknowledge")}
        </Fact>
        <Fact label="Median time to close" detail={sayCounts(toClose!)}>
          {medianOf(total, "toClose")}
        </Fact>
        <Fact label="Hours seen" detail={`of ${formatNumber(total.monitoredHours)} monitored`}>
          {seenShareOf(total)}
        </Fact>
      </Facts>
      {total.fleetAlerts > 0 && (
        <p class="hint">
          No figure includes the {count(total.fleetAlerts, "alert")} about the fleet.
        </p>
      )}
    </div>
  );
}

function Hours({ total }: { total: Figures }) {
  const [kind, setKind] = useState("");
  const chosen = total.kinds.find((each) => each.kind === kind);
  return (
    <Card
      title="Alerts by hour"
      hint="When they were raised, by each home’s clock."
      tools={
        <Chooser
          label="Kind"
          value={chosen?.kind ?? ""}
          onChange={setKind}
          choices={[
            ["", "All kinds"],
            ...total.kinds.map(({ kind, title }) => [kind, title] as const),
          ]}
        />
      }
    >
      <AlertsByHour counts={(chosen ?? total).alertsByHour} />
    </Card>
  );
}

/** One call after another, since each is work for the server. */
function Months({ latest, team }: { latest: Answer<"GetFigures">; team: string }) {
  const query = useQuery([latest.month, team], async (signal) => {
    const earlier = [];
    try {
      for (let back = 1; back < monthsCompared; back++) {
        earlier.push(
          await call("GetFigures", { month: addMonths(latest.month, -back), team }, signal),
        );
      }
    } catch (error) {
      // Records from further back have been deleted.
      if ((error as ApiError).code !== "FAILED_PRECONDITION") throw error;
    }
    return earlier.filter(({ total }) => total!.residents);
  });
  return (
    <Card title="Month by month">
      <Loaded query={query}>
        {(earlier) => (
          <Comparison
            by="Month"
            rows={[latest, ...earlier].map(({ month, total }) => ({
              name: <a href={link(["figures"], { month, team })}>{nameOfMonth(month)}</a>,
              figures: total!,
            }))}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Month({ answer, team }: { answer: Answer<"GetFigures">; team: string }) {
  const { month, teams, noisiestHomes, leastSeenHomes } = answer;
  const total = answer.total!;
  if (!total.residents && !total.fleetAlerts) {
    return (
      <Empty title={`Nobody was monitored in ${nameOfMonth(month)}`}>
        Imported history does not count.
      </Empty>
    );
  }
  return (
    <>
      <Headline total={total} alertsLink={link(["alerts"], { team, ...datesOf(month) })} />
      {teams.length > 1 && (
        <Card title="Teams" hint="A resident counts in the team that they are in now.">
          <Comparison
            by="Team"
            rows={teams.map((figures) => ({
              name: figures.team ? (
                <a href={link(["figures"], { month, team: figures.team })}>{figures.team}</a>
              ) : (
                "No team"
              ),
              figures,
            }))}
          />
        </Card>
      )}
      <Months latest={answer} team={team} />
      {total.alerts > 0 && (
        <>
          <Card
            title="Response times"
            hint="An alert that ended first, or still waits, counts as not done for as long as it waited. A dash marks a share that was never reached."
          >
            <ResponseTimes figures={total} to="toAcknowledge" />
            <ResponseTimes figures={total} to="toClose" />
          </Card>
          <Hours total={total} />
          <div class="halves">
            <Card title="Alerts by kind">
              <Kinds {...total} />
            </Card>
            <Card title="Outcomes">
              <Outcomes {...total} />
            </Card>
          </div>
          <Card title="Noisiest homes">
            <NoisiestHomes homes={noisiestHomes} month={month} />
          </Card>
        </>
      )}
      {leastSeenHomes.length > 0 && (
        <Card
          title="Least seen homes"
          hint="Those with the most hours of outage. A day counts from 06:00 on the next."
        >
          <LeastSeenHomes homes={leastSeenHomes} />
        </Card>
      )}
    </>
  );
}

export function FiguresPage() {
  useTitle("Figures");
  const { parameters, change } = useRoute();
  const { month = "", team = "" } = parameters;
  const query = useCall("GetFigures", { month, team });
  const present = new Date().toISOString().slice(0, 7);
  const shown = query.data?.month ?? present;
  const months = Array.from({ length: monthsOffered }, (_, back) => addMonths(present, -back));
  return (
    <>
      <div class="spread">
        <header class="page-head">
          <h1>Figures</h1>
          <p class="lede">How the service did, by each home’s own calendar.</p>
        </header>
        <div class="tools">
          <TeamChooser />
          <Chooser
            label="Month"
            value={month || shown}
            onChange={(month) => change({ month })}
            choices={[...new Set([...months, shown])].map((each) => [each, nameOfMonth(each)])}
          />
        </div>
      </div>
      <div class="figures">
        <Loaded query={query}>{(answer) => <Month answer={answer} team={team} />}</Loaded>
      </div>
    </>
  );
}
