// Importing a file, after a preview of how it is read.
import { useState } from "preact/hooks";
import { upload } from "../api/client";
import { useAction, useQuery } from "../api/query";
import { useCaller } from "../api/session";
import type { ImportReport } from "../api/types";
import { formatTime } from "../text/times";
import { count, formatNumber, inWords } from "../text/values";
import { Field, Options, valuesOf, ZoneField } from "../ui/forms";
import { Card, Loaded, Note, Problem, Table } from "../ui/layout";
import { residentLink } from "../ui/route";
import { Imports } from "./imports";

interface Choice {
  file: File;
  options: Record<string, string>;
}

/** An archive or a fleet's export may hold thousands of each. */
const mostShown = 20;

/** The options of `hearth import` that the form has, with their labels there. */
const optionLabels: Record<string, string> = {
  timezone: "The home’s time zone",
  "as-resident": "Resident’s id",
  "date-order": "Order of dates",
  columns: "Columns",
  encoding: "Encoding",
  "skip-unreadable": "Skip unreadable rows",
};

/** The server's advice names options, which here are fields. */
function withFieldNames(advice: string) {
  return advice
    .replace(/(?<=as in )--[a-z-]+ /g, "")
    .replace(/--([a-z-]+)/g, (option, name: string) =>
      optionLabels[name] ? `“${optionLabels[name]}”` : option,
    );
}

function hasNoZone({ timezoneSource }: ImportReport["residents"][number]) {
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
  const { id, timezone, firstEventTime, lastEventTime } = resident;
  const assumed = hasNoZone(resident);
  return (
    <div class="stack tight">
      <div>
        <h3>
          {id}{" "}
          <span class="badge grey">{resident.isNew ? "New resident" : "Already in Hearth"}</span>
        </h3>
        <p class="hint">
          {count(resident.events, "event")}
          {firstEventTime &&
            `, from ${formatTime(firstEventTime, timezone)} to ${formatTime(lastEventTime!, timezone)}`}{" "}
          · {assumed ? "no time zone given" : timezone}
        </p>
      </div>
      <Table label={`Sensors of ${id}`} columns={["Sensor", "Room", "Kind", "Activations"]}>
        {resident.sensors.map(({ sensor, activations }) => (
          <tr>
            <th scope="row">{sensor!.name}</th>
            <td>{sensor!.room || <span class="badge amber">To be named after the import</span>}</td>
            <td>{inWords(sensor!.kind, "SENSOR_KIND_")}</td>
            <td>{formatNumber(activations)}</td>
          </tr>
        ))}
      </Table>
    </div>
  );
}

function FirstEvents({ report }: { report: ImportReport }) {
  const zoneOf = (id: string) =>
    report.residents.find((resident) => resident.id === id)?.timezone ?? "UTC";
  return (
    <details>
      <summary>The first {count(report.firstEvents.length, "event")}</summary>
      <Table label="The first events" columns={["Resident", "Time", "Sensor", "Value"]}>
        {report.firstEvents.map((event) => (
          <tr>
            <td>{event.resident}</td>
            <td>{formatTime(event.time!, zoneOf(event.resident))}</td>
            <td>{event.sensor}</td>
            <td>{inWords(event.value, "EVENT_VALUE_")}</td>
          </tr>
        ))}
      </Table>
    </details>
  );
}

function Imported({ report }: { report: ImportReport }) {
  return (
    <Card title="Imported">
      <p role="status">
        {count(report.stored, "new event")} stored
        {+report.repeated > 0 && `, and ${formatNumber(report.repeated)} that Hearth had already`}.
      </p>
      <p class="tools">
        {report.residents.slice(0, mostShown).map(({ id, sensors }) => {
          const unplaced = sensors.some(({ sensor }) => !sensor!.room);
          return (
            <a class="button" href={residentLink(id, unplaced ? "sensors" : "")}>
              {unplaced ? `Name the rooms of ${id}` : `Open ${id}`}
            </a>
          );
        })}
      </p>
    </Card>
  );
}

