// A resident's own address, phones, standing note and way in.
import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useCaller } from "../api/session";
import type { Details } from "../api/types";
import { Field, Form, type Values } from "../ui/forms";
import { Card } from "../ui/layout";
import { PhoneLinks, PhonesField, phonesOf } from "./phones";
import { WayIn } from "./way_in";

export function HomeDetails({ details }: { details: Details }) {
  const { mayAct } = useCaller();
  const [isEditing, setEditing] = useState(false);
  const { resident, etag, address, phones, note } = details;
  const save = async (values: Values) => {
    await call("UpdateDetails", {
      details: {
        resident,
        etag,
        address: values("address").trim(),
        phones: phonesOf(values),
        note: values("note").trim(),
      },
      updateMask: "address,phones,note",
    });
    setEditing(false);
  };
  return (
    <Card
      title="At home"
      tools={
        mayAct && !isEditing && <button onClick={() => setEditing(true)}>Edit the details</button>
      }
    >
      {isEditing ? (
        <Form
          id="at home"
          submit="Save the details"
          onSubmit={save}
          onCancel={() => setEditing(false)}
        >
          <Field label="Address">
            <textarea name="address" rows={3} defaultValue={address} />
          </Field>
          <PhonesField phones={phones} />
          <Field label="Standing note" hint="For anyone who rings or visits. Put no codes here.">
            <textarea name="note" rows={3} defaultValue={note} />
          </Field>
        </Form>
      ) : (
        <div class="stack tight">
          <p class="as-typed">{address || <span class="hint">No address is recorded.</span>}</p>
          <p class="tools">
            <PhoneLinks phones={phones} />
            {!phones.length && <span class="hint">No phone number is recorded.</span>}
          </p>
          {note && <p class="as-typed">{note}</p>}
        </div>
      )}
    </Card>
  );
}

export function WayInCard({ details: { resident, hasWayIn, etag } }: { details: Details }) {
  const save = (values: Values) => call("SetWayIn", { resident, wayIn: values("wayIn").trim() });
  return (
    <Card
      title="The way in"
      hint={hasWayIn ? "It is never put in a message." : "None is recorded."}
    >
      {hasWayIn && <WayIn key={etag} resident={resident} />}
      <details>
        <summary>{hasWayIn ? "Change it" : "Record it"}</summary>
        <Form submit="Save the way in" done="Saved." clears onSubmit={save}>
          <Field label="Where the key is, and any code" hint="Leave it empty to remove it.">
            <input name="wayIn" autocomplete="off" spellcheck={false} />
          </Field>
        </Form>
      </details>
    </Card>
  );
}
