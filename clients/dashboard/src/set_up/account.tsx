// What an administrator can change about one token.
import { call } from "../api/client";
import type { Token } from "../api/types";
import { TeamBoxes } from "../people/lists";
import { browserZone, fromField, toField } from "../text/times";
import { Field, Form, type Values } from "../ui/forms";

export const hasTeams = (role: Token["role"]) =>
  role === "ROLE_COORDINATOR" || role === "ROLE_VIEWER";

export function TeamFields({ token }: { token?: Token }) {
  return (
    <TeamBoxes legend="Whose residents they see" initial={token?.teams}>
      <label class="inline">
        <input type="checkbox" name="allTeams" defaultChecked={token?.allTeams} /> Everyone’s
      </label>
    </TeamBoxes>
  );
}

export function teamsOf(values: Values) {
  const allTeams = !!values("allTeams");
  return { allTeams, teams: allTeams ? [] : values.all("teams") };
}

export function ExpiryField({ token }: { token?: Token }) {
  return (
    <Field label="Expires" hint="Leave it empty for never.">
      <input
        name="expires"
        type="datetime-local"
        defaultValue={toField(token?.expireTime, browserZone)}
      />
    </Field>
  );
}

export const expiryOf = (values: Values) => fromField(values("expires"), browserZone);

export function ProgramBox({ token }: { token?: Token }) {
  return (
    <label class="inline">
      <input type="checkbox" name="isProgram" defaultChecked={token?.isProgram} /> A program holds
      it, so it needs no second factor
    </label>
  );
}

function OwnSignIn({ token }: { token: Token }) {
  const { name } = token;
  return (
    <>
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

      {token.hasSecondFactor ? (
        <Form
          key="factor"
          submit="Reset their second factor"
          onSubmit={() => call("ResetSecondFactor", { name })}
        >
          <p class="hint">
            If they have lost their phone. First make sure that it is they who ask. It signs them
            out everywhere.
          </p>
        </Form>
      ) : (
        <Form
          key="holder"
          id={`holder of ${name}`}
          submit="Save who holds it"
          done="Saved."
          onSubmit={(values) => call("SetTokenHolder", { name, isProgram: !!values("isProgram") })}
        >
          <ProgramBox token={token} />
        </Form>
      )}
    </>
  );
}

export function Account({ token }: { token: Token }) {
  const { name, role, issuer, subject } = token;
  return (
    <div class="stack">
      {issuer ? (
        <p>
          Their role and teams come from {issuer}, which knows them as <code>{subject}</code>.
        </p>
      ) : (
        role !== "ROLE_DEVICE" && <OwnSignIn token={token} />
      )}
      <Form
        id={`expiry of ${name}`}
        submit="Save the expiry"
        done="Saved."
        onSubmit={(values) => call("SetTokenExpiry", { name, expireTime: expiryOf(values) })}
      >
        <div class="fields">
          <ExpiryField token={token} />
        </div>
      </Form>
    </div>
  );
}
