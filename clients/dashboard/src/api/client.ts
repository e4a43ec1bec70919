// Calls to the server that served the page.
import { renewal, session } from "./session";
import type { Answer, ImportReport, Method, Question } from "./types";

export class ApiError extends Error {
  /** `code` is a gRPC status, such as "NOT_FOUND". */
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

interface Sending {
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

function unreachable(): never {
  throw new ApiError("UNAVAILABLE", "Hearth cannot be reached. Check your connection.");
}

/** One request, in the name of whoever this page shows as signed in. */
export async function send(path: string, body: string | File, { signal, headers }: Sending = {}) {
  const name = new TextEncoder().encode(session.value?.caller?.name);
  const response = await fetch(path, {
    method: "POST",
    headers: {
      // No page of another site can send this header.
      "X-Hearth-Request": "1",
      // Tabs share the cookie, and someone else may have signed in from another.
      ...(name.length &&
        path !== "session" && { "X-Hearth-Caller": btoa(String.fromCharCode(...name)) }),
      "Content-Type": body instanceof File ? "application/octet-stream" : "application/json",
      ...headers,
    },
    body,
    signal,
  }).catch(unreachable);
  if (response.ok) return response;
  // A proxy's error is not JSON.
  const error = (await response.json().catch(() => ({}))) as { code?: string; message?: string };
  throw new ApiError(
    error.code ?? "UNKNOWN",
    error.message ?? `The server answered ${response.status} ${response.statusText}.`,
  );
}

/** The same, and shows the page for signing in if the session is over. */
async function post(path: string, body: string | File, sending?: Sending): Promise<Response> {
  const asked = session.value;
  try {
    return await send(path, body, sending);
  } catch (error) {
    if ((error as ApiError).code !== "UNAUTHENTICATED" || !asked?.caller) throw error;
    await renewal.value;
    if (asked === session.value) {
      session.set({
        problem: "Your session has ended. Sign in again to go on.",
        lostBy: asked.caller.name,
      });
    }
    if (asked.caller.name !== session.value?.caller?.name) throw error;
    return post(path, body, sending);
  }
}

/** The keys of changes whose answers never came. Sent again with its key, a change is made once. */
const unanswered = new Map<string, string>();

/** A call with a `signal` only reads. */
export async function call<M extends Method>(
  method: M,
  request: Question<M>,
  signal?: AbortSignal,
) {
  const body = JSON.stringify(request);
  const headers: Sending["headers"] = {};
  if (!signal) {
    headers["Idempotency-Key"] = unanswered.get(method + body) ?? crypto.randomUUID();
    unanswered.set(method + body, headers["Idempotency-Key"]);
  }
  const response = await post(`api/v1/${method}`, body, { signal, headers });
  const answer = (await response.json().catch(unreachable)) as Answer<M>;
  unanswered.delete(method + body);
  return answer;
}

type ListMethod =
  | "ListAlerts"
  | "ListAuditEntries"
  | "ListCaseload"
  | "ListCohortMembers"
  | "ListImports"
  | "ListResidents"
  | "ListRoutes"
  | "ListStaff"
  | "ListTeams"
  | "ListTokens";

/** The pages of a list, up to `limit` of them. */
export async function pages<M extends ListMethod>(
  method: M,
  request: Question<M>,
  signal?: AbortSignal,
  limit = Infinity,
) {
  const answers: [Answer<M>, ...Answer<M>[]] = [await call(method, request, signal)];
  while (answers.length < limit) {
    const pageToken = (answers.at(-1) as Answer<ListMethod>).nextPageToken;
    if (!pageToken) break;
    answers.push(await call(method, { ...request, pageToken }, signal));
  }
  return answers;
}

async function* stream<M extends Method>(method: M, request: Question<M>, signal?: AbortSignal) {
  const response = await post(`api/v1/${method}`, JSON.stringify(request), { signal });
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      const message = JSON.parse(line) as { code?: string; message: string };
      if (message.code) throw new ApiError(message.code, message.message);
      yield message as unknown as Answer<M>;
    }
  }
}

export function watchAlerts(cursor: string, signal: AbortSignal) {
  return stream("WatchAlerts", { cursor }, signal);
}

/** The text of an export, part by part. */
export async function* exported<M extends "ExportAlerts" | "ExportFhirBundle" | "ExportMeasures">(
  method: M,
  request: Question<M>,
) {
  for await (const part of stream(method, request)) yield (part as Answer<"ExportAlerts">).text;
}

/** `options` are those of `hearth import` or `hearth residents import`, without their dashes. */
export async function upload<Report = ImportReport>(
  file: File,
  options: Record<string, string>,
  path = "upload",
) {
  const given = Object.entries(options).filter(([, value]) => value);
  const query = new URLSearchParams([["name", file.name], ...given]);
  // A browser will not send a file that was saved again, and makes that look like a lost connection.
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Error(
        `${file.name} has been changed or moved since you chose it. Choose it again.`,
      );
    });
  const response = await post(`${path}?${query.toString()}`, file);
  return (await response.json()) as Report;
}
