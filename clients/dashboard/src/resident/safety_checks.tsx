// The part of a form that turns safety checks off, or gives them fixed limits.
import type { Answer, Resident } from "../api/types";
import { formatMinute } from "../text/times";
import type { Values } from "../ui/forms";
import { Table } from "../ui/layout";

type Check = Answer<"ListSafetyChecks">["checks"][number];
type Setting = NonNullable<Resident["alertSettings"]>["safety"][number];

function LimitField({ check, limit }: { check: Check; limit?: string }) {
  const { kind, title, limitOf } = check;
  const minutes = limit === undefined ? undefined : parseFloat(limit) / 60;
  return check.limitIsTimeOfDay ? (
    <span class="limit">
      at
      <input
        type="time"
        name={`${kind}-limit`}
        aria-label={`${title}: time of day`}
        defaultValue={minutes && formatMinute(minutes)}
      />
      {limitOf}
    </span>
  ) : (
    <span class="limit">
      after
      <input
        type="number"
        name={`${kind}-limit`}
        min={5}
        max={2880}
        step="any"
        aria-label={`${title}: minutes ${limitOf}`}
        defaultValue={minutes}
      />
      minutes {limitOf}
    </span>
  );
}

export function SafetyCheckFields({ checks, settings }: { checks: Check[]; settings: Setting[] }) {
  return (
    <>
      <p class="hint">Leave a limit empty, and Hearth chooses it. That suits most homes.</p>
      <Table label="Safety checks" columns={["Safety check", "Fixed limit"]}>
        {checks.map((check) => {
          const { off, limit } = settings.find(({ kind }) => kind === check.kind) ?? {};
          return (
            <tr key={check.kind}>
              <td>
                <label class="inline">
                  <input type="checkbox" name={check.kind} defaultChecked={!off} /> {check.title}
                </label>
              </td>
              <td class="prose">
                <LimitField check={check} limit={limit} />
              </td>
            </tr>
          );
        })}
      </Table>
    </>
  );
}

/** The settings that those fields give. */
export function safetySettingsOf(checks: Check[], values: Values) {
  return checks
    .map(({ kind, limitIsTimeOfDay }) => {
      const typed = values(`${kind}-limit`);
      const seconds = limitIsTimeOfDay ? Date.parse(`1970-01-01T${typed}Z`) / 1000 : +typed * 60;
      return { kind, off: !values(kind), limit: typed ? `${Math.round(seconds)}s` : undefined };
    })
    .filter(({ off, limit }) => off || limit);
}
