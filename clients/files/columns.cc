#include "clients/files/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "clients/files/channel.h"
#include "clients/files/stamp.h"
#include "proto/event_values.h"
#include "proto/sensor_names.h"
#include "proto/status_macros.h"
#include "proto/times.h"

namespace hearth::clients {
namespace {

// Lists of ColumnKeys, the likeliest first.
constexpr char kResidentKeys[] =
    "resident residentid patientid patient clientid client personid person participantid "
    "participant subjectid subject serviceuser serviceuserid residentname patientname clientname "
    "personname occupant tenant homeid home householdid household houseid house userid user "
    "username customerid customer";
constexpr char kTimeKeys[] =
    "start starttime startdatetime starttimestamp startedat started startdate begin begintime from "
    "lastchanged time timestamp datetime dateandtime eventtime eventtimestamp eventdatetime ts "
    "when at occurredat triggeredat detectedat recordedat recorded loggedat logged observedat "
    "epoch epochtime unixtime unix unixtimestamp timeofday clock t date eventdate day lastupdated "
    "createdat created receivedat";
constexpr char kEndKeys[] =
    "end endtime enddatetime endtimestamp endedat ended stop stoptime finish finishtime enddate to "
    "until";
constexpr char kSensorKeys[] =
    "sensor sensorname entityid entity sensorid device devicename friendlyname deviceid detector "
    "sensorcode";
constexpr char kLocationKeys[] =
    "room roomname place area areaname location locationname sensorlocation zone loc where roomid "
    "locationid";
constexpr char kValueKeys[] = "value val state sensorvalue sensorstate newstate eventvalue";
// These hold a value in some files, and other things in others.
constexpr char kMaybeValueKeys[] =
    "status sensorstatus event message reading action occupancy motion active on open triggered "
    "detected payload eventtype";
constexpr char kKindKeys[] = "kind sensorkind sensortype devicetype deviceclass type eventtype";
constexpr char kAttributeKeys[] = "attribute capability property measurement name";
constexpr char kCountKeys[] = "count counts activations firings triggers events motioncount total";

using Words = std::initializer_list<std::string_view>;

bool IsOneOf(std::string_view word, Words words) {
  return std::ranges::find(words, word) != words.end();
}

bool HasWord(std::string_view name, Words words) {
  return std::ranges::any_of(WordsOfName(name),
                             [&](const std::string& word) { return IsOneOf(word, words); });
}

// Of "timestamp_utc" or "Time (UTC+2)". "Time (EST)" is often written for local time all year.
std::optional<int32_t> ToUtcInName(std::string_view name) {
  if (!HasWord(name, {"utc", "gmt"})) return std::nullopt;
  std::string lower = absl::AsciiStrToLower(std::string(name));
  std::erase(lower, ' ');
  const std::string spelled =
      "0:00 " + lower.substr(std::min(lower.find("utc"), lower.find("gmt")));
  std::string_view rest = spelled;
  return ConsumeStamp(rest, DateOrder::kAny)->clock;
}

// Without what a time column's name may end in: "timestamp_utc", "epoch_ms".
std::string TimeKey(std::string key) {
  for (const std::string_view unit :
       {"utc", "gmt", "local", "iso", "ms", "millis", "seconds", "ts"}) {
    if (key.size() > unit.size() && key.ends_with(unit)) key.erase(key.size() - unit.size());
    if (key.size() > unit.size() && key.starts_with(unit)) key.erase(0, unit.size());
  }
  return key;
}

class ColumnChooser {
 public:
  ColumnChooser(std::vector<std::string> header, const Sample& sample, const NamedColumns& named)
      : sample_(sample), named_(named) {
    for (const std::string& name : header) keys_.push_back(ColumnKey(name));
    columns_.header = std::move(header);
    columns_.index.fill(Columns::kNone);
  }

  bool NamesEnough() const {
    const auto has = [&](Role role, const char* keys) {
      return named_.contains(role) ? std::ranges::count(keys_, named_.at(role)) > 0
                                   : !Free(keys).empty();
    };
    return has(kTime, kTimeKeys) &&
           (has(kSensor, kSensorKeys) || has(kLocation, kLocationKeys) || !Free("name id").empty());
  }

