// Keeps what is on screen current, and knows when it is not.
import { type ApiError, call, watchAlerts } from "./client";
import { SharedValue } from "./shared_value";

/** Movement changes no alert, so pages also ask again this often. */
const pollMs = 30_000;
/** An idle stream speaks every 15 seconds. Two missed turns mean that it is dead. */
const silenceMs = 35_000;
const retryMs = 2_000;
/** A burst of changes, such as the morning's evaluations, costs one refresh in this time. */
const gatherMs = 500;

/** Goes up whenever live queries should ask again. */
export const revision = new SharedValue(0);
/** When the server was last heard from, while it cannot be reached. */
export const lostSince = new SharedValue<Date | undefined>(undefined);
/** Goes up at once when an alert may have changed, also while the tab is hidden. */
export const alertChanges = new SharedValue(0);

// The one hidden tab that has a stream tells the others what it hears.
const hiddenTabs = new BroadcastChannel("live");
hiddenTabs.onmessage = ({ data: lost }: MessageEvent<Date | undefined>) => {
  if (!document.hidden) return;
  lostSince.set(lost);
  alertChanges.set(alertChanges.value + 1);
};

function spreadNews() {
  alertChanges.set(alertChanges.value + 1);
  if (document.hidden) hiddenTabs.postMessage(lostSince.value);
}

export function refresh() {
  if (document.hidden) return;
  revision.set(revision.value + 1);
}

let gathering: number | undefined;
function refreshSoon() {
  spreadNews();
  gathering ??= window.setTimeout(() => {
    gathering = undefined;
    refresh();
  }, gatherMs);
}

/** Returns the status with which the stream ended, if it has one. */
async function watchUntilBroken(stop: AbortSignal, onHeard: () => void) {
  const attempt = new AbortController();
  const abort = () => attempt.abort();
  stop.addEventListener("abort", abort, { signal: attempt.signal });
  let watchdog = setTimeout(abort, silenceMs);
  try {
    const { cursor } = await call("ListAlerts", { pageSize: 1 }, attempt.signal);
    for await (const message of watchAlerts(cursor, attempt.signal)) {
      clearTimeout(watchdog);
      watchdog = setTimeout(abort, silenceMs);
      onHeard();
      if (message.alert) refreshSoon();
    }
  } catch (error) {
    return (error as ApiError).code;
  } finally {
    clearTimeout(watchdog);
    abort();
  }
}

async function watch(stop: AbortSignal) {
  let heard = new Date();
  const poll = setInterval(refreshSoon, pollMs);
  stop.addEventListener("abort", () => clearInterval(poll));
  while (!stop.aborted) {
    let connected = false;
    const end = await watchUntilBroken(stop, () => {
      heard = new Date();
      lostSince.set(undefined);
      // This picks up whatever changed between the page's own query and the stream's start.
      if (!connected) refreshSoon();
      connected = true;
    });
    if (stop.aborted) return;
    // The server is there, but the session or its teams have changed.
    if (connected && (end === "UNAUTHENTICATED" || end === "UNAVAILABLE")) continue;
    lostSince.set(lostSince.value ?? heard);
    if (document.hidden) hiddenTabs.postMessage(lostSince.value);
    await new Promise((resolve) => setTimeout(resolve, retryMs));
  }
}

/**
 * Follows the server until the returned function is called. Hidden tabs share one stream, because a
 * browser allows only six connections to one host. Holding the lock also keeps that tab awake.
 */
export function stayLive() {
  let watching = new AbortController();
  const follow = () => {
    watching.abort();
    watching = new AbortController();
    const { signal } = watching;
    if (!document.hidden) return void watch(signal);
    // It fails only by being given up.
    navigator.locks.request("stream", { signal }, () => watch(signal)).catch(() => {});
  };
  follow();
  document.addEventListener("visibilitychange", follow);
  return () => {
    document.removeEventListener("visibilitychange", follow);
    watching.abort();
    lostSince.set(undefined);
  };
}
