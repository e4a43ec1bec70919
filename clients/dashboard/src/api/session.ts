// Who is signed in. The session itself is a cookie that no script can read.
import { SharedValue, useShared } from "./shared_value";
import type { Token } from "./types";

export type Credentials = { name: string; password: string } | { token: string };

export interface Session {
  caller?: Token;
  /** Why nobody is signed in, when there is something to say. */
  problem?: string;
  /** Who was signed in here until their session ended, through no choice of theirs. */
  lostBy?: string;
  /** These were right, and need a code too. */
  awaitsCode?: Credentials;
}

/** Unset until the server has said. */
export const session = new SharedValue<Session | undefined>(undefined);

/** Settles once this page has replaced a session that it ended itself. */
export const renewal = new SharedValue<Promise<unknown>>(Promise.resolve());

export function useCaller() {
  const caller: Partial<Token> = useShared(session)?.caller ?? {};
  const { name = "", role, teams = [] } = caller;
  const isAdministrator = role === "ROLE_ADMINISTRATOR";
  const mayAct = isAdministrator || role === "ROLE_COORDINATOR";
  // `teams` is empty for someone who sees them all.
  return { ...caller, name, teams, isAdministrator, mayAct };
}
