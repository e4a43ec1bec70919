// How to get into a home. It is fetched only when asked for, since each look is audited.
import { KeyRound } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { call } from "../api/client";
import { useAction } from "../api/query";
import { Failure } from "../ui/forms";

/** Long enough to reach the door, and not to be left on a desk's screen. */
const shownForMs = 10 * 60_000;

export function WayIn({ resident }: { resident: string }) {
  const [shown, setShown] = useState<string>();
  const action = useAction();
  useEffect(() => {
    const timer = setTimeout(() => setShown(undefined), shownForMs);
    return () => clearTimeout(timer);
  }, [shown]);
  const show = async () => setShown((await call("ShowWayIn", { resident })).wayIn);
  return (
    <div class="stack tight">
      <Failure error={action.error} />
      <div class="tools">
        <button onClick={() => (shown === undefined ? action.run(show) : setShown(undefined))}>
          <KeyRound /> {shown === undefined ? "Show the way in" : "Hide the way in"}
        </button>
        <span class="hint">Each look is recorded.</span>
      </div>
      {shown !== undefined && (
        <p class="as-typed" role="status">
          <strong>{shown || "None is recorded."}</strong>
        </p>
      )}
    </div>
  );
}
