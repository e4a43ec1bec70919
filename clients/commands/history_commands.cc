#include <fmt/format.h>

#include <numeric>

#include "base/amounts.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/commands/about_resident.h"
#include "clients/commands/commands.h"
#include "clients/commands/residents_view.h"
#include "hearth/v1/history.pb.h"

namespace hearth::clients {
namespace {

absl::Status ShowDays(const Invocation& invocation) {
  auto request = AboutResident<v1::ListDaySummariesRequest>(invocation);
  request.set_start_date(invocation.arguments.Text("--from"));
  request.set_end_date(invocation.arguments.Text("--to"));
  request.set_page_size(366);
  ASSIGN_OR_RETURN(const auto all,
                   invocation.client->AllPages<v1::ListDaySummariesResponse>(request));
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();
  const absl::TimeZone zone = Zones(*invocation.client).Of(request.resident());
  std::vector<std::vector<std::string>> rows;
  for (const v1::DaySummary& day : all.days()) {
    const auto clock = [&](const google::protobuf::Timestamp& time) {
      return day.movements() > 0 ? absl::FormatTime("%H:%M", FromProto(time), zone) : "";
    };
    std::vector<std::string> rooms;
    for (const v1::RoomDay& room : day.rooms()) {
      if (room.activations() > 0)
        rooms.push_back(fmt::format("{} {}", room.room(), room.activations()));
    }
    rows.push_back({day.date(), std::to_string(day.activations()),
                    clock(day.first_activation_time()), clock(day.last_activation_time()),
                    day.sensors().empty() ? "no data" : fmt::format("{}", fmt::join(rooms, ", "))});
  }
  PrintTable({"Date", "Activations", "First", "Last", "By room"}, rows);
  return absl::OkStatus();
}

absl::Status ShowBaseline(const Invocation& invocation) {
  auto request = AboutResident<v1::GetBaselineRequest>(invocation);
  request.set_date(invocation.arguments.Text("--date"));
  ASSIGN_OR_RETURN(const auto baseline, invocation.client->Call<v1::Baseline>(request));
  if (PrintedAsJson(invocation, baseline)) return absl::OkStatus();
  PrintFields({{"Baseline", EnumWord(v1::BaselineState_descriptor(), baseline.state())},
               {"From", baseline.start_date()},
               {"To", baseline.end_date()},
               {"Observed days", std::to_string(baseline.observed_days())}});
  std::vector<std::vector<std::string>> rows;
  for (const v1::MeasureSeries& measure : baseline.measures()) {
    if (!measure.has_usual()) continue;
    const auto amount = [&](double value) { return FormatAmount(value, measure.unit()); };
    rows.push_back({measure.label(), amount(measure.usual().median()),
                    amount(measure.usual().low()) + " to " + amount(measure.usual().high())});
  }
  for (const v1::RoomBaseline& room : baseline.rooms()) {
    const auto& visits = room.hourly_visits();
    rows.push_back(
        {room.room(), FormatAmount(std::reduce(visits.begin(), visits.end()), "visits"), ""});
  }
  if (rows.empty()) return absl::OkStatus();
  fmt::print("\n");
  PrintTable({"Each day", "Usually", "On 8 days in 10"}, rows);
  return absl::OkStatus();
}

absl::Status ShowMeasures(const Invocation& invocation) {
  auto request = AboutResident<v1::ListDailyMeasuresRequest>(invocation);
  request.set_end_date(invocation.arguments.Text("--date"));
  request.set_days(invocation.arguments.Integer("--days"));
  ASSIGN_OR_RETURN(const auto response,
                   invocation.client->Call<v1::ListDailyMeasuresResponse>(request));
  if (PrintedAsJson(invocation, response)) return absl::OkStatus();
  if (response.start_date().empty())
    return absl::NotFoundError("the resident had no events by then");
  ASSIGN_OR_RETURN(const absl::CivilDay first, ParseDate(response.start_date()));
  ASSIGN_OR_RETURN(const absl::CivilDay last, ParseDate(response.end_date()));
  // More would not fit a terminal.
  constexpr int kMeasuresPerTable = 4;
  for (int start = 0; start < response.measures_size(); start += kMeasuresPerTable) {
    std::vector<std::string> header = {"Date"};
    std::vector<std::vector<std::string>> rows;
    for (absl::CivilDay date = first; date <= last; ++date) rows.push_back({FormatDate(date)});
    for (int i = start; i < std::min(start + kMeasuresPerTable, response.measures_size()); ++i) {
      const v1::MeasureSeries& measure = response.measures(i);
      header.push_back(measure.label());
      for (auto& row : rows) row.emplace_back("not seen");
      for (const v1::DayValue& day : measure.days()) {
        ASSIGN_OR_RETURN(const absl::CivilDay date, ParseDate(day.date()));
        rows.at(date - first).back() = FormatAmount(day.value(), measure.unit());
      }
    }
    if (start > 0) fmt::print("\n");
    PrintTable(header, rows);
  }
  return absl::OkStatus();
}

absl::Status ShowSensors(const Invocation& invocation) {
  const auto request = AboutResident<v1::ListSensorHealthRequest>(invocation);
  ASSIGN_OR_RETURN(const auto response,
                   invocation.client->Call<v1::ListSensorHealthResponse>(request));
  if (PrintedAsJson(invocation, response)) return absl::OkStatus();
  Zones zones(*invocation.client);
  std::vector<std::vector<std::string>> rows;
  for (const v1::SensorHealth& sensor : response.sensors()) {
    rows.push_back(
        {sensor.sensor(), sensor.room(), fmt::format("{:.0f}", sensor.daily_activations()),
         sensor.has_battery_percent() ? std::to_string(sensor.battery_percent()) : "-",
         sensor.has_last_event_time() ? zones.Format(sensor.last_event_time(), request.resident())
                                      : "not in 12 weeks"});
  }
  PrintTable({"Sensor", "Room", "Activations a day", "Battery %", "Last heard"}, rows);
  for (const v1::SensorHealth& sensor : response.sensors()) {
    if (sensor.may_replace().empty()) continue;
    fmt::print(
        "\n\"{}\" started about when \"{}\" stopped. If it took that one's place, say so with\n"
        "`hearth residents sensor --replaces`.\n",
        sensor.sensor(), sensor.may_replace());
  }
  return absl::OkStatus();
}

absl::Status ShowIntervention(const Invocation& invocation) {
  auto request = AboutResident<v1::CompareInterventionRequest>(invocation);
  const std::string when = invocation.arguments.Text("WHEN");
  if (when.find_first_not_of("0123456789") == std::string::npos) {
    request.set_life_event(when);
  } else {
    request.set_date(when);
  }
  request.set_days(invocation.arguments.Integer("--days"));
  ASSIGN_OR_RETURN(const auto comparison,
                   invocation.client->Call<v1::InterventionComparison>(request));
  if (PrintedAsJson(invocation, comparison)) return absl::OkStatus();
  if (comparison.effects().empty()) {
    fmt::print("Too few days to tell: there is no activity around {}.\n", comparison.date());
    return absl::OkStatus();
  }
  fmt::print("The {} days before {}{} against the {} after. Ranges are 95% intervals.\n\n",
             comparison.days(), comparison.date(),
             comparison.name().empty() ? "" : " (" + Printable(comparison.name()) + ")",
             comparison.days());
  std::vector<std::vector<std::string>> rows;
  for (const v1::MeasureEffect& effect : comparison.effects()) {
    rows.push_back({effect.label(),
                    effect.too_few_days() ? "-" : fmt::format("{:+.2f}", effect.effect_size()),
                    effect.summary()});
  }
  PrintTable({"Measure", "Effect size", "Before and after"}, rows);
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> HistoryCommands() {
  const Option date = {"--date", "As of this date (default: the resident's latest)"};
  const Needs needs = Needs::kServerOrFiles;
  return {
      {"history days",
       "List a resident's day summaries",
       needs,
       {kResidentArgument, {"--from", "The first date"}, {"--to", "The last date"}},
       ShowDays},
      {"history baseline",
       "Show what is usual for a resident",
       needs,
       {kResidentArgument, date},
       ShowBaseline},
      {"history measures",
       "List a resident's daily measures",
       needs,
       {kResidentArgument, date, {"--days", "How many days", Option::kInteger, "28"}},
       ShowMeasures},
      {"history sensors",
       "Show when each sensor was last heard",
       needs,
       {kResidentArgument},
       ShowSensors},
      {"history compare",
       "Compare the days before and after an intervention",
       needs,
       {kResidentArgument,
        {"WHEN", "A date, or a life event's id"},
        {"--days", "Days in each period", Option::kInteger, "28"}},
       ShowIntervention},
  };
}

}  // namespace hearth::clients
