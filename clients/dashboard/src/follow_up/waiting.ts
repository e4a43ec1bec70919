// The urgent alerts that nobody has taken, kept current in every tab, hidden ones too.
import { call } from "../api/client";
import { alertChanges } from "../api/live";
import { SharedValue } from "../api/shared_value";
import type { Answer } from "../api/types";

export type Waiting = Answer<"ListWaitingAlerts">;
export type AlertOfHome = Waiting["alerts"][number];

const none: Waiting = { alerts: [], total: 0 };
export const waiting = new SharedValue(none);

export function whoIn({ alert, name }: AlertOfHome) {
  return name || alert?.resident || "Several homes";
}

/** The same until the alert gets worse or comes back. */
export function newsOf({ alert }: AlertOfHome) {
  return `${alert?.id} ${alert?.history[0]?.time}`;
}

/** Until the returned function is called. It uses no timer, since a hidden tab's are held back. */
export function followWaiting() {
  const stop = new AbortController();
  let turn = Promise.resolve();
  let queued = false;
  const load = async () => {
    queued = false;
    // After a failure the last answer stands: an alarm must not stop because a question did.
    const answer = await call("ListWaitingAlerts", {}, stop.signal).catch(() => waiting.value);
    if (!stop.signal.aborted) waiting.set(answer);
  };
  const ask = () => {
    if (!queued) turn = turn.then(load);
    queued = true;
  };
  ask();
  alertChanges.listeners.add(ask);
  return () => {
    alertChanges.listeners.delete(ask);
    stop.abort();
    waiting.set(none);
  };
}
