import { useCaller } from "../api/session";
import type { Resident } from "../api/types";
import { Field, Options, type Values, ZoneField } from "./forms";

/** The details that are given when a resident is added, and can be changed later. */
export function ResidentFields({ resident }: { resident?: Resident }) {
  const { teams } = useCaller();
  return (
    <>
      <Field label="Name">
        <input name="displayName" required={!resident} defaultValue={resident?.displayName} />
      </Field>
      <Field label="Care team">
        {teams.length ? (
          <select name="team">
            <Options choices={teams.map((team) => [team, team])} initial={resident?.team} />
          </select>
        ) : (
          <input name="team" defaultValue={resident?.team} />
        )}
      </Field>
      <ZoneField initial={resident?.timezone} />
    </>
  );
}

export function detailsOf(values: Values) {
  return {
    displayName: values("displayName").trim(),
    team: values("team").trim(),
    timezone: values("timezone"),
  };
}
