// Points out the times ahead when a team has nobody on duty.
import { CalendarX } from "lucide-preact";
import type { Spell, TeamSummary } from "../api/types";
import { dateOf, formatIn } from "../text/times";
import { count } from "../text/values";
import { link } from "../ui/route";
import { useTeams } from "./lists";

/** Further ones are counted. */
const mostShown = 3;

export function formatSpan({ startTime, endTime }: Omit<Spell, "staff">, zone: string) {
  const day = (time: string) => formatIn(time, zone, "weekday");
  const clock = (time: string) => formatIn(time, zone, "clock");
  const [start, end] = [startTime!, endTime!];
  const endDay = dateOf(start, zone) === dateOf(end, zone) ? "" : `${day(end)}, `;
  return `${day(start)}, ${clock(start)} to ${endDay}${clock(end)}`;
}

export function gapInWords({ gaps: [gap, ...later], onDuty, timezone }: TeamSummary) {
  if (!gap) return "";
  const first = `Nobody is on duty ${onDuty.length ? "on" : "now:"} ${formatSpan(gap, timezone)}.`;
  return later.length ? `${first} More gaps follow.` : first;
}

export function RotaGaps({ team }: { team?: string }) {
  const { data = [], error } = useTeams();
  const short = data
    .filter((each) => each.gaps.length && (!team || each.name === team))
    .sort((a, b) => Date.parse(a.gaps[0]!.startTime!) - Date.parse(b.gaps[0]!.startTime!));
  if (!short.length && !error) return null;
  return (
    <div class={short.some((each) => !each.onDuty.length) ? "note problem" : "note"}>
      <CalendarX />
      <ul>
        {error && <li>The rotas could not be checked for gaps.</li>}
        {short.slice(0, mostShown).map((each) => (
          <li key={each.name}>
            <a href={link(["rota"], { team: each.name })}>{each.name}’s rota</a>: {gapInWords(each)}
          </li>
        ))}
        {short.length > mostShown && (
          <li>
            <a href={link(["rota", "teams"])}>
              {count(short.length - mostShown, "more team")} with gaps
            </a>
          </li>
        )}
      </ul>
    </div>
  );
}
