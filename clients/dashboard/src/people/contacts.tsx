// A resident's tab of who can be reached about them.
import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useAction, useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Details, Question, Resident } from "../api/types";
import { ConsentRecord } from "../resident/consent";
import { Failure, Field, Form, type Values } from "../ui/forms";
import { Card, Empty, Loaded } from "../ui/layout";
import { HomeDetails, WayInCard } from "./home_details";
import { PhoneLinks, PhonesField, phonesOf } from "./phones";

type Contact = Details["contacts"][number];
type GivenContacts = NonNullable<Question<"UpdateDetails">["details"]>["contacts"];

function saveContacts({ resident, etag }: Details, contacts: GivenContacts) {
  return call("UpdateDetails", { details: { resident, etag, contacts }, updateMask: "contacts" });
}

function ContactForm(props: { details: Details; contact?: Contact; onClose: () => void }) {
  const { details, contact, onClose } = props;
  const save = async (values: Values) => {
    const given = {
      id: contact?.id,
      name: values("name"),
      relation: values("relation").trim(),
      phones: phonesOf(values),
      email: values("email"),
      holdsKey: !!values("holdsKey"),
      inChain: !!values("inChain"),
    };
    const others = details.contacts.map((each) => (each === contact ? given : each));
    await saveContacts(details, contact ? others : [...others, given]);
    onClose();
  };
  return (
    <Form
      id={`contact ${contact?.id ?? "to add"}`}
      submit="Save the contact"
      onSubmit={save}
      onCancel={onClose}
    >
      <div class="fields">
        <Field label="Name" hint={contact && "For another person, add a new contact."}>
          <input name="name" required defaultValue={contact?.name} />
        </Field>
        <Field label="Relation">
          <input name="relation" defaultValue={contact?.relation} />
        </Field>
        <PhonesField phones={contact?.phones} />
        <Field label="Email">
          <input name="email" type="email" defaultValue={contact?.email} />
        </Field>
      </div>
      <div class="tools">
        <label class="inline">
          <input type="checkbox" name="holdsKey" defaultChecked={contact?.holdsKey} /> Holds a key
        </label>
        <label class="inline">
          <input type="checkbox" name="inChain" defaultChecked={contact?.inChain} /> Ring if no
          staff answer
        </label>
      </div>
    </Form>
  );
}

function isAgreed(record: Details["askFirst"]) {
  return record.length > 0 && record.at(-1)!.state !== "CONSENT_STATE_WITHDRAWN";
}

function ContactSummary({ contact, place }: { contact: Contact; place: number }) {
  return (
    <div class="stack tight">
      <p class="tools">
        <strong>
          {place + 1}. {contact.name}
        </strong>
        <span class="hint">{contact.relation}</span>
        {contact.holdsKey && <span class="badge teal">Holds a key</span>}
        {contact.inChain && <span class="badge slate">Rung if no staff answer</span>}
        {isAgreed(contact.familyView) && <span class="badge grey">May see the family’s page</span>}
      </p>
      <p class="tools as-typed">
        <PhoneLinks phones={contact.phones} />
        {contact.email}
      </p>
    </div>
  );
}

function ContactList({ details, timezone }: { details: Details; timezone: string }) {
  const { mayAct } = useCaller();
  // A contact's id, or "new".
  const [edited, setEdited] = useState<string>();
  const action = useAction();
  const { resident, contacts } = details;
  const close = () => setEdited(undefined);
  const without = (contact: Contact) => contacts.filter((each) => each !== contact);
  const moveUp = (contact: Contact, place: number) => {
    const moved = without(contact);
    moved.splice(place - 1, 0, contact);
    action.run(() => saveContacts(details, moved));
  };
  const remove = (contact: Contact) => {
    if (confirm(`Remove ${contact.name}? Any access of theirs to the family’s page ends.`))
      action.run(() => saveContacts(details, without(contact)));
  };
  return (
    <Card
      title="Contacts"
      hint="In the order in which to try them."
      tools={mayAct && !edited && <button onClick={() => setEdited("new")}>Add a contact</button>}
    >
      <Failure error={action.error} />
      {!contacts.length && !edited && <Empty title="No contacts are recorded" />}
      <ol class="divided contacts">
        {contacts.map((contact, place) => (
          <li key={contact.id} class="stack tight">
            {edited === contact.id ? (
              <ContactForm details={details} contact={contact} onClose={close} />
            ) : (
              <div class="spread">
                <ContactSummary contact={contact} place={place} />
                {mayAct && (
                  <div class="tools">
                    {place > 0 && (
                      <button
                        class="plain"
                        aria-label={`Move up ${contact.name}`}
                        onClick={() => moveUp(contact, place)}
                      >
                        Move up
                      </button>
                    )}
                    <button
                      class="plain"
                      aria-label={`Edit ${contact.name}`}
                      onClick={() => setEdited(contact.id)}
                    >
                      Edit
                    </button>
                    <button
                      class="plain"
                      aria-label={`Remove ${contact.name}`}
                      onClick={() => remove(contact)}
                    >
                      Remove
                    </button>
                  </div>
                )}
              </div>
            )}
            <details>
              <summary>Consent to their seeing the family’s page</summary>
              <div class="stack">
                <ConsentRecord
                  id={contact.id}
                  consents={contact.familyView}
                  timezone={timezone}
                  onRecord={(consent) =>
                    call("RecordAgreement", { resident, familyView: contact.id, consent })
                  }
                />
              </div>
            </details>
          </li>
        ))}
        {edited === "new" && (
          <li>
            <ContactForm details={details} onClose={close} />
          </li>
        )}
      </ol>
    </Card>
  );
}

export function ContactsTab({ resident: { id, timezone } }: { resident: Resident }) {
  const { mayAct } = useCaller();
  const query = useCall("GetDetails", { resident: id }, { live: true });
  return (
    <Loaded query={query}>
      {(details) => (
        <div class="columns">
          <div class="stack">
            <HomeDetails details={details} />
            <ContactList details={details} timezone={timezone} />
          </div>
          <div class="stack">
            {mayAct && <WayInCard details={details} />}
            <Card
              title="Being asked first"
              hint={`${isAgreed(details.askFirst) ? "They have" : "They have not"} agreed to be asked if they are all right, before a silence becomes an alert.`}
            >
              <ConsentRecord
                id="ask first"
                consents={details.askFirst}
                timezone={timezone}
                onRecord={(consent) =>
                  call("RecordAgreement", { resident: id, askFirst: true, consent })
                }
              />
            </Card>
          </div>
        </div>
      )}
    </Loaded>
  );
}
