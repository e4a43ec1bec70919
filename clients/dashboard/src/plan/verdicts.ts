// Verdicts, each as an icon and a word as well as a colour.
import { Check, Clock, EyeOff, Luggage, TriangleAlert } from "lucide-preact";
import type { CareCall } from "../api/types";
import type { Look } from "../ui/badges";

export const verdictLooks: Record<CareCall["verdict"], Look> = {
  VERDICT_UNSPECIFIED: { label: "Unknown", Icon: EyeOff, tone: "grey" },
  VERDICT_MET: { label: "Met", Icon: Check, tone: "teal" },
  VERDICT_MISSED: { label: "Missed", Icon: TriangleAlert, tone: "ember" },
  VERDICT_CANNOT_TELL: { label: "Cannot tell", Icon: EyeOff, tone: "slate" },
  VERDICT_AWAY: { label: "Away", Icon: Luggage, tone: "grey" },
  VERDICT_PENDING: { label: "Too early to say", Icon: Clock, tone: "grey" },
};

export function callLook({ verdict, isShort }: CareCall): Look {
  const look = verdictLooks[verdict];
  if (isShort) return { label: "Seems short", Icon: Clock, tone: "amber" };
  if (verdict === "VERDICT_MET") return { ...look, label: "Seems made" };
  return verdict === "VERDICT_MISSED" ? { ...look, label: "Seems missed" } : look;
}
