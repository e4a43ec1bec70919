// Tokens for the people who sign in, and for the hubs that send events.
import { useState } from "preact/hooks";
import { call, pages } from "../api/client";
import { useAction, useCall, useQuery } from "../api/query";
import { useCaller } from "../api/session";
import type { Answer, Token } from "../api/types";
import { expiresSoon } from "../sign_in/expiry";
import { browserZone, formatIn, formatTime } from "../text/times";
import { Failure, Field, Form, Options, type Values } from "../ui/forms";
import { Card, Loaded, Note, Table } from "../ui/layout";
import { useResidentChoices } from "../ui/resident_choice";
import {
  Account,
  ExpiryField,
  expiryOf,
  hasTeams,
  ProgramBox,
  TeamFields,
  teamsOf,
} from "./account";

const roles: Partial<Record<Token["role"], [name: string, may: string]>> = {
  ROLE_COORDINATOR: ["Coordinator", "Works alerts and edits residents."],
  ROLE_VIEWER: ["Viewer", "Reads, and changes nothing."],
  ROLE_ADMINISTRATOR: ["Administrator", "May do everything."],
  ROLE_DEVICE: ["Hub", "Sends one home’s events, and reads nothing."],
};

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
    const token = {
      name: values("name").trim(),
      role,
      resident: values("resident"),
      expireTime: expiryOf(values),
      isProgram: !!values("isProgram"),
    };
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
          <ExpiryField />
        </div>
        {hasTeams(role) && <TeamFields />}
        {role !== "ROLE_DEVICE" && <ProgramBox />}
      </Form>
      {made && <MadeToken {...made} />}
    </Card>
  );
}

function SecondFactorPolicy() {
  const query = useCall("GetSignInPolicy", {}, { live: true });
  const save = (values: Values) =>
    call("SetSignInPolicy", { policy: { requiresSecondFactor: !!values("required") } });
  return (
    <Card
      title="Second factors"
      hint="Someone without one is signed out, and can then do nothing but set one up. Hubs and programs go on as before."
    >
      <Loaded query={query}>
        {({ requiresSecondFactor }) => (
          <Form id="policy" submit="Save" done="Saved." onSubmit={save}>
            <label class="inline">
              <input type="checkbox" name="required" defaultChecked={requiresSecondFactor} />{" "}
              Require one of every person
            </label>
          </Form>
        )}
      </Loaded>
    </Card>
  );
}

function waysIn({ issuer, isCutOff, isProgram, hasPassword, hasSecondFactor }: Token) {
  if (issuer) return isCutOff ? "Cut off" : "Provider";
  const first = hasPassword ? "Password" : "Token";
  return first + (hasSecondFactor ? " and code" : isProgram ? ", for a program" : "");
}

function Expiry({ time }: { time?: string }) {
  if (!time) return <>Never</>;
  const date = formatIn(time, browserZone, "date");
  if (!expiresSoon(time)) return <>{date}</>;
  return <strong>{Date.parse(time) < Date.now() ? `Expired ${date}` : date}</strong>;
}

function TokenRow({ token }: { token: Token }) {
  const { name, role, resident, teams, issuer, isCutOff, lastUseTime } = token;
  const caller = useCaller();
  const [isOpen, setOpen] = useState(false);
  const action = useAction();
  const revoke = () => {
    if (
      confirm(
        issuer
          ? `Cut ${name} off? They are signed out at once, and cannot sign in again.`
          : `Revoke the token of ${name}? It stops working at once.`,
      )
    )
      action.run(() => call("RevokeToken", { name }));
  };
  return (
    <>
      <tr>
        <th scope="row">{name}</th>
        <td>
          {roles[role]?.[0] ?? "None"}
          {resident && ` of ${resident}`}
        </td>
        <td class="prose">
          {role === "ROLE_ADMINISTRATOR" || token.allTeams
            ? "Everyone"
            : teams.join(", ") || "Nobody"}
        </td>
        <td class="prose">{waysIn(token)}</td>
        <td>{lastUseTime ? formatTime(lastUseTime, browserZone) : "No record"}</td>
        <td>
          <Expiry time={token.expireTime} />
        </td>
        <td>
          {name === caller.name ? (
            <span class="hint">This is you</span>
          ) : (
            <div class="tools">
              <button
                class="plain"
                aria-label={`Change ${name}`}
                aria-expanded={isOpen}
                onClick={() => setOpen(!isOpen)}
              >
                Change
              </button>
              {isCutOff ? (
                <button
                  class="plain"
                  aria-label={`Readmit ${name}`}
                  onClick={() => action.run(() => call("ReadmitPerson", { name }))}
                >
                  Readmit
                </button>
              ) : (
                <button class="plain" aria-label={`Revoke ${name}`} onClick={revoke}>
                  Revoke
                </button>
              )}
            </div>
          )}
        </td>
      </tr>
      {(isOpen || action.error) && (
        <tr>
          <td class="prose" colSpan={7}>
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
      <SecondFactorPolicy />
      <Card title="Tokens in use">
        <Loaded query={query}>
          {(answers) => (
            <Table
              label="Tokens"
              columns={["Name", "Role", "Sees", "Signs in by", "Last used", "Expires", "Action"]}
            >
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
