import { Printer } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";

/** Printed pages come apart, so each says whose it is. */
export function usePageFooter(text: string) {
  useLayoutEffect(() => {
    const { style } = document.documentElement;
    style.setProperty("--page-footer", `"${CSS.escape(text)}"`);
    return () => void style.removeProperty("--page-footer");
  }, [text]);
}

export function PrintButton() {
  return (
    <button class="primary" onClick={() => print()}>
      <Printer /> Print
    </button>
  );
}
