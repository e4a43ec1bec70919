#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "base/amounts.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "hearth/v1/figures.pb.h"

namespace hearth::clients {
namespace {

using FigureRows = std::vector<std::vector<std::string>>;

// For Figures and KindFigures.
template <typename Row>
std::string AlertRateOf(const Row& row) {
  return row.has_alerts_per_resident() ? fmt::format("{:.2f}", row.alerts_per_resident()) : "-";
}

// For Figures and HomeFigures. It is rounded down, so that 100% means every hour.
template <typename Row>
std::string SeenShareOf(const Row& row) {
  if (row.monitored_hours() == 0) return "-";
  return fmt::format("{:.1f}%", std::floor(1000 * (row.seen_hours() / row.monitored_hours())) / 10);
}

std::string SayWait(bool is_known, const google::protobuf::Duration& wait) {
  if (!is_known) return "-";
  const double minutes = absl::ToDoubleMinutes(FromProto(wait));
  if (minutes < 120) return FormatAmount(minutes, "minutes");
  return minutes < 72 * 60 ? FormatAmount(minutes / 60, "hours")
                           : FormatAmount(minutes / 60 / 24, "days");
}

void PrintFigureTable(const std::vector<std::string>& header, const FigureRows& rows) {
  if (rows.empty()) return;
  fmt::print("\n");
  PrintTable(header, rows);
}

void PrintTeamFigures(const v1::GetFiguresResponse& response) {
  FigureRows rows;
  const auto add = [&](const std::string& name, const v1::Figures& row) {
    const v1::Waits& waits = row.response_times(0).to_acknowledge();
    rows.push_back({name, std::to_string(row.residents()), std::to_string(row.alerts()),
                    AlertRateOf(row), SayWait(waits.has_median(), waits.median()), SeenShareOf(row),
                    std::to_string(row.fleet_alerts())});
  };
  for (const v1::Figures& team : response.teams()) {
    add(team.team().empty() ? "(no team)" : team.team(), team);
  }
  if (response.teams_size() != 1) add("All", response.total());
  PrintFigureTable({"Team", "Residents", "Alerts", "Per resident", "Median to acknowledge",
                    "Hours seen", "Fleet alerts"},
                   rows);
}

void PrintKindFigures(const v1::Figures& total) {
  constexpr int kHoursOfColumn = 3;
  std::vector<std::string> header = {"Kind", "Alerts", "Per resident"};
  for (int hour = 0; hour < 24; hour += kHoursOfColumn) {
    header.push_back(fmt::format("{:02}-{:02}", hour, hour + kHoursOfColumn));
  }
  FigureRows rows;
  for (const v1::KindFigures& kind : total.kinds()) {
    rows.push_back({kind.title(), std::to_string(kind.alerts()), AlertRateOf(kind)});
    for (int hour = 0; hour < 24; hour += kHoursOfColumn) {
      const auto first = kind.alerts_by_hour().begin() + hour;
      rows.back().push_back(std::to_string(std::accumulate(first, first + kHoursOfColumn, 0)));
    }
  }
  PrintFigureTable(header, rows);
}

void PrintResponseTimes(const v1::Figures& total) {
  FigureRows rows;
  for (const bool closing : {false, true}) {
    for (const v1::ResponseTimes& times : total.response_times()) {
      const v1::Waits& waits = closing ? times.to_close() : times.to_acknowledge();
      const std::string severity = EnumWord(v1::AlertSeverity_descriptor(), times.severity());
      rows.push_back({fmt::format("{} {}", closing ? "close" : "acknowledge",
                                  severity.empty() ? "any" : severity),
                      std::to_string(waits.done()), std::to_string(waits.ended_first()),
                      std::to_string(waits.waiting()), SayWait(waits.has_median(), waits.median()),
                      SayWait(waits.has_ninth_decile(), waits.ninth_decile()),
                      SayWait(waits.has_longest(), waits.longest())});
    }
  }
  PrintFigureTable(
      {"Time to", "Done", "Ended first", "Waiting", "Median", "9 in 10 within", "Longest"}, rows);
  fmt::print("Alerts that ended first or still wait count as not done; \"-\" was never reached.\n");
}

void PrintOutcomeCounts(const v1::Figures& total) {
  FigureRows rows;
  for (const v1::OutcomeCount& count : total.outcomes()) {
    const std::string outcome = EnumWord(v1::AlertOutcome_descriptor(), count.outcome());
    rows.push_back({outcome.empty() ? "none given" : outcome,
                    EnumWord(v1::OutcomeReason_descriptor(), count.reason()),
                    std::to_string(count.alerts())});
  }
  PrintFigureTable({"Outcome", "Reason", "Alerts"}, rows);
}

void PrintHomeFigures(const v1::GetFiguresResponse& response) {
  FigureRows rows;
  for (const v1::HomeFigures& home : response.noisiest_homes()) {
    rows.push_back({home.resident(), home.team(), std::to_string(home.alerts()),
                    std::to_string(home.false_alarms()), home.commonest_kind()});
  }
  PrintFigureTable({"Noisiest", "Team", "Alerts", "False alarms", "Commonest"}, rows);
  rows.clear();
  for (const v1::HomeFigures& home : response.least_seen_homes()) {
    rows.push_back({home.resident(), home.team(),
                    fmt::format("{:.1f}", home.monitored_hours() - home.seen_hours()),
                    SeenShareOf(home)});
  }
  PrintFigureTable({"Least seen", "Team", "Hours not seen", "Hours seen"}, rows);
}

absl::Status ShowFigures(const Invocation& invocation) {
  v1::GetFiguresRequest request;
  request.set_month(invocation.arguments.Text("--month"));
  request.set_team(invocation.arguments.Text("--team"));
  ASSIGN_OR_RETURN(const auto figures, invocation.client->Call<v1::GetFiguresResponse>(request));
  if (PrintedAsJson(invocation, figures)) return absl::OkStatus();
  const v1::Figures& total = figures.total();
  if (total.residents() == 0 && total.fleet_alerts() == 0) {
    fmt::print("Nobody was monitored in {}. Imported history does not count.\n", figures.month());
    return absl::OkStatus();
  }
  fmt::print("{}, by each home's own clock. Rates are for a whole month of monitoring.\n",
             figures.month());
  PrintTeamFigures(figures);
  PrintKindFigures(total);
  if (total.alerts() > 0) PrintResponseTimes(total);
  PrintOutcomeCounts(total);
  PrintHomeFigures(figures);
  return absl::OkStatus();
}

}  // namespace

Command FiguresCommand() {
  return {
      "figures",
      "Show a month's alerts, response times and outcomes, and how well homes were seen",
      Needs::kServer,
      {{"--month", "As 2026-03 (default: this month)"}, {"--team", "Only this team's residents"}},
      ShowFigures};
}

}  // namespace hearth::clients
