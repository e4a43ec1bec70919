// Narrows a list by team, resident and date. The choices are kept in the page's address.
import { Chooser, DateChooser } from "../ui/forms";
import { useResidentChoices } from "../ui/resident_choice";
import { useRoute } from "../ui/route";
import { choicesOf, useTeams } from "./lists";

/** As the fields of a request. */
export function useListFilters() {
  const { team, resident, from: startDate, to: endDate } = useRoute().parameters;
  const fields = { team, resident, startDate, endDate };
  return { fields, isNarrowed: Object.values(fields).some(Boolean) };
}

/** Not shown to someone who has no choice. */
export function TeamChooser() {
  const { parameters, change } = useRoute();
  const { team = "" } = parameters;
  const names = useTeams().data?.map(({ name }) => name) ?? [];
  if (names.length < 2 && !team) return null;
  return (
    <Chooser
      label="Team"
      value={team}
      onChange={(team) => change({ team })}
      choices={choicesOf([...names, team], "All teams")}
    />
  );
}

export function ListFilters() {
  const { parameters, change } = useRoute();
  const { resident = "", from = "", to = "" } = parameters;
  const residents = useResidentChoices().data ?? choicesOf([resident]);
  const { isNarrowed } = useListFilters();
  return (
    <div class="tools" role="group" aria-label="Narrow the list">
      <TeamChooser />
      <Chooser
        label="Resident"
        value={resident}
        onChange={(resident) => change({ resident })}
        choices={[["", "All residents"], ...residents]}
      />
      <DateChooser label="From" value={from} onChange={(from) => change({ from })} />
      <DateChooser label="To" value={to} onChange={(to) => change({ to })} />
      {isNarrowed && (
        <button class="plain" onClick={() => change({ team: "", resident: "", from: "", to: "" })}>
          Clear
        </button>
      )}
    </div>
  );
}
