import { CircleHelp } from "lucide-preact";
import type { Assessment } from "../api/types";

export function Findings({ findings }: Pick<Assessment["topics"][number], "findings">) {
  return (
    <ul class="findings">
      {findings.map(({ sentence, evidence, unknown }) => (
        <li key={sentence}>
          <p class={unknown ? "sentence unknown" : "sentence"}>
            {unknown && <CircleHelp />} {sentence}
          </p>
          <p class="hint">{evidence}</p>
        </li>
      ))}
    </ul>
  );
}
