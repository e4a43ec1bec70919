#include "clients/import/time_columns.h"

#include <fmt/format.h>

#include "absl/strings/ascii.h"
#include "base/times.h"
#include "clients/import/stamp.h"
#include "clients/import/words.h"

namespace hearth::clients {
namespace {

// Of "timestamp_utc" or "Time (UTC+2)". "Time (EST)" is often written for local time all year.
std::optional<int32_t> ToUtcInName(std::string_view name) {
  if (!HasWord(name, {"utc", "gmt"})) return std::nullopt;
  std::string lower = absl::AsciiStrToLower(std::string(name));
  std::erase(lower, ' ');
  const std::string spelled =
      "0:00 " + lower.substr(std::min(lower.find("utc"), lower.find("gmt")));
  std::string_view rest = spelled;
  return ConsumeStamp(rest, DateOrder::kAny).value_or(Stamp{}).clock;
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

constexpr KeyList kTimeKeys = {
    "start starttime startdatetime starttimestamp startedat started startdate begin begintime from "
    "lastchanged time timestamp datetime dateandtime eventtime eventtimestamp eventdatetime ts "
    "when at occurredat triggeredat detectedat recordedat recorded loggedat logged observedat "
    "epoch epochtime unixtime unix unixtimestamp timeofday clock t date eventdate day lastupdated "
    "createdat created receivedat",
    TimeKey};
constexpr KeyList kEndKeys = {
    "end endtime enddatetime endtimestamp endedat ended stop stoptime finish finishtime enddate to "
    "until",
    TimeKey};

ColumnDraft::Test Holds(const ColumnDraft& draft, bool (*test)(const Stamp&), double more_than) {
  return [=, &draft](size_t column) {
    return draft.Share(column, [&](std::string_view cell) {
      const std::optional<Stamp> stamp = ParseStamp(cell, DateOrder::kAny);
      return stamp && test(*stamp);
    }) > more_than;
  };
}

// A date's column may have 00:00:00 after every date, so only other times of day count at first.
void ChooseTime(ColumnDraft& draft, Role time, Role date, KeyList keys) {
  const auto has_date = Holds(draft, [](const Stamp& s) { return s.day.has_value(); }, 0.5);
  draft.Choose(time, keys,
               Holds(draft, [](const Stamp& s) { return s.day && s.clock.value_or(0) != 0; }, 0));
  draft.Choose(time, keys, Holds(draft, [](const Stamp& s) { return !s.day; }, 0.5));
  draft.Choose(time, keys, Holds(draft, [](const Stamp& s) { return s.clock.has_value(); }, 0));
  // With nothing readable to go by, each row will say what is wrong with it.
  if (time == kTime) draft.Choose(time, keys, std::not_fn(has_date));
  // A spreadsheet or a database may put 1899 or 1900 before a time of day.
  const auto has_own_date = Holds(draft, [](const Stamp& s) { return s.day >= kEarliestDay; }, 0.5);
  if (draft.Has(time) && !has_own_date(draft.columns.index[time]))
    draft.Choose(date, keys, has_date);
}

void ChooseHalfAndOffset(ColumnDraft& draft) {
  if (Holds(draft, [](const Stamp& s) { return s.absolute; }, 0)(draft.columns.index[kTime]))
    return;
  const auto is_half = [](std::string_view cell) {
    return IsOneOf(FoldName(cell), {"am", "pm", "a.m", "p.m"});
  };
  const bool has_half = draft.Share(draft.columns.index[kTime], [](std::string_view cell) {
    return HasWord(cell, {"am", "pm", "m"});
  }) > 0;
  for (size_t i = 0; i < draft.keys().size() && !has_half; ++i) {
    if (draft.IsFree(i) && draft.Share(i, is_half) > 0.5) draft.Assign(kHalfOfDay, i);
  }
  draft.Choose(kOffset, {"utcoffset gmtoffset tzoffset timezoneoffset timeoffset"});
  draft.Choose(kOffset, {"offset timezone tz"}, [&](size_t column) {
    return draft.Share(column, [](std::string_view cell) {
      const std::optional<Stamp> stamp = ParseStamp(fmt::format("0:00 {}", cell), DateOrder::kAny);
      return stamp && stamp->absolute && !LoadZone(std::string(cell)).ok();
    }) > 0;
  });
}

// The column to hold against a time's own date. One such as "created" may be about something else.
size_t SecondDate(const ColumnDraft& draft, Role time, Role date, KeyList keys) {
  if (!draft.Has(time) || draft.IsNamed(date)) return Columns::kNone;
  if (draft.Has(date)) return draft.columns.index[date];
  const std::vector<size_t> found = draft.Free(keys);
  return found.empty() || ToUtcInName(draft.columns.header[found[0]]) ? Columns::kNone : found[0];
}

}  // namespace

bool OffersTime(const ColumnDraft& draft) { return draft.Offers(kTime, kTimeKeys); }

void ChooseTimeColumns(ColumnDraft& draft) {
  ChooseTime(draft, kTime, kDate, kTimeKeys);
  ChooseTime(draft, kEndTime, kEndDate, kEndKeys);
  draft.columns.second_date = SecondDate(draft, kTime, kDate, {"startdate date eventdate day"});
  draft.columns.second_end_date = SecondDate(draft, kEndTime, kEndDate, {"enddate"});
}

void ChooseTimeEndings(ColumnDraft& draft) {
  ChooseHalfAndOffset(draft);
  draft.Choose(kTimezone, {"timezone tz"});
  Columns& columns = draft.columns;
  for (const Role role : {kDate, kTime}) {
    if (!columns.Has(role)) continue;
    if (const auto named = ToUtcInName(columns.header[columns.index[role]])) columns.to_utc = named;
  }
}

}  // namespace hearth::clients
