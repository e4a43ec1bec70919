// Importing a file, after a preview of how it is read.
import { useRef, useState } from "preact/hooks";
import { upload } from "../api/client";
import { useAction, useQuery } from "../api/query";
import { useCaller } from "../api/session";
import type { ImportReport } from "../api/types";
import { count, formatNumber, nameOf } from "../text/values";
import { type Choices, Failure, Field, Options, valuesOf, ZoneField } from "../ui/forms";
import { Card, Loaded, Note, Problem } from "../ui/layout";
import { useResidentChoices } from "../ui/resident_choice";
import { link, residentLink, useRoute } from "../ui/route";
import { hasNoZone, mostShown, Reading } from "./file_reading";
import { Imports } from "./imports";

interface Choice {
  file: File;
  options: Record<string, string>;
}

/** In place of a resident's id, which never has a slash. */
const asTheFileSays = "/";

/** The options of `hearth import` that the form has, with their labels there. */
const optionLabels: Record<string, string> = {
  into: "Whose file is it?",
  timezone: "The home’s time zone",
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

function send({ file, options }: Choice) {
  return upload(file, options).catch((error: Error) => {
    throw new Error(withFieldNames(error.message));
  });
}

function Imported({ report }: { report: ImportReport }) {
  return (
    <Card title="Imported">
      <p role="status">
        {count(report.stored, "new event")} stored
        {+report.repeated > 0 && `, and ${formatNumber(report.repeated)} that Hearth had already`}.
      </p>
      <p class="tools">
        {report.residents.slice(0, mostShown).map((resident) => {
          const unplaced = resident.sensors.some(({ sensor }) => !sensor!.room);
          return (
            <a class="button" href={residentLink(resident.id, unplaced ? "sensors" : "")}>
              {unplaced ? "Name the rooms of" : "Open"} {nameOf(resident)}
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
    return `Your teams have no resident with the id “${unknown.id}”. Choose whose file it is, above.`;
  }
  if (residents.some(hasNoZone))
    return "Choose the home’s time zone above: the file does not give one.";
  return withFieldNames(refusal);
}

function Preview({
  file,
  options,
  onImported,
}: Choice & { onImported: (report: ImportReport) => void }) {
  const query = useQuery(options, () => send({ file, options: { ...options, "dry-run": "1" } }));
  const { teams } = useCaller();
  const action = useAction();
  const store = () => action.run(async () => onImported(await send({ file, options })));
  return (
    <Card title="How it would be read" hint="Nothing has been stored yet.">
      <Loaded query={query}>
        {(report) => {
          const obstacle = obstacleIn(report, teams);
          const [first, second] = report.residents;
          const whose =
            first && !second ? nameOf(first) : count(report.residents.length, "resident");
          return (
            <>
              {obstacle && <Problem>{obstacle}</Problem>}
              {report.notes
                .map(withFieldNames)
                .map((note) =>
                  note.startsWith("Warning: ") ? <Problem>{note}</Problem> : <Note>{note}</Note>,
                )}
              <Reading report={report} />
              <Failure error={action.error} />
              <div class="tools">
                <button class="primary wraps" disabled={!!obstacle || action.busy} onClick={store}>
                  {action.busy ? "Importing…" : `Import for ${whose}`}
                </button>
                {obstacle && <span class="hint">First put right what is marked above.</span>}
              </div>
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

function UploadForm({
  residents,
  onChoose,
}: {
  residents: Choices;
  onChoose: (file: File | undefined, options: Choice["options"]) => void;
}) {
  const { resident = "" } = useRoute().parameters;
  const [whose, setWhose] = useState(resident);
  const form = useRef<HTMLFormElement>(null);
  const choose = () => {
    const values = valuesOf(form.current!);
    const options = Object.fromEntries(
      Object.keys(optionLabels).map((name) => [name, values(name).trim()]),
    );
    setWhose(values("into"));
    onChoose(form.current!.querySelector<HTMLInputElement>("[type=file]")!.files?.[0], options);
  };
  return (
    <form ref={form} class="stack" onChange={choose} onSubmit={(event) => event.preventDefault()}>
      <div class="fields">
        <Field label="Whose file is it?">
          <select name="into">
            <Options
              initial={whose}
              choices={[
                ["", "Choose a resident"],
                ...residents,
                [asTheFileSays, "Go by the ids in the file"],
              ]}
            />
          </select>
        </Field>
        {whose === asTheFileSays && <ZoneField none="As the file or Hearth has it" />}
      </div>
      <p class="hint">
        Not in the list? <a href={link(["set-up"])}>Add the resident</a> first.
      </p>
      <Field label="File">
        {/* Choosing the same file again, once it is corrected, is no change to a browser. */}
        <input type="file" onCancel={choose} />
      </Field>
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
  );
}

export function Upload() {
  const { change } = useRoute();
  const residents = useResidentChoices();
  const [choice, setChoice] = useState<Choice & { serial: number }>();
  const [imported, setImported] = useState<ImportReport>();
  const choose = (file: File | undefined, options: Choice["options"]) => {
    const serial = (choice?.serial ?? 0) + 1;
    setChoice(file && { file, options, serial });
  };
  // The next file is most likely someone else's, so it starts from an empty form.
  const finish = (report: ImportReport) => {
    change({ resident: "" });
    setChoice(undefined);
    setImported(report);
    residents.retry();
  };
  const into = choice?.options.into;
  return (
    <>
      <Card
        title="Upload a file of sensor events"
        hint="A spreadsheet saved as CSV, or a hub’s history, compressed or not. An upload is history: it alerts nobody."
      >
        <Loaded query={residents}>
          {(choices) => (
            <UploadForm key={imported?.importId} residents={choices} onChoose={choose} />
          )}
        </Loaded>
      </Card>
      {choice && !into && <Note>Choose whose file this is, above.</Note>}
      {choice && into && (
        <Preview
          key={choice.serial}
          file={choice.file}
          options={{ ...choice.options, into: into === asTheFileSays ? "" : into }}
          onImported={finish}
        />
      )}
      {imported && !choice && <Imported report={imported} />}
      <Imports />
    </>
  );
}
