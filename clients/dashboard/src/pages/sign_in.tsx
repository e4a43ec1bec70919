import { signIn } from "../api/session";
import { Field, Form } from "../ui/forms";
import { Problem } from "../ui/layout";
import { useTitle } from "../ui/route";

export function SignInPage({ problem }: { problem: string }) {
  useTitle("Sign in");
  return (
    <main class="stack sign-in">
      <img src="icon.svg" alt="" width="48" height="48" />
      <h1>Sign in to Hearth</h1>
      <div class="card">
        <Form
          submit="Sign in"
          onSubmit={(values) => Promise.resolve(signIn(values("token").trim()))}
        >
          <Field label="Your token" hint="This browser remembers it until you sign out.">
            <input name="token" type="password" autocomplete="current-password" required />
          </Field>
          {problem && <Problem>{problem}</Problem>}
        </Form>
      </div>
      <p class="hint">
        Ask whoever runs Hearth for a token. If that is you, the first one is in{" "}
        <code>admin.token</code>, in the data directory.
      </p>
    </main>
  );
}
