import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useAction, useQuery } from "../api/query";
import { type Credentials, type Session, session } from "../api/session";
import { goToProvider, providerLabel, signIn, signOut } from "../api/sign_in";
import { SignedOutAlarm } from "../follow_up/blind_alarm";
import { Failure, Field, Form } from "../ui/forms";
import { Problem } from "../ui/layout";
import { useTitle } from "../ui/route";
import { CodeField, Enrolment } from "./second_factor";

function Door({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <main class="stack sign-in">
      <img src="icon.svg" alt="" width="48" height="48" />
      <h1>{title}</h1>
      <p>Until you are in, this screen shows no alerts and sounds for none.</p>
      {children}
    </main>
  );
}

function WithProvider() {
  const { data: label } = useQuery("ways", providerLabel);
  const action = useAction();
  return label ? (
    <div class="card stack">
      <button class="primary" onClick={() => action.run(goToProvider)}>
        Sign in with {label}
      </button>
      <Failure error={action.error} />
    </div>
  ) : null;
}

function WithPassword() {
  return (
    <Form
      submit="Sign in"
      onSubmit={(values) => signIn({ name: values("name").trim(), password: values("password") })}
    >
      <Field label="Name">
        <input name="name" autocomplete="username" autocapitalize="none" required />
      </Field>
      <Field label="Password">
        <input name="password" type="password" autocomplete="current-password" required />
      </Field>
    </Form>
  );
}

function WithToken() {
  return (
    <Form submit="Sign in" onSubmit={(values) => signIn({ token: values("token").trim() })}>
      <Field
        label="Token"
        hint="Whoever runs Hearth gives you one. Theirs is in admin.token, in the data directory."
      >
        <input name="token" type="password" autocomplete="off" required />
      </Field>
    </Form>
  );
}

function FirstStep() {
  const [withToken, setWithToken] = useState(false);
  return (
    <>
      <WithProvider />
      <div class="card">{withToken ? <WithToken /> : <WithPassword />}</div>
      <p class="hint">
        {withToken ? "Have a password? " : "No password yet? "}
        <button class="plain" onClick={() => setWithToken(!withToken)}>
          {withToken ? "Use your password" : "Use a token"}
        </button>
      </p>
      <details>
        <summary>Forgotten your password?</summary>
        <p class="hint">
          Ask an administrator to give you a new one, under Set-up, People and hubs. If you are the
          administrator, sign in with your token, and choose one under Set-up.
        </p>
      </details>
    </>
  );
}

function CodeStep({ credentials }: { credentials: Credentials }) {
  return (
    <>
      <div class="card">
        <Form
          submit="Sign in"
          onSubmit={(values) => signIn(credentials, values("code"))}
          onCancel={() => session.set({ lostBy: session.value?.lostBy })}
        >
          <CodeField takesFocus />
        </Form>
      </div>
      <p class="hint">Lost your phone? Ask an administrator to reset your second factor.</p>
    </>
  );
}

export function SignInPage({ problem, awaitsCode, lostBy }: Session) {
  useTitle("Sign in");
  return (
    <>
      {lostBy && <SignedOutAlarm />}
      <Door title="Sign in to Hearth">
        {problem && <Problem>{problem}</Problem>}
        {awaitsCode ? <CodeStep credentials={awaitsCode} /> : <FirstStep />}
      </Door>
    </>
  );
}

/** All that someone may do who needs a second factor and has none. */
export function EnrolPage() {
  useTitle("Set up a second factor");
  const leaving = useAction();
  return (
    <Door title="Set up a second factor">
      <div class="card stack">
        <p>Everyone who signs in here needs one. It takes a minute, and your phone.</p>
        <Enrolment />
      </div>
      <p class="hint">
        <button class="plain" onClick={() => leaving.run(signOut)}>
          Sign out
        </button>
      </p>
      <Failure error={leaving.error} />
    </Door>
  );
}
