// Which column of a table holds what, from the header's names and a sample of the rows.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "clients/import/table.h"

namespace hearth::clients {

enum Role {
  kResident,
  // A date with a time of day, or a time of day beside kDate.
  kTime,
  kDate,
  // AM or PM, and an offset from UTC, in columns of their own.
  kHalfOfDay,
  kOffset,
  kEndTime,
  kEndDate,
  kSensor,
  kLocation,
  kValue,
  // True while a contact is shut.
  kClosed,
  kKind,
  kBattery,
  kTimezone,
  // Of a reading, and its number where the value only says that it is one.
  kUnit,
  kNumber,
  kRoleCount,
};

// As --columns and reports name them.
inline constexpr std::array<std::string_view, kRoleCount> kRoleNames = {
    "resident", "time",  "date",   "am-pm", "offset",  "end",      "end-date", "sensor",
    "location", "value", "closed", "kind",  "battery", "timezone", "unit",     "number"};

enum class Format {
  kCsv,
  kTihm,
  kCasas,
  kHomeAssistant,
  kStartAndEnd,
  kJsonLines,
  kExport,
  kJsonArray,
  kInflux,
  kOpenHab
};

inline constexpr std::array<std::string_view, 8> kExportHeader = {
    "resident", "time", "location", "value", "sensor", "kind", "battery_percent", "timezone"};

// The user's choices: the ColumnKey of a role's column, or "" for none.
using NamedColumns = std::map<Role, std::string>;
// Reads "time=Logged at,resident=Client".
absl::StatusOr<NamedColumns> ParseNamedColumns(const std::string& text);

struct Columns {
  static constexpr size_t kNone = SIZE_MAX;

  bool Has(Role role) const { return index[role] != kNone; }

  std::vector<std::string> header;
  std::array<size_t, kRoleCount> index = [] {
    std::array<size_t, kRoleCount> none;
    none.fill(kNone);
    return none;
  }();
  // Holds the time of the rows in which the time's own column is empty.
  size_t spare_time = kNone;
  // The start of an entity's id, where it stands apart: "binary_sensor".
  size_t domain = kNone;
  // Columns that repeat the date of the time and of the end, and must agree with it.
  size_t second_date = kNone;
  size_t second_end_date = kNone;
  Format format = Format::kCsv;
  // For times that have no offset of their own: the milliseconds to add for UTC, if the header or
  // the format says.
  std::optional<int32_t> to_utc;
  // The kind's column says what each row reports, as "motion" or "battery" does.
  bool kind_is_attribute = false;
  // Whose words the kinds are, if that is known.
  std::string_view hub;
};

// Whether the cells name a time, and a sensor or a location.
bool IsHeader(Cells cells, const NamedColumns& named);

using Sample = std::vector<std::vector<std::string>>;
absl::StatusOr<Columns> ChooseColumns(std::vector<std::string> header, const Sample& sample,
                                      const NamedColumns& named);

}  // namespace hearth::clients
