// Groups of residents who behave alike.
import { call, pages } from "../api/client";
import { useCall, useQuery } from "../api/query";
import type { Answer, CohortMember, CohortModel } from "../api/types";
import { Key, Legend } from "../charts/chart";
import { CohortSymbol, SammonMap, SimilarityMatrix } from "../charts/cohort_charts";
import { formatDate } from "../text/times";
import { capitalise, count, formatNumber, formatValue, nameOf, percent } from "../text/values";
import { Chips, DateChooser } from "../ui/forms";
import { Card, Empty, Fact, Facts, Loaded, Note } from "../ui/layout";
import { residentLink, useRoute, useTitle } from "../ui/route";

/** Below this Silhouette, cohorts are slices of one crowd. */
const distinctSilhouette = 0.25;
/** Above this one, they stand well apart. */
const strongSilhouette = 0.5;

function MemberLink({ member }: { member: Pick<CohortMember, "resident" | "displayName"> }) {
  return <a href={residentLink(member.resident)}>{nameOf(member)}</a>;
}

/** The cohorts are everyone's, but a team is shown only its own members. */
function Members({ members, inAll }: { members: CohortMember[]; inAll: number }) {
  const others = inAll - members.length;
  if (!members.length) return <p class="hint">{count(others, "resident")}, all of other teams</p>;
  return (
    <details>
      <summary>
        {count(members.length, "resident")}
        {others > 0 && ` of yours (other teams have ${formatNumber(others)})`}
      </summary>
      <p class="tools">
        {members.map((member) => (
          <MemberLink key={member.resident} member={member} />
        ))}
      </p>
    </details>
  );
}

function Marks({ model, members }: { model: CohortModel; members: CohortMember[] }) {
  return (
    <Card title="What sets each cohort apart">
      <div class="multiples">
        {model.cohorts.map(({ name, residents, marks }, index) => (
          <div key={name} class="cohort">
            <h3>
              <CohortSymbol index={index} /> {capitalise(name)}
            </h3>
            <ul>
              {marks.slice(0, 3).map(({ label, value, fleetValue, unit }) => (
                <li key={label}>
                  {label}: <strong>{value < fleetValue ? "lower" : "higher"}</strong>
                  <span class="hint">
                    {formatValue(value, unit)}, against{" "}
                    {formatValue(fleetValue, unit === "activations" ? "" : unit)} for everyone
                  </span>
                </li>
              ))}
            </ul>
            <Members members={members.filter(({ cohort }) => cohort === name)} inAll={residents} />
          </div>
        ))}
      </div>
    </Card>
  );
}

function Moves({ members }: { members: CohortMember[] }) {
  const moved = members.filter((member) => member.movedTo);
  return (
    <Card title="Who has changed cohort" hint="The last four weeks, against the eight before.">
      {moved.length ? (
        <ul class="divided moves">
          {moved.map((member) => (
            <li key={member.resident}>
              <MemberLink member={member} />
              <p class="hint">
                From “{member.movedFrom}” to “{member.movedTo}”
              </p>
            </li>
          ))}
        </ul>
      ) : (
        <p>Nobody has clearly done so.</p>
      )}
    </Card>
  );
}

