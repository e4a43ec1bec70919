// What has been imported, and taking it back.
import { useState } from "preact/hooks";
import { call, pages } from "../api/client";
import { useAction, useQuery } from "../api/query";
import type { Answer, Import } from "../api/types";
import { formatIn, formatTime } from "../text/times";
import { count, formatNumber, nameOf } from "../text/values";
import { Failure } from "../ui/forms";
import { Card, Loaded, Table } from "../ui/layout";
import { residentLink } from "../ui/route";

/** One file may hold a whole fleet. */
const mostShown = 100;

/** An import's own id is not its resident's. */
function whoseIs({ resident, displayName }: Import) {
  return nameOf({ resident, displayName });
}

function Row({ entry, undo }: { entry: Import; undo: (entry: Import) => void }) {
  const { name, resident, time, author, stored, firstEventTime, lastEventTime, timezone } = entry;
  const whose = whoseIs(entry);
  return (
    <tr>
      <th scope="row">{name}</th>
      <td>
        <a href={residentLink(resident)}>{whose}</a>
      </td>
      <td class="prose">
        {formatTime(time!, timezone)}, by {author}
      </td>
      <td>{formatNumber(stored)}</td>
      <td class="prose">
        {formatIn(firstEventTime!, timezone, "date")} to{" "}
        {formatIn(lastEventTime!, timezone, "date")}
      </td>
      <td>
        <button class="plain" aria-label={`Undo ${name} for ${whose}`} onClick={() => undo(entry)}>
          Undo
        </button>
      </td>
    </tr>
  );
}

export function Imports() {
  const query = useQuery("imports", (signal) => pages("ListImports", { pageSize: 1000 }, signal), {
    live: true,
  });
  const action = useAction();
  const [undone, setUndone] = useState<Answer<"UndoImport">>();
  const undo = (entry: Import) => {
    const { id, name, resident, stored } = entry;
    if (confirm(`Remove the ${count(stored, "event")} that ${name} added to ${whoseIs(entry)}?`))
      action.run(async () => setUndone(await call("UndoImport", { id, resident })));
  };
  return (
    <Card title="Earlier imports" hint="Undoing one removes the events that it added.">
      <Failure error={action.error} />
      {undone && action.done && (
        <p role="status">
          {count(undone.removed, "event")} removed.
          {undone.emptiedSensors.length > 0 &&
            ` These sensors now have no events; retire any that are not this home’s: ${undone.emptiedSensors.join(", ")}.`}
        </p>
      )}
      <Loaded query={query}>
        {(answers) => {
          const imports = answers
            .flatMap((answer) => answer.imports)
            .sort((a, b) => Date.parse(b.time!) - Date.parse(a.time!));
          if (imports.length === 0) return <p class="hint">Nothing has been imported.</p>;
          return (
            <>
              <Table
                label="Imports"
                columns={["File", "Resident", "Imported", "New events", "Covers", "Action"]}
              >
                {imports.slice(0, mostShown).map((entry) => (
                  <Row key={`${entry.id} ${entry.resident}`} entry={entry} undo={undo} />
                ))}
              </Table>
              {imports.length > mostShown && (
                <p class="hint">
                  The newest {mostShown} of {formatNumber(imports.length)} are shown. The command
                  “hearth imports list” shows them all.
                </p>
              )}
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}
