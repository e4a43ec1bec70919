#include "server/api/exports/measured_days.h"

#include <algorithm>
#include <cmath>

namespace hearth::server {
namespace {

constexpr int kDaysReadTogether = 182;

double ToThreeDecimals(double value) { return std::round(value * 1000) / 1000; }

double HoursOf(const SlotMask& slots) {
  return ToThreeDecimals(static_cast<double>(slots.count()) / kSlotsPerHour);
}

}  // namespace

const std::vector<Measure>& ExportedMeasures() {
  static const auto* const measures = new std::vector<Measure>(EveryDailyMeasure({}));
  return *measures;
}

absl::Status VisitMeasuredDays(DaySummaries& summaries, const HomePtr& home, DateFilter dates,
                               absl::Time now, const DayVisitor& visit) {
  const absl::CivilDay today = home->DateOf(now);
  ASSIGN_OR_RETURN(const auto earliest, summaries.FirstDate(*home));
  ASSIGN_OR_RETURN(const absl::CivilDay latest, summaries.DateOrLatest(home, ""));
  if (dates.first == DateFilter().first) dates.first = earliest.value_or(today + 1);
  if (dates.last == DateFilter().last && home->resident.monitoring() != v1::MONITORING_ON) {
    dates.last = latest;
  }
  dates.last = std::min(dates.last, today);

  absl::CivilDay next = dates.first;
  const auto visit_unseen_before = [&](absl::CivilDay end) -> absl::Status {
    MeasuredDay unseen = {.values = std::vector<double>(ExportedMeasures().size(), NAN)};
    while (next < end) {
      unseen.date = next++;
      RETURN_IF_ERROR(visit(unseen));
    }
    return absl::OkStatus();
  };
  const absl::CivilDay last_heard = std::min(dates.last, latest);
  for (absl::CivilDay from = next; earliest && from <= last_heard;) {
    ASSIGN_OR_RETURN(from, summaries.PastLongSilence(*home, from));
    if (from > last_heard) break;
    const absl::CivilDay to = std::min(last_heard, from + (kDaysReadTogether - 1));
    ASSIGN_OR_RETURN(const History history,
                     summaries.Lived(home, to, static_cast<int>(to - from) + 1));
    const std::vector<Measure> measures = EveryDailyMeasure(history);
    for (size_t index = 0; index < history.days.size(); ++index) {
      const Day& day = history.days[index];
      RETURN_IF_ERROR(visit_unseen_before(day.date));
      MeasuredDay measured = {next++, HoursOf(day.in_view), HoursOf(day.observed)};
      for (const Measure& each : measures) {
        measured.values.push_back(ToThreeDecimals(each.values[index]));
      }
      RETURN_IF_ERROR(visit(measured));
    }
    from = to + 1;
  }
  return visit_unseen_before(dates.last + 1);
}

}  // namespace hearth::server
