import type { Resident } from "../api/types";
import { TeamField } from "../people/lists";
import { Field, type Values, ZoneField } from "./forms";

/** The details that are given when a resident is added, and can be changed later. */
export function ResidentFields({ resident }: { resident?: Resident }) {
  return (
    <>
      <Field label="Name">
        <input name="displayName" required={!resident} defaultValue={resident?.displayName} />
      </Field>
      <TeamField initial={resident?.team} />
      <ZoneField initial={resident?.timezone} />
    </>
  );
}

export function detailsOf(values: Values) {
  return {
    displayName: values("displayName").trim(),
    team: values("team"),
    timezone: values("timezone"),
  };
}
