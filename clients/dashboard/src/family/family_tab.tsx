// A resident's tab for the team: who sees the family's page, and what they see.
import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useAction, useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Answer, Resident } from "../api/types";
import { formatTime } from "../text/times";
import { Failure } from "../ui/forms";
import { Card, Empty, Loaded, Note } from "../ui/layout";
import { residentLink } from "../ui/route";
import { ToldPlans } from "./told_plans";
import { FamilyView } from "./view";

type Contact = Answer<"GetDetails">["contacts"][number];
type Relative = Answer<"ListRelatives">["relatives"][number];

function sayAccess({ acceptTime, invitationExpireTime, morningMessage }: Relative, zone: string) {
  return [
    acceptTime && `Has had access since ${formatTime(acceptTime, zone)}.`,
    invitationExpireTime && `Invited until ${formatTime(invitationExpireTime, zone)}.`,
    morningMessage && `Has chosen a morning message at ${morningMessage.time}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function Access(props: { resident: Resident; contact: Contact; relative?: Relative }) {
  const { resident, contact, relative } = props;
  const { mayAct } = useCaller();
  const action = useAction();
  const [link, setLink] = useState("");
  const consent = contact.familyView.at(-1)?.state;
  const isAgreed = consent && consent !== "CONSENT_STATE_WITHDRAWN";
  const whom = { resident: resident.id, contact: contact.id };
  const invite = async () => {
    const invited = await call("InviteRelative", whom);
    setLink(new URL(invited.link.replace(/^\//, ""), location.href).href);
  };
  return (
    <li class="stack tight">
      <p>
        <strong>{contact.name}</strong>
        {contact.relation && `, ${contact.relation}`}
      </p>
      <p class="hint">
        {relative ? (
          sayAccess(relative, resident.timezone)
        ) : isAgreed ? (
          "The resident has agreed. They have no access until they are invited."
        ) : (
          <>
            They cannot be invited until the resident’s consent is recorded, under{" "}
            <a href={residentLink(resident.id, "contacts")}>Contacts</a>.
          </>
        )}
      </p>
      {mayAct && isAgreed && (
        <div class="tools" role="group" aria-label={contact.name}>
          <button onClick={() => action.run(invite)}>{relative ? "Invite again" : "Invite"}</button>
          {relative && (
            <button onClick={() => action.run(() => call("RemoveRelative", whom))}>
              End access
            </button>
          )}
        </div>
      )}
      {link && relative?.invitationExpireTime && (
        <Note>
          Give this link to {contact.name} alone. It works once, for 7 days, and is not shown again.{" "}
          <code>{link}</code>{" "}
          <button
            class="plain"
            onClick={() => action.run(() => navigator.clipboard.writeText(link))}
          >
            Copy it
          </button>
        </Note>
      )}
      <Failure error={action.error} />
    </li>
  );
}

export function FamilyTab({ resident }: { resident: Resident }) {
  const about = { resident: resident.id };
  const details = useCall("GetDetails", about, { live: true });
  const relatives = useCall("ListRelatives", about, { live: true });
  const preview = useCall("PreviewFamilyView", about, { live: true });
  return (
    <div class="columns">
      <div class="stack">
        <Card
          title="Who sees the family’s page"
          hint="Access ends at once if consent is withdrawn, or the contact is removed."
        >
          <Loaded query={details}>
            {({ contacts }) => (
              <Loaded query={relatives}>
                {(invited) =>
                  contacts.length ? (
                    <ul class="divided">
                      {contacts.map((contact) => (
                        <Access
                          key={contact.id}
                          resident={resident}
                          contact={contact}
                          relative={invited.relatives.find((each) => each.contact === contact.id)}
                        />
                      ))}
                    </ul>
                  ) : (
                    <Empty title="No contacts yet">
                      <a href={residentLink(resident.id, "contacts")}>Add one</a>
                    </Empty>
                  )
                }
              </Loaded>
            )}
          </Loaded>
        </Card>
        <ToldPlans resident={resident.id} />
      </div>
      <div class="stack">
        <h2>What they see</h2>
        <Loaded query={preview}>{(view) => <FamilyView view={view} />}</Loaded>
      </div>
    </div>
  );
}
