// The team's side of the visits and trips that relatives tell of.
import { call } from "../api/client";
import { useAction, useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Answer } from "../api/types";
import { nameOf } from "../text/values";
import { Failure } from "../ui/forms";
import { Card } from "../ui/layout";
import { residentLink } from "../ui/route";
import { PlanWords } from "./plan_words";

type Listed = Answer<"ListPlans">["plans"][number];

function PlanItem({ listed, named }: { listed: Listed; named: boolean }) {
  const { mayAct } = useCaller();
  const action = useAction();
  const plan = listed.plan!;
  const decide = (confirm: boolean) => () =>
    action.run(() => call("DecidePlan", { resident: listed.resident, plan: plan.id, confirm }));
  return (
    <li class="stack tight">
      {named && <a href={residentLink(listed.resident, "family")}>{nameOf(listed)}</a>}
      <PlanWords plan={plan} zone={listed.timezone} />
      <p class="hint">
        Told by {plan.author}.{" "}
        {plan.state === "PLAN_STATE_WAITING"
          ? "Nothing changes until it is confirmed."
          : plan.state === "PLAN_STATE_CONFIRMED"
            ? "Confirmed, and recorded as a life event."
            : "Read, and nothing was changed."}
      </p>
      {mayAct && plan.state === "PLAN_STATE_WAITING" && (
        <div class="tools">
          <button onClick={decide(true)}>
            {plan.kind === "PLAN_KIND_TRIP" ? "Confirm, and rest the checks" : "Confirm the visit"}
          </button>
          <button onClick={decide(false)}>Mark as read</button>
        </div>
      )}
      <Failure error={action.error} />
    </li>
  );
}

/** All of one resident's, or else everyone's that are waiting. Nothing, if there are none. */
export function ToldPlans({ resident }: { resident?: string }) {
  const { data } = useCall("ListPlans", { resident, waitingOnly: !resident }, { live: true });
  return data?.plans.length ? (
    <Card
      title="Visits and trips that families have told of"
      hint={data.nextPageToken && "These are the soonest."}
    >
      <ul class="divided">
        {data.plans.map((listed) => (
          <PlanItem key={listed.plan!.id} listed={listed} named={!resident} />
        ))}
      </ul>
    </Card>
  ) : null;
}
