// The report file: one resident's review, or a list that leads to each of several.
import { ChevronLeft } from "lucide-preact";
import { render } from "preact";
import { Patterns } from "../charts/chart";
import "../styles/all.css";
import { formatDates } from "../text/times";
import { count, formatDifference, nameOf } from "../text/values";
import { Table } from "../ui/layout";
import { residentLink, useRoute, useTitle } from "../ui/route";
import { alertsRaised, CareReview, periodsOf, type Review } from "./review";

const reviews = JSON.parse(document.getElementById("reviews")!.textContent) as (Review & {
  csv: { text: string };
})[];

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
              .join("; ") || (
              <span class="hint">{periods.compared ? "None" : "Too few days to compare"}</span>
            )}
          </td>
        </>
      ) : (
        <td colSpan={5}>No events</td>
      )}
    </tr>
  );
}

function Report() {
  const [, id] = useRoute().path;
  const review =
    reviews.length === 1 ? reviews[0] : reviews.find(({ resident }) => resident.id === id);
  const title = review
    ? nameOf(review.resident)
    : `Care reviews of ${count(reviews.length, "resident")}`;
  useTitle(title);
  return (
    <main class="stack" key={id}>
      <Patterns />
      <header class="page-head">
        {review && reviews.length > 1 ? (
          <a class="back" href="#/">
            <ChevronLeft /> All residents
          </a>
        ) : (
          <p class="eyebrow">Hearth</p>
        )}
        <h1>{title}</h1>
      </header>
      {review ? (
        <CareReview review={review} csv={() => [review.csv.text]} />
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