  absl::StatusOr<Columns> Choose() && {
    for (const auto& [role, key] : named_) {
      if (key.empty()) continue;
      const auto found = std::ranges::find(keys_, key);
      if (found == keys_.end()) return Refuse(fmt::format("no column is named \"{}\"", key));
      columns_.index[role] = found - keys_.begin();
    }
    ChooseTime(kTime, kDate, kTimeKeys);
    ChooseTime(kEndTime, kEndDate, kEndKeys);
    if (!columns_.Has(kTime)) return Refuse("no column holds a time of day");
    ChooseNames();
    if (!columns_.Has(kSensor) && !columns_.Has(kLocation)) {
      return Refuse("no column names a sensor or a location");
    }
    ChooseValue();
    if (!columns_.Has(kValue) && keys_[columns_.index[kTime]] == "lastchanged") {
      return Refuse("no column holds the state");
    }
    Choose(kKind, kKindKeys, [&](size_t column) {
      return keys_[column] == "kind" || Share(column, NamesOnlyAKind) > 0;
    });
    if (!columns_.Has(kKind) && columns_.Has(kValue)) {
      Choose(kKind, kAttributeKeys, [&](size_t column) {
        return Share(column, [](std::string_view cell) {
                 return IsOneOf(FoldName(cell), {"motion", "contact", "occupancy"});
               }) > 0;
      });
      columns_.kind_is_attribute = columns_.Has(kKind);
    }
    RETURN_IF_ERROR(CheckNoTotals());
    Choose(kBattery, "batterypercent");
    ChooseTimeEndings();
    Choose(kTimezone, "timezone tz");
    columns_.format = Recognise();
    if (columns_.format == Format::kHomeAssistant) columns_.to_utc = 0;
    for (const Role role : {kDate, kTime}) {
      if (!columns_.Has(role)) continue;
      if (const auto named = ToUtcInName(columns_.header[columns_.index[role]]))
        columns_.to_utc = named;
    }
    return std::move(columns_);
  }

 private:
  using Test = std::function<bool(size_t column)>;

  absl::Status Refuse(std::string_view why) const {
    return absl::InvalidArgumentError(fmt::format(
        "{} among {}; say which is which with --columns, as in --columns time=When,location=Where",
        why, Excerpt(fmt::to_string(fmt::join(columns_.header, ", ")))));
  }

  bool IsFree(size_t column) const { return std::ranges::count(columns_.index, column) == 0; }

  // The columns with one of these names and no role yet, the likeliest first.
  std::vector<size_t> Free(const char* keys) const {
    const bool of_times = keys == +kTimeKeys || keys == +kEndKeys;
    std::vector<size_t> found;
    for (const absl::string_view key : absl::StrSplit(keys, ' ')) {
      for (size_t i = 0; i < keys_.size(); ++i) {
        if (IsFree(i) && key == (of_times ? TimeKey(keys_[i]) : keys_[i])) found.push_back(i);
      }
    }
    return found;
  }

  void Choose(Role role, const char* keys, const Test& test = nullptr) {
    for (const size_t column : Free(keys)) {
      if (!test || test(column)) Assign(role, column);
    }
  }

  void Assign(Role role, size_t column) {
    if (!columns_.Has(role) && !named_.contains(role)) columns_.index[role] = column;
  }

  // Of the sampled cells that are not empty.
  double Share(size_t column, const std::function<bool(std::string_view)>& test) const {
    int filled = 0;
    int passed = 0;
    for (const std::vector<std::string>& row : sample_) {
      if (column >= row.size() || row[column].empty()) continue;
      ++filled;
      passed += test(row[column]) ? 1 : 0;
    }
    return filled == 0 ? 0 : static_cast<double>(passed) / filled;
  }

  Test Holds(bool (*test)(const Stamp&), double more_than) const {
    return [=, this](size_t column) {
      return Share(column, [&](std::string_view cell) {
               const std::optional<Stamp> stamp = ParseStamp(cell, DateOrder::kAny);
               return stamp && test(*stamp);
             }) > more_than;
    };
  }

  // A date's column may have 00:00:00 after every date, so only other times of day count at first.
  void ChooseTime(Role time, Role date, const char* keys) {
    const Test has_date = Holds([](const Stamp& s) { return s.day.has_value(); }, 0.5);
    Choose(time, keys, Holds([](const Stamp& s) { return s.day && s.clock.value_or(0) != 0; }, 0));
    Choose(time, keys, Holds([](const Stamp& s) { return !s.day; }, 0.5));
    Choose(time, keys, Holds([](const Stamp& s) { return s.clock.has_value(); }, 0));
    // With nothing readable to go by, each row will say what is wrong with it.
    if (time == kTime) Choose(time, keys, std::not_fn(has_date));
    // A spreadsheet or a database may put 1899 or 1900 before a time of day.
    const Test has_own_date = Holds([](const Stamp& s) { return s.day >= kEarliestDay; }, 0.5);
    if (columns_.Has(time) && !has_own_date(columns_.index[time])) Choose(date, keys, has_date);
  }

