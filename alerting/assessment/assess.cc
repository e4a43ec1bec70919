#include "alerting/assessment/assess.h"

#include <utility>

#include "alerting/assessment/care_calls.h"
#include "alerting/assessment/coverage.h"
#include "alerting/assessment/daily_life.h"
#include "alerting/plan/call_record.h"
#include "base/times.h"

namespace hearth::alerting {

v1::Assessment Assess(const History& lived, int asked_days, const Peers& peers) {
  const AssessedPeriod period(lived);
  v1::Assessment assessment;
  assessment.set_resident(lived.home->resident.id());
  assessment.set_start_date(FormatDate(lived.days.front().date));
  assessment.set_end_date(FormatDate(lived.days.back().date));
  for (int day = 0; day < period.days(); ++day) {
    *assessment.add_days() = DescribeDay(lived.days[day], period.timelines()[day]);
  }
  *assessment.mutable_typical_day() = TypicalDay(period.timelines());
  const v1::ListCareCallsResponse calls = ListCalls(lived);
  *assessment.mutable_care_calls() = calls.calls();
  const std::vector<v1::FleetStanding> standings = StandingsOf(period, peers);
  assessment.mutable_standings()->Assign(standings.begin(), standings.end());

  *assessment.add_topics() = CoverageTopic(period, asked_days);
  for (v1::AssessmentTopic& topic : DailyLifeTopics(period)) {
    *assessment.add_topics() = std::move(topic);
  }
  *assessment.add_topics() = CareCallsTopic(period, calls);
  *assessment.add_topics() = FleetTopic(standings, peers);
  return assessment;
}

}  // namespace hearth::alerting
