// Who is on duty on each day ahead.
import type { Spell } from "../api/types";
import { addDays, dateOf, formatDate, formatIn, fromField } from "../text/times";
import { Card } from "../ui/layout";

/** Cuts the spells at the team's midnights. The first start and the last end are no shift's. */
function byDay(spells: Spell[], zone: string) {
  const days = new Map<string, { hours: string; staff: string[] }[]>();
  for (const { startTime, endTime, staff } of spells) {
    const end = Date.parse(endTime!);
    for (let start = Date.parse(startTime!), date = dateOf(startTime!, zone); start < end;) {
      const next = addDays(date, 1);
      const midnight = Date.parse(fromField(next, zone)!);
      const from = days.size ? formatIn(new Date(start), zone, "clock") : "Now";
      const to = end < midnight ? formatIn(endTime!, zone, "clock") : "24:00";
      const isLast = endTime === spells.at(-1)!.endTime && end < midnight;
      const hours = isLast ? `From ${from}` : `${from} to ${to}`;
      days.set(date, [...(days.get(date) ?? []), { hours, staff }]);
      [start, date] = [midnight, next];
    }
  }
  return [...days];
}

export function DutyDays({ spells, zone }: { spells: Spell[]; zone: string }) {
  return (
    <Card title="The next two weeks" hint={`By the clocks in ${zone.replaceAll("_", " ")}.`}>
      <dl class="divided duty-days">
        {byDay(spells, zone).map(([date, parts]) => (
          <div key={date}>
            <dt>{formatDate(date, "weekday")}</dt>
            {parts.map(({ hours, staff }) => (
              <dd class={staff.length ? "teal" : "ember"}>
                <span>{hours}</span>
                {staff.join(", ") || <strong>Nobody</strong>}
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </Card>
  );
}