  void ChooseTimeEndings() {
    if (Holds([](const Stamp& s) { return s.absolute; }, 0)(columns_.index[kTime])) return;
    const auto is_half = [](std::string_view cell) {
      return IsOneOf(FoldName(cell), {"am", "pm", "a.m", "p.m"});
    };
    const bool has_half = Share(columns_.index[kTime], [](std::string_view cell) {
                            return HasWord(cell, {"am", "pm", "m"});
                          }) > 0;
    for (size_t i = 0; i < keys_.size() && !has_half; ++i) {
      if (IsFree(i) && Share(i, is_half) > 0.5) Assign(kHalfOfDay, i);
    }
    Choose(kOffset, "utcoffset gmtoffset tzoffset timezoneoffset timeoffset");
    Choose(kOffset, "offset timezone tz", [&](size_t column) {
      return Share(column, [](std::string_view cell) {
               const std::optional<Stamp> stamp =
                   ParseStamp(fmt::format("0:00 {}", cell), DateOrder::kAny);
               return stamp && stamp->absolute && !LoadZone(std::string(cell)).ok();
             }) > 0;
    });
  }

  // Each row of a table of totals would count as one activation, even where the total is zero.
  absl::Status CheckNoTotals() const {
    if (columns_.Has(kValue) || columns_.Has(kEndTime) || named_.contains(kValue))
      return absl::OkStatus();
    for (const size_t column : Free(kCountKeys)) {
      const double totals = Share(column, [](std::string_view cell) {
        double number = 0;
        return absl::SimpleAtod(std::string(cell), &number) && number != 1;
      });
      if (totals == 0 || CountsRows(column)) continue;
      return absl::InvalidArgumentError(fmt::format(
          "the column {} holds totals, and Hearth needs a row for each activation; if each row is "
          "one, give --columns value=",
          Excerpt(columns_.header[column])));
    }
    return absl::OkStatus();
  }

  bool CountsRows(size_t column) const {
    std::optional<int64_t> last;
    return sample_.size() > 2 && Share(column, [&](std::string_view cell) {
                                   int64_t number = 0;
                                   if (!absl::SimpleAtoi(std::string(cell), &number)) return false;
                                   return std::exchange(last, number) < number;
                                 }) == 1;
  }

  void ChooseNames() {
    Choose(kResident, kResidentKeys);
    Choose(kSensor, kSensorKeys);
    Choose(kLocation, kLocationKeys);
    // Beside a room, a location is a spot in it: "Fridge" in "Kitchen".
    Choose(kSensor, "location locationname");
    // "name" and "id" are the sensor's if nothing else says what fired, or if they read like one.
    Choose(kSensor, "name id", [&](size_t column) {
      if (!columns_.Has(kLocation) && (keys_[column] == "name" || columns_.Has(kResident) ||
                                       columns_.Has(kEndTime) || !Free(kValueKeys).empty()))
        return true;
      return Share(column, [](std::string_view cell) {
               v1::Sensor sensor;
               sensor.set_name(std::string(cell));
               CompleteSensor(sensor);
               // One letter and a number could as well be a resident's code.
               return sensor.kind() != v1::SENSOR_KIND_UNSPECIFIED &&
                      (!sensor.room().empty() || NamesOnlyAKind(WordsOfName(cell).front()));
             }) > 0.5;
    });
    Choose(kResident, "id", [&](size_t column) { return !CountsRows(column); });
    Choose(kResident, "name", [&](size_t) { return !columns_.Has(kSensor); });
  }

  void ChooseValue() {
    const auto is_state = [](std::string_view cell) { return ParseStatePhrase(cell).has_value(); };
    Choose(kValue, kValueKeys);
    Choose(kValue, kMaybeValueKeys, [&](size_t column) { return Share(column, is_state) > 0; });
    // Whatever its name, a column of "on" and "off" must not be passed over: every end of motion
    // would count as an activation.
    const auto is_switch = [&](std::string_view cell) {
      return is_state(cell) &&
             HasWord(cell, {"on", "off", "open", "opened", "close", "closed", "active", "inactive",
                            "detected", "clear", "cleared", "no"}) &&
             FoldName(cell) != "no";
    };
    // A column of "true" and "false" may be about anything, so its name has to say.
    const auto is_flag = [&](size_t column, Words words) {
      const std::string& name = columns_.header[column];
      return HasWord(name, words) &&
             !HasWord(name, {"battery", "timeout", "sensitivity", "enabled"}) &&
             Share(column, is_state) > 0.5;
    };
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (!IsFree(i) || IsOtherDevice(columns_.header[i], Format::kCsv)) continue;
      if (Share(i, is_switch) > 0.5) {
        Assign(kValue, i);
      } else if (is_flag(i, {"contact", "closed"}) && !HasWord(columns_.header[i], {"open"})) {
        Assign(kClosed, i);
      } else if (is_flag(i, {"motion", "movement", "occupancy", "occupied", "presence", "active",
                             "open", "triggered", "detected", "tripped", "state", "value"})) {
        Assign(kValue, i);
      }
    }
  }

