// Calls to the server that served the page.
import { session } from "./session";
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

export async function post(
  path: string,
  body: string | File,
  signal?: AbortSignal,
): Promise<Response> {
  const asked = session.value;
  const headers = {
    // No page of another site can send this header.
    "X-Hearth-Request": "1",
    "Content-Type": body instanceof File ? "application/octet-stream" : "application/json",
  };
  const response = await fetch(path, { method: "POST", headers, body, signal }).catch(() => {
    throw new ApiError("UNAVAILABLE", "Hearth cannot be reached. Check your connection.");
  });
  if (response.ok) return response;
  if (response.status === 401 && path !== "session" && asked?.caller && asked === session.value) {
    session.set({ problem: "Your session has ended. Sign in again to go on." });
  }
  // A proxy's error is not JSON.
  const error = (await response.json().catch(() => ({}))) as { code?: string; message?: string };
  throw new ApiError(
    error.code ?? "UNKNOWN",
    error.message ?? `The server answered ${response.status} ${response.statusText}.`,
  );
}

export async function call<M extends Method>(
  method: M,
  request: Question<M>,
  signal?: AbortSignal,
) {
  const response = await post(`api/v1/${method}`, JSON.stringify(request), signal);
  return (await response.json()) as Answer<M>;
}

type ListMethod =
  | "ListAlerts"
  | "ListCaseload"
  | "ListCohortMembers"
  | "ListImports"
  | "ListResidents"
  | "ListRoutes"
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

export async function* watchAlerts(cursor: string, signal: AbortSignal) {
  const response = await post("api/v1/WatchAlerts", JSON.stringify({ cursor }), signal);
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (unfinished + read.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line) as Answer<"WatchAlerts">;
  }
}

/** `options` are those of `hearth import`, without their dashes. */
export async function upload(file: File, options: Record<string, string>) {
  const given = Object.entries(options).filter(([, value]) => value);
  const query = new URLSearchParams([["name", file.name], ...given]);
  const response = await post(`upload?${query.toString()}`, file);
  return (await response.json()) as ImportReport;
}
