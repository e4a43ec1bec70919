// Who is told about alerts, and whether messages reach them.
import { useState } from "preact/hooks";
import { call, pages } from "../api/client";
import { useAction, useCall, useQuery } from "../api/query";
import { useCaller } from "../api/session";
import type { Answer } from "../api/types";
import { Failure } from "../ui/forms";
import { Card, Loaded, Note, Problem, Table } from "../ui/layout";

type Route = Answer<"ListRoutes">["routes"][number];

function describe({ categories, minSeverity, teams, residents, quietHours }: Route) {
  const kinds = categories.join(" and ").replace("behaviour", "routine") || "all";
  const whose = [...teams, ...residents].join(", ") || "everyone";
  return `Sends ${kinds} alerts from “${minSeverity}” up, about ${whose}.${quietHours && ` Quiet hours: ${quietHours}.`}`;
}

function RouteCard({ route }: { route: Route }) {
  const action = useAction();
  const [tests, setTests] = useState<Answer<"TestRoute">["tests"]>([]);
  const test = () =>
    action.run(async () => {
      setTests([]);
      setTests((await call("TestRoute", { route: route.name })).tests);
    });
  const recipients = [...route.recipients, ...route.secondContacts];
  // A later message to them may have failed.
  const isStillTrue = ({ recipient, error }: (typeof tests)[number]) =>
    error || !recipients.some(({ name, failing }) => name === recipient!.name && failing);
  return (
    <Card
      title={route.name}
      hint={describe(route)}
      tools={<button onClick={test}>{action.busy ? "Sending…" : "Send a test message"}</button>}
    >
      <Failure error={action.error} />
      <div role="status" class="stack tight">
        {tests
          .filter(isStillTrue)
          .map(({ recipient, error }) =>
            error ? (
              <Problem>{`${recipient!.name}: ${error}`}</Problem>
            ) : (
              <Note>The test was sent to {recipient!.name}.</Note>
            ),
          )}
      </div>
      <Table label={`Recipients of ${route.name}`} columns={["Recipient", "By", "At", "State"]}>
        {recipients.map((recipient, index) => (
          <tr>
            <th scope="row">
              {recipient.name}{" "}
              {index >= route.recipients.length && <span class="hint">if nobody acknowledges</span>}
            </th>
            <td>{recipient.channel}</td>
            <td>{recipient.address}</td>
            <td class="prose">
              {recipient.failing
                ? `Failing: ${recipient.lastError}`
                : recipient.lastSuccessTime
                  ? "Working"
                  : "Nothing sent lately"}
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

function Routes() {
  const query = useQuery("routes", (signal) => pages("ListRoutes", {}, signal), { live: true });
  return (
    <Loaded query={query}>
      {(answers) =>
        answers
          .flatMap((answer) => answer.routes)
          .map((route) => <RouteCard key={route.name} route={route} />)
      }
    </Loaded>
  );
}

export function Messages() {
  const { isAdministrator } = useCaller();
  const query = useCall("GetDeliveryHealth", {}, { live: true });
  return (
    <>
      <Loaded query={query}>
        {({ routes, reachesStaff, problems }) =>
          !routes && !reachesStaff ? (
            <Note>
              No emails or other messages are set up, so nobody hears of an alert until they open
              Hearth.
            </Note>
          ) : problems.length ? (
            problems.map((problem) => <Problem key={problem}>{problem}</Problem>)
          ) : (
            <Note>Hearth knows of no problem with sending alerts.</Note>
          )
        }
      </Loaded>
      {isAdministrator && <Routes />}
      <p class="hint">
        Whoever runs Hearth sets routes and recipients in the file that they give to{" "}
        <code>hearth serve --config</code>.
      </p>
    </>
  );
}
