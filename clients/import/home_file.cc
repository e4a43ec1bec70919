#include "clients/import/home_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "base/times.h"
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

absl::StatusOr<v1::Resident> ParseHome(const std::string& text) {
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    return HomeError(error.source(), error.description());
  }
  v1::Resident home;
  for (const auto& [key, node] : root) {
    if (key == "resident" && node.is_table()) {
      RETURN_IF_ERROR(ReadHomeResident(*node.as_table(), home));
    } else if (key == "sensors" && node.is_table()) {
      for (const auto& [name, sensor] : *node.as_table()) {
        RETURN_IF_ERROR(ReadHomeSensor(name, sensor, *home.add_sensors()));
      }
    } else {
      return HomeError(key.source(), "expected [resident] or [sensors], not " + Excerpt(key.str()));
    }
  }
  return home;
}

std::string TomlString(std::string_view text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(std::string(text)),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

}  // namespace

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
  return text;
}

}  // namespace hearth::clients
