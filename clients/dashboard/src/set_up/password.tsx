import { useCaller } from "../api/session";
import { changePassword } from "../api/sign_in";
import { Field, Form, type Values } from "../ui/forms";
import { Card } from "../ui/layout";

export function Password() {
  const { name, hasPassword, isAdministrator } = useCaller();
  const save = async (values: Values) => {
    const password = values("password");
    if (password !== values("again")) throw new Error("The two new passwords differ.");
    await changePassword(name, password, values("current"));
  };
  return (
    <Card
      title={hasPassword ? "Change your password" : "Choose a password"}
      hint={`You sign in with it and the name “${name}”. Saving it signs you out everywhere else.`}
    >
      <Form submit="Save the password" done="Saved." clears onSubmit={save}>
        <input autocomplete="username" value={name} hidden />
        <div class="fields">
          {hasPassword && !isAdministrator && (
            <Field label="Current password">
              <input name="current" type="password" autocomplete="current-password" required />
            </Field>
          )}
          <Field label="New password" hint="12 characters or more. A few words make a good one.">
            <input
              name="password"
              type="password"
              autocomplete="new-password"
              minLength={12}
              required
            />
          </Field>
          <Field label="The same again">
            <input name="again" type="password" autocomplete="new-password" required />
          </Field>
        </div>
      </Form>
    </Card>
  );
}
