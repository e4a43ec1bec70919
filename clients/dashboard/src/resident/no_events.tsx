import { Empty } from "../ui/layout";
import { link } from "../ui/route";

export function NoEvents() {
  return (
    <Empty title="No events to show">
      Nothing had come from this home by then. Connect its hub, or{" "}
      <a href={link(["set-up", "upload"])}>upload a file</a>.
    </Empty>
  );
}
