// The triage list: who needs a call, why, and whose home cannot be seen.
import { BellOff } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { pages } from "../api/client";
import { useCall, useIsOutOfDate, useQuery } from "../api/query";
import { useCaller } from "../api/session";
import type { Answer, Case } from "../api/types";
import { FortnightLegend } from "../charts/fortnight";
import { ToldPlans } from "../family/told_plans";
import { RotaGaps } from "../people/rota_gaps";
import { browserZone, formatIn } from "../text/times";
import { count, formatNumber } from "../text/values";
import { caseLooks, lastKnown, sentenceOf } from "../ui/badges";
import { Chips, Chooser } from "../ui/forms";
import { Empty, Loaded, Problem } from "../ui/layout";
import { link, useRoute, useTitle } from "../ui/route";
import { CaseRow, CaseTile } from "./case_row";

type Caseload = Answer<"ListCaseload">;

const lesserLook = {
  ...caseLooks.CASE_STATE_NEEDS_ATTENTION,
  label: "Needs attention, less urgently",
  tone: "amber",
} as const;

function totalOf({ counts }: Caseload) {
  return counts.reduce((sum, each) => sum + each.residents, 0);
}

/** The morning in two sentences. Homes that cannot be seen are never passed off as well. */
function headline(caseload: Caseload) {
  const inState = (state: Case["state"]) =>
    caseload.counts.find((each) => each.state === state)?.residents ?? 0;
  const [attention, unseen] = [
    inState("CASE_STATE_NEEDS_ATTENTION"),
    inState("CASE_STATE_CANNOT_SEE"),
  ];
  const unmonitored = inState("CASE_STATE_NOT_MONITORED");
  if (!totalOf(caseload)) return ["Welcome to Hearth"];
  if (unmonitored === totalOf(caseload)) {
    return [
      "Nobody is being monitored",
      "You can look through each resident’s history. Monitoring starts with a home’s first live event.",
    ];
  }
  const [title = "Nobody needs attention", ...rest] = [
    attention && `${count(attention, "resident needs", "residents need")} attention`,
    unseen && `${count(unseen, "home")} cannot be seen`,
  ].filter((part) => part !== 0);
  if (unmonitored) rest.push(`${count(unmonitored, "resident is", "residents are")} not monitored`);
  return [title, rest.length ? `${rest.join(", and ")}.` : ""];
}

function Heading({ caseload, isOutOfDate }: { caseload: Caseload; isOutOfDate: boolean }) {
  const [title = "", more] = isOutOfDate
    ? [
        "Hearth cannot say how anyone is now",
        `Below is how things stood at ${formatIn(caseload.time!, browserZone, "clock")}.`,
      ]
    : headline(caseload);
  return (
    <>
      <header class="page-head">
        <div class="spread dateline">
          <p class="eyebrow">
            {formatIn(caseload.time!, browserZone, "long")} · updated{" "}
            {formatIn(caseload.time!, browserZone, "clock")}
          </p>
          <DeliveryProblems />
        </div>
        <h1 aria-live="polite">{title}</h1>
        {more && <p class="lede">{more}</p>}
      </header>
      {caseload.fleetAlerts.map((alert) => (
        <Problem key={alert.id}>
          <span>{sentenceOf(alert)}</span> <a href={link(["alerts", alert.id])}>See the alert</a>
        </Problem>
      ))}
    </>
  );
}

/** Having no route may be a choice, as in the demo. A route that fails never is. */
function DeliveryProblems() {
  const health = useCall("GetDeliveryHealth", {}, { live: true }).data;
  if (!health?.problems.length) return null;
  const { routes, reachesStaff, problems } = health;
  const fails = routes > 0 || problems.length > 1;
  const choice = reachesStaff
    ? "Only urgent alerts are sent"
    : "Alerts show here only: none are sent";
  return (
    <a class={fails ? "badge ember" : "badge grey"} href={link(["set-up", "messages"])}>
      <BellOff />
      {fails ? "Some alerts are reaching nobody" : choice}
    </a>
  );
}

function Filters({ caseload }: { caseload: Caseload }) {
  const { parameters, change } = useRoute();
  const { state = "", team = "", search = "", mine } = parameters;
  const states = caseload.counts.filter((each) => each.residents || each.state === state);
  return (
    <div class="spread">
      <Chips
        label="State"
        value={state}
        onChange={(state) => change({ state })}
        choices={[
          ["", `All ${formatNumber(totalOf(caseload))}`],
          ...states.map(
            (each) =>
              [
                each.state,
                `${caseLooks[each.state].label} ${formatNumber(each.residents)}`,
              ] as const,
          ),
        ]}
      />
      <div class="tools">
        <input
          class="search"
          type="search"
          aria-label="Search by name"
          placeholder="Search by name"
          value={search}
          onInput={(event) => change({ search: event.currentTarget.value })}
        />
        {caseload.teams.length > 0 && (
          <Chooser
            label="Team"
            value={team}
            onChange={(team) => change({ team })}
            choices={[["", "All teams"], ...caseload.teams.map((name) => [name, name] as const)]}
          />
        )}
        <label class="inline">
          <input
            type="checkbox"
            checked={!!mine}
            onChange={() => change({ mine: mine ? "" : "1" })}
          />
          Mine
        </label>
      </div>
    </div>
  );
}

const heldMs = 20_000;

/**
 * The server lists an acknowledged alert lower down. Rows keep their places for a moment after that,
 * so that nobody else's button slides under the pointer. Any other change shows at once.
 */
