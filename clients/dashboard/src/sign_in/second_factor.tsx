// One's own authenticator app: setting it up, and giving it up.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import { useCaller } from "../api/session";
import { dropSecondFactor, finishEnrolment } from "../api/sign_in";
import type { Answer } from "../api/types";
import { Field, Form } from "../ui/forms";
import { Card } from "../ui/layout";

export function CodeField({ takesFocus = false }) {
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (takesFocus) input.current?.focus();
  }, [takesFocus]);
  return (
    <Field label="Code" hint="The six digits that your authenticator app shows for Hearth.">
      <input ref={input} name="code" inputMode="numeric" autocomplete="one-time-code" required />
    </Field>
  );
}

function QrCode({ rows }: { rows: string[] }) {
  const dark = rows.flatMap((row, y) =>
    [...row.matchAll(/#+/g)].map(({ 0: run, index }) => `M${index} ${y}h${run.length}v1H${index}z`),
  );
  return (
    <svg
      class="qr-code"
      role="img"
      aria-label="A QR code of the key below"
      viewBox={`0 0 ${rows.length} ${rows.length}`}
    >
      <path d={dark.join("")} />
    </svg>
  );
}

export function Enrolment() {
  const { hasPassword } = useCaller();
  const [begun, setBegun] = useState<Answer<"BeginEnrolment">>();
  if (begun) {
    return (
      <Form
        key="finish"
        submit="Turn it on"
        onSubmit={(values) => finishEnrolment(values("code"))}
        onCancel={() => setBegun(undefined)}
      >
        <p>Scan this with an authenticator app on your phone.</p>
        <QrCode rows={begun.qrRows} />
        <p>
          Or <a href={begun.uri}>open it in an app on this device</a>, or type in the key{" "}
          <code>{begun.secret.replace(/.{4}(?=.)/g, "$& ")}</code>
        </p>
        <div class="fields">
          <CodeField />
        </div>
      </Form>
    );
  }
  return (
    <Form
      submit="Set it up"
      onSubmit={async (values) =>
        setBegun(await call("BeginEnrolment", { password: values("password") }))
      }
    >
      {hasPassword && (
        <div class="fields">
          <Field label="Your password">
            <input name="password" type="password" autocomplete="current-password" required />
          </Field>
        </div>
      )}
    </Form>
  );
}

export function SecondFactor() {
  const { hasSecondFactor, isProgram } = useCaller();
  if (isProgram) {
    return (
      <Card title="Second factor">
        <p>
          This token is for programs, which cannot give a code. Make yourself one of your own under
          People and hubs.
        </p>
      </Card>
    );
  }
  return hasSecondFactor ? (
    <Card
      title="Your second factor is on"
      hint="To move it to another phone, turn it off, sign in again, and set it up there."
    >
      <Form
        submit="Turn it off and sign out"
        onSubmit={(values) => dropSecondFactor(values("code"))}
      >
        <div class="fields">
          <CodeField />
        </div>
      </Form>
    </Card>
  ) : (
    <Card
      title="Second factor"
      hint="With one, your password and your token work only together with a code from your phone. Any program that uses your token will stop."
    >
      <Enrolment />
    </Card>
  );
}
