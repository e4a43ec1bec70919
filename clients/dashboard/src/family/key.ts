// A relative's key, and calls that are made with it.
//
// The key goes into a cookie that no script can read, and which a phone keeps when it clears a
// page's storage. The address only names that cookie, so it can be shown or bookmarked, and someone
// with two relatives has a bookmark for each.
import { type ApiError, send } from "../api/client";
import { SharedValue } from "../api/shared_value";
import type { Answer, Method, Question } from "../api/types";

/** A key or an invitation, or else the name of the cookie that holds a key. */
export type Pass = { secret: string } | { page: string };

/** For a link that names none, as the morning message's: the one that was kept last. */
const latest = { page: "latest" };
/** Holds a key until the server has made a cookie of it. */
const unkept = "hearth-family-key";
/** A server that hangs must count as lost. */
const patienceMs = 10_000;

export const held = new SharedValue<{ invitation?: string; pass?: Pass }>({});

function sendWith(pass: { secret?: string; page?: string }, path: string, request = {}) {
  return send(path, JSON.stringify(request), {
    signal: AbortSignal.timeout(patienceMs),
    headers: {
      ...(pass.secret && { Authorization: `Bearer ${encodeURIComponent(pass.secret)}` }),
      ...(pass.page && { "X-Hearth-Page": encodeURIComponent(pass.page) }),
    },
  });
}

export async function callWith<M extends Method>(pass: Pass, method: M, request: Question<M>) {
  return (await (await sendWith(pass, `api/v1/${method}`, request)).json()) as Answer<M>;
}

/** Makes the cookie, or puts off its end. */
const renew = (pass: { secret?: string; page: string }) => sendWith(pass, "session/family");

export async function keep(secret: string) {
  localStorage.setItem(unkept, secret);
  history.replaceState(null, "", location.pathname);
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(secret));
  const page = new DataView(hash).getBigUint64(0).toString(36);
  try {
    await Promise.all([renew({ secret, page }), renew({ secret, ...latest })]);
    localStorage.removeItem(unkept);
    history.replaceState(null, "", `#page=${page}`);
    held.set({ pass: { page } });
  } catch (error) {
    if ((error as ApiError).code === "UNAUTHENTICATED") localStorage.removeItem(unkept);
    held.set({ pass: { secret } });
  }
}

function read() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [invitation, page] = [given.get("invitation"), given.get("page")];
  const key = given.get("key") ?? (page ? null : localStorage.getItem(unkept));
  if (invitation) return held.set({ invitation });
  if (key) return void keep(key);
  const pass = page ? { page } : latest;
  held.set({ pass });
  renew(pass).catch(() => {}); // The page's own call says what is wrong.
}

export function followAddress() {
  read();
  addEventListener("hashchange", read);
}

/** Leaves an invitation unused, for the page that this browser has. */
export function openLatest() {
  history.replaceState(null, "", location.pathname);
  read();
}

/** Whether this browser already opens a relative's page. */
export async function hasOne() {
  return !!localStorage.getItem(unkept) || !!(await renew(latest).catch(() => false));
}
