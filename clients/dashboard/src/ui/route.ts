// Pages are addressed by the URL's fragment: #/residents/ada/day?date=2019-06-30.
import { useEffect } from "preact/hooks";
import { SharedValue, useShared } from "../api/shared_value";

type Parameters = Record<string, string>;

const fragment = new SharedValue(location.hash);
addEventListener("hashchange", () => fragment.set(location.hash));

export function link(path: string[], parameters: Parameters = {}) {
  const query = new URLSearchParams(
    Object.entries(parameters).filter(([, value]) => value),
  ).toString();
  return `#/${path.map(encodeURIComponent).join("/")}${query && "?"}${query}`;
}

export function residentLink(id: string, tab?: string, parameters?: Parameters) {
  return link(["residents", id, ...(tab ? [tab] : [])], parameters);
}

function decode(part: string) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function useRoute() {
  const [, address = "", query] = /^#\/([^?]*)\??(.*)/.exec(useShared(fragment)) ?? [];
  const path = address.split("/").filter(Boolean).map(decode);
  const parameters: Partial<Parameters> = Object.fromEntries(new URLSearchParams(query));
  /** Changes parameters without adding to the browser's history. */
  const change = (changes: Parameters) => {
    history.replaceState(null, "", link(path, { ...(parameters as Parameters), ...changes }));
    fragment.set(location.hash);
  };
  return { path, parameters, change };
}

const pageTitle = new SharedValue("");
/** Goes before the page's own title. */
export const titleWarning = new SharedValue("");
for (const part of [pageTitle, titleWarning]) {
  part.listeners.add(() => {
    document.title = [titleWarning.value, pageTitle.value, "Hearth"].filter(Boolean).join(" · ");
  });
}

export function useTitle(title: string) {
  useEffect(() => pageTitle.set(title), [title]);
}
