// Starting, resuming and ending a session.
import { type ApiError, call, send } from "./client";
import { dropDrafts } from "./drafts";
import { type Credentials, renewal, session } from "./session";
import type { Answer, Token } from "./types";

const retryMs = 2_000;
/** Where this tab keeps its sign-in while it is away at the OpenID provider. */
const attemptKey = "openid";

// Tabs share the cookie. They tell each other who has signed in or out, so that none raises an alarm
// over what its user has just done.
const tabs = new BroadcastChannel("session");
tabs.onmessage = ({ data }: MessageEvent<{ name: string; isIn: boolean }>) => {
  const { caller, lostBy } = session.value ?? {};
  if (data.name !== (caller?.name ?? lostBy)) return;
  if (data.isIn) void resume();
  else end();
};

function begin(caller: Token) {
  dropDrafts({ exceptOf: caller.name });
  session.set({ caller });
}

function end() {
  dropDrafts();
  session.set({});
}

async function getCookie(path: string, proof: object) {
  const caller = (await (await send(path, JSON.stringify(proof))).json()) as Token;
  begin(caller);
  tabs.postMessage({ name: caller.name, isIn: true });
}

/** If a code is needed too, the sign-in page asks for it. */
export async function signIn(credentials: Credentials, code?: string) {
  await getCookie("session", { ...credentials, code }).catch((error: ApiError) => {
    if (error.code !== "FAILED_PRECONDITION" || code) throw error;
    session.set({ awaitsCode: credentials, lostBy: session.value?.lostBy });
  });
}

export async function signOut() {
  const name = session.value?.caller?.name;
  await send("session/end", "{}").catch((error: ApiError) => {
    if (error.code !== "UNAUTHENTICATED") throw error;
  });
  end();
  tabs.postMessage({ name, isIn: false });
}

/** For a change that ends every session, and then replaces this one. */
function renewing(change: Promise<unknown>) {
  renewal.set(change.catch(() => undefined));
  return change;
}

export function changePassword(name: string, password: string, currentPassword: string) {
  const request = JSON.stringify({ name, password, currentPassword });
  return renewing(send("api/v1/SetPassword", request).then(() => signIn({ name, password })));
}

export function finishEnrolment(code: string) {
  const finish = async () => {
    const response = await send("api/v1/FinishEnrolment", JSON.stringify({ code }));
    const { secret } = (await response.json()) as Answer<"FinishEnrolment">;
    await getCookie("session", { session: secret });
  };
  return renewing(finish());
}

export function dropSecondFactor(code: string) {
  return renewing(send("api/v1/ResetSecondFactor", JSON.stringify({ code })).then(signOut));
}

/** What to call the OpenID provider. Empty if there is none. */
export async function providerLabel(signal: AbortSignal) {
  return ((await (await send("session/ways", "{}", { signal })).json()) as { openid: string })
    .openid;
}

export async function goToProvider() {
  const response = await send("session/openid", "{}");
  const { url, attempt } = (await response.json()) as { url: string; attempt: string };
  sessionStorage.setItem(attemptKey, JSON.stringify({ attempt, page: location.hash }));
  location.assign(url);
}

async function comeBackFromProvider(answer: URLSearchParams) {
  const { attempt = "", page = "" } = JSON.parse(
    sessionStorage.getItem(attemptKey) ?? "{}",
  ) as Record<string, string>;
  sessionStorage.removeItem(attemptKey);
  history.replaceState(null, "", location.pathname);
  if (page) location.replace(page);
  // Anyone can put words in an address, so the provider's own are not shown.
  if (answer.has("error")) throw new Error("Your provider did not sign you in.");
  const proof = { attempt, state: answer.get("state"), code: answer.get("code") };
  await getCookie("session/openid/finish", proof);
}

/** With the cookie. A session outlasts a restart, so this waits for a server that is away. */
async function resume() {
  try {
    begin(await call("GetCaller", {}));
  } catch (error) {
    const { code, message } = error as ApiError;
    if (session.value?.caller) return;
    const isAway = code !== "UNAUTHENTICATED";
    session.set({ ...session.value, problem: isAway ? message : undefined });
    if (isAway) setTimeout(() => session.value?.caller ?? void resume(), retryMs);
  }
}

/** A link's token and a provider's code leave the address at once. */
async function arrive() {
  const answer = new URLSearchParams(location.search);
  const token = new URLSearchParams(/^#(token=.*)/.exec(location.hash)?.[1]).get("token");
  try {
    if (token) {
      history.replaceState(null, "", "#/");
      await signIn({ token });
    } else if (answer.has("state")) {
      await comeBackFromProvider(answer);
    } else {
      await resume();
    }
  } catch (error) {
    const { code, message } = error as ApiError;
    const isStale = token && code === "UNAUTHENTICATED";
    session.set({
      problem: isStale ? `That sign-in link is no longer valid: ${message}` : message,
    });
  }
}

export function followSession() {
  void arrive();
  addEventListener("hashchange", () => {
    if (location.hash.startsWith("#token=")) void arrive();
  });
}
