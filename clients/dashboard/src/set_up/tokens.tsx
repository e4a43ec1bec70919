// Tokens for the people who sign in, and for the hubs that send events.
import { useState } from "preact/hooks";
import { call, pages } from "../api/client";
import { useAction, useCall, useQuery } from "../api/query";
import { useCaller } from "../api/session";
import type { Answer, Token } from "../api/types";
import { browserZone, formatIn } from "../text/times";
import { Field, Form, Options, type Values } from "../ui/forms";
import { Card, Loaded, Note, Problem, Table } from "../ui/layout";

const roles: Partial<Record<Token["role"], [name: string, may: string]>> = {
  ROLE_COORDINATOR: ["Coordinator", "Works alerts and edits residents."],
  ROLE_VIEWER: ["Viewer", "Reads, and changes nothing."],
  ROLE_ADMINISTRATOR: ["Administrator", "May do everything."],
  ROLE_DEVICE: ["Hub", "Sends one home’s events, and reads nothing."],
};

function TeamFields() {
  const teams = useCall("ListCaseload", { pageSize: 1 }).data?.teams ?? [];
  return (
    <fieldset class="tools">
      <legend>Whose residents they see</legend>
      {teams.map((team) => (
        <label key={team} class="inline">
          <input type="checkbox" name="teams" value={team} /> {team}
        </label>
      ))}
      <label class="inline">
        <input type="checkbox" name="allTeams" /> Everyone’s
      </label>
    </fieldset>
  );
}

function NewToken() {
  const [role, setRole] = useState<Token["role"]>("ROLE_COORDINATOR");
  const [made, setMade] = useState<Answer<"CreateToken">>();
  const make = async (values: Values) => {
    const allTeams = !!values("allTeams");
    const scope = {
      allTeams,
      teams: allTeams ? [] : values.all("teams"),
      resident: values("resident").trim(),
    };
    setMade(await call("CreateToken", { token: { name: values("name").trim(), role, ...scope } }));
    setRole("ROLE_COORDINATOR");
  };
  return (
    <Card
      title="Give a person or a hub a token"
      hint="Give each their own: its name is recorded with everything they do. A person signs in with it, and then chooses a password."
    >
      <Form submit="Make the token" clears onSubmit={make}>
        <div class="fields">
          <Field label="Name">
            <input name="name" required />
          </Field>
          <Field label="Role" hint={roles[role]?.[1]}>
            <select onChange={(event) => setRole(event.currentTarget.value as Token["role"])}>
              <Options
                choices={Object.entries(roles).map(([value, [name]]) => [value, name])}
                initial={role}
              />
            </select>
          </Field>
          {role === "ROLE_DEVICE" && (
            <Field label="Resident’s id">
              <input name="resident" required />
            </Field>
          )}
        </div>
        {(role === "ROLE_COORDINATOR" || role === "ROLE_VIEWER") && <TeamFields />}
      </Form>
      {made && (
        <Note>
          <p role="status">
            Copy the token for {made.token!.name} now, as it cannot be shown again:{" "}
            <code>{made.secret}</code>
          </p>
        </Note>
      )}
    </Card>
  );
}

export function Tokens() {
  const caller = useCaller();
  const query = useQuery("tokens", (signal) => pages("ListTokens", { pageSize: 1000 }, signal), {
    live: true,
  });
  const action = useAction();
  const revoke = (name: string) => {
    if (confirm(`Revoke the token of ${name}? It stops working at once.`))
      action.run(() => call("RevokeToken", { name }));
  };
  return (
    <>
      <NewToken />
      <Card title="Tokens in use">
        {action.error && <Problem>{action.error.message}</Problem>}
        <Loaded query={query}>
          {(answers) => (
            <Table label="Tokens" columns={["Name", "Role", "Sees", "Made", "Action"]}>
              {answers
                .flatMap((answer) => answer.tokens)
                .map(({ name, role, resident, teams, createTime }) => (
                  <tr key={name}>
                    <th scope="row">{name}</th>
                    <td>
                      {roles[role]?.[0]}
                      {resident && ` of ${resident}`}
                    </td>
                    <td class="prose">
                      {role === "ROLE_DEVICE" ? "Nobody" : teams.join(", ") || "Everyone"}
                    </td>
                    <td>{createTime && formatIn(createTime, browserZone, "date")}</td>
                    <td>
                      {name === caller.name ? (
                        <span class="hint">This is you</span>
                      ) : (
                        <button
                          class="plain"
                          aria-label={`Revoke ${name}`}
                          onClick={() => revoke(name)}
                        >
                          Revoke
                        </button>
                      )}
                    </td>
                  </tr>
                ))}
            </Table>
          )}
        </Loaded>
      </Card>
    </>
  );
}
