// Narrows a list by team, resident and date. The choices are kept in the page's address.
import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useQuery } from "../api/query";
import { nameOf } from "../text/values";
import { Chips, Chooser, DateChooser } from "../ui/forms";
import { useRoute } from "../ui/route";
import { choicesOf, useTeams } from "./lists";

const mostOffered = 6;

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

/** A search, since a menu would have to load the whole fleet. */
function ResidentChooser() {
  const { parameters, change } = useRoute();
  const { resident = "", team } = parameters;
  const [typed, setTyped] = useState("");
  const request = resident ? { resident } : { team, query: typed.trim(), pageSize: mostOffered };
  const { data: found, loading } = useQuery(request, async (signal) =>
    resident || request.query ? (await call("ListCaseload", request, signal)).cases : undefined,
  );
  const choose = (resident: string) => {
    setTyped("");
    change({ resident });
  };
  return (
    <>
      <input
        type="search"
        aria-label="Find a resident"
        placeholder="Find a resident"
        value={typed}
        onInput={({ currentTarget }) => {
          setTyped(currentTarget.value);
          change({ resident: "" });
        }}
      />
      {found?.length ? (
        <Chips
          label="Resident"
          value={resident}
          onChange={(chosen) => choose(chosen === resident ? "" : chosen)}
          choices={found.map((each) => [each.resident, nameOf(each)])}
        />
      ) : (
        found && !loading && <span class="hint">Nobody matches.</span>
      )}
    </>
  );
}

export function ListFilters() {
  const { parameters, change } = useRoute();
  const { from = "", to = "" } = parameters;
  const { isNarrowed } = useListFilters();
  return (
    <div class="tools" role="group" aria-label="Narrow the list">
      <TeamChooser />
      <DateChooser label="From" value={from} onChange={(from) => change({ from })} />
      <DateChooser label="To" value={to} onChange={(to) => change({ to })} />
      <ResidentChooser />
      {isNarrowed && (
        <button class="plain" onClick={() => change({ team: "", resident: "", from: "", to: "" })}>
          Clear
        </button>
      )}
    </div>
  );
}
