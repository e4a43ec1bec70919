// What an alert turned out to be, and why.
import type { Alert } from "../api/types";
import { inWords } from "./values";

export const reasons: Record<Alert["outcomeReason"], string> = {
  OUTCOME_REASON_UNSPECIFIED: "Not said",
  OUTCOME_REASON_FALL: "Fall",
  OUTCOME_REASON_ILLNESS: "Illness",
  OUTCOME_REASON_HOSPITAL: "Hospital",
  OUTCOME_REASON_WAS_OUT: "Was out",
  OUTCOME_REASON_RESTING: "Asleep or resting",
  OUTCOME_REASON_VISITORS: "Visitors",
  OUTCOME_REASON_EQUIPMENT: "Equipment",
  OUTCOME_REASON_BY_MISTAKE: "Set off by mistake",
  OUTCOME_REASON_HAZARD: "Fire, gas, water, cold or heat",
  OUTCOME_REASON_OTHER: "Something else",
};

/** "False alarm (was out)". */
export function sayOutcome(outcome: Alert["outcome"], reason: Alert["outcomeReason"]) {
  const why = reason === "OUTCOME_REASON_UNSPECIFIED" ? "" : ` (${reasons[reason].toLowerCase()})`;
  return inWords(outcome, "ALERT_OUTCOME_") + why;
}
