// Setting residents up from a spreadsheet, after a preview.
import { useState } from "preact/hooks";
import { upload } from "../api/client";
import { useAction, useQuery } from "../api/query";
import type { SheetReport } from "../api/types";
import { csvOf } from "../text/csv";
import { count } from "../text/values";
import { Failure, Field, valuesOf, ZoneField } from "../ui/forms";
import { Card, Loaded, Note, Problem, Table } from "../ui/layout";

/** A fleet's list may hold thousands. */
const mostShown = 200;

const headings =
  "id,name,team,address,phone,note,way in,hub token,contact,relation,contact phone,contact email,key holder,in chain";

function CsvLink({ name, rows, children }: { name: string; rows: string[][]; children: string }) {
  return (
    <a href={`data:text/csv;charset=utf-8,${encodeURIComponent(csvOf(rows))}`} download={name}>
      {children}
    </a>
  );
}

function Listing({ report: { residents, faults, unusedColumns } }: { report: SheetReport }) {
  const added = residents.filter((each) => each.isNew).length;
  const differing = residents.filter((each) => each.changes.length);
  return (
    <>
      {faults.length > 0 && (
        <Problem>
          <ul>
            {faults.slice(0, mostShown).map((fault) => (
              <li>{fault}</li>
            ))}
          </ul>
        </Problem>
      )}
      <p role="status">
        {added} new, {differing.length - added} changed, {residents.length - differing.length} the
        same.
        {differing.length > mostShown && ` The first ${mostShown} are shown.`}
        {unusedColumns.length > 0 && ` Columns not used: ${unusedColumns.join(", ")}.`}
      </p>
      {differing.length > 0 && (
        <Table label="Residents" columns={["Resident", "Team", "Phones", "Contacts", "Changes"]}>
          {differing.slice(0, mostShown).map(({ details, displayName, team, ...row }) => (
            <tr key={details!.resident}>
              <th scope="row">
                {displayName} <span class="hint">{details!.resident}</span>
              </th>
              <td>
                {team}
                {row.isNewTeam && " (new)"}
              </td>
              <td>{details!.phones.join(", ")}</td>
              <td class="prose">
                {details!.contacts.map(({ name, phones }) => (
                  <p>
                    {name} {phones.join(", ")}
                  </p>
                ))}
              </td>
              <td class="prose">
                {row.isNew
                  ? `New${row.hubToken && ", with a hub’s token"}`
                  : row.changes.join(", ")}
              </td>
            </tr>
          ))}
        </Table>
      )}
    </>
  );
}

interface Choice {
  file: File;
  options: Record<string, string>;
  serial: number;
}

function Preview({
  choice,
  onStored,
}: {
  choice: Choice;
  onStored: (report: SheetReport) => void;
}) {
  const send = (more = {}) =>
    upload<SheetReport>(choice.file, { ...choice.options, ...more }, "upload-residents");
  const query = useQuery(choice.serial, () => send({ "dry-run": "1" }));
  const action = useAction();
  return (
    <Card title="What would change" hint="Nothing is stored yet.">
      <Loaded query={query}>
        {(report) => (
          <>
            <Listing report={report} />
            <Failure error={action.error} />
            {!report.faults.length && report.residents.some((each) => each.changes.length) && (
              <div class="tools">
                <button
                  class="primary"
                  disabled={action.busy}
                  onClick={() => action.run(async () => onStored(await send()))}
                >
                  Store these changes
                </button>
              </div>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Stored({ report }: { report: SheetReport }) {
  const tokens = report.residents
    .filter((each) => each.hubSecret)
    .map((each) => [each.details!.resident, each.hubSecret]);
  return (
    <Card title={report.stored ? "Stored" : "Nothing was stored"}>
      {tokens.length > 0 && (
        <Note>
          <CsvLink name="hub-tokens.csv" rows={[["resident", "token"], ...tokens]}>
            {`Download ${count(tokens.length, "hub’s token", "hubs’ tokens")}`}
          </CsvLink>{" "}
          now: a token cannot be shown again.
        </Note>
      )}
      <Listing report={report} />
    </Card>
  );
}

export function Sheet() {
  const [choice, setChoice] = useState<Choice>();
  const [stored, setStored] = useState<SheetReport>();
  const choose = ({ currentTarget }: Event) => {
    const form = currentTarget as HTMLFormElement;
    const file = form.querySelector<HTMLInputElement>("[type=file]")!.files?.[0];
    const values = valuesOf(form);
    const options = { timezone: values("timezone"), encoding: values("encoding").trim() };
    setChoice(file && { file, options, serial: (choice?.serial ?? 0) + 1 });
  };
  const finish = (report: SheetReport) => {
    setChoice(undefined);
    setStored(report);
  };
  return (
    <>
      <Card
        title="Set residents up from a spreadsheet"
        hint="Save it as CSV, with a row for each contact. An empty cell changes nothing, and the same file again doubles nothing."
        tools={
          <CsvLink name="residents.csv" rows={[headings.split(",")]}>
            Download an empty one
          </CsvLink>
        }
      >
        <form
          class="stack"
          onChange={choose}
          onCancel={choose}
          onSubmit={(event) => event.preventDefault()}
        >
          <div class="fields">
            <ZoneField label="New residents’ time zone" />
            <Field label="Encoding" hint="If it is not UTF-8, such as windows-1252.">
              <input name="encoding" />
            </Field>
          </div>
          <Field label="File">
            <input type="file" />
          </Field>
        </form>
      </Card>
      {choice && <Preview choice={choice} onStored={finish} />}
      {stored && <Stored report={stored} />}
    </>
  );
}
