import { useState } from "preact/hooks";
import { call, pages } from "../api/client";
import { useQuery } from "../api/query";
import type { Question, Resident } from "../api/types";
import { browserZone, formatTime } from "../text/times";
import { nameOf, splitSentence } from "../text/values";
import { AlertBadge, originOf, sentenceOf, standing } from "./badges";
import { Empty, Loaded } from "./layout";
import { link } from "./route";

export async function residentsById(ids: string[], signal: AbortSignal) {
  const distinct = [...new Set(ids)].filter(Boolean);
  const residents = await Promise.all(
    distinct.map((resident) => call("GetResident", { resident }, signal)),
  );
  return new Map<string, Resident>(residents.map((resident) => [resident.id, resident]));
}

/** The alerts that `request` lists, a page at a time. */
export function AlertList({ request, none }: { request: Question<"ListAlerts">; none: string }) {
  const [shownPages, setShownPages] = useState(1);
  const query = useQuery(
    [request, shownPages],
    async (signal) => {
      const answers = await pages("ListAlerts", request, signal, shownPages);
      const alerts = answers.flatMap((answer) => answer.alerts);
      const residents = await residentsById(
        alerts.map((alert) => alert.resident),
        signal,
      );
      return { alerts, residents, more: answers.at(-1)!.nextPageToken };
    },
    { live: true },
  );
  return (
    <Loaded query={query}>
      {({ alerts, residents, more }) => (
        <>
          {!alerts.length && <Empty title={none} />}
          <ul class="alert-list divided">
            {alerts.map((alert) => {
              const resident = residents.get(alert.resident);
              const zone = resident?.timezone ?? browserZone;
              return (
                <li key={alert.id}>
                  <p class="byline">
                    {!request.resident && (
                      <strong>{resident ? nameOf(resident) : "Several homes"}</strong>
                    )}
                    <AlertBadge alert={alert} />
                    {formatTime(alert.raisedAt!, zone)} · {standing(alert, zone)}
                  </p>
                  <a href={link(["alerts", alert.id])}>{splitSentence(sentenceOf(alert))[0]}</a>
                  {originOf(alert) && <p class="hint">{originOf(alert)}</p>}
                </li>
              );
            })}
          </ul>
          {more && (
            <div>
              <button onClick={() => setShownPages(shownPages + 1)}>Show older alerts</button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