function useSteadyOrder(cases: Case[], now: string) {
  const shown = useRef({ cases, heldUntil: 0 }).current;
  const places = new Map(shown.cases.map((item, index) => [item.resident, index]));
  const placeOf = (item: Case) => places.get(item.resident) ?? -1;
  const before = (item: Case) => shown.cases[placeOf(item)];
  const isTakenUp = (item: Case) =>
    before(item)?.alert?.state === "ALERT_STATE_OPEN" &&
    item.alert?.state === "ALERT_STATE_ACKNOWLEDGED";
  const isNews = (item: Case) =>
    !before(item) ||
    before(item)!.alert?.id !== item.alert?.id ||
    before(item)!.alert?.severity !== item.alert?.severity ||
    (before(item)!.alert?.state !== item.alert?.state && !isTakenUp(item));
  if (cases.some(isNews)) shown.heldUntil = 0;
  else if (cases.some(isTakenUp)) shown.heldUntil = Date.parse(now) + heldMs;
  const isHeld = Date.parse(now) < shown.heldUntil;
  shown.cases = isHeld ? [...cases].sort((a, b) => placeOf(a) - placeOf(b)) : cases;
  return shown.cases;
}

/** Neighbours in the server's order that are in the same state, and as pressing. */
function groupsOf(cases: Case[]) {
  const groups: { key: string; isRepeat: boolean; cases: Case[] }[] = [];
  for (const item of cases) {
    const last = groups.at(-1)?.cases[0];
    if (last?.state === item.state && last.canWait === item.canWait) {
      groups.at(-1)!.cases.push(item);
    } else {
      const kind = `${item.state} ${item.canWait}`;
      const earlier = groups.filter((group) => group.key.startsWith(kind)).length;
      groups.push({ key: `${kind} ${earlier}`, isRepeat: earlier > 0, cases: [item] });
    }
  }
  return groups;
}

function Group(props: { cases: Case[]; isRepeat: boolean; now: string; isOutOfDate: boolean }) {
  const { isRepeat, now, isOutOfDate } = props;
  const cases = useSteadyOrder(props.cases, now);
  const { state, reason, canWait } = cases[0]!;
  const usual = canWait ? lesserLook : caseLooks[state];
  const look = isRepeat ? { ...usual, label: `Also ${usual.label.toLowerCase()}` } : usual;
  const { label, Icon, tone } = isOutOfDate ? lastKnown(look) : look;
  const alike =
    cases.length > 1 &&
    cases.every((item) => !item.alert && !item.otherAlerts.length && item.reason === reason);
  return (
    <section class={`group ${tone}${isOutOfDate ? " out-of-date" : ""}`} aria-label={label}>
      <header>
        <h2>
          <Icon /> {label}
        </h2>
        {alike && <p class="hint">{reason}</p>}
      </header>
      {alike ? (
        <ul class="tiles">
          {cases.map((item) => (
            <CaseTile key={item.resident} item={item} now={now} />
          ))}
        </ul>
      ) : (
        <ul class="card cases">
          <li class="case headings hint" aria-hidden="true">
            <span>Resident</span>
            <span>Why</span>
            <span>Last movement</span>
            <span>Last two weeks</span>
          </li>
          {cases.map((item) => (
            <CaseRow key={item.resident} item={item} now={now} />
          ))}
        </ul>
      )}
    </section>
  );
}

export function TodayPage() {
  useTitle("Today");
  const { name } = useCaller();
  const { state, team, search, mine } = useRoute().parameters;
  const [shownPages, setShownPages] = useState(1);
  const request = {
    state: state as Case["state"] | undefined,
    team,
    query: search?.trim(),
    assignee: mine && name,
  };
  const query = useQuery(
    [request, shownPages],
    async (signal) => {
      // The headline speaks for the whole team, whatever is being searched for.
      const [answers, whole] = await Promise.all([
        pages("ListCaseload", request, signal, shownPages),
        search || mine ? pages("ListCaseload", { team, pageSize: 1 }, signal, 1) : undefined,
      ]);
      // A resident whose state changes between two pages may be on both.
      const cases = new Map(
        answers.flatMap((answer) => answer.cases).map((item) => [item.resident, item]),
      );
      return {
        first: answers[0],
        whole: (whole ?? answers)[0],
        cases: [...cases.values()],
        more: answers.at(-1)!.nextPageToken,
      };
    },
    { live: true },
  );
  const isOutOfDate = useIsOutOfDate(query);
  return (
    <Loaded query={query}>
      {({ first, whole, cases, more }) =>
        totalOf(whole) || team ? (
          <>
            <Heading caseload={whole} isOutOfDate={isOutOfDate} />
            <RotaGaps team={team} />
            <Filters caseload={first} />
            {groupsOf(cases).map(({ key, ...group }) => (
              <Group key={key} {...group} now={first.time!} isOutOfDate={isOutOfDate} />
            ))}
            {cases.length > 0 && <FortnightLegend />}
            {!cases.length && (
              <Empty title="Nobody matches">
                <a href="#/">Clear the search and filters</a>
              </Empty>
            )}
            {more && (
              <button onClick={() => setShownPages(shownPages + 1)}>Show more residents</button>
            )}
            <ToldPlans />
          </>
        ) : (
          <>
            <Heading caseload={whole} isOutOfDate={isOutOfDate} />
            <div class="card">
              <Empty title="There are no residents yet">
                <a href={link(["set-up"])}>Add a resident</a>, or{" "}
                <a href={link(["set-up", "upload"])}>upload a file of sensor events</a> to see what
                Hearth makes of it.
              </Empty>
            </div>
          </>
        )
      }
    </Loaded>
  );
}