  Format Recognise() const {
    const auto key_of = [&](Role role) {
      return columns_.Has(role) ? keys_[columns_.index[role]] : "";
    };
    if (std::ranges::all_of(kExportHeader, [&](std::string_view name) {
          return std::ranges::count(keys_, ColumnKey(name)) > 0;
        })) {
      return Format::kExport;
    }
    if (key_of(kSensor) == "entityid" && key_of(kValue) == "state" &&
        key_of(kTime).starts_with("last")) {
      return Format::kHomeAssistant;
    }
    if (columns_.Has(kEndTime)) return Format::kStartAndEnd;
    const bool is_tihm = key_of(kLocation) == "locationname" || key_of(kTime) == "datetime";
    return is_tihm && key_of(kResident).ends_with("id") && std::ranges::count(keys_, "date") > 0
               ? Format::kTihm
               : Format::kCsv;
  }

  const Sample& sample_;
  const NamedColumns& named_;
  std::vector<std::string> keys_;
  Columns columns_;
};

}  // namespace

absl::StatusOr<NamedColumns> ParseNamedColumns(const std::string& text) {
  NamedColumns named;
  for (const absl::string_view piece : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
    const std::string_view pair(piece.data(), piece.size());
    const size_t equals = pair.find('=');
    const auto role = std::ranges::find(kRoleNames, ColumnKey(pair.substr(0, equals)), ColumnKey);
    if (equals == std::string_view::npos || role == kRoleNames.end()) {
      return absl::InvalidArgumentError(
          fmt::format("--columns takes ROLE=COLUMN, not {}; the roles are {}", Excerpt(pair),
                      fmt::join(kRoleNames, ", ")));
    }
    named[static_cast<Role>(role - kRoleNames.begin())] = ColumnKey(pair.substr(equals + 1));
  }
  return named;
}

bool IsHeader(Cells cells, const NamedColumns& named) {
  // Rules out rows of events cheaply.
  const auto is_moment = [](std::string_view cell) {
    const std::optional<Stamp> stamp = ParseStamp(cell, DateOrder::kAny);
    return stamp && stamp->clock && cell.size() > 1;
  };
  return cells.size() > 1 && std::ranges::none_of(cells, is_moment) &&
         ColumnChooser({cells.begin(), cells.end()}, {}, named).NamesEnough();
}

absl::StatusOr<Columns> ChooseColumns(std::vector<std::string> header, const Sample& sample,
                                      const NamedColumns& named) {
  return ColumnChooser(std::move(header), sample, named).Choose();
}

std::optional<v1::EventValue> ParseState(std::string_view text) {
  if (text.size() < 3 || (text[0] != '0' && text[0] != '1')) return ParseEventValue(text);
  std::string spelled(text);
  std::ranges::replace(spelled, ',', '.');
  double number = 0;
  if (!absl::SimpleAtod(spelled, &number) || (number != 0 && number != 1)) return std::nullopt;
  return number == 1 ? v1::EVENT_VALUE_ACTIVE : v1::EVENT_VALUE_INACTIVE;
}

std::optional<v1::EventValue> ParseStatePhrase(std::string_view text) {
  std::optional<v1::EventValue> value = ParseState(text);
  if (value || absl::ascii_isdigit(text.front())) return value;
  bool denied = false;
  bool of_motion = false;
  for (const std::string& word : WordsOfName(text)) {
    if (IsOneOf(word, {"no", "not"})) {
      denied = true;
    } else if (IsOneOf(word, {"motion", "movement", "presence", "occupancy"})) {
      of_motion = true;
    } else if (!IsOneOf(word, {"door", "window", "contact", "sensor", "pir", "is", "was"})) {
      if (value || absl::ascii_isdigit(word.front())) return std::nullopt;
      value = of_motion && IsOneOf(word, {"start", "started"}) ? v1::EVENT_VALUE_ACTIVE
              : of_motion && IsOneOf(word, {"stop", "stopped", "end", "ended"})
                  ? v1::EVENT_VALUE_INACTIVE
                  : ParseEventValue(word);
      if (!value) return std::nullopt;
    }
  }
  if (!value && of_motion) value = v1::EVENT_VALUE_ACTIVE;
  if (!denied) return value;
  return value == v1::EVENT_VALUE_ACTIVE ? std::optional(v1::EVENT_VALUE_INACTIVE) : std::nullopt;
}

}  // namespace hearth::clients
