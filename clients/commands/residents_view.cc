#include "clients/commands/residents_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "absl/time/clock.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/cli/weekday_list.h"
#include "hearth/v1/history.pb.h"
#include "home/devices/roles.h"

namespace hearth::clients {
namespace {

// For an alarm that is being tried.
std::string DescribeTest(const Client& client, const v1::Resident& resident,
                         const v1::Sensor& sensor) {
  const auto local = [&](const google::protobuf::Timestamp& time) {
    return FormatLocal(FromProto(time), ZoneNamed(resident.timezone()));
  };
  std::string test = "in test until " + local(sensor.test_end_time());
  v1::ListSensorHealthRequest request;
  request.set_resident(resident.id());
  const auto health = client.Call<v1::ListSensorHealthResponse>(request);
  if (!health.ok()) return test;
  const auto heard = std::ranges::find(health->sensors(), sensor.name(), &v1::SensorHealth::sensor);
  return heard != health->sensors().end() &&
                 IsUnderTest(sensor, FromProto(heard->last_activation_time()))
             ? test + ": arrived at " + local(heard->last_activation_time())
             : test + ": nothing has arrived";
}

void PrintLifeEvents(const v1::Resident& resident) {
  const auto local = [&](bool is_set, const google::protobuf::Timestamp& time) {
    return is_set ? FormatLocal(FromProto(time), ZoneNamed(resident.timezone())) : "";
  };
  std::vector<std::vector<std::string>> rows;
  for (const v1::LifeEvent& event : resident.life_events()) {
    std::string note = event.note();
    if (!event.daily_start().empty()) {
      const int64_t minutes = absl::ToInt64Minutes(FromProto(event.planned_length()));
      note = fmt::format(
          "{}-{} {}{} {}", event.daily_start(), event.daily_end(),
          minutes > 0 ? fmt::format("for {} minutes ", minutes) : "",
          event.weekdays().empty() ? "every day" : "on " + FormatWeekdays(event.weekdays()), note);
    }
    rows.push_back({event.id(), EnumWord(v1::LifeEventKind_descriptor(), event.kind()),
                    local(true, event.start_time()), local(event.has_end_time(), event.end_time()),
                    local(event.has_expected_return_time(), event.expected_return_time()), note});
  }
  fmt::print("\n");
  PrintTable({"Event", "Kind", "From", "Until", "Due back", "Note"}, rows);
}

}  // namespace

absl::StatusOr<v1::Resident> FetchResident(const Client& client, const std::string& id) {
  v1::GetResidentRequest request;
  request.set_resident(id);
  return client.Call<v1::Resident>(request);
}

absl::StatusOr<v1::ListResidentsResponse> FetchAllResidents(const Client& client) {
  v1::ListResidentsRequest request;
  request.set_page_size(1000);
  return client.AllPages<v1::ListResidentsResponse>(request);
}

absl::TimeZone ZoneNamed(const std::string& name) {
  return LoadZone(name).value_or(absl::UTCTimeZone());
}

absl::TimeZone Zones::Of(const std::string& resident) {
  const auto [place, is_new] = zones_.try_emplace(resident);
  if (is_new && !resident.empty()) {
    place->second = ZoneNamed(FetchResident(client_, resident).value_or(v1::Resident()).timezone());
  }
  return place->second;
}

std::string Zones::Format(const google::protobuf::Timestamp& time, const std::string& resident) {
  return absl::FormatTime("%F %H:%M %Z", FromProto(time), Of(resident));
}

absl::Status PrintResident(const Invocation& invocation,
                           const absl::StatusOr<v1::Resident>& resident) {
  if (!resident.ok() || PrintedAsJson(invocation, *resident)) return resident.status();
  std::vector<std::string> checks;
  for (const v1::SafetySetting& setting : resident->alert_settings().safety()) {
    checks.push_back(setting.kind() + " " +
                     (setting.off() ? "off" : absl::FormatDuration(FromProto(setting.limit()))));
  }
  std::string consent = "not recorded";
  if (!resident->consents().empty()) {
    const v1::Consent& last = *resident->consents().rbegin();
    consent = fmt::format("{} (recorded by {} on {}) {}",
                          EnumWord(v1::ConsentState_descriptor(), last.state()), last.author(),
                          FormatLocal(FromProto(last.time()), ZoneNamed(resident->timezone())),
                          last.note());
  }
  PrintFields({{"Resident", resident->id()},
               {"Name", resident->display_name()},
               {"Team", resident->team()},
               {"Time zone", resident->timezone()},
               {"Monitoring", EnumWord(v1::Monitoring_descriptor(), resident->monitoring())},
               {"Consent", consent},
               {"Sensitivity",
                EnumWord(v1::Sensitivity_descriptor(), resident->alert_settings().sensitivity())},
               {"Safety checks", fmt::format("{}", fmt::join(checks, ", "))}});
  if (!resident->sensors().empty()) {
    std::vector<std::vector<std::string>> rows;
    for (const v1::Sensor& sensor : resident->sensors()) {
      std::string kind(RoleWord(RoleOf(sensor)));
      if (kind.empty()) kind = "(cannot place)";
      if (sensor.inverted()) kind += ", inverted";
      if (sensor.retired()) kind += ", retired";
      if (IsUnderTest(sensor, absl::Now())) {
        kind += ", " + DescribeTest(*invocation.client, *resident, sensor);
      }
      rows.push_back({sensor.name(), sensor.room().empty() ? "(no room)" : sensor.room(), kind});
    }
    fmt::print("\n");
    PrintTable({"Sensor", "Room", "Kind"}, rows);
  }
  if (!resident->life_events().empty()) PrintLifeEvents(*resident);
  return absl::OkStatus();
}

void PrintAlerts(Zones& zones, const google::protobuf::RepeatedPtrField<v1::Alert>& alerts) {
  std::vector<std::vector<std::string>> rows;
  for (const v1::Alert& alert : alerts) {
    rows.push_back(
        {alert.id(), zones.Format(alert.raised_at(), alert.resident()),
         alert.resident().empty() ? "(fleet)" : alert.resident(),
         EnumWord(v1::AlertCategory_descriptor(), alert.category()),
         EnumWord(v1::AlertState_descriptor(), alert.state()),
         alert.has_since() && !alert.has_ended_at() ? alert.latest_summary() : alert.summary()});
  }
  PrintTable({"Alert", "Raised", "Resident", "Category", "State", "What was seen"}, rows);
}

}  // namespace hearth::clients
