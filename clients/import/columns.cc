#include "clients/import/columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "clients/import/channel.h"
#include "clients/import/column_draft.h"
#include "clients/import/stamp.h"
#include "clients/import/states.h"
#include "clients/import/time_columns.h"
#include "clients/import/words.h"
#include "home/devices/placement.h"
#include "home/devices/vocabulary.h"

namespace hearth::clients {
namespace {

constexpr KeyList kResidentKeys = {
    "resident residentid patientid patient clientid client personid person participantid "
    "participant subjectid subject serviceuser serviceuserid residentname patientname clientname "
    "personname occupant tenant homeid home householdid household houseid house userid user "
    "username customerid customer"};
constexpr KeyList kSensorKeys = {
    "sensor sensorname entityid entity sensorid device devicename friendlyname deviceid detector "
    "sensorcode item itemname"};
constexpr KeyList kLocationKeys = {
    "room roomname place area areaname location locationname sensorlocation zone loc where roomid "
    "locationid"};
constexpr KeyList kValueKeys = {"value val state sensorvalue sensorstate newstate eventvalue"};
// These hold a value in some files, and other things in others.
constexpr KeyList kMaybeValueKeys = {
    "status sensorstatus event message reading action occupancy motion active on open triggered "
    "detected payload eventtype"};
constexpr KeyList kKindKeys = {
    "kind sensorkind sensortype devicetype deviceclass attributesdeviceclass deviceclassstr type "
    "eventtype"};
// These say what each row reports. The second may also be about other things.
constexpr KeyList kAttributeKeys = {"attribute attributename capability eventname field"};
constexpr KeyList kMaybeAttributeKeys = {
    "property measurement name event eventtype eventkind type channel parameter metric"};
constexpr KeyList kCountKeys = {
    "count counts activations firings triggers events motioncount total"};

bool CountsRows(const ColumnDraft& draft, size_t column) {
  std::optional<int64_t> last;
  return draft.sampled_rows() > 2 && draft.Share(column, [&](std::string_view cell) {
    int64_t number = 0;
    if (!absl::SimpleAtoi(std::string(cell), &number)) return false;
    return std::exchange(last, number) < number;
  }) == 1;
}

// Each row of a table of totals would count as one activation, even where the total is zero.
absl::Status CheckNoTotals(const ColumnDraft& draft) {
  if (draft.Has(kValue) || draft.Has(kEndTime) || draft.IsNamed(kValue)) return absl::OkStatus();
  for (const size_t column : draft.Free(kCountKeys)) {
    const double totals = draft.Share(column, [](std::string_view cell) {
      double number = 0;
      return absl::SimpleAtod(std::string(cell), &number) && number != 1;
    });
    if (totals == 0 || CountsRows(draft, column)) continue;
    return absl::InvalidArgumentError(fmt::format(
        "the column {} holds totals, and Hearth needs a row for each activation; if each row is "
        "one, give --columns value=",
        Excerpt(draft.columns.header[column])));
  }
  return absl::OkStatus();
}

bool ReadsLikeASensor(std::string_view name) {
  const v1::Sensor sensor = SensorNamed(name);
  // One letter and a number could as well be a resident's code.
  return sensor.kind() != v1::SENSOR_KIND_UNSPECIFIED &&
         (!sensor.room().empty() || NamesOnlyAKind(WordsOfName(name).front()));
}

void ChooseNames(ColumnDraft& draft) {
  draft.Choose(kResident, kResidentKeys);
  draft.Choose(kSensor, kSensorKeys);
  draft.Choose(kLocation, kLocationKeys);
  // Beside a room, a location is a spot in it: "Fridge" in "Kitchen".
  draft.Choose(kSensor, {"location locationname"});
  if (draft.IsFromInflux()) draft.Choose(kSensor, {"topic name measurement"});
  // "name" and "id" are the sensor's if nothing else says what fired, or if they read like one.
  draft.Choose(kSensor, {"name id"}, [&](size_t column) {
    if (!draft.Has(kLocation) && (draft.keys()[column] == "name" || draft.Has(kResident) ||
                                  draft.Has(kEndTime) || !draft.Free(kValueKeys).empty()))
      return true;
    // Reading a name is slow, and a column of residents repeats a few.
    std::map<std::string_view, bool> known;
    return draft.Share(column, [&](std::string_view cell) {
      const auto [entry, added] = known.emplace(cell, false);
      if (added) entry->second = ReadsLikeASensor(cell);
      return entry->second;
    }) > 0.5;
  });
  draft.Choose(kResident, {"id"}, [&](size_t column) { return !CountsRows(draft, column); });
  draft.Choose(kResident, {"name"}, [&](size_t) { return !draft.Has(kSensor); });
}

void ChooseValue(ColumnDraft& draft) {
  const auto is_state = [](std::string_view cell) { return ParseStatePhrase(cell).has_value(); };
  draft.Choose(kValue, kValueKeys);
  draft.Choose(kValue, kMaybeValueKeys,
               [&](size_t column) { return draft.Share(column, is_state) > 0; });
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
    const std::string& name = draft.columns.header[column];
    return HasWord(name, words) &&
           !HasWord(name, {"battery", "timeout", "sensitivity", "enabled"}) &&
           draft.Share(column, is_state) > 0.5;
  };
  for (size_t i = 0; i < draft.keys().size(); ++i) {
    if (!draft.IsFree(i) || NamesAnotherMatter(draft.columns.header[i])) continue;
    if (draft.Share(i, is_switch) > 0.5) {
      draft.Assign(kValue, i);
    } else if (is_flag(i, {"contact", "closed"}) && !HasWord(draft.columns.header[i], {"open"})) {
      draft.Assign(kClosed, i);
    } else if (is_flag(i, {"motion", "movement", "occupancy", "occupied", "presence", "active",
                           "open", "triggered", "detected", "tripped", "state", "value"})) {
      draft.Assign(kValue, i);
    }
  }
}

void ChooseKind(ColumnDraft& draft) {
  if (draft.Has(kValue) && !draft.Has(kKind)) {
    const auto names_attributes = [&](size_t column) {
      return draft.Share(column, [](std::string_view cell) {
        return IsOneOf(FoldName(cell), {"motion", "contact", "occupancy"});
      }) > 0;
    };
    draft.Choose(kKind, kAttributeKeys);
    if (draft.Free({"kind sensorkind sensortype devicetype deviceclass"}).empty()) {
      draft.Choose(kKind, kMaybeAttributeKeys, names_attributes);
    }
    draft.columns.kind_is_attribute = draft.Has(kKind);
  }
  draft.Choose(kKind, kKindKeys, [&](size_t column) {
    const std::string& key = draft.keys()[column];
    return key == "kind" || key.find("deviceclass") != std::string::npos ||
           draft.Share(column, NamesOnlyAKind) > 0;
  });
}

Format Recognise(const ColumnDraft& draft) {
  const auto key_of = [&](Role role) {
    return draft.Has(role) ? draft.keys()[draft.columns.index[role]] : "";
  };
  if (std::ranges::all_of(kExportHeader, [&](std::string_view name) {
        return std::ranges::count(draft.keys(), ColumnKey(name)) > 0;
      })) {
    return Format::kExport;
  }
  if (draft.IsFromInflux()) return Format::kInflux;
  // A query's column may be named by its expression: "datetime(last_updated_ts, 'unixepoch')".
  if (key_of(kSensor) == "entityid" && key_of(kValue) == "state" &&
      HasWord(draft.columns.header[draft.columns.index[kTime]], {"last"})) {
    return Format::kHomeAssistant;
  }
  if (draft.Has(kEndTime)) return Format::kStartAndEnd;
  const bool is_tihm = key_of(kLocation) == "locationname" || key_of(kTime) == "datetime";
  return is_tihm && key_of(kResident).ends_with("id") &&
                 std::ranges::count(draft.keys(), "date") > 0
             ? Format::kTihm
             : Format::kCsv;
}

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
  if (cells.size() < 2 || std::ranges::any_of(cells, is_moment)) return false;
  const Sample no_rows;
  const ColumnDraft draft({cells.begin(), cells.end()}, no_rows, named);
  return OffersTime(draft) &&
         (draft.Offers(kSensor, kSensorKeys) || draft.Offers(kLocation, kLocationKeys) ||
          !draft.Free({draft.IsFromInflux() ? "topic name measurement" : "name id"}).empty());
}

