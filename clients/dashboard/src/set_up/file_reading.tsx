// How an uploaded file is read: its columns, residents, sensors and first events.
import type { ImportReport } from "../api/types";
import { roleName } from "../resident/sensor_roles";
import { formatTime } from "../text/times";
import { count, formatNumber, nameOf } from "../text/values";
import { Table } from "../ui/layout";

/** An archive or a fleet's export may hold thousands of each. */
export const mostShown = 20;

const valueWords: Record<string, string> = {
  EVENT_VALUE_INACTIVE: "Stopped or closed",
  EVENT_VALUE_HEARTBEAT: "Still working",
  EVENT_VALUE_READING: "A reading",
};

export function hasNoZone({ timezoneSource }: ImportReport["residents"][number]) {
  return timezoneSource === "TIMEZONE_SOURCE_ASSUMED";
}

function FileReading({ file }: { file: ImportReport["files"][number] }) {
  return (
    <div>
      <h3>
        {file.name}: {count(file.events, "event")}, read as {file.format}
      </h3>
      <ul class="sentences">
        {file.columns.length > 0 && <li>Columns: {file.columns.join(", ")}</li>}
        {file.unusedColumns.length > 0 && <li>Not used: {file.unusedColumns.join(", ")}</li>}
        {file.skipped.map((rows) => (
          <li>
            {count(rows.count, "row")} skipped, from line {rows.firstLine}: {rows.reason}
          </li>
        ))}
        {+file.unreadableCount > 0 && (
          <li>
            <strong>{count(file.unreadableCount, "row")} could not be read</strong>
            {file.unreadable.slice(0, 5).map((row) => (
              <p class="hint">
                Line {row.line}: {row.reason}
              </p>
            ))}
          </li>
        )}
      </ul>
    </div>
  );
}

function ResidentReading({ resident }: { resident: ImportReport["residents"][number] }) {
  const name = nameOf(resident);
  const { timezone, firstEventTime, lastEventTime } = resident;
  const assumed = hasNoZone(resident);
  return (
    <div class="stack tight">
      <div>
        <h3>
          {name}{" "}
          <span class="badge grey">{resident.isNew ? "New resident" : "Already in Hearth"}</span>
        </h3>
        <p class="hint">
          {count(resident.events, "event")}
          {firstEventTime &&
            `, from ${formatTime(firstEventTime, timezone)} to ${formatTime(lastEventTime!, timezone)}`}{" "}
          · {assumed ? "no time zone given" : timezone}
        </p>
      </div>
      <Table label={`Sensors of ${name}`} columns={["Sensor", "Room", "Kind", "Movements"]}>
        {resident.sensors.map(({ sensor, activations }) => (
          <tr>
            <th scope="row">{sensor!.name}</th>
            <td>{sensor!.room || <span class="badge amber">To be named after the import</span>}</td>
            <td>{roleName(sensor!)}</td>
            <td>{formatNumber(activations)}</td>
          </tr>
        ))}
      </Table>
    </div>
  );
}

function FirstEvents({ report }: { report: ImportReport }) {
  const residentOf = (id: string) => report.residents.find((resident) => resident.id === id)!;
  return (
    <details>
      <summary>The first {count(report.firstEvents.length, "event")}</summary>
      <Table label="The first events" columns={["Resident", "Time", "Sensor", "What it said"]}>
        {report.firstEvents.map((event) => (
          <tr>
            <td>{nameOf(residentOf(event.resident))}</td>
            <td>{formatTime(event.time!, residentOf(event.resident).timezone)}</td>
            <td>{event.sensor}</td>
            <td>{valueWords[event.value] ?? "Set off"}</td>
          </tr>
        ))}
      </Table>
    </details>
  );
}

export function Reading({ report }: { report: ImportReport }) {
  const { files, residents } = report;
  return (
    <>
      {files.slice(0, mostShown).map((each) => (
        <FileReading file={each} />
      ))}
      {residents.slice(0, mostShown).map((each) => (
        <ResidentReading resident={each} />
      ))}
      {Math.max(files.length, residents.length) > mostShown && (
        <p class="hint">
          In all, {count(files.length, "file")} and {count(residents.length, "resident")}. The first{" "}
          {mostShown} are shown.
        </p>
      )}
      {report.firstEvents.length > 0 && <FirstEvents report={report} />}
    </>
  );
}
