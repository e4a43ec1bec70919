import { call, exported, pages } from "../api/client";
import { useQuery } from "../api/query";
import type { Resident } from "../api/types";
import { CareReview } from "../report/review";
import { addDays } from "../text/times";
import { DateChooser } from "../ui/forms";
import { Loaded } from "../ui/layout";
import { useRoute } from "../ui/route";
import { longestAssessment, usePeriodLength } from "./choosers";

async function loadReview(
  resident: string,
  days: number,
  endDate: string | undefined,
  signal: AbortSignal,
) {
  const bothPeriods = { resident, endDate, days: 2 * days + 1 };
  const [activity, measures, checks, alerts] = await Promise.all([
    call("GetActivityMap", bothPeriods, signal),
    call("ListDailyMeasures", bothPeriods, signal),
    call("ListSafetyChecks", { resident }, signal),
    pages("ListAlerts", { resident }, signal),
  ]);
  const comparison = measures.endDate
    ? await call(
        "CompareIntervention",
        { resident, date: addDays(measures.endDate, -days), days },
        signal,
      )
    : undefined;
  const assessment = comparison?.effects.every((effect) => effect.tooFewDays)
    ? await call(
        "GetAssessment",
        { resident, endDate, days: Math.min(days, longestAssessment) },
        signal,
      )
    : undefined;
  return {
    activity,
    measures,
    comparison,
    assessment,
    checks,
    alerts: alerts.flatMap((page) => page.alerts),
  };
}

export function ReportTab({ resident }: { resident: Resident }) {
  const { parameters, change } = useRoute();
  const [days, lengthChooser] = usePeriodLength();
  const query = useQuery([resident.id, days, parameters.date], (signal) =>
    loadReview(resident.id, days, parameters.date, signal),
  );
  return (
    <>
      <div class="tools">
        {lengthChooser}
        <DateChooser
          label="Up to"
          value={parameters.date ?? query.data?.measures.endDate ?? ""}
          onChange={(date) => change({ date })}
        />
      </div>
      <Loaded query={query}>
        {(review) => (
          <CareReview
            review={{ resident, ...review }}
            csv={(request) => exported("ExportMeasures", request)}
          />
        )}
      </Loaded>
    </>
  );
}
