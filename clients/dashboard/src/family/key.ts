// A relative's key, and calls that are made with it.
//
// The key stays in the address, after the "#", which a browser sends to nobody. So a bookmark lasts
// though a phone clears its storage, and someone with two relatives has a bookmark for each. The
// stored copy is for the morning message's link, which holds no key.
import { send } from "../api/client";
import { SharedValue } from "../api/shared_value";
import type { Answer, Method, Question } from "../api/types";

const stored = "hearth-family-key";
/** A server that hangs must count as lost. */
const patienceMs = 10_000;

function read() {
  const given = new URLSearchParams(location.hash.slice(1));
  return {
    invitation: given.get("invitation"),
    key: given.get("key") ?? localStorage.getItem(stored),
  };
}

export const held = new SharedValue(read());
addEventListener("hashchange", () => held.set(read()));

export function keep(key: string | null) {
  if (key) localStorage.setItem(stored, key);
  else localStorage.removeItem(stored);
  history.replaceState(null, "", key ? `#key=${key}` : location.pathname);
  held.set({ invitation: null, key });
}

export async function callWith<M extends Method>(secret: string, method: M, request: Question<M>) {
  const response = await send(`api/v1/${method}`, JSON.stringify(request), {
    signal: AbortSignal.timeout(patienceMs),
    headers: { Authorization: `Bearer ${encodeURIComponent(secret)}` },
  });
  return (await response.json()) as Answer<M>;
}
