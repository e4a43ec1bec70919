#include "server/api/exports/tidy_csv.h"

#include <fmt/format.h>

#include <cmath>
#include <utility>
#include <vector>

#include "alerting/episodes/casework.h"
#include "base/csv.h"
#include "base/enums.h"
#include "base/times.h"

namespace hearth::server {
namespace {

// A count needs no unit.
std::string ColumnOf(const Measure& measure) {
  return measure.id + (measure.unit == "minutes" ? "_minutes"
                       : measure.unit == "clock" ? "_hour"
                                                 : "");
}

// With a "T" between them, R would read the date and silently drop the time.
std::string TimeCell(absl::Time time, absl::TimeZone zone = absl::UTCTimeZone()) {
  return time == absl::InfiniteFuture() ? "" : absl::FormatTime("%F %T", time, zone);
}

// Each column's name, and its cell.
std::vector<std::pair<std::string_view, std::string>> CellsOf(const v1::Alert& alert,
                                                              const Home* home) {
  const absl::TimeZone zone = home != nullptr ? home->zone : absl::UTCTimeZone();
  const absl::Time raised = FromProto(alert.raised_at());
  const alerting::Response response = alerting::ResponseTo(alert);
  return {
      {"alert", alert.id()},
      {"resident", TextCell(alert.resident())},
      {"team", home != nullptr ? TextCell(home->resident.team()) : ""},
      {"kind", alert.kind()},
      {"category", EnumWord(v1::AlertCategory_descriptor(), alert.category())},
      {"severity", EnumWord(v1::AlertSeverity_descriptor(), alert.severity())},
      {"rooms", TextCell(fmt::format("{}", fmt::join(alert.rooms(), "; ")))},
      {"date", FormatDate(absl::ToCivilDay(raised, zone))},
      {"raised_local", TimeCell(raised, zone)},
      {"timezone", zone.name()},
      {"raised_utc", TimeCell(raised)},
      {"acknowledged_utc", TimeCell(response.acknowledged_at)},
      {"closed_utc", TimeCell(response.closed_at)},
      {"ended_utc", alert.has_ended_at() ? TimeCell(FromProto(alert.ended_at())) : ""},
      {"state", EnumWord(v1::AlertState_descriptor(), alert.state())},
      {"outcome", EnumWord(v1::AlertOutcome_descriptor(), alert.outcome())},
      {"reason", EnumWord(v1::OutcomeReason_descriptor(), alert.outcome_reason())},
      {"assignee", TextCell(alert.assignee())},
      {"summary", TextCell(alert.summary())},
  };
}

}  // namespace

std::string MeasuresHeading() {
  std::string line = "resident,team,date,hours_seen,hours_counted";
  for (const Measure& measure : ExportedMeasures()) line += "," + ColumnOf(measure);
  return line + "\n";
}

std::string MeasuresRow(const v1::Resident& resident, const MeasuredDay& day) {
  std::string line =
      fmt::format("{},{},{},{},{}", TextCell(resident.id()), TextCell(resident.team()),
                  FormatDate(day.date), day.hours_seen, day.hours_counted);
  for (const double value : day.values) line += std::isnan(value) ? "," : fmt::format(",{}", value);
  return line + "\n";
}

std::string AlertsHeading() {
  std::string line;
  for (const auto& [name, cell] : CellsOf({}, nullptr)) (line += name) += ',';
  line.back() = '\n';
  return line;
}

std::string AlertRow(const v1::Alert& alert, const Home* home) {
  std::string line;
  for (const auto& [name, cell] : CellsOf(alert, home)) (line += cell) += ',';
  line.back() = '\n';
  return line;
}

}  // namespace hearth::server
