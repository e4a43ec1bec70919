// The list of teams, and adding, merging and removing them.
import { call } from "../api/client";
import { useCaller } from "../api/session";
import type { TeamSummary } from "../api/types";
import { count } from "../text/values";
import { Field, Form, Options, type Values, ZoneField } from "../ui/forms";
import { Card, Note, Table } from "../ui/layout";
import { link } from "../ui/route";
import { choicesOf } from "./lists";
import { gapInWords } from "./rota_gaps";

function AddTeam({ names }: { names: string[] }) {
  const add = async (values: Values) => {
    const name = values("name").trim();
    const taken = names.find((each) => !each.localeCompare(name, "en", { sensitivity: "accent" }));
    if (taken) throw new Error(`There is a team “${taken}” already.`);
    await call("SetTeam", { team: { name, timezone: values("timezone") } });
  };
  return (
    <Card title="Add a team">
      <Form submit="Add the team" done="Added." clears onSubmit={add}>
        <div class="fields">
          <Field label="Name">
            <input name="name" required />
          </Field>
          <ZoneField label="The team’s time zone" />
        </div>
      </Form>
    </Card>
  );
}

function RemoveTeam({ names }: { names: string[] }) {
  const remove = async (values: Values) => {
    const request = { name: values("name"), mergeInto: values("into") };
    const moving = await call("DeleteTeam", { ...request, preview: true });
    const question = request.mergeInto
      ? `Move ${count(moving.residents.length, "resident")} and ${moving.staff.length} staff from ${request.name} to ${request.mergeInto}? These will see more residents: ${moving.tokensThatSeeMore.join(", ") || "nobody"}.`
      : `Remove ${request.name}?`;
    if (!confirm(question)) throw new Error("Nothing was changed.");
    await call("DeleteTeam", request);
  };
  return (
    <Card title="Merge or remove a team" hint="You are shown what would change, and asked first.">
      <Form submit="Go on" done="Done." onSubmit={remove}>
        <div class="fields">
          <Field label="The team that goes">
            <select name="name">
              <Options choices={choicesOf(names)} />
            </select>
          </Field>
          <Field label="Its people move to">
            <select name="into">
              <Options choices={choicesOf(names, "No team: it is empty")} />
            </select>
          </Field>
        </div>
      </Form>
    </Card>
  );
}

export function Teams({ teams }: { teams: TeamSummary[] }) {
  const caller = useCaller();
  const names = teams.map((team) => team.name);
  return (
    <>
      {teams
        .filter(({ name, speltAlike }) => speltAlike.some((other) => other < name))
        .map(({ name, speltAlike }) => (
          <Note key={name}>
            “{name}” and “{speltAlike[0]}” are separate teams, until an administrator merges them.
          </Note>
        ))}
      {teams.length > 0 && (
        <Card title="Teams">
          <Table label="Teams" columns={["Team", "Residents", "On duty", "Gaps"]}>
            {teams.map((team) => (
              <tr key={team.name}>
                <th scope="row">
                  <a href={link(["rota"], { team: team.name })}>{team.name}</a>
                </th>
                <td>{team.residents}</td>
                <td>{team.onDuty.join(", ") || "Nobody"}</td>
                <td class="prose">
                  {team.hasRota
                    ? gapInWords(team) || "None in the next two weeks."
                    : "It has no rota."}
                </td>
              </tr>
            ))}
          </Table>
        </Card>
      )}
      {caller.mayAct && !caller.teams.length && <AddTeam names={names} />}
      {caller.isAdministrator && teams.length > 0 && <RemoveTeam names={names} />}
    </>
  );
}
