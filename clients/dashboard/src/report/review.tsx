// The care review: one period against the one before. The dashboard and the report file both show it.
import type { Alert, Answer, Assessment, Resident } from "../api/types";
import { Findings } from "../assessment/findings";
import { ActivityMap } from "../charts/activity_map";
import { EvidenceChart } from "../charts/trend";
import { addDays, dateOf, formatDates, formatTime } from "../text/times";
import { count, formatValue, nameOf, splitSentence } from "../text/values";
import { CategoryBadge, isActive, standing } from "../ui/badges";
import { MeasuresDownload, type MeasuresSource } from "../ui/download";
import { History } from "../ui/history";
import { Card, Empty, Fact, Facts, Note, Table } from "../ui/layout";
import { describeWhen, lifeEventNames } from "../ui/life_events";
import { Effects, MeasureCharts, MoveNote } from "../ui/measures";
import { PrintButton, usePageFooter } from "../ui/print";
import { residentLink } from "../ui/route";

/** report.cc writes the same shape into the file. */
export interface Review {
  resident: Resident;
  /** These two cover both periods, and the day that parts them. */
  activity: Answer<"GetActivityMap">;
  measures: Answer<"ListDailyMeasures">;
  /** Around the day that parts the periods. Missing or empty if there are no events. */
  comparison?: Answer<"CompareIntervention">;
  /** Missing or empty unless the periods have too few days to compare. */
  assessment?: Assessment;
  checks: Answer<"ListSafetyChecks">;
  alerts: Alert[];
}

/** Sorts a review's days and alerts into its periods. There are none for a resident without events. */
export function periodsOf({ resident, activity, comparison, alerts }: Review) {
  if (!comparison?.date || !activity.days.length) return undefined;
  const raisedOn = (alert: Alert) => dateOf(alert.raisedAt!, resident.timezone);
  const period = (first: string) => {
    const last = addDays(first, comparison.days - 1);
    const holds = (date: string) => first <= date && date <= last;
    const days = activity.days.filter((day) => holds(day.date));
    return {
      first,
      last,
      observed: days.filter((day) => day.observed).length,
      monitored: days.filter((day) => day.monitored).length,
      raised: alerts.filter((alert) => holds(raisedOn(alert))).length,
    };
  };
  const current = period(addDays(comparison.date, 1));
  const known = alerts.filter((alert) => raisedOn(alert) <= current.last);
  const isCurrent = (alert: Alert) => raisedOn(alert) >= current.first || isActive(alert);
  return {
    ...comparison,
    current,
    previous: period(addDays(comparison.date, -comparison.days)),
    changes: comparison.effects.filter((effect) => effect.clear),
    compared: comparison.effects.filter((effect) => !effect.tooFewDays).length,
    alerts: known.filter(isCurrent),
    earlierAlerts: known.filter((alert) => !isCurrent(alert)),
    laterAlerts: alerts.length - known.length,
  };
}
type Period = NonNullable<ReturnType<typeof periodsOf>>["current"];

/** A count of alerts means nothing without the days on which one could be raised. */
export function alertsRaised({ raised, monitored }: Period, days: number) {
  if (!raised && !monitored) return "Not monitored";
  return monitored && monitored < days
    ? `${raised} in ${count(monitored, "monitored day")}`
    : `${raised}`;
}

function ReviewedAlert({ alert, zone }: { alert: Alert; zone: string }) {
  const [evidence] = alert.evidence;
  const later = alert.history.filter((entry) => entry.kind !== "ALERT_ENTRY_KIND_RAISED");
  return (
    <article class="reviewed-alert">
      <div class="stack tight">
        <p class="byline">
          <CategoryBadge alert={alert} /> {formatTime(alert.raisedAt!, zone)} ·{" "}
          {standing(alert, zone)}
        </p>
        <h3>{splitSentence(alert.summary)[0]}</h3>
        <p class="hint">{splitSentence(alert.summary)[1]}</p>
        <History entries={later} zone={zone} />
        {!later.some((entry) => entry.author) && <p class="hint">No action was recorded.</p>}
      </div>
      {evidence && (
        <div>
          <p class="hint">{evidence.measure}</p>
          <EvidenceChart evidence={evidence} raised={dateOf(alert.raisedAt!, zone)} height={170} />
        </div>
      )}
    </article>
  );
}

function InsteadOfComparison({ assessment }: { assessment: Assessment }) {
  const { resident, startDate, endDate, days, topics } = assessment;
  const period = { date: endDate, days: `${7 * Math.ceil(days.length / 7)}` };
  return (
    <Card
      title={`Assessment, ${formatDates(startDate, endDate)}`}
      hint="Too few days were seen to compare two periods, so these weeks are described by themselves."
      tools={<a href={residentLink(resident, "assessment", period)}>Open the whole assessment</a>}
    >
      <div class="topics">
        {topics.map(({ id, title, findings }) => (
          <div key={id}>
            <h3>{title}</h3>
            <Findings findings={findings} />
          </div>
        ))}
      </div>
    </Card>
  );
}

