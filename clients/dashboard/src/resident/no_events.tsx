import { useCaller } from "../api/session";
import { Empty } from "../ui/layout";
import { link } from "../ui/route";

export function uploadLink(resident: string) {
  return link(["set-up", "upload"], { resident });
}

export function NoEvents({ resident }: { resident: string }) {
  const { mayAct } = useCaller();
  return (
    <Empty title="No events to show">
      Nothing has come from this home yet.{" "}
      {mayAct && (
        <>
          Connect its hub, or <a href={uploadLink(resident)}>upload a file</a>.
        </>
      )}
    </Empty>
  );
}
