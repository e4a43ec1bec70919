import type { Alert } from "../api/types";
import { formatTime } from "../text/times";
import { inWords } from "../text/values";

type Entry = Alert["history"][number];

const entryWords: Partial<Record<Entry["kind"], string>> = {
  ALERT_ENTRY_KIND_WORSENED: "Got worse",
  ALERT_ENTRY_KIND_ACCEPTED: "Accepted as the new normal",
  ALERT_ENTRY_KIND_RETURNED: "Back again",
};

const alarmWords: typeof entryWords = {
  ...entryWords,
  ALERT_ENTRY_KIND_WORSENED: "Went off again",
  ALERT_ENTRY_KIND_SEEN_AGAIN: "Went off again",
};

function detailOf({ kind, text, author }: Entry, zone: string) {
  if (kind === "ALERT_ENTRY_KIND_SNOOZED" && text) return `Until ${formatTime(text, zone)}`;
  // The heading has said it.
  return kind === "ALERT_ENTRY_KIND_ACCEPTED" && author ? "" : text;
}

/** What has happened to an alert, oldest first. */
export function History({
  entries,
  zone,
  ofAlarm,
}: {
  entries: Entry[];
  zone: string;
  ofAlarm?: boolean;
}) {
  const words = ofAlarm ? alarmWords : entryWords;
  return (
    <ol class="history">
      {entries.map((entry) => (
        <li class={entry.author && "by-person"}>
          <strong>{words[entry.kind] ?? inWords(entry.kind, "ALERT_ENTRY_KIND_")}</strong>
          {entry.author && ` by ${entry.author}`}
          {entry.time && <time dateTime={entry.time}>{formatTime(entry.time, zone)}</time>}
          {detailOf(entry, zone) && <p>{detailOf(entry, zone)}</p>}
        </li>
      ))}
    </ol>
  );
}
