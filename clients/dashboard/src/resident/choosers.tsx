// The menus that several of a resident's tabs have. Their values are kept in the address.
import { count } from "../text/values";
import { type Choices, Chooser } from "../ui/forms";
import { useRoute } from "../ui/route";

function useDays(label: string, fallback: string, choices: Choices) {
  const { parameters, change } = useRoute();
  const { days = fallback } = parameters;
  return [
    +days,
    <Chooser label={label} value={days} onChange={(days) => change({ days })} choices={choices} />,
  ] as const;
}

const spans: Choices = [
  ["28", "4 weeks"],
  ["84", "12 weeks"],
  ["182", "6 months"],
  ["365", "1 year"],
  ["1096", "3 years"],
];

/** How many days a tab looks back, and the menu that changes it. */
export function useSpan() {
  return useDays("Period", "84", spans);
}

/** The shortest span from 12 weeks that shows four weeks before a change of so many days ago. */
export function spanShowing(daysAgo: number) {
  return (spans.slice(1).find(([days]) => +days >= daysAgo + 28) ?? spans.at(-1)!)[0];
}

/** The length of the two periods of a comparison, and the menu that changes it. */
export function usePeriodLength() {
  return useDays("Length of each period", "28", [
    ["14", "Periods of 2 weeks"],
    ["28", "Periods of 4 weeks"],
    ["56", "Periods of 8 weeks"],
    ["84", "Periods of 12 weeks"],
    ["182", "Periods of 6 months"],
  ]);
}

export const longestAssessment = 42;

/** The length of an assessment, and the menu that changes it. */
export function useAssessedDays() {
  const weeks = Array.from({ length: longestAssessment / 7 }, (_, index) => index + 1);
  return useDays(
    "Length of the assessment",
    "28",
    weeks.map((each) => [`${7 * each}`, count(each, "week")]),
  );
}

/** With `whole`, the first choice is every room. A room that has nothing to show can still be left. */
export function RoomChooser({
  rooms,
  value,
  whole,
}: {
  rooms: string[];
  value: string;
  whole?: string;
}) {
  const { change } = useRoute();
  const names = [...new Set([...rooms, value].filter(Boolean))];
  if (!names.length) return null;
  const choices = names.map((room) => [room, room] as const);
  const first = whole ?? (!rooms.length && "The main room");
  return (
    <Chooser
      label="Room"
      value={value}
      onChange={(room) => change({ room })}
      choices={first ? [["", first], ...choices] : choices}
    />
  );
}
