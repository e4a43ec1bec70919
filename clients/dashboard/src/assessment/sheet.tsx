// An assessment, as it is read and printed. The dashboard and the report file both show it.
import { type ComponentChildren, Fragment } from "preact";
import type { Assessment, Resident } from "../api/types";
import { Key, Legend } from "../charts/chart";
import { TrendChart, trendStyle } from "../charts/trend";
import { CallTable } from "../plan/call_table";
import { formatDates, formatTime } from "../text/times";
import { formatRange, formatValue, nameOf } from "../text/values";
import { Card, Empty, Table } from "../ui/layout";
import { PrintButton, usePageFooter } from "../ui/print";
import { EachDay, TypicalDay } from "./day_charts";
import { Findings } from "./findings";

type Topic = Assessment["topics"][number];
type Conclusions = Assessment["otherConclusions"][number];

function TopicCharts({ topic, first, last }: { topic: Topic; first: string; last: string }) {
  return (
    <>
      <div class="multiples">
        {topic.measures.map((measure) => (
          <div key={measure.id}>
            <h3>{measure.label}</h3>
            <TrendChart {...measure} {...{ first, last }} />
          </div>
        ))}
      </div>
      <Legend>
        <Key shape="dot">Each day</Key>
        <Key shape="line">Average of {trendStyle(first, last).averaged} days</Key>
        <Key shape="band">8 days in 10</Key>
        <li>A gap is a day that was not seen</li>
      </Legend>
    </>
  );
}

function Standings({ standings }: Pick<Assessment, "standings">) {
  return (
    <Table
      label="A usual day against other residents’"
      columns={["On a usual day", "This resident", "Others", "Their middle half", "Homes compared"]}
    >
      {standings.map(({ id, label, unit, value, low, median, high, others }) => (
        <tr key={id}>
          <th scope="row">{label}</th>
          <td>{formatValue(value, unit)}</td>
          <td>{formatValue(median, unit)}</td>
          <td>{formatRange(low, high, unit)}</td>
          <td>{others}</td>
        </tr>
      ))}
    </Table>
  );
}

/** What goes under a topic's findings. */
function Exhibit({
  topic,
  assessment,
  zone,
}: {
  topic: Topic;
  assessment: Assessment;
  zone: string;
}) {
  const { startDate, endDate, typicalDay, standings, careCalls } = assessment;
  const amiss = careCalls.filter((call) => call.isShort || call.verdict === "VERDICT_MISSED");
  if (topic.id === "typical_day") return <TypicalDay shares={typicalDay} />;
  if (topic.id === "fleet" && standings.length) return <Standings standings={standings} />;
  if (topic.id === "care_calls" && amiss.length) {
    return (
      <>
        <h3>The calls that seem missed or short</h3>
        <CallTable calls={amiss} zone={zone} />
      </>
    );
  }
  return topic.measures.length ? (
    <TopicCharts topic={topic} first={startDate} last={endDate} />
  ) : null;
}

export function Signed({ conclusions, zone }: { conclusions: Conclusions; zone: string }) {
  const { text, author, time } = conclusions;
  return text ? (
    <p class="hint">
      Saved by {author}, {formatTime(time!, zone)}.
    </p>
  ) : null;
}

/** `editor` stands in for the period's saved conclusions. */
export function AssessmentSheet({
  resident,
  assessment,
  editor,
}: {
  resident: Resident;
  assessment: Assessment;
  editor?: ComponentChildren;
}) {
  const { startDate, endDate, days, topics, conclusions, otherConclusions } = assessment;
  const zone = resident.timezone;
  const dates = days.length ? formatDates(startDate, endDate) : "";
  usePageFooter(`Assessment of ${nameOf(resident)}, ${dates}`);
  if (!conclusions)
    return (
      <Empty title="Nothing to assess">
        Hearth has no events from {nameOf(resident)}’s home by this date.
      </Empty>
    );
  return (
    <div class="stack assessment">
      <header class="spread">
        <div>
          <h2>Assessment, {dates}</h2>
          <p class="hint">
            Hearth describes movement in the home, as its sensors saw it. It does not diagnose.
            Times are in the home’s zone, {zone}.
          </p>
        </div>
        <div class="tools">
          <PrintButton />
        </div>
      </header>
      {topics.map((topic) => (
        <Fragment key={topic.id}>
          <Card title={topic.title}>
            <Findings findings={topic.findings} />
            <Exhibit {...{ topic, assessment, zone }} />
          </Card>
          {topic.id === "typical_day" && (
            <Card title="Each day" hint="Each ten minutes shows where most of the movement was.">
              <EachDay days={days} />
            </Card>
          )}
        </Fragment>
      ))}
      {otherConclusions.length > 0 && (
        <Card title="Conclusions on other periods">
          {otherConclusions.map((other) => (
            <div key={other.startDate + other.endDate}>
              <h3>{formatDates(other.startDate, other.endDate)}</h3>
              <p class="concluded">{other.text}</p>
              <Signed conclusions={other} zone={zone} />
            </div>
          ))}
        </Card>
      )}
      <Card title="The assessor’s conclusions">
        {editor ?? (
          <div>
            <p class="concluded">{conclusions.text}</p>
            <Signed conclusions={conclusions} zone={zone} />
            {!conclusions.text && (
              <p class="hint on-screen">None are saved. The printed page has lines to write on.</p>
            )}
          </div>
        )}
        <div class="on-paper by-hand">
          {Array.from({ length: 8 }, (_, line) => (
            <hr key={line} />
          ))}
          <p class="hint">
            <span>Name and role</span>
            <span>Signature</span>
            <span>Date</span>
          </p>
        </div>
      </Card>
    </div>
  );
}
