// A resident's daily measures, day after day, for a span of any length.
#pragma once

#include <functional>
#include <vector>

#include "home/days/measures.h"
#include "server/derived/day_summaries.h"
#include "server/records/date_filter.h"

namespace hearth::server {

struct MeasuredDay {
  absl::CivilDay date;
  // In which the home could be seen.
  double hours_seen = 0;
  // Those of them that the measures count: not time away, with visitors or in a care call.
  double hours_counted = 0;
  // One for each of ExportedMeasures, to three decimals. NaN for what was not seen.
  std::vector<double> values;
};

// These have no values.
const std::vector<Measure>& ExportedMeasures();

using DayVisitor = std::function<absl::Status(const MeasuredDay&)>;

// Visits every date, seen or not, as ExportMeasuresRequest has them. It holds a few weeks at a
// time.
absl::Status VisitMeasuredDays(DaySummaries& summaries, const HomePtr& home, DateFilter dates,
                               absl::Time now, const DayVisitor& visit);

}  // namespace hearth::server
