// Starting, resuming and ending a session.
import { type ApiError, call, send } from "./client";
import { dropDrafts } from "./drafts";
import { renewal, session } from "./session";
import type { Token } from "./types";

function begin(caller: Token) {
  dropDrafts({ exceptOf: caller.name });
  session.set({ caller });
}

export async function signIn(credentials: { name: string; password: string } | { token: string }) {
  const response = await send("session", JSON.stringify(credentials));
  begin((await response.json()) as Token);
}

export async function signOut() {
  await send("session/end", "{}").catch((error: ApiError) => {
    if (error.code !== "UNAUTHENTICATED") throw error;
  });
  dropDrafts();
  session.set({});
}

/** A new password ends every session, so this one is replaced. */
export function changePassword(name: string, password: string, currentPassword: string) {
  const request = JSON.stringify({ name, password, currentPassword });
  const change = send("api/v1/SetPassword", request).then(() => signIn({ name, password }));
  renewal.set(change.catch(() => undefined));
  return change;
}

/** Signs in with the token of a link, which leaves the address at once, or else with the cookie. */
async function resume() {
  const token = new URLSearchParams(/^#(token=.*)/.exec(location.hash)?.[1]).get("token");
  try {
    if (token) {
      history.replaceState(null, "", "#/");
      await signIn({ token });
    } else {
      begin(await call("GetCaller", {}));
    }
  } catch (error) {
    const { code, message } = error as ApiError;
    if (code !== "UNAUTHENTICATED") session.set({ problem: message });
    else session.set({ problem: token ? "That sign-in link is no longer valid." : undefined });
  }
}

export function followSession() {
  void resume();
  addEventListener("hashchange", () => {
    if (location.hash.startsWith("#token=")) void resume();
  });
}
