#include "clients/files/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "clients/files/stamp.h"
#include "proto/event_values.h"
#include "proto/sensor_names.h"
#include "proto/status_macros.h"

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

// Without what a time column's name may end in: "timestamp_utc", "epoch_ms".
std::string TimeKey(std::string key) {
  for (const std::string_view unit : {"utc", "gmt", "local", "iso", "ms", "millis", "seconds"}) {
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
    Choose(kBattery, "batterypercent");
    Choose(kTimezone, "timezone tz");
    columns_.format = Recognise();
    const std::vector<std::string> words = WordsOfName(columns_.header[columns_.index[kTime]]);
    columns_.utc = columns_.format == Format::kHomeAssistant ||
                   std::ranges::count(words, "utc") + std::ranges::count(words, "gmt") > 0;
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
    if (columns_.Has(time) && !has_date(columns_.index[time])) Choose(date, keys, has_date);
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
    const auto is_state = [](std::string_view cell) { return ParseState(cell).has_value(); };
    Choose(kValue, kValueKeys);
    Choose(kValue, kMaybeValueKeys, [&](size_t column) { return Share(column, is_state) > 0; });
    // Whatever its name, a column of "on" and "off" must not be passed over: every end of motion
    // would count as an activation.
    const auto is_switch = [](std::string_view cell) {
      const std::string word = FoldName(cell);
      return word == "on" || word == "off" || word == "open" || word == "close" || word == "closed";
    };
    for (size_t i = 0; i < keys_.size() && !columns_.Has(kValue); ++i) {
      if (IsFree(i) && Share(i, is_switch) > 0.5) Assign(kValue, i);
    }
    Choose(kClosed, "contact closed", [&](size_t column) { return Share(column, is_state) > 0.5; });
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
  return cells.size() > 1 && ColumnChooser({cells.begin(), cells.end()}, {}, named).NamesEnough();
}

absl::StatusOr<Columns> ChooseColumns(std::vector<std::string> header, const Sample& sample,
                                      const NamedColumns& named) {
  return ColumnChooser(std::move(header), sample, named).Choose();
}

std::optional<v1::EventValue> ParseState(std::string_view text) {
  if (text.size() < 3 || (text[1] != '.' && text[1] != ',')) return ParseEventValue(text);
  const std::string_view decimals = text.substr(
      2, text.ends_with("E+00") || text.ends_with("e+00") ? text.size() - 6 : text.size());
  return decimals.find_first_not_of('0') == std::string_view::npos
             ? ParseEventValue(text.substr(0, 1))
             : std::nullopt;
}

}  // namespace hearth::clients
