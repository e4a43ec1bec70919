// The report file: an assessment, one resident's review, or a list that leads to each of several.
import { ChevronLeft } from "lucide-preact";
import { render } from "preact";
import type { Assessment, Resident } from "../api/types";
import { AssessmentSheet } from "../assessment/sheet";
import { Patterns } from "../charts/chart";
import "../styles/all.css";
import { formatDates } from "../text/times";
import { count, formatDifference, nameOf } from "../text/values";
import { Table } from "../ui/layout";
import { residentLink, useRoute, useTitle } from "../ui/route";
import { alertsRaised, CareReview, periodsOf, type Review } from "./review";

/** As report.cc writes them. */
type Entry = { resident: Resident; assessment: Assessment } & (
  (Review & { csv: { text: string } }) | { csv?: undefined }
);

const entries = JSON.parse(document.getElementById("reviews")!.textContent) as Entry[];
const reviews = entries.filter((entry) => !!entry.csv);

function ContentsRow({ review }: { review: Review }) {
  const periods = periodsOf(review);
  return (
    <tr>
      <th scope="row">
        <a href={residentLink(review.resident.id)}>{nameOf(review.resident)}</a>
      </th>
      {periods ? (
        <>
          <td>{formatDates(periods.current.first, periods.current.last)}</td>
          <td>
            {periods.current.observed} of {periods.days}
          </td>
          <td>{alertsRaised(periods.current, periods.days)}</td>
          <td>{periods.earlierAlerts.length + periods.alerts.length}</td>
          <td class="prose">
            {periods.changes
              .map(
                ({ label, difference, unit }) => `${label}: ${formatDifference(difference, unit)}`,
              )
              .join("; ") ||
              (periods.compared ? (
                <span class="hint">None</span>
              ) : (
                <a href={residentLink(review.resident.id, "assessment")}>
                  Too few days to compare: see the assessment
                </a>
              ))}
          </td>
        </>
      ) : (
        <td colSpan={5}>No events</td>
      )}
    </tr>
  );
}

function Report() {
  const [, id, tab] = useRoute().path;
  const entry =
    entries.length === 1 ? entries[0] : entries.find(({ resident }) => resident.id === id);
  const title = entry
    ? nameOf(entry.resident)
    : `Care reviews of ${count(reviews.length, "resident")}`;
  useTitle(title);
  return (
    <main class="stack" key={id}>
      <Patterns />
      <header class="page-head">
        {entry?.csv && tab ? (
          <a class="back" href={residentLink(entry.resident.id)}>
            <ChevronLeft /> Care review
          </a>
        ) : entry && reviews.length > 1 ? (
          <a class="back" href="#/">
            <ChevronLeft /> All residents
          </a>
        ) : (
          <p class="eyebrow">Hearth</p>
        )}
        <h1>{title}</h1>
      </header>
      {entry?.csv && !tab ? (
        <CareReview review={entry} csv={() => [entry.csv.text]} />
      ) : entry ? (
        <AssessmentSheet resident={entry.resident} assessment={entry.assessment} />
      ) : (
        <div class="card">
          <Table
            label="Residents"
            columns={[
              "Resident",
              "Period",
              "Days observed",
              "Alerts in the period",
              "Alerts in all",
              "Clear changes",
            ]}
          >
            {reviews.map((each) => (
              <ContentsRow key={each.resident.id} review={each} />
            ))}
          </Table>
        </div>
      )}
    </main>
  );
}

addEventListener("hashchange", () => scrollTo(0, 0));
render(<Report />, document.getElementById("root")!);
