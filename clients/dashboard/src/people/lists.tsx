// The lists from which teams, staff and assignees are chosen.
import type { ComponentChildren } from "preact";
import { pages } from "../api/client";
import { useCall, useQuery } from "../api/query";
import { useCaller } from "../api/session";
import type { Alert } from "../api/types";
import { type Choices, Field, Options } from "../ui/forms";

export function useTeams() {
  return useQuery(
    "teams",
    async (signal) =>
      (await pages("ListTeams", { pageSize: 1000 }, signal)).flatMap((page) => page.teams),
    { live: true },
  );
}

export function useStaff(team = "") {
  return useQuery(
    ["staff", team],
    async (signal) =>
      (await pages("ListStaff", { team, pageSize: 1000 }, signal)).flatMap((page) => page.staff),
    { live: true },
  );
}

/** Each name once, and with `none` as the label of no name. */
export function choicesOf(names: string[], none?: string): Choices {
  const named = [...new Set(names)].filter(Boolean).map((name) => [name, name] as const);
  return none ? [["", none], ...named] : named;
}

export function TeamField({ initial = "" }: { initial?: string }) {
  const { teams: own } = useCaller();
  const listed = useTeams().data?.map((team) => team.name) ?? [];
  return (
    <Field label="Care team" hint={own.length ? undefined : "Teams are added under Rota."}>
      <select name="team">
        <Options
          choices={own.length ? choicesOf(own) : choicesOf([initial, ...listed], "No team")}
          initial={initial}
        />
      </select>
    </Field>
  );
}

export function TeamBoxes({
  legend,
  initial = [],
  children,
}: {
  legend: string;
  initial?: string[];
  children?: ComponentChildren;
}) {
  const listed = useTeams().data?.map((team) => team.name) ?? [];
  return (
    <fieldset class="tools">
      <legend>{legend}</legend>
      {choicesOf([...initial, ...listed].sort()).map(([team]) => (
        <label key={team} class="inline">
          <input
            type="checkbox"
            name="teams"
            value={team}
            defaultChecked={initial.includes(team)}
          />{" "}
          {team}
        </label>
      ))}
      {children}
    </fieldset>
  );
}

export function AssigneeField({ alert }: { alert: Alert }) {
  const { name } = useCaller();
  const { data } = useCall("ListAssignees", { resident: alert.resident });
  const initial = alert.assignee || name;
  return (
    <Field label="Assign to">
      {data?.takesAnyName ? (
        <input name="assignee" defaultValue={initial} placeholder="Nobody" />
      ) : (
        <select name="assignee">
          <Options
            choices={choicesOf([initial, ...(data?.names ?? [])], "Nobody")}
            initial={initial}
          />
        </select>
      )}
    </Field>
  );
}
