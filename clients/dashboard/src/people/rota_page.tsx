// Rotas, staff and teams, under one heading.
import type { TeamSummary } from "../api/types";
import { Chooser } from "../ui/forms";
import { Empty, Loaded, Tabs } from "../ui/layout";
import { link, useRoute, useTitle } from "../ui/route";
import { choicesOf, useTeams } from "./lists";
import { Rota } from "./rota";
import { RotaGaps } from "./rota_gaps";
import { Staff } from "./staff";
import { Teams } from "./teams";

function ChosenRota({ teams }: { teams: TeamSummary[] }) {
  const { parameters, change } = useRoute();
  const names = teams.map((team) => team.name);
  const name = parameters.team ?? names[0];
  if (!name) {
    return (
      <Empty title="There are no teams yet">
        <a href={link(["rota", "teams"])}>Add a team</a>
      </Empty>
    );
  }
  return (
    <>
      <div class="tools">
        <Chooser
          label="Team"
          value={name}
          choices={choicesOf(names)}
          onChange={(team) => change({ team })}
        />
      </div>
      <RotaGaps team={name} />
      <Rota key={name} name={name} />
    </>
  );
}

const tabs = [
  { name: "", label: "Who is on duty", Tab: ChosenRota },
  { name: "staff", label: "Staff", Tab: Staff },
  { name: "teams", label: "Teams", Tab: Teams },
] as const;

export function RotaPage() {
  const [, name] = useRoute().path;
  const tab = tabs.find((each) => each.name === name) ?? tabs[0];
  const query = useTeams();
  useTitle(tab.label);
  return (
    <>
      <h1>Rota</h1>
      <Tabs
        label="Rota"
        base={["rota"]}
        current={tab.name}
        tabs={tabs.map((each) => [each.name, each.label])}
      />
      <Loaded query={query}>{(teams) => <tab.Tab teams={teams} />}</Loaded>
    </>
  );
}
