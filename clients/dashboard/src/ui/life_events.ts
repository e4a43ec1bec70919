import type { LifeEvent } from "../api/types";
import { formatLength, formatTime, weekdays } from "../text/times";

export const lifeEventNames: Record<LifeEvent["kind"], string> = {
  LIFE_EVENT_KIND_UNSPECIFIED: "Other",
  LIFE_EVENT_KIND_AWAY: "Away",
  LIFE_EVENT_KIND_HOSPITAL: "In hospital",
  LIFE_EVENT_KIND_VISITORS: "Visitors staying",
  LIFE_EVENT_KIND_CARE_CALL: "Regular care call",
  LIFE_EVENT_KIND_HABIT: "Regularly out, or resting",
  LIFE_EVENT_KIND_PET: "A pet",
  LIFE_EVENT_KIND_SECOND_OCCUPANT: "A second occupant",
  LIFE_EVENT_KIND_MOVE: "Moved home",
  LIFE_EVENT_KIND_INTERVENTION: "Intervention",
};

/** Whether it happens on one date, where the others last. */
export function isMoment(kind: LifeEvent["kind"]) {
  return kind === "LIFE_EVENT_KIND_MOVE" || kind === "LIFE_EVENT_KIND_INTERVENTION";
}

export function describeWhen(event: LifeEvent, zone: string) {
  const start = event.startTime ? formatTime(event.startTime, zone) : "";
  if (isMoment(event.kind)) return start;
  const parts = [
    event.endTime ? `${start} to ${formatTime(event.endTime, zone)}` : `From ${start}`,
  ];
  if (event.expectedReturnTime && !event.endTime) {
    parts.push(`expected back ${formatTime(event.expectedReturnTime, zone)}`);
  }
  if (event.dailyStart) {
    const days = event.weekdays.map((weekday) => weekdays[weekday - 1]).join(", ");
    parts.push(`${event.dailyStart} to ${event.dailyEnd}, ${days || "every day"}`);
  }
  if (event.plannedLength) parts.push(`for ${formatLength(parseFloat(event.plannedLength) / 60)}`);
  return parts.join("; ");
}
