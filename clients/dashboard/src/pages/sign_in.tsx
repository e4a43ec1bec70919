import { useState } from "preact/hooks";
import { signIn } from "../api/sign_in";
import { Field, Form } from "../ui/forms";
import { Problem } from "../ui/layout";
import { useTitle } from "../ui/route";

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

export function SignInPage({ problem }: { problem?: string }) {
  useTitle("Sign in");
  const [withToken, setWithToken] = useState(false);
  return (
    <main class="stack sign-in">
      <img src="icon.svg" alt="" width="48" height="48" />
      <h1>Sign in to Hearth</h1>
      {problem && <Problem>{problem}</Problem>}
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
    </main>
  );
}
