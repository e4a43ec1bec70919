#include "clients/import/home_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "clients/cli/weekday_list.h"
#include "clients/import/channel.h"
#include "clients/import/text.h"
#include "home/devices/roles.h"

namespace hearth::clients {
namespace {

absl::Status HomeError(const toml::source_region& where, std::string_view why) {
  return absl::InvalidArgumentError(fmt::format("line {}: {}", where.begin.line, why));
}

absl::StatusOr<std::string> HomeText(const toml::key& key, const toml::node& node) {
  if (!node.is_string())
    return HomeError(key.source(), Excerpt(key.str()) + " must be text in quotes");
  std::string text = TidyName(node.as_string()->get());
  if (const std::string why = NameProblem(text); !why.empty()) return HomeError(key.source(), why);
  return text;
}

absl::Status ReadHomeResident(const toml::table& table, v1::Resident& home) {
  for (const auto& [key, node] : table) {
    if (key != "id" && key != "timezone") {
      return HomeError(key.source(),
                       "[resident] has id and timezone, and no " + Excerpt(key.str()));
    }
    ASSIGN_OR_RETURN(const std::string text, HomeText(key, node));
    if (text.empty()) continue;
    const std::string why =
        key == "id" ? ResidentIdProblem(text) : std::string(LoadZone(text).status().message());
    if (!why.empty()) return HomeError(key.source(), why);
    *(key == "id" ? home.mutable_id() : home.mutable_timezone()) = text;
  }
  return absl::OkStatus();
}

absl::Status ReadHomeSensor(const toml::key& name, const toml::node& node, v1::Sensor& sensor) {
  sensor.set_name(std::string(name.str()));
  const std::string why = name.str().empty() ? "a sensor has no name" : NameProblem(name.str());
  if (!why.empty()) return HomeError(name.source(), why);
  if (!node.is_table()) {
    ASSIGN_OR_RETURN(*sensor.mutable_room(), HomeText(name, node));
    return absl::OkStatus();
  }
  for (const auto& [key, field] : *node.as_table()) {
    if (key != "room" && key != "kind") {
      return HomeError(
          key.source(),
          fmt::format("a sensor has room and kind, and no {}; a name with a dot needs quotes",
                      Excerpt(key.str())));
    }
    ASSIGN_OR_RETURN(const std::string text, HomeText(key, field));
    if (key == "room") {
      sensor.set_room(text);
      continue;
    }
    SetRole(RoleOfWord(text).value_or(RoleOf(SensorNamed(text))), sensor);
    if (!text.empty() && IsUnplaced(sensor)) {
      return HomeError(key.source(), fmt::format("{} is no kind; use {}", Excerpt(text),
                                                 fmt::join(RoleWords(), ", ")));
    }
  }
  return absl::OkStatus();
}

// Reads the keys that calls and expectations share. Returns whether `key` is one of them.
template <typename Regular>
absl::StatusOr<bool> ReadHomeHours(const toml::key& key, const toml::node& node, Regular& regular) {
  if (key != "start" && key != "end" && key != "weekdays") return false;
  ASSIGN_OR_RETURN(const std::string text, HomeText(key, node));
  const absl::Status status = key == "weekdays" ? ParseWeekdays(text, *regular.mutable_weekdays())
                                                : ParseClockTime(text).status();
  if (!status.ok()) return HomeError(key.source(), std::string(status.message()));
  if (key == "start") regular.set_daily_start(text);
  if (key == "end") regular.set_daily_end(text);
  return true;
}

absl::Status ReadHomeKey(const toml::key& key, const toml::node& node, absl::TimeZone zone,
                         v1::LifeEvent& call) {
  if (key == "minutes") {
    const int64_t minutes = node.is_integer() ? node.as_integer()->get() : 0;
    if (minutes < 1 || minutes > int64_t{24} * 60) {
      return HomeError(key.source(), "minutes is a whole number without quotes, such as 30");
    }
    *call.mutable_planned_length() = ToProto(absl::Minutes(minutes));
  } else if (key == "from" || key == "until") {
    const toml::date date = node.value_or(toml::date(0, 1, 1));
    if (date.year < 1971 || date.year > 2198) {
      return HomeError(key.source(), "write a date without quotes, such as 2026-03-31");
    }
    const absl::CivilDay day = absl::CivilDay(date.year, date.month, date.day) + (key == "until");
    *(key == "from" ? call.mutable_start_time() : call.mutable_end_time()) =
        ToProto(absl::FromCivil(day, zone));
  } else {
    return HomeError(
        key.source(),
        "a call has start, end, weekdays, minutes, from and until, and no " + Excerpt(key.str()));
  }
  return absl::OkStatus();
}

absl::Status ReadHomeKey(const toml::key& key, const toml::node& node, absl::TimeZone,
                         v1::Expectation& one) {
  if (key == "used") {
    if (!node.is_boolean()) return HomeError(key.source(), "used is true or false, without quotes");
    one.set_should_not(!node.as_boolean()->get());
    return absl::OkStatus();
  }
  std::string* field = key == "name"     ? one.mutable_name()
                       : key == "sensor" ? one.mutable_sensor()
                       : key == "room"   ? one.mutable_room()
                                         : nullptr;
  if (field == nullptr) {
    return HomeError(key.source(),
                     "an expectation has sensor or room, used, start, end, weekdays and name, and "
                     "no " +
                         Excerpt(key.str()));
  }
  ASSIGN_OR_RETURN(*field, HomeText(key, node));
  return absl::OkStatus();
}

// [[calls]] or [[expectations]].
template <typename Regular>
absl::Status ReadHomeList(const toml::array& tables, absl::TimeZone zone,
                          google::protobuf::RepeatedPtrField<Regular>& list) {
  for (const toml::node& table : tables) {
    Regular& regular = *list.Add();
    for (const auto& [key, node] : *table.as_table()) {
      ASSIGN_OR_RETURN(const bool is_of_hours, ReadHomeHours(key, node, regular));
      if (!is_of_hours) RETURN_IF_ERROR(ReadHomeKey(key, node, zone, regular));
    }
    if (regular.daily_start().empty() || regular.daily_end().empty()) {
      return HomeError(table.source(), "it needs a start and an end, such as \"08:30\"");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::Resident> ParseHome(const std::string& text) {
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    return HomeError(error.source(), error.description());
  }
  v1::Resident home;
  if (const toml::table* resident = root["resident"].as_table()) {
    RETURN_IF_ERROR(ReadHomeResident(*resident, home));
  }
  const absl::TimeZone zone = ZoneOfDates(home);
  for (const auto& [key, node] : root) {
    if (key == "resident" && node.is_table()) continue;
    if (key == "sensors" && node.is_table()) {
      for (const auto& [name, sensor] : *node.as_table()) {
        RETURN_IF_ERROR(ReadHomeSensor(name, sensor, *home.add_sensors()));
      }
    } else if (key == "calls" && node.is_array_of_tables()) {
      RETURN_IF_ERROR(ReadHomeList(*node.as_array(), zone, *home.mutable_life_events()));
    } else if (key == "expectations" && node.is_array_of_tables()) {
      RETURN_IF_ERROR(ReadHomeList(*node.as_array(), zone, *home.mutable_expectations()));
    } else {
      return HomeError(key.source(),
                       "expected [resident], [sensors], [[calls]] or [[expectations]], not " +
                           Excerpt(key.str()));
    }
  }
  for (v1::LifeEvent& call : *home.mutable_life_events())
    call.set_kind(v1::LIFE_EVENT_KIND_CARE_CALL);
  return home;
}

std::string TomlString(std::string_view text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(std::string(text)),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

// Nothing for no text.
std::string TomlLine(std::string_view key, std::string_view text) {
  return text.empty() ? "" : fmt::format("{} = {}\n", key, TomlString(text));
}

template <typename Regular>
std::string FormatHomeHours(std::string_view list, const Regular& regular) {
  return fmt::format("\n[[{}]]\n", list) + TomlLine("start", regular.daily_start()) +
         TomlLine("end", regular.daily_end()) +
         TomlLine("weekdays", FormatWeekdays(regular.weekdays()));
}

std::string FormatHomePlan(const v1::Resident& resident) {
  const absl::TimeZone zone = ZoneOfDates(resident);
  const auto date = [&](absl::Time time) { return FormatDate(absl::ToCivilDay(time, zone)); };
  std::string text;
  for (const v1::LifeEvent& call : resident.life_events()) {
    if (call.kind() != v1::LIFE_EVENT_KIND_CARE_CALL) continue;
    text += FormatHomeHours("calls", call);
    if (call.has_planned_length()) {
      text += fmt::format("minutes = {}\n", absl::ToInt64Minutes(FromProto(call.planned_length())));
    }
    if (call.has_start_time())
      text += fmt::format("from = {}\n", date(FromProto(call.start_time())));
    if (call.has_end_time()) {
      text += fmt::format("until = {}\n", date(FromProto(call.end_time()) - absl::Seconds(1)));
    }
  }
  for (const v1::Expectation& one : resident.expectations()) {
    text += FormatHomeHours("expectations", one) + TomlLine("sensor", one.sensor()) +
            TomlLine("room", one.room()) + fmt::format("used = {}\n", !one.should_not()) +
            TomlLine("name", one.name());
  }
  return text;
}

}  // namespace

absl::TimeZone ZoneOfDates(const v1::Resident& file) {
  return LoadZone(file.timezone()).value_or(absl::UTCTimeZone());
}

absl::StatusOr<v1::Resident> ReadHomeFile(Input input) {
  input.max_bytes = 1 << 20;
  std::string text;
  RETURN_IF_ERROR(ForEachText(input, [&](Lines& lines) {
    for (std::string_view line; lines.Next(line);) {
      // Text that is pasted from a page comes with its fence, and with no-break spaces.
      if (!line.starts_with("```"))
        text += absl::StrReplaceAll(std::string(line), {{"\u00A0", " "}});
      text += '\n';
      if (!DecodedCleanly(line)) lines.Fail(fmt::format("line {} is not UTF-8", lines.number()));
    }
    return absl::OkStatus();
  }));
  absl::StatusOr<v1::Resident> home = ParseHome(text);
  if (home.ok()) return home;
  return absl::InvalidArgumentError(
      fmt::format("{}: {}", input.name, std::string(home.status().message())));
}

std::string FormatHomeFile(const v1::Resident& resident) {
  std::string text = fmt::format(
      "[resident]\n"
      "id = {}\n"
      "timezone = {}  # An IANA zone, such as Europe/London.\n\n"
      "# Rooms: Kitchen, Bathroom, Bedroom, Lounge, Hallway, Dining Room, Study, Entrance, or any "
      "other.\n"
      "# Kinds: {}.\n"
      "[sensors]\n",
      TomlString(resident.id()), TomlString(resident.timezone()), fmt::join(RoleWords(), ", "));
  for (const v1::Sensor& sensor : resident.sensors()) {
    text += fmt::format("{} = {{ room = {}, kind = {} }}\n", TomlString(sensor.name()),
                        TomlString(sensor.room()), TomlString(RoleWord(RoleOf(sensor))));
  }
  return text + FormatHomePlan(resident);
}

}  // namespace hearth::clients
