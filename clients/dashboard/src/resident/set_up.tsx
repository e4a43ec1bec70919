// A resident's life events, details and alert settings.
import { call } from "../api/client";
import { useAction, useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Answer, Question, Resident } from "../api/types";
import { inWords, nameOf } from "../text/values";
import { Failure, Field, Form, Options, type Values } from "../ui/forms";
import { Card, Loaded, Note, Table } from "../ui/layout";
import { detailsOf, ResidentFields } from "../ui/resident_fields";
import { Consent } from "./consent";
import { LifeEvents } from "./life_events";
import { Questions } from "./questions";
import { uploadLink } from "./no_events";
import { SafetyCheckFields, safetySettingsOf } from "./safety_checks";

function update({ id, etag }: Resident, changes: Question<"UpdateResident">["resident"] & object) {
  return call("UpdateResident", {
    resident: { id, etag, ...changes },
    updateMask: Object.keys(changes).join(),
  });
}

function SensitivityPreview({ resident }: { resident: Resident }) {
  const query = useCall("PreviewSensitivity", { resident: resident.id });
  return (
    <Loaded query={query}>
      {({ effects }) =>
        effects.length > 0 && (
          <Table
            label="What each sensitivity would have meant"
            columns={["Sensitivity", "In this home, it would have meant"]}
          >
            {effects.map(({ sensitivity, summary }) => (
              <tr key={sensitivity}>
                <td>{inWords(sensitivity, "SENSITIVITY_")}</td>
                <td class="prose">{summary}</td>
              </tr>
            ))}
          </Table>
        )
      }
    </Loaded>
  );
}

function AlertSettings({ resident, checks }: { resident: Resident } & Answer<"ListSafetyChecks">) {
  const { sensitivity = "SENSITIVITY_UNSPECIFIED", safety = [] } = resident.alertSettings ?? {};
  const save = (values: Values) =>
    update(resident, {
      alertSettings: {
        sensitivity: values("sensitivity") as typeof sensitivity,
        safety: safetySettingsOf(checks, values),
      },
    });
  return (
    <Card title="Alert settings">
      <Form id="alert settings" submit="Save alert settings" done="Saved." onSubmit={save}>
        <div class="fields">
          <Field label="Sensitivity" hint="To changes of routine, and to silences and stays.">
            <select name="sensitivity">
              <Options
                choices={[
                  ["SENSITIVITY_NORMAL", "Normal"],
                  ["SENSITIVITY_LOW", "Low: fewer alerts, and later"],
                  ["SENSITIVITY_HIGH", "High: sooner, and more false alarms"],
                ]}
                initial={sensitivity}
              />
            </select>
          </Field>
        </div>
        <SensitivityPreview resident={resident} />
        <SafetyCheckFields checks={checks} settings={safety} />
      </Form>
    </Card>
  );
}

function Monitoring({ resident }: { resident: Resident }) {
  const action = useAction();
  const on = resident.monitoring === "MONITORING_ON";
  const toggle = () => {
    if (
      on &&
      !confirm(
        `End monitoring of ${nameOf(resident)}? Nobody will be alerted about them, even for safety.`,
      )
    )
      return;
    action.run(() => update(resident, { monitoring: on ? "MONITORING_ENDED" : "MONITORING_ON" }));
  };
  return (
    <Card
      title="Monitoring"
      hint={
        on
          ? "Hearth is watching this home, and raises alerts."
          : "Events are kept, but no alert is raised."
      }
      tools={<button onClick={toggle}>{on ? "End monitoring" : "Start monitoring"}</button>}
    >
      <Failure error={action.error} />
    </Card>
  );
}

export function SetUpTab({ resident }: { resident: Resident }) {
  const { mayAct } = useCaller();
  const checks = useCall("ListSafetyChecks", { resident: resident.id });
  return (
    <>
      <LifeEvents resident={resident} />
      <Consent resident={resident} />
      <Questions resident={resident} />
      {mayAct ? (
        <>
          <Card
            title="Details"
            hint={`Hubs and files know this resident by the id “${resident.id}”.`}
          >
            <Form
              id="details"
              submit="Save details"
              done="Saved."
              onSubmit={(values) => update(resident, detailsOf(values))}
            >
              <div class="fields">
                <ResidentFields resident={resident} />
              </div>
            </Form>
          </Card>
          <Loaded query={checks}>
            {(answer) => <AlertSettings resident={resident} {...answer} />}
          </Loaded>
          <Monitoring resident={resident} />
          <Card
            title="Earlier events"
            hint="A file of this home’s past events teaches Hearth the routine at once."
            tools={
              <a class="button" href={uploadLink(resident.id)}>
                Upload a file
              </a>
            }
          />
        </>
      ) : (
        <Note>You can view residents, but not change them.</Note>
      )}
    </>
  );
}
