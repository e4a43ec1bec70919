import { call } from "../api/client";
import { useCaller } from "../api/session";
import { Sheet } from "../people/sheet";
import { SecondFactor } from "../sign_in/second_factor";
import { Field, Form, type Values } from "../ui/forms";
import { Card, Tabs } from "../ui/layout";
import { detailsOf, ResidentFields } from "../ui/resident_fields";
import { residentLink, useRoute, useTitle } from "../ui/route";
import { AuditTrail } from "./audit";
import { Messages } from "./messages";
import { Password } from "./password";
import { Tokens } from "./tokens";
import { Upload } from "./upload";

function AddResident() {
  const { teams } = useCaller();
  const add = async (values: Values) => {
    const { id } = await call("CreateResident", {
      resident: { id: values("id").trim(), ...detailsOf(values) },
    });
    location.assign(residentLink(id));
  };
  return (
    <Card
      title="Add a resident"
      hint="Monitoring starts with the home’s first live event. Rooms, sensors and time away are then set on the resident’s own page."
    >
      <Form submit="Add the resident" onSubmit={add}>
        <div class="fields">
          <ResidentFields />
          {!teams.length && (
            <Field label="Id" hint="As their hub will send it. Leave it empty to have one made.">
              <input name="id" />
            </Field>
          )}
        </div>
      </Form>
    </Card>
  );
}

export function SetUpPage() {
  const { mayAct, isAdministrator, issuer } = useCaller();
  const [, name = ""] = useRoute().path;
  const tabs = [
    { name: "", label: "Add a resident", Tab: AddResident, allowed: mayAct },
    { name: "spreadsheet", label: "Add many", Tab: Sheet, allowed: isAdministrator },
    { name: "upload", label: "Upload a file", Tab: Upload, allowed: mayAct },
    { name: "messages", label: "Who is told", Tab: Messages, allowed: true },
    { name: "tokens", label: "People and hubs", Tab: Tokens, allowed: isAdministrator },
    { name: "audit", label: "Audit trail", Tab: AuditTrail, allowed: isAdministrator },
    { name: "password", label: "Your password", Tab: Password, allowed: !issuer },
    { name: "second-factor", label: "Second factor", Tab: SecondFactor, allowed: !issuer },
  ].filter((tab) => tab.allowed);
  const tab = tabs.find((each) => each.name === name) ?? tabs[0]!;
  useTitle(tab.label);
  return (
    <>
      <h1>Set-up</h1>
      <Tabs
        label="Set-up"
        base={["set-up"]}
        current={tab.name}
        tabs={tabs.map((each) => [each.name, each.label])}
      />

      <tab.Tab />
    </>
  );
}
