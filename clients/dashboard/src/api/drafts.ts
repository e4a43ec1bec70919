// What has been typed and not saved. It stays in this tab, until its author signs out.

/** The values of the fields that were edited, by name. */
export type Typed = Record<string, string[]>;

export function readDraft(key: string) {
  return JSON.parse(sessionStorage.getItem(key) ?? "{}") as Typed;
}

export function writeDraft(key: string, typed: Typed) {
  if (Object.keys(typed).length) sessionStorage.setItem(key, JSON.stringify(typed));
  else sessionStorage.removeItem(key);
}

/** A draft's key starts with its author. */
export function draftKey(author: string, ...form: unknown[]) {
  return JSON.stringify([author, ...form]);
}

export function dropDrafts({ exceptOf }: { exceptOf?: string } = {}) {
  for (const key of Object.keys(sessionStorage)) {
    if (exceptOf === undefined || !key.startsWith(`[${JSON.stringify(exceptOf)},`)) {
      sessionStorage.removeItem(key);
    }
  }
}
