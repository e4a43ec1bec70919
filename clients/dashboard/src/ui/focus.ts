// Keeps a person's place while the page changes around them.
import { useLayoutEffect, useRef } from "preact/hooks";

/** A ref for controls that stay under the pointer when what lies above them grows or shrinks. */
export function useSteadyControls() {
  const box = useRef<HTMLElement>(null);
  const top = () => box.current!.getBoundingClientRect().top;
  const before = box.current?.matches(":hover, :focus-within") ? top() : undefined;
  useLayoutEffect(() => {
    if (before !== undefined) scrollBy(0, top() - before);
  });
  return box;
}

/** When what has the focus leaves the page, the keyboard keeps its place: in what was around it. */
export function keepFocusInPlace() {
  let path: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    path = event.composedPath().filter((each) => each instanceof HTMLElement);
  });
  new MutationObserver(() => {
    if (path[0]?.isConnected !== false || document.activeElement !== document.body) return;
    const around = path.find((each) => each.isConnected)!;
    if (!around.hasAttribute("tabindex")) around.tabIndex = -1;
    around.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
