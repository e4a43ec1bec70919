// The tables of the service's figures.
import type { ComponentChildren } from "preact";
import type { Answer, Figures } from "../api/types";
import { sayOutcome } from "../text/outcomes";
import { formatNumber, inWords, nameOf, percent } from "../text/values";
import { Table } from "../ui/layout";
import { link, residentLink } from "../ui/route";
import { datesOf, formatWait, medianOf, rateOf, sayCounts, seenShareOf, type Waits } from "./words";

type Home = Answer<"GetFigures">["noisiestHomes"][number];

/** A row for each team, or for each month. */
export function Comparison(props: {
  by: string;
  rows: { name: ComponentChildren; figures: Figures }[];
}) {
  const columns = [
    props.by,
    "Residents",
    "Alerts",
    "Per resident",
    "Median to acknowledge",
    "Hours seen",
  ];
  return (
    <Table label={`Figures by ${props.by.toLowerCase()}`} columns={columns}>
      {props.rows.map(({ name, figures }) => (
        <tr>
          <th scope="row">{name}</th>
          <td>{formatNumber(figures.residents)}</td>
          <td>{formatNumber(figures.alerts)}</td>
          <td>{rateOf(figures)}</td>
          <td>{medianOf(figures, "toAcknowledge")}</td>
          <td>{seenShareOf(figures)}</td>
        </tr>
      ))}
    </Table>
  );
}

export function Kinds({ kinds }: Figures) {
  return (
    <Table label="Alerts by kind" columns={["Kind", "Alerts", "Per resident"]}>
      {kinds.map((kind) => (
        <tr>
          <th scope="row">{kind.title}</th>
          <td>{formatNumber(kind.alerts)}</td>
          <td>{rateOf(kind)}</td>
        </tr>
      ))}
    </Table>
  );
}

function WaitsRow({ name, waits }: { name: string; waits: Waits }) {
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>{formatWait(waits.median)}</td>
      <td>{formatWait(waits.ninthDecile)}</td>
      <td>{formatWait(waits.longest)}</td>
      <td class="prose">{sayCounts(waits)}</td>
    </tr>
  );
}

export function ResponseTimes({
  figures,
  to,
}: {
  figures: Figures;
  to: "toAcknowledge" | "toClose";
}) {
  const label = to === "toClose" ? "Time to close" : "Time to acknowledge";
  return (
    <div class="stack tight">
      <h3>{label}</h3>
      <Table label={label} columns={["Severity", "Median", "9 in 10 within", "Longest", "Alerts"]}>
        {figures.responseTimes.map((times, index) => (
          <WaitsRow
            name={index ? inWords(times.severity, "ALERT_SEVERITY_") : "All"}
            waits={times[to]!}
          />
        ))}
      </Table>
    </div>
  );
}

export function Outcomes({ outcomes, alerts }: Figures) {
  return (
    <Table label="Outcomes" columns={["Outcome", "Alerts", "Share"]}>
      {outcomes.map((row) => (
        <tr>
          <th scope="row">
            {row.outcome === "ALERT_OUTCOME_UNSPECIFIED"
              ? "None given"
              : sayOutcome(row.outcome, row.reason)}
          </th>
          <td>{formatNumber(row.alerts)}</td>
          <td>{percent(row.alerts / alerts)}</td>
        </tr>
      ))}
    </Table>
  );
}

export function NoisiestHomes({ homes, month }: { homes: Home[]; month: string }) {
  return (
    <Table
      label="Noisiest homes"
      columns={["Resident", "Team", "Alerts", "False alarms", "Commonest"]}
    >
      {homes.map((home) => (
        <tr>
          <th scope="row">
            <a href={link(["alerts"], { resident: home.resident, ...datesOf(month) })}>
              {nameOf(home)}
            </a>
          </th>
          <td>{home.team || "–"}</td>
          <td>{formatNumber(home.alerts)}</td>
          <td>{formatNumber(home.falseAlarms)}</td>
          <td class="prose">{home.commonestKind}</td>
        </tr>
      ))}
    </Table>
  );
}

export function LeastSeenHomes({ homes }: { homes: Home[] }) {
  return (
    <Table label="Least seen homes" columns={["Resident", "Team", "Hours not seen", "Hours seen"]}>
      {homes.map((home) => (
        <tr>
          <th scope="row">
            <a href={residentLink(home.resident)}>{nameOf(home)}</a>
          </th>
          <td>{home.team || "–"}</td>
          <td>{formatNumber(home.monitoredHours - home.seenHours)}</td>
          <td>{seenShareOf(home)}</td>
        </tr>
      ))}
    </Table>
  );
}
