// Who viewed or changed what.
import { useState } from "preact/hooks";
import { pages } from "../api/client";
import { useQuery } from "../api/query";
import type { Answer } from "../api/types";
import { ListFilters, useListFilters } from "../people/list_filters";
import { formatTime } from "../text/times";
import { count, inWords } from "../text/values";
import { Card, Empty, Loaded, Table } from "../ui/layout";

/** The rest are counted. */
const mostNamed = 4;

function Entry({ entry }: { entry: Answer<"ListAuditEntries">["entries"][number] }) {
  const { time, caller, method, residents, subject, failure, changes } = entry;
  const about = residents.length > mostNamed ? [count(residents.length, "resident")] : residents;
  return (
    <tr>
      <th scope="row">{formatTime(time!, "UTC")}</th>
      <td>{caller}</td>
      <td>
        {method}
        {failure && <p class="hint">Failed: {inWords(failure).toLowerCase()}</p>}
      </td>
      <td class="prose">
        {about.join(", ")}
        {subject && <p class="hint">Alert or token: {subject}</p>}
      </td>
      <td class="prose">
        {changes.map(({ field, oldValue, newValue }) => (
          <p>
            <code>{field}</code>: {oldValue ? <code>{oldValue}</code> : "(none)"} →{" "}
            {newValue ? <code>{newValue}</code> : "(none)"}
          </p>
        ))}
      </td>
    </tr>
  );
}

export function AuditTrail() {
  const { fields } = useListFilters();
  const [shownPages, setShownPages] = useState(1);
  const query = useQuery([fields, shownPages], (signal) =>
    pages("ListAuditEntries", { ...fields, pageSize: 50 }, signal, shownPages),
  );
  return (
    <Card
      title="Who viewed or changed what"
      hint="The newest come first. Dates and times are in UTC."
    >
      <ListFilters />
      <Loaded query={query}>
        {(answers) =>
          answers[0].entries.length ? (
            <>
              <Table label="Audit trail" columns={["When", "Who", "Did", "About", "Changed"]}>
                {answers.flatMap(({ entries }) => entries.map((entry) => <Entry entry={entry} />))}
              </Table>
              {answers.at(-1)!.nextPageToken && (
                <div>
                  <button onClick={() => setShownPages(shownPages + 1)}>Show older entries</button>
                </div>
              )}
            </>
          ) : (
            <Empty title="No entries match" />
          )
        }
      </Loaded>
    </Card>
  );
}
