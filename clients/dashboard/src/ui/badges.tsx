// States, each as an icon and a word as well as a colour.
import {
  Check,
  CircleHelp,
  CirclePause,
  EyeOff,
  Luggage,
  type LucideIcon,
  Siren,
  Sprout,
  TrendingUpDown,
  TriangleAlert,
} from "lucide-preact";
import type { Alert, Case } from "../api/types";
import { sayOutcome } from "../text/outcomes";
import { formatTime } from "../text/times";
import { inWords } from "../text/values";

export interface Look {
  label: string;
  Icon: LucideIcon;
  tone: "urgent" | "ember" | "amber" | "slate" | "teal" | "grey";
}

export const caseLooks: Record<Case["state"], Look> = {
  CASE_STATE_UNSPECIFIED: { label: "Unknown", Icon: EyeOff, tone: "grey" },
  CASE_STATE_NEEDS_ATTENTION: { label: "Needs attention", Icon: TriangleAlert, tone: "ember" },
  CASE_STATE_CANNOT_SEE: { label: "Cannot see", Icon: EyeOff, tone: "slate" },
  CASE_STATE_AWAY: { label: "Away", Icon: Luggage, tone: "grey" },
  CASE_STATE_LEARNING: { label: "Learning", Icon: Sprout, tone: "grey" },
  CASE_STATE_FINE: { label: "Fine", Icon: Check, tone: "teal" },
  CASE_STATE_NOT_MONITORED: { label: "Not monitored", Icon: CirclePause, tone: "grey" },
};

/** A state that Hearth cannot confirm any more, because it is out of reach. */
export function lastKnown({ label }: Look): Look {
  return { label: `Last known: ${label.toLowerCase()}`, Icon: CircleHelp, tone: "grey" };
}

export function Badge({ label, Icon, tone }: Look) {
  return (
    <span class={`badge ${tone}`}>
      <Icon />
      {label}
    </span>
  );
}

export function isActive({ state }: Alert) {
  return state !== "ALERT_STATE_CLOSED" && state !== "ALERT_STATE_ENDED";
}

const alarmKinds = [
  "CALL_BUTTON_PRESSED",
  "HELP_REQUESTED",
  "FALL_DETECTED",
  "SMOKE_ALARM",
  "CARBON_MONOXIDE_ALARM",
  "GAS_ALARM",
  "WATER_LEAK",
];

/** From a call button or a hazard alarm. */
export function isAlarm({ kind }: Pick<Alert, "kind">) {
  return alarmKinds.includes(kind);
}

const urgencies: Record<Alert["severity"], string> = {
  ALERT_SEVERITY_UNSPECIFIED: "",
  ALERT_SEVERITY_NOTICE: " · this week",
  ALERT_SEVERITY_WARNING: " · today",
  ALERT_SEVERITY_URGENT: " · now",
};

function categoryLook({ category, severity, kind }: Alert): Look {
  if (category === "ALERT_CATEGORY_EQUIPMENT")
    return { label: "Equipment", Icon: EyeOff, tone: "slate" };
  if (category === "ALERT_CATEGORY_BEHAVIOUR")
    return { label: "Routine", Icon: TrendingUpDown, tone: "amber" };
  return {
    label: isAlarm({ kind }) ? "Alarm" : "Safety",
    Icon: Siren,
    tone: severity === "ALERT_SEVERITY_URGENT" ? "urgent" : "ember",
  };
}

export function CategoryBadge({ alert }: { alert: Alert }) {
  return <Badge {...categoryLook(alert)} />;
}

/** An alert's category and, while it is active, how soon to act. */
export function AlertBadge({ alert }: { alert: Alert }) {
  const look = categoryLook(alert);
  if (!isActive(alert)) return <Badge {...look} tone="grey" />;
  return <Badge {...look} label={look.label + urgencies[alert.severity]} />;
}

/** The entry that ended an alert's episode, if it has ended. */
export function endingOf({ endedAt, history }: Alert) {
  return endedAt ? history.findLast(({ kind }) => /_(ENDED|ACCEPTED)$/.test(kind)) : undefined;
}

/** What people have done with an alert: "Closed: false alarm". */
export function standing(alert: Alert, zone: string) {
  const state = inWords(alert.state, "ALERT_STATE_");
  if (alert.state === "ALERT_STATE_SNOOZED" && alert.snoozedUntil) {
    return `${state} until ${formatTime(alert.snoozedUntil, zone)}`;
  }
  if (
    endingOf(alert)?.kind === "ALERT_ENTRY_KIND_ACCEPTED" &&
    alert.outcome !== "ALERT_OUTCOME_FALSE_ALARM"
  ) {
    return "Accepted as the new normal";
  }
  if (isActive(alert) || alert.outcome === "ALERT_OUTCOME_UNSPECIFIED") return state;
  return `${state}: ${sayOutcome(alert.outcome, alert.outcomeReason).toLowerCase()}`;
}

/** Some safety alerts' later sentences are reminders ("Still not back"), which cannot stand alone. */
function hasReminder({ category, history, since }: Alert) {
  const hasWorsened = history.some(({ kind }) => kind === "ALERT_ENTRY_KIND_WORSENED");
  return category === "ALERT_CATEGORY_SAFETY" && !since && hasWorsened;
}

export function sentenceOf(alert: Alert) {
  if (alert.since && alert.endedAt) return alert.summary;
  return (hasReminder(alert) && !isActive(alert) ? "" : alert.latestSummary) || alert.summary;
}

/** What an alert first said, if its sentence is now a reminder. It says what to do as well. */
export function originOf(alert: Alert) {
  return hasReminder(alert) && isActive(alert) ? `The alert said: ${alert.summary}` : "";
}
