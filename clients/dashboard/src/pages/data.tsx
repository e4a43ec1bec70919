// Daily measures and alerts as files, for a spreadsheet, a statistician or a care record.
import { exported } from "../api/client";
import { choicesOf, useTeams } from "../people/lists";
import { saveFile } from "../ui/download";
import { Field, Form, Options, type Values } from "../ui/forms";
import { Card } from "../ui/layout";
import { useResidentChoices } from "../ui/resident_choice";
import { useTitle } from "../ui/route";

function download(values: Values) {
  const [what, team, resident] = [values("what"), values("team"), values("resident")];
  const dates = { startDate: values("from"), endDate: values("to") };
  const name = [what, resident || team, dates.startDate, dates.endDate].filter(Boolean).join("_");
  if (what === "fhir") {
    if (!resident) throw new Error("A FHIR bundle is about one resident. Choose one.");
    return saveFile(`${name}.json`, exported("ExportFhirBundle", { resident, ...dates }));
  }
  const request = { team, residents: resident ? [resident] : [], ...dates };
  return saveFile(
    `${name}.csv`,
    exported(what === "alerts" ? "ExportAlerts" : "ExportMeasures", request),
  );
}

export function DataPage() {
  useTitle("Data");
  const teams = useTeams().data?.map((team) => team.name) ?? [];
  const residents = useResidentChoices().data ?? [];
  return (
    <>
      <h1>Data</h1>
      <Card
        title="Download"
        hint="Daily measures have a row for every resident and day, and what was not seen is empty, never zero. Each download is recorded in the audit trail."
      >
        <Form id="download" submit="Download" onSubmit={download}>
          <div class="fields">
            <Field label="What">
              <select name="what">
                <Options
                  choices={[
                    ["measures", "Daily measures (CSV)"],
                    ["alerts", "Alerts (CSV)"],
                    ["fhir", "Both, for one resident (FHIR R4)"],
                  ]}
                />
              </select>
            </Field>
            <Field label="Care team">
              <select name="team">
                <Options choices={choicesOf(teams, "All your teams")} />
              </select>
            </Field>
            <Field label="Resident">
              <select name="resident">
                <Options choices={[["", "Everyone"], ...residents]} />
              </select>
            </Field>
          </div>
          <div class="fields">
            <Field label="From" hint="Empty for the beginning.">
              <input name="from" type="date" min="1990-01-01" max="2199-12-31" />
            </Field>
            <Field label="To" hint="Empty for the latest day.">
              <input name="to" type="date" min="1990-01-01" max="2199-12-31" />
            </Field>
          </div>
        </Form>
      </Card>
    </>
  );
}
