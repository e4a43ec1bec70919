import type { Answer } from "../api/types";
import { formatTime } from "../text/times";

export type Plan = Answer<"DecidePlan">;

export function PlanWords({ plan, zone }: { plan: Plan; zone: string }) {
  return (
    <p>
      <strong>{plan.kind === "PLAN_KIND_TRIP" ? "Away" : "A visit"}</strong> from{" "}
      {formatTime(plan.startTime!, zone)} until {formatTime(plan.endTime!, zone)}
      {plan.note && `: ${plan.note}`}
    </p>
  );
}
