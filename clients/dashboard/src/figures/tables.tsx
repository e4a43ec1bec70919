// The tables of the service's figures.
import type { ComponentChildren } from "preact";
import type { Answer, Figures } from "../api/types";
import { sayOutcome } from "../text/outcomes";
import { formatNumber, inWords, nameOf, percent } from "../text/values";
import { Table } from "../ui/layout";
import { formatWait, medianOf, rateOf, seenShareOf, type Waits } from "./words";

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
    "Half acknowledged in",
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
      <td class="prose">
        {formatNumber(waits.done)} done, {formatNumber(waits.endedFirst)} ended first,{" "}
        {formatNumber(waits.waiting)} waiting
      </td>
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
      <Table
        label={label}
        columns={["Severity", "Half within", "9 in 10 within", "Longest", "Alerts"]}
      >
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

export function Homes(props: { label: string; homes: Home[]; linkOf: (home: Home) => string }) {
  return (
    <Table
      label={props.label}
      columns={["Resident", "Team", "Alerts", "False alarms", "Commonest", "Hours seen"]}
    >
      {props.homes.map((home) => (
        <tr>
          <th scope="row">
            <a href={props.linkOf(home)}>{nameOf(home)}</a>
          </th>
          <td>{home.team || "–"}</td>
          <td>{formatNumber(home.alerts)}</td>
          <td>{formatNumber(home.falseAlarms)}</td>
          <td>{home.commonestKind || "–"}</td>
          <td>{seenShareOf(home)}</td>
        </tr>
      ))}
    </Table>
  );
}