/** Why the import cannot go ahead, if it cannot. */
function obstacleIn({ residents, refusal }: ImportReport, teams: string[]) {
  const unknown = residents.find((resident) => resident.isNew);
  if (unknown && teams.length) {
    return `Your teams have no resident with the id “${unknown.id}”. Add the resident first, then give their id above.`;
  }
  if (residents.some(hasNoZone))
    return "Choose the home’s time zone above: the file does not give one.";
  return withFieldNames(refusal);
}

function Preview({ file, options }: Choice) {
  const query = useQuery(options, () =>
    upload(file, { ...options, "dry-run": "1" }).catch((error: Error) => {
      throw new Error(withFieldNames(error.message));
    }),
  );
  const { teams } = useCaller();
  const obstacle = query.data && obstacleIn(query.data, teams);
  const action = useAction();
  const [imported, setImported] = useState<ImportReport>();
  if (imported) return <Imported report={imported} />;
  return (
    <Card title="How it would be read" hint="Nothing has been stored yet.">
      <Loaded query={query}>
        {({ files, residents, notes }) => (
          <>
            {obstacle && <Problem>{obstacle}</Problem>}
            {notes.map((note) => (
              <Note>{withFieldNames(note)}</Note>
            ))}
            {files.slice(0, mostShown).map((each) => (
              <FileReading file={each} />
            ))}
            {residents.slice(0, mostShown).map((each) => (
              <ResidentReading resident={each} />
            ))}
            {Math.max(files.length, residents.length) > mostShown && (
              <p class="hint">
                In all, {count(files.length, "file")} and {count(residents.length, "resident")}. The
                first {mostShown} are shown.
              </p>
            )}
            <FirstEvents report={query.data!} />
            {action.error && <Problem>{action.error.message}</Problem>}
            <div class="tools">
              <button
                class="primary"
                disabled={!!obstacle || action.busy}
                onClick={() => action.run(async () => setImported(await upload(file, options)))}
              >
                {action.busy ? "Importing…" : "Import"}
              </button>
              {obstacle && <span class="hint">First put right what is marked above.</span>}
            </div>
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function Upload() {
  const [choice, setChoice] = useState<Choice & { serial: number }>();
  const choose = (form: HTMLFormElement) => {
    const file = form.querySelector<HTMLInputElement>("[type=file]")!.files?.[0];
    const values = valuesOf(form);
    const names = Object.keys(optionLabels);
    const options = Object.fromEntries(names.map((name) => [name, values(name).trim()]));
    setChoice(file && { file, options, serial: (choice?.serial ?? 0) + 1 });
  };
  return (
    <>
      <Card
        title="Upload a file of sensor events"
        hint="CSV, a Home Assistant history, TIHM, CASAS or JSON Lines, compressed or not. An upload is history: it alerts nobody."
      >
        <form
          class="stack"
          onChange={(event) => choose(event.currentTarget)}
          onSubmit={(event) => event.preventDefault()}
        >
          <Field label="File">
            <input type="file" />
          </Field>
          <div class="fields">
            <ZoneField none="As the file or Hearth has it" />
            <Field
              label="Resident’s id"
              hint="For a file that names nobody. By default, the file’s name."
            >
              <input name="as-resident" />
            </Field>
          </div>
          <details>
            <summary>If the file is misread</summary>
            <div class="fields">
              <Field label="Order of dates">
                <select name="date-order">
                  <Options
                    choices={[
                      ["", "Work it out"],
                      ["dmy", "Day, month, year"],
                      ["mdy", "Month, day, year"],
                      ["ymd", "Year, month, day"],
                    ]}
                  />
                </select>
              </Field>
              <Field label="Columns" hint="Such as time=When,location=Where">
                <input name="columns" />
              </Field>
              <Field label="Encoding" hint="Such as windows-1252">
                <input name="encoding" />
              </Field>
              <label class="inline">
                <input type="checkbox" name="skip-unreadable" value="1" /> Skip unreadable rows
              </label>
            </div>
          </details>
        </form>
      </Card>
      {choice && <Preview key={choice.serial} {...choice} />}
      <Imports />
    </>
  );
}
