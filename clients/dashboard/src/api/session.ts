// Who is signed in. The secret is kept in the browser's storage, which all its tabs share.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { SharedValue } from "./shared_value";
import type { Token } from "./types";

const storageKey = "hearth.token";

export const session = new SharedValue({
  secret: localStorage.getItem(storageKey) ?? "",
  /** The server turned the last secret down. */
  refused: false,
});

export function signIn(secret: string) {
  localStorage.setItem(storageKey, secret);
  session.set({ secret, refused: false });
}

export function signOut({ refused = false } = {}) {
  localStorage.removeItem(storageKey);
  session.set({ secret: "", refused });
}

function takeSecretFromLink() {
  const secret = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!location.hash.startsWith("#token=") || !secret) return;
  history.replaceState(null, "", "#/");
  signIn(secret);
}

/** Follows sign-in links, and sign-ins and sign-outs in other tabs. */
export function followSession() {
  takeSecretFromLink();
  addEventListener("hashchange", takeSecretFromLink);
  addEventListener("storage", () => {
    session.set({ secret: localStorage.getItem(storageKey) ?? "", refused: false });
  });
}

export const Caller = createContext<Token>({ name: "", role: "ROLE_VIEWER", resident: "" });

export function useCaller() {
  const { name, role } = useContext(Caller);
  const isAdministrator = role === "ROLE_ADMINISTRATOR";
  return { name, isAdministrator, mayAct: isAdministrator || role === "ROLE_COORDINATOR" };
}
