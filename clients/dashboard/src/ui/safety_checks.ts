import type { Resident } from "../api/types";

export const safetyChecks: Record<string, string> = {
  INACTIVITY: "Unusual silence",
  MORNING_INACTIVITY: "Not up by the usual time",
  LONG_BATHROOM_STAY: "A long stay in the bathroom",
  BEDROOM_ALL_DAY: "Not leaving the bedroom",
  ONE_ROOM_STAY: "No walk from any other room, such as the lounge",
  OUT_AT_NIGHT: "Out at night, and not back",
  LEFT_BED: "Out of bed at night, and not back",
  DOOR_LEFT_OPEN: "An outside door left open",
  COOKER_LEFT_ON: "A cooker left on, with nobody near it",
  HOME_COLD: "A home that stays cold",
  HOME_HOT: "A home that stays hot",
};

/** Says which of a resident's safety checks are off or have fixed limits, a sentence for each. */
export function describeChangedChecks({ alertSettings }: Resident) {
  return (alertSettings?.safety ?? [])
    .filter(({ off, limit }) => off || limit)
    .map(({ kind, off, limit }) => {
      const change = off
        ? "is turned off"
        : `has a fixed limit of ${parseFloat(limit!) / 60} minutes`;
      return `The safety check “${safetyChecks[kind] ?? kind}” ${change}.`;
    })
    .join(" ");
}
