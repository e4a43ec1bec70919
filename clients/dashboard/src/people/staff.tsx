// Staff, and their ways of being reached.
import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useAction } from "../api/query";
import { useCaller } from "../api/session";
import type { StaffMember } from "../api/types";
import { Failure, Field, Form, type Values } from "../ui/forms";
import { Card, Empty, Loaded, Table } from "../ui/layout";
import { TeamBoxes, useStaff } from "./lists";
import { PhoneLinks } from "./phones";

function MemberForm({ member, onClose }: { member?: StaffMember; onClose: () => void }) {
  const { teams: own } = useCaller();
  const save = async (values: Values) => {
    const ntfyTopic = values("topic").trim();
    await call("SetStaffMember", {
      member: {
        name: member?.name ?? values("name"),
        etag: member?.etag ?? "0",
        teams: values.all("teams"),
        mobile: values("mobile").trim(),
        email: values("email"),
        ntfyTopic,
      },
      updateMask: `teams,mobile,email${ntfyTopic || values("noTopic") ? ",ntfyTopic" : ""}`,
    });
    onClose();
  };
  return (
    <Form id={`staff ${member?.name ?? ""}`} submit="Save" onSubmit={save} onCancel={onClose}>
      <div class="fields">
        {!member && (
          <Field label="Name" hint="If they sign in, the name of their token.">
            <input name="name" required />
          </Field>
        )}
        <Field label="Mobile">
          <input name="mobile" type="tel" defaultValue={member?.mobile} />
        </Field>
        <Field label="Email">
          <input name="email" type="email" defaultValue={member?.email} />
        </Field>
        <Field
          label="ntfy topic"
          hint={
            member?.hasNtfyTopic
              ? "Leave it empty to keep theirs."
              : "It is a secret, and is not shown again."
          }
        >
          <input name="topic" autocomplete="off" spellcheck={false} />
        </Field>
      </div>
      {member?.hasNtfyTopic && (
        <label class="inline">
          <input type="checkbox" name="noTopic" /> Remove their topic
        </label>
      )}
      <TeamBoxes legend="Teams" initial={member?.teams ?? (own.length === 1 ? own : [])} />
    </Form>
  );
}

export function Staff() {
  const { mayAct } = useCaller();
  const query = useStaff();
  const [edited, setEdited] = useState<{ member?: StaffMember }>();
  const action = useAction();
  const edit = (member?: StaffMember) => {
    setEdited({ member });
    scrollTo(0, 0);
  };
  const remove = (name: string) => {
    if (confirm(`Remove ${name} from the staff? Any token of theirs works until it is revoked.`))
      action.run(() => call("DeleteStaffMember", { name }));
  };
  return (
    <>
      {edited && (
        <Card key={edited.member?.name} title={edited.member?.name ?? "A new member of staff"}>
          <MemberForm
            member={query.data?.find(({ name }) => name === edited.member?.name) ?? edited.member}
            onClose={() => setEdited(undefined)}
          />
        </Card>
      )}
      <Card
        title="Staff"
        tools={mayAct && !edited && <button onClick={() => edit()}>Add someone</button>}
      >
        <Failure error={action.error} />
        <Loaded query={query}>
          {(staff) =>
            staff.length ? (
              <Table
                label="Staff"
                columns={["Name", "Teams", "Mobile", "Email", "Push", mayAct ? "Action" : ""]}
              >
                {staff.map((member) => (
                  <tr key={member.name}>
                    <th scope="row">{member.name}</th>
                    <td>{member.teams.join(", ") || "None"}</td>
                    <td>{member.mobile ? <PhoneLinks phones={[member.mobile]} /> : "None"}</td>
                    <td class="prose as-typed">{member.email || "None"}</td>
                    <td>{member.hasNtfyTopic ? "Yes" : "No"}</td>
                    <td>
                      {mayAct && (
                        <div class="tools">
                          <button
                            class="plain"
                            aria-label={`Edit ${member.name}`}
                            onClick={() => edit(member)}
                          >
                            Edit
                          </button>
                          <button
                            class="plain"
                            aria-label={`Remove ${member.name}`}
                            onClick={() => remove(member.name)}
                          >
                            Remove
                          </button>
                        </div>
                      )}
                    </td>
                  </tr>
                ))}
              </Table>
            ) : (
              <Empty title="No staff are recorded" />
            )
          }
        </Loaded>
      </Card>
    </>
  );
}
