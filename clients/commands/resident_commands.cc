#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/time/clock.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "clients/commands/residents_view.h"
#include "home/devices/roles.h"

namespace hearth::clients {
namespace {

absl::Status ListResidents(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto all, FetchAllResidents(*invocation.client));
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();
  std::vector<std::vector<std::string>> rows;
  for (const v1::Resident& resident : all.residents()) {
    rows.push_back({resident.id(), resident.display_name(), resident.team(), resident.timezone(),
                    std::to_string(resident.sensors_size()),
                    EnumWord(v1::Monitoring_descriptor(), resident.monitoring())});
  }
  PrintTable({"Resident", "Name", "Team", "Time zone", "Sensors", "Monitoring"}, rows);
  return absl::OkStatus();
}

absl::Status SetDetails(const Arguments& arguments, v1::Resident& resident) {
  if (arguments.Has("--timezone")) resident.set_timezone(arguments.Text("--timezone"));
  if (arguments.Has("--name")) resident.set_display_name(arguments.Text("--name"));
  if (arguments.Has("--team")) resident.set_team(arguments.Text("--team"));
  if (arguments.Has("--monitoring")) {
    resident.set_monitoring(EnumArgument<v1::Monitoring>(arguments, "--monitoring"));
  }
  if (arguments.Has("--sensitivity")) {
    resident.mutable_alert_settings()->set_sensitivity(
        EnumArgument<v1::Sensitivity>(arguments, "--sensitivity"));
  }
  return absl::OkStatus();
}

absl::Status SetSensor(const Arguments& arguments, v1::Resident& resident) {
  const std::string name = arguments.Text("SENSOR");
  if ((arguments.Has("--retired") || arguments.Has("--replaces") || arguments.Has("--test")) &&
      std::ranges::count(resident.sensors(), name, &v1::Sensor::name) == 0) {
    return absl::NotFoundError("the home has no sensor \"" + name + "\"");
  }
  resident.clear_sensors();
  v1::Sensor& sensor = *resident.add_sensors();
  sensor.set_name(name);
  sensor.set_room(arguments.Text("--room"));
  if (arguments.Has("--room")) sensor.set_room_origin(v1::ORIGIN_PERSON);
  SetRole(RoleOfWord(arguments.Text("--kind")).value_or(DeviceRole()), sensor);
  sensor.set_replaces(arguments.Text("--replaces"));
  if (arguments.Has("--inverted")) sensor.set_inverted(arguments.Text("--inverted") == "yes");
  if (arguments.Has("--test")) {
    // Ending it does not depend on whose clock is ahead.
    absl::Duration length;
    const bool ends = arguments.Text("--test") == "off";
    if (!ends && !absl::ParseDuration(arguments.Text("--test"), &length)) {
      return absl::InvalidArgumentError("--test takes a length such as 15m, or off");
    }
    *sensor.mutable_test_end_time() =
        ToProto(ends ? absl::FromUnixSeconds(1) : absl::Now() + length);
  }
  if (arguments.Has("--retired")) sensor.set_retired(arguments.Text("--retired") == "yes");
  return absl::OkStatus();
}

absl::Status SetCheck(const Arguments& arguments, v1::Resident& resident) {
  const std::string kind =
      absl::StrReplaceAll(absl::AsciiStrToUpper(arguments.Text("KIND")), {{"-", "_"}});
  const std::string how = absl::AsciiStrToLower(arguments.Text("SETTING"));
  auto& settings = *resident.mutable_alert_settings()->mutable_safety();
  const auto kept = std::remove_if(settings.begin(), settings.end(),
                                   [&](const auto& s) { return s.kind() == kind; });
  const bool was_set = kept != settings.end();
  settings.erase(kept, settings.end());
  if (how == "learned") {
    return was_set ? absl::OkStatus()
                   : absl::NotFoundError("the resident has no setting for " + kind);
  }
  v1::SafetySetting& setting = *settings.Add();
  setting.set_kind(kind);
  setting.set_off(how == "off");
  if (setting.off()) return absl::OkStatus();
  absl::Duration limit;
  if (const auto clock = ParseClockTime(how); clock.ok()) {
    limit = *clock;
  } else if (!absl::ParseDuration(how, &limit)) {
    return absl::InvalidArgumentError(
        "\"" + how + "\" is not off, learned, or a limit such as 45m, 6h or 09:30");
  }
  *setting.mutable_limit() = ToProto(limit);
  return absl::OkStatus();
}

absl::Status AddResident(const Invocation& invocation) {
  v1::CreateResidentRequest request;
  request.mutable_resident()->set_id(invocation.arguments.Text("RESIDENT"));
  RETURN_IF_ERROR(SetDetails(invocation.arguments, *request.mutable_resident()));
  return PrintResident(invocation, invocation.client->Call<v1::Resident>(request));
}

// Reads the resident, edits them, and writes them back under their etag.
auto EditResident(absl::Status (*edit)(const Arguments&, v1::Resident&)) {
  return [edit](const Invocation& invocation) -> absl::Status {
    v1::UpdateResidentRequest request;
    ASSIGN_OR_RETURN(*request.mutable_resident(),
                     FetchResident(*invocation.client, invocation.arguments.Text("RESIDENT")));
    RETURN_IF_ERROR(edit(invocation.arguments, *request.mutable_resident()));
    for (const char* field :
         {"display_name", "timezone", "sensors", "team", "monitoring", "alert_settings"}) {
      request.mutable_update_mask()->add_paths(field);
    }
    return PrintResident(invocation, invocation.client->Call<v1::Resident>(request));
  };
}

std::vector<Option> DetailOptions(bool is_new) {
  return {
      kResidentArgument,
      {.name = "--timezone", .help = "The home's zone, such as Europe/London", .required = is_new},
      {"--name", "The name to show"},
      {"--team", "The care team"},
      {.name = "--monitoring", .help = "Start or end monitoring", .choices = {"on", "ended"}},
      {.name = "--sensitivity",
       .help = "Of behaviour and urgent alerts; see `hearth safety preview`",
       .choices = EnumChoices(v1::Sensitivity_descriptor())}};
}

}  // namespace

