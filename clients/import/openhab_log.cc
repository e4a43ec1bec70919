// openHAB's events.log, as version 3 and later write it, and as version 2 did:
//
//   2024-03-01 08:00:01.250 [INFO ] [openhab.event.ItemStateChangedEvent ] - Item 'Hall' changed …
//   2018-03-01 08:00:01.250 [vent.ItemStateChangedEvent] - Hall changed from OFF to ON
#include "clients/import/formats.h"
#include "clients/import/states.h"
#include "clients/import/words.h"

namespace hearth::clients {
namespace {

struct LogEntry {
  Moment moment;
  // The class of the event, whose start may be cut off.
  std::string_view event;
  std::string_view message;
};

// Takes what is before the mark, and the mark. Nothing is left of a text that lacks it.
std::string_view TakeUpTo(std::string_view& text, std::string_view mark) {
  const std::string_view before = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(before.size() + mark.size(), text.size()));
  return before;
}

std::optional<LogEntry> ParseLogEntry(std::string_view line, DateOrder order) {
  line = Trimmed(line);
  const std::optional<Moment> moment = ConsumeStamp(line, order).value_or(Stamp{}).Whole();
  if (!moment || !Trimmed(line).starts_with('[')) return std::nullopt;
  const std::string_view tags = TakeUpTo(line, "] - ");
  if (line.empty()) return std::nullopt;
  return LogEntry{*moment, Trimmed(tags.substr(tags.find_last_of("[.") + 1)), line};
}

void AddChange(const LogEntry& entry, int64_t line, RowReader& reader) {
  std::string_view rest = entry.message;
  std::string_view item = TakeUpTo(rest, " changed from ");
  if (item.starts_with("Item '") && item.ends_with('\'')) item = item.substr(6, item.size() - 7);
  const std::string_view before = TakeUpTo(rest, " to ");
  const std::string_view state = TakeUpTo(rest, " (source: ");
  if (IsOneOf(state, {"NULL", "UNDEF"})) return reader.Skip(kSkippedUnavailable, line);
  // After a restart, an item is given the state that it had before.
  if (IsOneOf(before, {"NULL", "UNDEF"}) && IsOneOf(state, {"ON", "OPEN"})) {
    return reader.Skip(kSkippedOpening, line);
  }
  // Items also hold colours, dates and any text.
  const auto is_switched = [](std::string_view text) {
    return IsOneOf(text, {"ON", "OFF", "OPEN", "CLOSED"});
  };
  if (!is_switched(state) && !is_switched(before) && !IsReading(state)) {
    return reader.Skip(kSkippedDevice, line);
  }
  if (state.empty()) return reader.Unreadable(Excerpt(entry.message) + " gives no state", line);
  RowReader::Fields fields;
  fields[kSensor] = item;
  fields[kValue] = state;
  if (IsOneOf(state, {"OPEN", "CLOSED"})) fields[kKind] = "contact";
  reader.AddFields(fields, entry.moment, line);
}

}  // namespace

bool IsOpenHabEntry(std::string_view line) {
  const std::optional<LogEntry> entry = ParseLogEntry(line, DateOrder::kAny);
  return entry && entry->event.ends_with("Event");
}

void ReadOpenHabLog(Lines& lines, const ReadOptions& options, RowReader& reader) {
  reader.SetColumns({.format = Format::kOpenHab});
  lines.Stream();
  for (std::string_view line; lines.Next(line);) {
    const std::optional<LogEntry> entry = ParseLogEntry(line, options.date_order);
    if (Trimmed(line).empty() || IsComment(line)) {
      reader.Skip(IsComment(line) ? kSkippedTitle : kSkippedBlank, lines.number());
    } else if (!entry) {
      reader.Unreadable(Excerpt(line) + " is no entry of openHAB's log", lines.number());
    } else if (entry->event == "ItemStateChangedEvent") {
      AddChange(*entry, lines.number(), reader);
    } else {
      // Commands, forecasts, and groups, which repeat their members.
      reader.Skip(kSkippedNoChange, lines.number());
    }
  }
}

}  // namespace hearth::clients
