#include "clients/import/channel.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "absl/strings/ascii.h"
#include "base/times.h"
#include "clients/import/text.h"
#include "home/devices/sensor_names.h"

namespace hearth::clients {
namespace {

using WordSet = std::set<std::string_view>;

v1::Sensor SensorOfNames(const ChannelNames& names) {
  v1::Sensor sensor;
  const std::string& own = names.sensor.empty() ? names.kind : names.sensor;
  // "PIR" in "Kitchen" and "PIR" in "Lounge" are two sensors.
  const bool needs_location =
      names.sensor.empty() || (NamesOnlyAKind(own) && !names.location.empty());
  sensor.set_name(needs_location && !names.location.empty() ? TidyName(names.location + " " + own)
                                                            : names.sensor);
  sensor.set_room(RoomOfLocation(names.location));
  CompleteSensor(sensor);
  // "door" says less than a name such as "Front Door" does.
  const v1::SensorKind stated = KindOfWord(names.kind);
  if (stated != v1::SENSOR_KIND_UNSPECIFIED &&
      !(stated == v1::SENSOR_KIND_CONTACT && sensor.kind() == v1::SENSOR_KIND_OUTSIDE_DOOR)) {
    sensor.set_kind(stated);
  }
  if (KindOfWord(names.location) == v1::SENSOR_KIND_OUTSIDE_DOOR &&
      stated != v1::SENSOR_KIND_MOTION && KindOfWord(names.sensor) != v1::SENSOR_KIND_MOTION) {
    sensor.set_kind(v1::SENSOR_KIND_OUTSIDE_DOOR);
  }
  return sensor;
}

}  // namespace

bool IsOtherDevice(std::string_view name, Format format) {
  // The last word of such a sensor's name.
  static const WordSet kMeasures = {
      "temperature", "temp",   "humidity",     "illuminance", "lux",       "battery",  "low",
      "voltage",     "tamper", "tampered",     "smoke",       "gas",       "monoxide", "leak",
      "moisture",    "update", "connectivity", "connected",   "available", "online",   "charging",
      "problem",     "rssi",   "linkquality",  "light",       "running",   "workday",  "plugged",
      "rain",        "dark",   "sound",        "noise",       "mode"};
  static const WordSet kPadding = {"sensor", "detector", "detected", "alarm", "state", "status"};
  static const WordSet kDomains = {"light",        "switch",        "automation",    "script",
                                   "sun",          "person",        "climate",       "weather",
                                   "media_player", "update",        "fan",           "lock",
                                   "cover",        "input_boolean", "device_tracker"};
  std::vector<std::string> words = WordsOfName(name);
  while (words.size() > 1 &&
         (absl::ascii_isdigit(words.back().front()) || kPadding.contains(words.back()))) {
    words.pop_back();
  }
  if (words.empty()) return false;
  if (kMeasures.contains(words.back())) return true;
  if (format == Format::kCasas && IsSensorCode(name)) {
    return words[0] != "m" && words[0] != "ma" && words[0] != "d" && !NamesOnlyAKind(words[0]);
  }
  const size_t dot = name.find('.');
  if (dot == std::string::npos) return false;
  const std::string domain = absl::AsciiStrToLower(std::string(name.substr(0, dot)));
  return format == Format::kHomeAssistant ? domain != "binary_sensor" : kDomains.contains(domain);
}

bool IsPlaceholder(std::string_view cell) {
  static const WordSet kPlaceholders = {"NULL", "null", "\\N",  "NaN",   "NaT",     "NA",    "N/A",
                                        "<NA>", "-",    "#N/A", "#REF!", "#VALUE!", "#NAME?"};
  return kPlaceholders.contains(cell);
}

Channel MakeChannel(ChannelNames names, Format format) {
  for (std::string* name : {&names.resident, &names.sensor, &names.location}) {
    if (format != Format::kExport) {
      // A resident may have the initials NA.
      const bool is_missing = IsPlaceholder(*name) && (name != &names.resident || *name != "NA");
      *name = is_missing ? "" : TidyName(*name);
    } else if (name->size() > 1 && name->front() == '\'' &&
               kFormulaStarts.find((*name)[1]) != std::string_view::npos) {
      name->erase(0, 1);
    }
  }
  Channel channel = {.resident = names.resident, .timezone = names.timezone};
  if (format == Format::kExport) {
    channel.sensor.set_name(names.sensor);
    channel.sensor.set_room(names.location);
    channel.sensor.set_kind(KindOfWord(names.kind));
  } else {
    channel.sensor = SensorOfNames(names);
    if (!names.sensor.empty()) channel.location = names.location;
    // A porch light may well report motion.
    channel.is_other_device = IsOtherDevice(names.kind, format) ||
                              (names.kind_decides && !names.kind.empty()
                                   ? KindOfWord(names.kind) == v1::SENSOR_KIND_UNSPECIFIED
                                   : IsOtherDevice(channel.sensor.name(), format));
  }
  for (const std::string& problem :
       {ResidentIdProblem(names.resident), NameProblem(channel.sensor.name()),
        NameProblem(names.location)}) {
    if (channel.problem.empty()) channel.problem = problem;
  }
  if (!names.timezone.empty() && channel.problem.empty()) {
    channel.problem = NameProblem(names.timezone);
    if (channel.problem.empty())
      channel.problem = std::string(LoadZone(names.timezone).status().message());
  }
  return channel;
}

std::string ResidentOfFileName(const std::string& path) {
  static const WordSet kPackings = {".gz", ".bz2", ".xz", ".zst", ".lz4"};
  std::filesystem::path name = std::filesystem::path(path).filename();
  if (kPackings.contains(absl::AsciiStrToLower(name.extension().string()))) name = name.stem();
  return name.stem();
}

bool IsSensorCode(std::string_view name) {
  constexpr size_t kLongestPrefix = 4;
  const size_t digit = name.find_first_of("0123456789");
  return digit > 0 && digit <= kLongestPrefix &&
         std::ranges::all_of(name.substr(0, digit), absl::ascii_isalpha) &&
         name.find_first_not_of("0123456789-", digit) >= name.size() - 1 && name.size() > digit + 1;
}

std::string ResidentIdProblem(std::string_view id) {
  if (id.empty()) return "it names no resident";
  if (id.find('/') != std::string_view::npos) {
    return fmt::format("the resident's id {} has a \"/\"", Excerpt(id));
  }
  return NameProblem(id, 128);
}

std::string NameProblem(std::string_view name, size_t max_bytes) {
  if (name.size() > max_bytes) {
    return fmt::format("the name {} is longer than {} bytes", Excerpt(name), max_bytes);
  }
  if (std::ranges::any_of(name, absl::ascii_iscntrl)) {
    return fmt::format("the name {} has a line break or another control character", Excerpt(name));
  }
  return "";
}

std::string_view KindWord(v1::SensorKind kind) {
  switch (kind) {
    case v1::SENSOR_KIND_MOTION:
      return "motion";
    case v1::SENSOR_KIND_CONTACT:
      return "contact";
    case v1::SENSOR_KIND_OUTSIDE_DOOR:
      return "outside-door";
    default:
      return "";
  }
}

v1::SensorKind KindOfWord(std::string_view word) {
  v1::Sensor sensor;
  sensor.set_name(std::string(word));
  CompleteSensor(sensor);
  return sensor.kind();
}

}  // namespace hearth::clients
