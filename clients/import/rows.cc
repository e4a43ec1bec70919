#include "clients/import/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "clients/import/channel.h"
#include "clients/import/states.h"
#include "clients/import/words.h"
#include "home/devices/placement.h"
#include "home/devices/readings.h"
#include "home/devices/roles.h"

namespace hearth::clients {
namespace {

// Bounds memory. A fleet of 10,000 homes has a fifth of this.
constexpr size_t kMaxChannels = 500'000;
constexpr int kUnreadableListed = 100;

bool IsUnavailable(std::string_view value) {
  if (absl::ascii_isdigit(value.front())) return false;
  return IsPlaceholder(value) ||
         std::ranges::any_of(
             std::initializer_list<absl::string_view>{"unavailable", "unknown", "none", "null",
                                                      "nan", "n/a", "na"},
             [&](absl::string_view word) {
               return absl::EqualsIgnoreCase({value.data(), value.size()}, word);
             });
}

std::string NotATime(std::string_view time, std::string_view date) {
  if (time.empty()) return "the time is missing";
  if (time.find("E+") != std::string_view::npos) {
    return Excerpt(time) + " was rounded by a spreadsheet; format the column as a whole number";
  }
  if (time.starts_with("##")) return Excerpt(time) + " is from a column that was too narrow";
  return Excerpt(date.empty() ? std::string(time) : fmt::format("{} {}", date, time)) +
         " is not a date and time";
}

// Whether a cell gives another day than the time's own. Beside a time that is not local, it may
// give the local date, which is a day off at most.
bool IsAnotherDay(std::string_view date, std::string_view time, DateOrder order, bool is_local) {
  if (time.starts_with(date)) return false;
  const std::optional<Stamp> a = ParseStamp(date, order);
  const std::optional<Stamp> b = ParseStamp(time, order);
  if (!a || !b || a->day < kEarliestDay || b->day < kEarliestDay) return false;
  const int slack = is_local && !a->absolute && !b->absolute ? 0 : 1;
  const auto readings = [](const Stamp& s) {
    return std::array{*s.day, s.order == DateOrder::kEither ? SwapDayAndMonth(*s.day) : *s.day};
  };
  for (const int32_t one : readings(*a)) {
    for (const int32_t other : readings(*b)) {
      if (std::abs(one - other) <= slack) return false;
    }
  }
  return true;
}

}  // namespace

void CountSkipped(v1::ImportedFile& report, std::string_view reason, int64_t line) {
  for (v1::SkippedRows& skipped : *report.mutable_skipped()) {
    if (skipped.reason() != reason) continue;
    skipped.set_count(skipped.count() + 1);
    skipped.set_first_line(std::min(skipped.first_line(), line));
    return;
  }
  v1::SkippedRows& skipped = *report.add_skipped();
  skipped.set_reason(std::string(reason));
  skipped.set_count(1);
  skipped.set_first_line(line);
}

void CountUnreadable(v1::ImportedFile& report, std::string_view reason, int64_t line) {
  report.set_unreadable_count(report.unreadable_count() + 1);
  if (report.unreadable_size() == kUnreadableListed) return;
  v1::UnreadableRow& row = *report.add_unreadable();
  row.set_line(line);
  row.set_reason(std::string(reason));
}

RowReader::RowReader(Lines& lines, const ReadOptions& options, RowSpool& spool)
    : lines_(lines), options_(options), spool_(spool) {
  file_.report.set_name(TidyName(lines.name()));
  file_.begin = spool.size();
}

void RowReader::SetColumns(Columns columns) {
  constexpr const char* kFormatNames[] = {
      "CSV",        "TIHM",          "CASAS log", "Home Assistant history", "start-and-end table",
      "JSON Lines", "Hearth export", "JSON",      "InfluxDB export",        "openHAB log"};
  columns_ = std::move(columns);
  fields_ = {};
  roles_.clear();
  for (int role = 0; role < kRoleCount; ++role) {
    if (columns_.index[role] != Columns::kNone) roles_.push_back(static_cast<Role>(role));
  }
  file_.format = columns_.format;
  file_.of_entities = columns_.hub == kHubHomeAssistant;
  file_.resident_from_name = !columns_.Has(kResident) && options_.resident.empty();
  v1::ImportedFile& report = file_.report;
  report.set_format(kFormatNames[static_cast<int>(file_.format)]);
  report.clear_columns();
  report.clear_unused_columns();
  for (size_t i = 0; i < columns_.header.size(); ++i) {
    const std::string& name = columns_.header[i];
    const auto role = std::ranges::find(columns_.index, i);
    if (role != columns_.index.end()) {
      report.add_columns(fmt::format("{}={}", kRoleNames[role - columns_.index.begin()], name));
    } else if (!name.empty()) {
      report.add_unused_columns(name);
    }
  }
}

std::optional<Moment> RowReader::ReadMoment(std::string_view time, std::string_view date,
                                            Role date_role) const {
  std::optional<Stamp> stamp = ParseStamp(time, options_.date_order);
  // A date's column that the user chose overrules the time's own date.
  if (stamp && !date.empty() &&
      (stamp->day < kEarliestDay || options_.columns.contains(date_role))) {
    const Stamp day = ParseStamp(date, options_.date_order).value_or(Stamp{});
    stamp->day = day.day;
    stamp->order = day.order;
  }
  // A spreadsheet's serial number for midnight has no decimals.
  if (stamp && !stamp->clock && time.size() == 5) stamp->clock = 0;
  return stamp ? stamp->Whole() : std::nullopt;
}

bool RowReader::RejectRow(Cells cells, std::string_view why, int64_t line) {
  const std::string first = ColumnKey(cells.front().substr(0, cells.front().find_first_of(": ")));
  const bool is_footer =
      first == "length" || first == "total" ||
      (cells.size() == 1 && cells[0].starts_with('(') && cells[0].ends_with(')'));
  if (is_footer || IsComment(cells.front()) || IsRule(cells) ||
      std::ranges::equal(cells, columns_.header)) {
    Skip(kSkippedTitle, line);
  } else if (IsHeader(cells, options_.columns)) {
    return false;
  } else {
    Unreadable(why, line);
  }
  return true;
}

bool RowReader::CheckDate(Cells cells, size_t column, std::string_view time, Role role,
                          int64_t line) {
  if (column >= cells.size()) return true;
  const std::string_view date = Trimmed(cells[column]);
  if (!IsAnotherDay(date, time, options_.date_order, !columns_.to_utc)) return true;
  Unreadable(fmt::format("{0} is not on {1}; give --columns {2}={3} to go by the date's column, or "
                         "--columns {2}= to go by the time's",
                         Excerpt(time), Excerpt(date), kRoleNames[role],
                         ColumnKey(columns_.header[column])),
             line);
  return false;
}

bool RowReader::AddRow(Cells cells, int64_t line, bool cut_short) {
  if (cells.empty()) {
    Skip(kSkippedBlank, line);
    return true;
  }
  if (cut_short && std::ranges::any_of(columns_.index, [&](size_t column) {
        return column != Columns::kNone && column >= cells.size();
      })) {
    return RejectRow(cells, "the file stops in the middle of this row", line);
  }
  if (cells.size() > columns_.header.size()) {
    return RejectRow(
        cells,
        fmt::format("it has {} cells, and the header has {}", cells.size(), columns_.header.size()),
        line);
  }
  Fields& fields = fields_;
  for (const Role role : roles_) {
    const size_t column = columns_.index[role];
    const std::string_view cell = column < cells.size() ? cells[column] : "";
    const bool is_name = role == kResident || role == kSensor || role == kLocation;
    fields[role] = is_name && file_.format == Format::kExport ? cell : Trimmed(cell);
  }
  if (columns_.spare_time < cells.size() &&
      (fields[kTime].empty() || IsUnavailable(fields[kTime]))) {
    fields[kTime] = Trimmed(cells[columns_.spare_time]);
  }
  if (columns_.domain < cells.size() && columns_.Has(kSensor) && !cells[columns_.domain].empty() &&
      fields[kSensor].find('.') == std::string_view::npos) {
    fields[kSensor] = joined_sensor_ =
        fmt::format("{}.{}", cells[columns_.domain], fields[kSensor]);
  }
  if (!fields[kHalfOfDay].empty() || !fields[kOffset].empty()) {
    joined_time_ = fmt::format("{} {} {}", fields[kTime], fields[kHalfOfDay], fields[kOffset]);
    fields[kTime] = Trimmed(joined_time_);
  }
  const std::optional<Moment> start = ReadMoment(fields[kTime], fields[kDate], kDate);
  if (!start) return RejectRow(cells, NotATime(fields[kTime], fields[kDate]), line);
  // A row that was commented out. A resident called "#12" has no space after the sign.
  if (cells.front().starts_with("# ") && file_.format != Format::kExport) {
    Skip(kSkippedTitle, line);
  } else if (CheckDate(cells, columns_.second_date, fields[kTime], kDate, line) &&
             CheckDate(cells, columns_.second_end_date, fields[kEndTime], kEndDate, line)) {
    AddFields(fields, *start, line);
  }
  return true;
}

uint32_t RowReader::FindChannel(const Fields& fields, int64_t line) {
  const ChannelIndex::Names spelled = {fields[kResident], fields[kSensor], fields[kLocation],
                                       fields[kKind], fields[kTimezone]};
  const uint32_t number = channel_index_.NumberOf(spelled);
  if (number < file_.channels.size()) return number;
  if (!std::ranges::all_of(spelled, DecodedCleanly)) {
    lines_.Fail(fmt::format(
        "line {} is not UTF-8; save the file as CSV UTF-8, or give its --encoding, such as "
        "windows-1252",
        line));
  }
  if (file_.channels.size() == kMaxChannels) {
    lines_.Fail(fmt::format("line {}: more than {} sensors; split the file, or check --columns",
                            line, kMaxChannels));
  }
  ChannelNames names{.resident = std::string(fields[kResident]),
                     .sensor = std::string(fields[kSensor]),
                     .location = std::string(fields[kLocation]),
                     .kind = std::string(fields[kKind]),
                     .timezone = std::string(fields[kTimezone])};
  if (!columns_.Has(kResident)) {
    names.resident =
        file_.resident_from_name ? ResidentOfFileName(lines_.name()) : options_.resident;
  }
  if (const auto named = legend_.find(names.sensor); named != legend_.end())
    names.sensor = named->second;
  file_.channels.push_back(MakeChannel(std::move(names), columns_));
  return number;
}

bool RowReader::ReadNumber(const Fields& fields, Channel& channel, SpooledRow& row) {
  const std::optional<Quantity> reading =
      ParseReading(fields[IsReading(fields[kValue]) ? kValue : kNumber]);
  if (!reading) return false;
  std::string_view unit = reading->unit.empty() ? fields[kUnit] : reading->unit;
  // Where there is no unit, InfluxDB has "state" or the entity's id.
  if (file_.format == Format::kInflux && (unit == "state" || unit == fields[kSensor])) unit = {};
  const std::optional<double> number = InStandardUnit(reading->number, unit);
  if (!number) return false;
  if (unit.empty() && fields[kNumber].empty()) {
    ++channel.bare_numbers;
    channel.bare_sum += *number;
  }
  row.number = static_cast<float>(std::clamp(*number, -1e9, 1e9));
  return true;
}

std::optional<v1::EventValue> RowReader::ReadValue(const Fields& fields, Channel& channel,
                                                   SpooledRow& row) {
  const auto skip = [&](std::string_view reason) {
    Skip(reason, row.line);
    return std::nullopt;
  };
  const bool says_closed = fields[kValue].empty() && !fields[kClosed].empty();
  const std::string_view text = fields[says_closed ? kClosed : kValue];
  if (text.empty()) {
    if (file_.of_entities || channel.measures) return skip(kSkippedUnavailable);
    return v1::EVENT_VALUE_ACTIVE;
  }
  // What `export` wrote was stored once, whatever the sensor is called.
  const bool was_stored = file_.format == Format::kExport ? text.find('.') != std::string_view::npos
                                                          : text.starts_with("EVENT_VALUE_");
  const bool is_wanted = was_stored || !channel.is_other_device;
  if ((was_stored || (channel.measures && is_wanted)) &&
      (IsReading(text) || text == "EVENT_VALUE_READING")) {
    if (ReadNumber(fields, channel, row)) return v1::EVENT_VALUE_READING;
    return skip(kSkippedReading);
  }
  std::optional<v1::EventValue> value = ParseStatePhrase(text);
  if (!value && IsAlarm(channel.sensor)) value = ParseAlarmState(text);
  if (!value && IsUnavailable(text)) return skip(kSkippedUnavailable);
  if (!value && IsReading(text)) {
    ++channel.readings;
    return skip(kSkippedReading);
  }
  if (!is_wanted ||
      (channel.measures && !was_stored && channel.sensor.kind() == v1::SENSOR_KIND_READING &&
       value != v1::EVENT_VALUE_HEARTBEAT)) {
    return skip(kSkippedDevice);
  }
  if (!value) {
    // A television may be "paused", and an attribute that Hearth does not know may be anything.
    if (channel.sensor.kind() == v1::SENSOR_KIND_APPLIANCE || NamesAnotherMatter(text) ||
        (IsUnplaced(channel.sensor) && !channel.attribute.empty())) {
      return skip(kSkippedDevice);
    }
    Unreadable(Excerpt(text) + " is not a value such as on or off", row.line);
    return std::nullopt;
  }
  // In Zigbee2MQTT, a contact is true while it is shut.
  if (says_closed || (channel.attribute == "contact" &&
                      IsOneOf(text, {"true", "false", "True", "False", "TRUE", "FALSE"}))) {
    return value == v1::EVENT_VALUE_ACTIVE ? v1::EVENT_VALUE_INACTIVE : v1::EVENT_VALUE_ACTIVE;
  }
  return value;
}

void RowReader::AddFields(const Fields& fields, const Moment& start, int64_t line) {
  SpooledRow row = {.line = static_cast<uint32_t>(line),
                    .channel = FindChannel(fields, line),
                    .battery = SpooledRow::kNoBattery};
  Channel& channel = file_.channels[row.channel];
  if (!channel.problem.empty()) return Unreadable(channel.problem, line);
  const std::optional<v1::EventValue> value = ReadValue(fields, channel, row);
  if (!value) return;
  row.value =
      value == v1::EVENT_VALUE_READING ? SpooledRow::kReading : static_cast<uint32_t>(*value);
  if (channel.sensor.name().empty() && value != v1::EVENT_VALUE_HEARTBEAT) {
    return Unreadable("it names no sensor or location", line);
  }
  if (std::string_view battery = fields[kBattery]; !battery.empty() && !IsUnavailable(battery)) {
    if (battery.ends_with('%')) battery.remove_suffix(1);
    double percent = 0;
    if (absl::SimpleAtod({battery.data(), battery.size()}, &percent) && percent >= 0 &&
        percent <= 100) {
      row.battery = static_cast<uint32_t>(percent);
    } else if (file_.notes.empty()) {
      file_.notes.push_back(fmt::format(
          "{}: line {}: {} is not a battery level from 0 to 100. Such rows were read without their "
          "level.",
          file_.report.name(), line, Excerpt(battery)));
    }
  }
  std::optional<Moment> end;
  if (!fields[kEndTime].empty() && !IsUnavailable(fields[kEndTime]) &&
      value == v1::EVENT_VALUE_ACTIVE) {
    const std::string_view own_date = fields[kEndDate];
    const std::string end_time =
        fields[kOffset].empty() ? "" : fmt::format("{} {}", fields[kEndTime], fields[kOffset]);
    const std::string_view time = end_time.empty() ? fields[kEndTime] : end_time;
    const Stamp bare = ParseStamp(time, options_.date_order).value_or(Stamp{});
    if (bare.clock && !bare.day && own_date.empty()) {
      const int32_t clock = *bare.clock + (*bare.clock < start.clock ? kMillisPerDay : 0);
      end = {start.day, clock, bare.absolute, start.order};
    } else if (end = ReadMoment(time, own_date, kEndDate); !end) {
      return Unreadable(NotATime(time, own_date), line);
    }
  }

  // Only steps within a day count, since day and month are not settled yet.
  const int64_t millis = int64_t{start.day} * kMillisPerDay + start.clock;
  const int64_t step = millis - std::exchange(channel.last_millis, millis);
  if (step != 0 && (std::abs(step) < kMillisPerDay || start.order == DateOrder::kAny) &&
      channel.events > 0) {
    direction_ += step > 0 ? 1 : -1;
  }
  ++channel.events;
  Store(row, start);
  if (end) {
    row.value = v1::EVENT_VALUE_INACTIVE;
    row.is_end = 1;
    Store(row, *end);
  }
}

void RowReader::Store(SpooledRow row, const Moment& moment) {
  row.day = moment.day;
  row.clock = moment.clock + (moment.absolute ? 0 : columns_.to_utc.value_or(0));
  row.absolute = moment.absolute || columns_.to_utc;
  row.swappable = moment.order == DateOrder::kEither;
  if (int64_t& first = order_lines_[static_cast<int>(moment.order)]; first == 0) first = row.line;
  spool_.Add(row);
}

absl::StatusOr<FileRows> RowReader::Finish() && {
  const auto first_line = [&](DateOrder order) { return order_lines_[static_cast<int>(order)]; };
  const int64_t day_first = first_line(DateOrder::kDayFirst);
  const int64_t month_first = first_line(DateOrder::kMonthFirst);
  if (const int64_t line = first_line(DateOrder::kYearFirst); line != 0) {
    lines_.Fail(fmt::format(
        "the date on line {} could start or end with its year; give --date-order ymd, dmy or mdy",
        line));
  } else if (day_first != 0 && month_first != 0) {
    lines_.Fail(
        fmt::format("the date on line {} has its day first, and that on line {} its month; correct "
                    "the file, or "
                    "give --date-order dmy or mdy",
                    day_first, month_first));
  } else if (first_line(DateOrder::kEither) != 0 && day_first == 0 && month_first == 0) {
    lines_.Fail(fmt::format(
        "the date on line {} could have its day or its month first, and no other date settles it; "
        "give --date-order dmy or mdy",
        first_line(DateOrder::kEither)));
  }
  if (lines_.number() > UINT32_MAX) lines_.Fail("it has more than 4 billion lines; split it");
  if (!lines_.status().ok()) return lines_.status();
  SettleChannels(file_.channels, file_.format);
  if (const auto hot = std::ranges::find(file_.channels, true, &Channel::in_fahrenheit);
      hot != file_.channels.end()) {
    file_.notes.push_back(fmt::format(
        "{}: temperatures as high as those of {} were read as Fahrenheit, since they have no unit.",
        file_.report.name(), Excerpt(hot->sensor.name())));
  }
  file_.month_first = month_first != 0;
  // A single step back may be the clocks going back.
  file_.newest_first = direction_ < -1;
  file_.end = spool_.size();
  return std::move(file_);
}

}  // namespace hearth::clients
