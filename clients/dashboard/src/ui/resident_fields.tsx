import type { Resident } from "../api/types";
import { Field, type Values, ZoneField } from "./forms";

/** The details that are given when a resident is added, and can be changed later. */
export function ResidentFields({ resident }: { resident?: Resident }) {
  return (
    <>
      <Field label="Name">
        <input name="displayName" defaultValue={resident?.displayName} />
      </Field>
      <Field label="Care team">
        <input name="team" defaultValue={resident?.team} />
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