absl::StatusOr<Columns> ChooseColumns(std::vector<std::string> header, const Sample& sample,
                                      const NamedColumns& named) {
  ColumnDraft draft(std::move(header), sample, named);
  Columns& columns = draft.columns;
  const auto refuse = [&](std::string_view why) {
    return absl::InvalidArgumentError(fmt::format(
        "{} among {}; say which is which with --columns, as in --columns time=When,location=Where",
        why, Excerpt(fmt::to_string(fmt::join(columns.header, ", ")))));
  };
  for (const auto& [role, key] : named) {
    if (key.empty()) continue;
    const auto found = std::ranges::find(draft.keys(), key);
    if (found == draft.keys().end()) return refuse(fmt::format("no column is named \"{}\"", key));
    columns.index[role] = found - draft.keys().begin();
  }
  ChooseTimeColumns(draft);
  if (!draft.Has(kTime)) return refuse("no column holds a time of day");
  ChooseNames(draft);
  if (!draft.Has(kSensor) && !draft.Has(kLocation)) {
    return refuse("no column names a sensor or a location");
  }
  ChooseValue(draft);
  if (!draft.Has(kValue) && draft.keys()[columns.index[kTime]] == "lastchanged") {
    return refuse("no column holds the state");
  }
  ChooseKind(draft);
  RETURN_IF_ERROR(CheckNoTotals(draft));
  draft.Choose(kBattery, {"batterypercent"});
  draft.Choose(kUnit, {"unit units unitofmeasurement attributesunitofmeasurement"});
  draft.Choose(kNumber, {"number"}, [&](size_t) {
    return draft.Has(kValue) && draft.Share(columns.index[kValue], [](std::string_view cell) {
      return cell.starts_with("EVENT_VALUE_");
    }) > 0;
  });
  ChooseTimeEndings(draft);
  columns.format = Recognise(draft);
  const auto first_free = [&](KeyList list) {
    const std::vector<size_t> found = draft.Free(list);
    return found.empty() ? Columns::kNone : found.front();
  };
  if (columns.format == Format::kInflux) columns.domain = first_free({"domain"});
  if (columns.format == Format::kHomeAssistant || columns.domain != Columns::kNone) {
    columns.hub = kHubHomeAssistant;
  } else if (draft.Has(kKind) && draft.keys()[columns.index[kKind]] == "eventname") {
    columns.hub = kHubSmartThings;
  }
  // In InfluxDB, Home Assistant files a reading under its unit.
  if (columns.domain != Columns::kNone) draft.Choose(kUnit, {"measurement"});
  if (columns.format == Format::kHomeAssistant) {
    // Its database leaves last_changed out where it equals last_updated.
    if (draft.Has(kDate) && draft.keys()[columns.index[kDate]].starts_with("lastupdated"))
      columns.second_date = columns.index[kDate] = Columns::kNone;
    columns.spare_time = first_free({"lastupdatedts lastupdated"});
    if (!columns.to_utc && !HasWord(columns.header[columns.index[kTime]], {"local", "localtime"}))
      columns.to_utc = 0;
  }
  return std::move(columns);
}

}  // namespace hearth::clients