function LeftOut({ leftOut, leftOutCount, date }: Answer<"ListCohortMembers">) {
  if (!leftOutCount) return null;
  return (
    <Card
      title={`${count(leftOutCount, "resident is", "residents are")} in no cohort`}
      hint={`In the 12 weeks to ${formatDate(date)}.${leftOutCount > leftOut.length ? ` These are the first ${leftOut.length}.` : ""}`}
    >
      <ul class="divided left-out">
        {leftOut.map((each) => (
          <li key={each.resident}>
            <MemberLink member={each} /> <span class="hint">{each.reason}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Quality({ model }: { model: CohortModel }) {
  return (
    <Card title="How firm they are">
      <Facts>
        <Fact label="Separation" detail="How far apart the cohorts stand.">
          {model.silhouette! < distinctSilhouette
            ? "Weak"
            : model.silhouette! < strongSilhouette
              ? "Fair"
              : "Strong"}
        </Fact>
        {model.repeatability !== undefined && (
          <Fact
            label="Repeatability"
            detail="The share of residents who stay in their cohort when other days are used."
          >
            {percent(model.repeatability)}
          </Fact>
        )}
      </Facts>
      <details>
        <summary>The method’s details</summary>
        <p class="hint">
          The cohorts come from k-means, with a Silhouette of {model.silhouette?.toFixed(2)} out of
          1 and a Dunn index of {model.dunn?.toFixed(2)}. The map is Sammon’s, and the pairs are the
          similarity matrix of distances on it.
        </p>
      </details>
    </Card>
  );
}

function Model({ model }: { model: CohortModel }) {
  const request = { model: model.name, date: model.date };
  const query = useQuery(request, async (signal) => {
    const [answers, { rows }] = await Promise.all([
      pages("ListCohortMembers", request, signal),
      call("GetSimilarityMatrix", request, signal),
    ]);
    return { model, members: answers.flatMap((answer) => answer.members), rows, first: answers[0] };
  });
  return (
    <Loaded query={query}>
      {({ model, members, rows, first }) => {
        if (!members.length) return <LeftOut {...first} />;
        const cohorts = model.cohorts.map((cohort) => cohort.name);
        return (
          <>
            {model.silhouette! < distinctSilhouette && (
              <Note>These cohorts shade into one another: read them as parts of one crowd.</Note>
            )}
            <div class="columns">
              <Card
                title="Who is like whom"
                hint={`Over the 12 weeks to ${formatDate(model.date)}. The closer two residents are, the more alike they are.`}
              >
                <SammonMap
                  members={members}
                  cohorts={cohorts}
                  onPick={(member) => location.assign(residentLink(member.resident))}
                />
                <Legend>
                  {cohorts.map((name, index) => (
                    <li key={name}>
                      <CohortSymbol index={index} /> {capitalise(name)}
                    </li>
                  ))}
                  {members.some((member) => member.movedTo) && (
                    <Key shape="ring">Has changed cohort</Key>
                  )}
                </Legend>
              </Card>
              <Moves members={members} />
            </div>
            <Marks model={model} members={members} />
            <LeftOut {...first} />
            <div class="columns">
              <Card
                title="Pair by pair"
                hint={`Each row and each column is a resident${rows.length < members.length ? `: ${rows.length} of the ${formatNumber(members.length)}` : ""}. A dark block is a cohort whose members are much alike.`}
              >
                <SimilarityMatrix rows={rows} cohorts={cohorts} />
              </Card>
              <Quality model={model} />
            </div>
          </>
        );
      }}
    </Loaded>
  );
}

export function CohortsPage() {
  useTitle("Cohorts");
  const { parameters, change } = useRoute();
  const query = useCall("ListCohortModels", { date: parameters.date });
  const models = query.data?.models ?? [];
  const model = models.find(({ name }) => name === parameters.model) ?? models[0];
  return (
    <>
      <header class="page-head">
        <h1>Cohorts</h1>
        <p class="lede">
          Residents whose days and nights look alike. A cohort describes behaviour, and is no
          diagnosis.
        </p>
      </header>
      <div class="spread">
        <Chips
          label="Compare by"
          value={model?.name ?? ""}
          onChange={(model) => change({ model })}
          choices={models.map(({ name }) => [name, capitalise(name.replace("-", " "))])}
        />
        <DateChooser
          label="Up to"
          value={parameters.date ?? model?.date ?? ""}
          onChange={(date) => change({ date })}
        />
      </div>
      <Loaded query={query}>
        {() =>
          model && !model.unavailableReason ? (
            <Model model={model} />
          ) : (
            <div class="card">
              <Empty title="There are no cohorts to show">{model?.unavailableReason}</Empty>
            </div>
          )
        }
      </Loaded>
    </>
  );
}
