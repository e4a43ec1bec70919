// What a relative can do: choose a morning message, and tell the team of a visit or a trip.
import { useState } from "preact/hooks";
import { useAction } from "../api/query";
import type { Answer } from "../api/types";
import { fromField } from "../text/times";
import { Failure, Field, Form, Options, type Values } from "../ui/forms";
import { Card } from "../ui/layout";
import { callWith, type Pass } from "./key";
import { type Plan, PlanWords } from "./plan_words";

type Page = Answer<"GetFamilyPage">;
type Way = Page["morningWays"][number];
interface Props {
  pass: Pass;
  page: Page;
}

const ways: Partial<Record<Way, string>> = {
  MORNING_WAY_TEXT: "By text message",
  MORNING_WAY_EMAIL: "By email",
};

export function MorningMessage({ pass, page }: Props) {
  const { morningMessage: chosen, morningWays } = page;
  const save = (values: Values) =>
    callWith(pass, "SetMorningMessage", {
      morningMessage: values("way")
        ? { way: values("way") as Way, time: values("time") }
        : undefined,
    });
  return (
    <Card
      title="Morning message"
      hint="It says what this page says, good or not, at the same time each day. If it does not come, do not take that as good news."
    >
      {chosen && !morningWays.includes(chosen.way) && (
        <Failure error={new Error("Yours can no longer be sent. Please ask the care team.")} />
      )}
      {morningWays.length > 0 ? (
        <Form id="morning" submit="Save" done="Saved." onSubmit={save}>
          <div class="fields">
            <Field label="Send it">
              <select name="way">
                <Options
                  choices={[
                    ["", "Not at all"],
                    ...morningWays.map((way) => [way, ways[way]!] as const),
                  ]}
                  initial={chosen?.way ?? ""}
                />
              </select>
            </Field>
            <Field label="At" hint="From 06:00 to 12:00, by the home’s clock.">
              <input
                type="time"
                name="time"
                min="06:00"
                max="12:00"
                required
                defaultValue={chosen?.time ?? "09:30"}
              />
            </Field>
          </div>
        </Form>
      ) : (
        !chosen && <p>It cannot be sent to you yet. The care team can set that up.</p>
      )}
    </Card>
  );
}

function sayState({ state, kind }: Plan) {
  if (state === "PLAN_STATE_WAITING") return "The team has not read this yet.";
  if (state === "PLAN_STATE_READ") return "The team has read this. The checks go on as usual.";
  return kind === "PLAN_KIND_TRIP"
    ? "The team has confirmed this. The checks rest while they are away."
    : "The team has confirmed this.";
}

export function Plans({ pass, page }: Props) {
  const [isOpen, setOpen] = useState(false);
  const cancelling = useAction();
  const zone = page.view!.timezone;
  const tell = async (values: Values) => {
    await callWith(pass, "TellOfPlan", {
      plan: {
        kind: values("kind") as Plan["kind"],
        startTime: fromField(values("start"), zone),
        endTime: fromField(values("end"), zone),
        note: values("note"),
      },
    });
    setOpen(false);
  };
  return (
    <Card
      title="Visits and trips"
      hint="Nothing changes until the team confirms it. If it is urgent, or it is today, ring them too."
    >
      {page.plans.length > 0 && (
        <ul class="divided">
          {page.plans.map((plan) => (
            <li key={plan.id} class="stack tight">
              <PlanWords plan={plan} zone={zone} />
              <p class="hint">{sayState(plan)}</p>
              <div class="tools">
                <button
                  onClick={() =>
                    cancelling.run(() => callWith(pass, "CancelPlan", { plan: plan.id }))
                  }
                >
                  Take this back
                </button>
              </div>
            </li>
          ))}
        </ul>
      )}
      <Failure error={cancelling.error} />
      {isOpen ? (
        <Form
          id="plan"
          submit="Tell the team"
          clears
          onSubmit={tell}
          onCancel={() => setOpen(false)}
        >
          <div class="fields">
            <Field label="What is happening">
              <select name="kind">
                <Options
                  choices={[
                    ["PLAN_KIND_VISIT", "Someone is visiting them"],
                    ["PLAN_KIND_TRIP", "They are going out or away"],
                  ]}
                />
              </select>
            </Field>
            <Field label="From">
              <input type="datetime-local" name="start" required />
            </Field>
            <Field label="Until">
              <input type="datetime-local" name="end" required />
            </Field>
            <Field label="Anything the team should know">
              <input name="note" />
            </Field>
          </div>
        </Form>
      ) : (
        <div class="tools">
          <button onClick={() => setOpen(true)}>Tell of a visit or a trip</button>
        </div>
      )}
    </Card>
  );
}
