// Saves the files that the server makes.
import { Download } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Answer, Question } from "../api/types";
import { Problem } from "./layout";

type Parts = AsyncIterable<string> | Iterable<string>;

/** Nothing is saved unless the whole file comes. */
export async function saveFile(name: string, parts: Parts) {
  // A browser may keep blobs on its disk, and text only in its memory.
  const blobs: Blob[] = [];
  let isAscii = true;
  for await (const text of parts) {
    blobs.push(new Blob([text]));
    isAscii &&= !/\P{ASCII}/u.test(text);
  }
  // Excel reads UTF-8 only after a byte-order mark, which R outside a UTF-8 locale takes for part of
  // the first heading.
  const mark = name.endsWith(".csv") && !isAscii ? "\ufeff" : "";
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([mark, ...blobs]));
  anchor.download = name;
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}

/** The server, or in a report that has none, what it answered when the report was written. */
export type MeasuresSource = (request: Question<"ExportMeasures">) => Parts;

/** The days of `measures`, as CSV. */
export function MeasuresDownload({
  resident,
  measures: { startDate, endDate },
  parts,
}: {
  resident: string;
  measures: Answer<"ListDailyMeasures">;
  parts: MeasuresSource;
}) {
  const [error, setError] = useState<Error>();
  const download = () => {
    setError(undefined);
    const file = parts({ residents: [resident], startDate, endDate });
    saveFile(`${resident}-${endDate}.csv`, file).catch(setError);
  };
  return (
    <>
      <button onClick={download}>
        <Download /> Download CSV
      </button>
      {error && <Problem>{error.message}</Problem>}
    </>
  );
}
