#include "clients/import/channel.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "absl/strings/ascii.h"
#include "base/csv.h"
#include "base/names.h"
#include "base/times.h"
#include "clients/import/text.h"
#include "clients/import/words.h"
#include "home/devices/placement.h"
#include "home/devices/roles.h"
#include "home/devices/vocabulary.h"

namespace hearth::clients {
namespace {

using WordSet = std::set<std::string_view>;

// No home stays above this in degrees Celsius, and hardly any below it in Fahrenheit.
constexpr double kHottestMeanCelsius = 45;

bool Opens(const v1::Sensor& sensor) {
  return sensor.kind() == v1::SENSOR_KIND_CONTACT || sensor.kind() == v1::SENSOR_KIND_OUTSIDE_DOOR;
}

bool SensesPeople(const v1::Sensor& sensor) {
  return Opens(sensor) || sensor.kind() == v1::SENSOR_KIND_MOTION ||
         sensor.kind() == v1::SENSOR_KIND_BED_OR_CHAIR;
}

void DescribeAsMotion(v1::Sensor& sensor) {
  sensor.mutable_device()->add_classes("motion");
  CompleteSensor(sensor);
}

std::string SensorNameOf(const ChannelNames& names, const Columns& columns) {
  if (columns.format == Format::kCasas) return names.sensor.empty() ? names.location : names.sensor;
  // "PIR" in "Kitchen" and "PIR" in "Lounge" are two sensors.
  const bool needs_location =
      !names.location.empty() && (names.sensor.empty() || NamesOnlyAKind(names.sensor));
  // So are the motion and the temperature of one device.
  const bool needs_kind = names.sensor.empty()
                              ? needs_location
                              : columns.kind_is_attribute && !NamesOnlyAKind(names.kind);
  if (!needs_location && !needs_kind) return names.sensor;
  return TidyName(fmt::format("{} {} {}", needs_location ? names.location : "", names.sensor,
                              needs_kind ? names.kind : ""));
}

v1::Sensor SensorOfNames(const ChannelNames& names, const Columns& columns) {
  v1::Sensor sensor;
  sensor.set_name(SensorNameOf(names, columns));
  if (!names.location.empty()) sensor.mutable_device()->set_room(names.location);
  if (!columns.hub.empty()) sensor.mutable_device()->set_hub(std::string(columns.hub));
  // Hearth's own words for roles decide, but "contact" says less than "Front Door" does.
  const std::optional<DeviceRole> role = RoleOfWord(names.kind);
  if (role && !NamesOnlyAKind(names.kind) && !columns.kind_is_attribute && columns.hub.empty()) {
    SetRole(*role, sensor);
  } else if (!names.kind.empty()) {
    sensor.mutable_device()->add_classes(names.kind);
  }
  CompleteSensor(sensor);
  // M001 at the front door only looks at it.
  if (names.kind.empty() && Opens(sensor) &&
      SensorNamed(names.sensor).kind() == v1::SENSOR_KIND_MOTION) {
    DescribeAsMotion(sensor);
  }
  return sensor;
}

bool IsOtherDevice(const v1::Sensor& sensor, const Columns& columns) {
  const std::string& name = sensor.name();
  if (sensor.kind() == v1::SENSOR_KIND_NOT_USED) return true;
  // CASAS numbers its lights, meters and batteries too.
  if (columns.format == Format::kCasas && IsSensorCode(name) && sensor.device().classes().empty()) {
    return !SensesPeople(SensorNamed(name));
  }
  // Of Home Assistant's entities only a binary sensor sees people. The others may just be named so.
  const bool is_entity = columns.hub == kHubHomeAssistant ? name.find('.') != std::string::npos
                                                          : name.starts_with("input_boolean.");
  return is_entity && !name.starts_with("binary_sensor.") &&
         (SensesPeople(sensor) || (IsUnplaced(sensor) && !name.starts_with("switch.")));
}

bool Measures(const v1::Sensor& sensor, std::string_view kind) {
  // The 1 of a kettle is "on", unless it is said to be its power.
  return sensor.kind() == v1::SENSOR_KIND_READING ||
         (sensor.kind() == v1::SENSOR_KIND_APPLIANCE &&
          std::ranges::count(TermsOf(fmt::format("{} {}", sensor.name(), kind)), Sense::kPower,
                             &Term::sense) > 0);
}

using SensorKey = std::pair<std::string, std::string>;

SensorKey KeyOf(const Channel& channel) { return {channel.resident, channel.sensor.name()}; }

std::set<SensorKey> SensorsWith(std::span<const Channel> channels, std::string_view attribute) {
  std::set<SensorKey> sensors;
  for (const Channel& channel : channels) {
    if (channel.attribute == attribute && channel.events > 0) sensors.insert(KeyOf(channel));
  }
  return sensors;
}

// CASAS's doors say OPEN, and its motion sensors are named after what they look at. So in a log
// that has such doors, "OutsideDoor Entry ON" and "Kitchen Fridge ON" are motion.
void TellMotionFromDoors(std::span<Channel> channels) {
  const std::set<SensorKey> doors = SensorsWith(channels, "contact");
  for (Channel& channel : channels) {
    v1::Sensor& sensor = channel.sensor;
    const bool is_spot =
        sensor.kind() == v1::SENSOR_KIND_BED_OR_CHAIR && WordsOfName(sensor.name()).size() > 1;
    if (!channel.attribute.empty() || IsSensorCode(sensor.name()) || !(Opens(sensor) || is_spot) ||
        (doors.empty() && !FoldName(sensor.name()).ends_with("entry"))) {
      continue;
    }
    if (doors.contains(KeyOf(channel))) sensor.set_name(sensor.name() + " motion");
    DescribeAsMotion(sensor);
  }
}

}  // namespace

void SettleChannels(std::span<Channel> channels, Format format) {
  if (format == Format::kExport) return;
  for (Channel& channel : channels) {
    channel.in_fahrenheit =
        channel.sensor.detail() == v1::SENSOR_DETAIL_TEMPERATURE &&
        channel.bare_sum > kHottestMeanCelsius * static_cast<double>(channel.bare_numbers);
  }
  if (format == Format::kCasas) TellMotionFromDoors(channels);
  if (format != Format::kInflux) return;
  // Home Assistant writes each state there twice: as a word, and as a number.
  const std::set<SensorKey> numbered = SensorsWith(channels, "value");
  for (Channel& channel : channels) {
    channel.is_copy = channel.attribute == "state" && numbered.contains(KeyOf(channel));
  }
}

v1::Sensor SensorNamed(std::string_view name) {
  v1::Sensor sensor;
  sensor.set_name(std::string(name));
  CompleteSensor(sensor);
  return sensor;
}

bool NamesAnotherMatter(std::string_view text) {
  const v1::Sensor sensor = SensorNamed(text);
  return !IsUnplaced(sensor) && !SensesPeople(sensor);
}

bool IsPlaceholder(std::string_view cell) {
  static const WordSet kPlaceholders = {"NULL", "null", "\\N",  "NaN",   "NaT",     "NA",    "N/A",
                                        "<NA>", "-",    "#N/A", "#REF!", "#VALUE!", "#NAME?"};
  return kPlaceholders.contains(cell);
}

Channel MakeChannel(ChannelNames names, const Columns& columns) {
  const Format format = columns.format;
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
  if (columns.kind_is_attribute) channel.attribute = FoldName(names.kind);
  if (IsOneOf(channel.attribute, {"value", "state"}) || IsPlaceholder(names.kind))
    names.kind.clear();
  if (format == Format::kExport) {
    channel.sensor.set_name(names.sensor);
    channel.sensor.set_room(names.location);
    SetRole(RoleOfWord(names.kind).value_or(RoleOf(SensorNamed(names.kind))), channel.sensor);
  } else {
    channel.sensor = SensorOfNames(names, columns);
    if (!names.sensor.empty()) channel.location = names.location;
    channel.is_other_device = IsOtherDevice(channel.sensor, columns);
    channel.measures = Measures(channel.sensor, names.kind);
  }
  for (const std::string& problem :
       {ResidentIdProblem(names.resident), NameProblem(channel.sensor.name()),
        NameProblem(names.location), NameProblem(names.kind)}) {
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
  if (HasControlCharacter(name)) {
    return fmt::format("the name {} has a line break or another control character", Excerpt(name));
  }
  return "";
}

}  // namespace hearth::clients
