import { pages } from "../api/client";
import { useQuery } from "../api/query";
import { nameOf } from "../text/values";
import type { Choices } from "./forms";

/** The caller's residents by name, for a menu. Namesakes are told apart by their ids. */
export function useResidentChoices() {
  return useQuery<Choices>("residents", async (signal) => {
    const answers = await pages("ListResidents", { pageSize: 1000 }, signal);
    const named = answers
      .flatMap((answer) => answer.residents)
      .map((resident) => ({ id: resident.id, name: nameOf(resident) }))
      .sort((a, b) => a.name.localeCompare(b.name));
    return named.map(({ id, name }, index) => {
      const hasNamesake = named[index - 1]?.name === name || named[index + 1]?.name === name;
      return [id, hasNamesake ? `${name} (${id})` : name];
    });
  });
}