export function CareReview({ review, csv }: { review: Review; csv: MeasuresSource }) {
  const { resident, measures, assessment } = review;
  usePageFooter(`Care review of ${nameOf(resident)}`);
  const zone = resident.timezone;
  const periods = periodsOf(review);
  if (!periods)
    return (
      <Empty title="Nothing to review">
        Hearth has no events from {nameOf(resident)}’s home in this period.
      </Empty>
    );
  const { current, previous, changes, days } = periods;
  const lifeEvents = resident.lifeEvents.filter(
    ({ startTime, endTime }) =>
      dateOf(startTime!, zone) <= current.last &&
      (!endTime || dateOf(endTime, zone) >= previous.first),
  );
  return (
    <>
      <Card
        title={`Care review, ${formatDates(current.first, current.last)}`}
        hint={`Against ${formatDates(previous.first, previous.last)}. Times are in the home’s zone, ${zone}.`}
        tools={
          <>
            <MeasuresDownload resident={resident.id} measures={measures} parts={csv} />
            <PrintButton />
          </>
        }
      >
        <Facts>
          <Fact label="Days observed" detail={`The period before: ${previous.observed}`}>
            {current.observed} of {days}
          </Fact>
          <Fact
            label="Alerts raised"
            detail={`The period before: ${alertsRaised(previous, days).toLowerCase()}`}
          >
            {alertsRaised(current, days)}
          </Fact>
          <Fact
            label="Clear changes"
            detail={
              periods.compared
                ? `In ${count(periods.compared, "daily measure")}`
                : "Each period needs seven observed days"
            }
          >
            {periods.compared ? changes.length : "Unknown"}
          </Fact>
        </Facts>
        {review.checks.changes && <Note>{review.checks.changes}</Note>}
        <MoveNote {...{ resident, measures }} />
        {changes.length > 0 && (
          <ul class="sentences">
            {changes.map(({ id, label, unit, meanBefore, meanAfter }) => (
              <li key={id}>
                <strong>{label}</strong>: {formatValue(meanAfter, unit)} on an average day, against{" "}
                {formatValue(meanBefore, unit)} before.
              </li>
            ))}
          </ul>
        )}
      </Card>
      {!!assessment?.days.length && <InsteadOfComparison assessment={assessment} />}
      {periods.compared > 0 && (
        <Card title="This period against the one before">
          <Effects effects={periods.effects} before="Before" after="This period" />
        </Card>
      )}
      <Card
        title="Activity and coverage"
        hint="Each column is a day. Hours that were not observed, or were spent away or with company, are left out of the figures."
      >
        <ActivityMap zone={zone} days={review.activity.days} divide={periods.date} />
      </Card>
      <Card
        title="Alerts, and what was done"
        hint="Those raised in this period, and those still open."
      >
        {periods.alerts.map((alert) => (
          <ReviewedAlert key={alert.id} alert={alert} zone={zone} />
        ))}
        {!periods.alerts.length && (
          <Empty
            title={
              current.monitored
                ? "No alerts in this period"
                : "No monitoring is on record for this period"
            }
          >
            {current.monitored < days && "Alerts are raised only while a resident is monitored."}
          </Empty>
        )}
        {periods.laterAlerts > 0 && (
          <Note>
            {count(periods.laterAlerts, "alert has", "alerts have")} been raised since this period
            ended.
          </Note>
        )}
      </Card>
      {lifeEvents.length > 0 && (
        <Card title="Life events">
          <Table label="Life events" columns={["What", "When", "Note"]}>
            {lifeEvents.map((event) => (
              <tr key={event.id}>
                <th scope="row">{lifeEventNames[event.kind]}</th>
                <td>{describeWhen(event, zone)}</td>
                <td class="prose">{event.note}</td>
              </tr>
            ))}
          </Table>
        </Card>
      )}
      <Card title="Day by day">
        <MeasureCharts
          measures={measures}
          divide={{ date: periods.date, label: "This period starts" }}
        />
      </Card>
      {periods.earlierAlerts.length > 0 && (
        <Card title="Earlier alerts">
          <Table label="Earlier alerts" columns={["Raised", "Kind", "What was seen", "State"]}>
            {periods.earlierAlerts.map((alert) => (
              <tr key={alert.id}>
                <td>{formatTime(alert.raisedAt!, zone)}</td>
                <td>
                  <CategoryBadge alert={alert} />
                </td>
                <td class="prose">{splitSentence(alert.summary)[0]}</td>
                <td>{standing(alert, zone)}</td>
              </tr>
            ))}
          </Table>
        </Card>
      )}
      <p class="hint">
        Hearth describes movement in the home, as its sensors saw it. It does not diagnose.
      </p>
    </>
  );
}
