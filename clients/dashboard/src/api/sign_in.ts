// Starting, resuming and ending a session.
import { type ApiError, call, post } from "./client";
import { session } from "./session";
import type { Token } from "./types";

export async function signIn(credentials: { name: string; password: string } | { token: string }) {
  const response = await post("session", JSON.stringify(credentials));
  session.set({ caller: (await response.json()) as Token });
}

export async function signOut() {
  await post("session/end", "{}");
  session.set({});
}

/** Signs in with the token of a link, which leaves the address at once, or else with the cookie. */
async function resume() {
  const token = new URLSearchParams(/^#(token=.*)/.exec(location.hash)?.[1]).get("token");
  try {
    if (token) {
      history.replaceState(null, "", "#/");
      await signIn({ token });
    } else {
      session.set({ caller: await call("GetCaller", {}) });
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
