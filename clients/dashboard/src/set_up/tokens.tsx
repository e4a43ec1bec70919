// Tokens for the people who sign in, and for the hubs that send events.
import { useState } from "preact/hooks";
import { call, pages } from "../api/client";
import { useAction, useQuery } from "../api/query";
import { useCaller } from "../api/session";
import type { Answer, Token } from "../api/types";
import { TeamBoxes } from "../people/lists";
import { browserZone, formatIn } from "../text/times";
import { Failure, Field, Form, Options, type Values } from "../ui/forms";
import { Card, Loaded, Note, Table } from "../ui/layout";
import { useResidentChoices } from "../ui/resident_choice";

const roles: Partial<Record<Token["role"], [name: string, may: string]>> = {
  ROLE_COORDINATOR: ["Coordinator", "Works alerts and edits residents."],
  ROLE_VIEWER: ["Viewer", "Reads, and changes nothing."],
  ROLE_ADMINISTRATOR: ["Administrator", "May do everything."],
  ROLE_DEVICE: ["Hub", "Sends one home’s events, and reads nothing."],
};

const hasTeams = (role: Token["role"]) => role === "ROLE_COORDINATOR" || role === "ROLE_VIEWER";

function TeamFields({ token }: { token?: Token }) {
  return (
    <TeamBoxes legend="Whose residents they see" initial={token?.teams}>
      <label class="inline">
        <input type="checkbox" name="allTeams" defaultChecked={token?.allTeams} /> Everyone’s
      </label>
    </TeamBoxes>
  );
}

function teamsOf(values: Values) {
  const allTeams = !!values("allTeams");
  return { allTeams, teams: allTeams ? [] : values.all("teams") };
}

function HomeField() {
  const query = useResidentChoices();
  return (
    <Field label="Whose home" hint={query.error?.message}>
      <select name="resident" required>
        <Options choices={[["", "Choose…"], ...(query.data ?? [])]} />
      </select>
    </Field>
  );
}

function MadeToken({ token, secret }: Answer<"CreateToken">) {
  return (
    <Note>
      <p role="status">
        Copy the token for {token!.name} now, as it cannot be shown again: <code>{secret}</code>
      </p>
      {token!.role === "ROLE_DEVICE" && (
        <p>
          Have the hub call this address, with the sensor’s name, whenever a sensor fires:{" "}
          <code>
            {new URL("hooks/events", location.href).href}?token={secret}
            &sensor=Kitchen+Motion&value=on
          </code>
        </p>
      )}
    </Note>
  );
}

function NewToken() {
  const [role, setRole] = useState<Token["role"]>("ROLE_COORDINATOR");
  const [made, setMade] = useState<Answer<"CreateToken">>();
  const make = async (values: Values) => {
    const token = { name: values("name").trim(), role, resident: values("resident") };
    setMade(await call("CreateToken", { token: { ...token, ...teamsOf(values) } }));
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
            <select
              name="role"
              onChange={(event) => setRole(event.currentTarget.value as Token["role"])}
            >
              <Options choices={Object.entries(roles).map(([value, [name]]) => [value, name])} />
            </select>
          </Field>
          {role === "ROLE_DEVICE" && <HomeField />}
        </div>
        {hasTeams(role) && <TeamFields />}
      </Form>
      {made && <MadeToken {...made} />}
    </Card>
  );
}

function Account({ token }: { token: Token }) {
  const { name } = token;
  return (
    <div class="stack">
      {hasTeams(token.role) && (
        <Form
          id={`teams of ${name}`}
          submit="Save their teams"
          done="Saved."
          onSubmit={(values) => call("SetTokenTeams", { name, ...teamsOf(values) })}
        >
          <TeamFields token={token} />
        </Form>
      )}
      <Form
        submit="Set their password"
        done={`Set. Give it to ${name}, who can then choose their own.`}
        clears
        onSubmit={(values) => call("SetPassword", { name, password: values("password") })}
      >
        <div class="fields">
          <Field
            label={`A new password for ${name}`}
            hint="If they have forgotten theirs. 12 characters or more. It signs them out everywhere."
          >
            <input name="password" autocomplete="off" minLength={12} required />
          </Field>
        </div>
      </Form>
    </div>
  );
}

function TokenRow({ token }: { token: Token }) {
  const { name, role, resident, teams, createTime } = token;
  const caller = useCaller();
  const [isOpen, setOpen] = useState(false);
  const action = useAction();
  const revoke = () => {
    if (confirm(`Revoke the token of ${name}? It stops working at once.`))
      action.run(() => call("RevokeToken", { name }));
  };
  return (
    <>
      <tr>
        <th scope="row">{name}</th>
        <td>
          {roles[role]?.[0]}
          {resident && ` of ${resident}`}
        </td>
        <td class="prose">{role === "ROLE_DEVICE" ? "Nobody" : teams.join(", ") || "Everyone"}</td>
        <td>{createTime && formatIn(createTime, browserZone, "date")}</td>
        <td>
          {name === caller.name ? (
            <span class="hint">This is you</span>
          ) : (
            <div class="tools">
              {role !== "ROLE_DEVICE" && (
                <button
                  class="plain"
                  aria-label={`Change ${name}`}
                  aria-expanded={isOpen}
                  onClick={() => setOpen(!isOpen)}
                >
                  Change
                </button>
              )}
              <button class="plain" aria-label={`Revoke ${name}`} onClick={revoke}>
                Revoke
              </button>
            </div>
          )}
        </td>
      </tr>
      {(isOpen || action.error) && (
        <tr>
          <td class="prose" colSpan={5}>
            <Failure error={action.error} />
            {isOpen && <Account token={token} />}
          </td>
        </tr>
      )}
    </>
  );
}

export function Tokens() {
  const query = useQuery("tokens", (signal) => pages("ListTokens", { pageSize: 1000 }, signal), {
    live: true,
  });
  return (
    <>
      <NewToken />
      <Card title="Tokens in use">
        <Loaded query={query}>
          {(answers) => (
            <Table label="Tokens" columns={["Name", "Role", "Sees", "Made", "Action"]}>
              {answers
                .flatMap((answer) => answer.tokens)
                .map((token) => (
                  <TokenRow key={token.name} token={token} />
                ))}
            </Table>
          )}
        </Loaded>
      </Card>
    </>
  );
}