std::vector<Command> ResidentCommands() {
  const std::vector<std::string_view> roles = RoleWords();
  return {
      {"residents list", "List residents", Needs::kServerOrFiles, {}, ListResidents},
      {"residents show",
       "Show a resident, their sensors and their life events",
       Needs::kServerOrFiles,
       {kResidentArgument},
       [](const Invocation& invocation) {
         return PrintResident(
             invocation, FetchResident(*invocation.client, invocation.arguments.Text("RESIDENT")));
       }},
      {"residents add", "Add a resident", Needs::kServer, DetailOptions(true), AddResident},
      {"residents set", "Change a resident's details", Needs::kServer, DetailOptions(false),
       EditResident(SetDetails)},
      {"residents sensor",
       "Set a sensor's room or kind, or retire it",
       Needs::kServer,
       {kResidentArgument,
        {"SENSOR", "The sensor's name"},
        {"--room", "Its room, or '' for none"},
        {.name = "--kind", .help = "What it is", .choices = {roles.begin(), roles.end()}},
        {.name = "--inverted", .help = "It reports on for closed", .choices = {"yes", "no"}},
        {"--replaces", "Take this sensor's room and kind, and retire it"},
        {"--test", "Try a call button or an alarm without alerts, for a time such as 15m; or off"},
        {.name = "--retired", .help = "It was replaced or taken away", .choices = {"yes", "no"}}},
       EditResident(SetSensor)},
      {"residents check",
       "Tune a safety check, or turn it off",
       Needs::kServer,
       {kResidentArgument,
        {"KIND", "The kind of alert, such as inactivity"},
        {"SETTING", "off, learned, or a fixed limit such as 45m, 6h or 09:30"}},
       EditResident(SetCheck)},
  };
}

}  // namespace hearth::clients
