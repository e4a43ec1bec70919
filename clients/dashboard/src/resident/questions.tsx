// Whether a resident is asked before a silence becomes an alert, and what they have answered.
import { useCall } from "../api/query";
import type { Resident } from "../api/types";
import { Card, Loaded } from "../ui/layout";
import { residentLink } from "../ui/route";

const mostShown = 10;

export function Questions({ resident }: { resident: Resident }) {
  const query = useCall("ListQuestions", { resident: resident.id }, { live: true });
  return (
    <Card title="Asking first">
      <Loaded query={query}>
        {({ arrangement, questions }) => (
          <>
            <p>
              {arrangement} Their agreement and their numbers are under{" "}
              <a href={residentLink(resident.id, "contacts")}>Contacts</a>.
            </p>
            {questions.length > 0 && (
              <ul class="divided">
                {questions.slice(0, mostShown).map(({ id, summary }) => (
                  <li key={id}>{summary}</li>
                ))}
              </ul>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
