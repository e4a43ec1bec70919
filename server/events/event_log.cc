#include "server/events/event_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "hearth/v1/stored.pb.h"
#include "proto/status_macros.h"

namespace hearth::server {
namespace {

using alerting::Event;

constexpr int64_t kBlockMillis = 86'400'000;
// More than two a second, all day. It bounds the cost of rewriting a block.
constexpr int kMostPerSensorAndDay = 200'000;

// Events are the same if their time, sensor and value are.
bool Precedes(const Event& a, const Event& b) {
  return a.time != b.time ? a.time < b.time
                          : std::tie(a.sensor, a.value) < std::tie(b.sensor, b.value);
}

uint64_t BlockOf(absl::Time time) {
  return std::max<int64_t>(absl::ToUnixMillis(time), 0) / kBlockMillis;
}
absl::Time BlockStart(uint64_t block) { return absl::FromUnixMillis(block * kBlockMillis); }
Key BlocksOf(std::string_view resident) { return Key(Table::kEvents).Add(resident); }

std::string EncodeBlock(uint64_t number, std::span<const Event> events) {
  v1::EventBlock block;
  block.mutable_steps()->Reserve(events.size());
  block.mutable_codes()->Reserve(events.size());
  int64_t before = number * kBlockMillis;
  bool whole_seconds = true;
  for (const Event& event : events) {
    const int64_t millis = absl::ToUnixMillis(event.time);
    whole_seconds &= millis % 1000 == 0;
    block.add_steps(millis - std::exchange(before, millis));
    const bool has_battery = event.battery_percent != Event::kNoBattery;
    block.add_codes(static_cast<uint16_t>(event.sensor + 1) * 8 + has_battery * 4 +
                    static_cast<int>(event.value));
    if (has_battery) block.add_battery_percents(event.battery_percent);
  }
  block.set_step(whole_seconds ? 1000 : 1);
  if (whole_seconds) {
    for (uint32_t& steps : *block.mutable_steps()) steps /= 1000;
  }
  return block.SerializeAsString();
}

// Appends to `events`.
absl::Status DecodeBlock(uint64_t number, std::string_view bytes, std::vector<Event>& events) {
  v1::EventBlock block;
  RETURN_IF_ERROR(ParseStored(bytes, block));
  const auto has_battery = [](uint32_t code) { return (code & 4) != 0; };
  if (block.steps_size() != block.codes_size() ||
      std::ranges::count_if(block.codes(), has_battery) != block.battery_percents_size()) {
    return absl::DataLossError("the store holds a damaged block of events");
  }
  int64_t millis = number * kBlockMillis;
  for (int i = 0, level = 0; i < block.steps_size(); ++i) {
    millis += int64_t{block.steps(i)} * block.step();
    const uint32_t code = block.codes(i);
    events.push_back({absl::FromUnixMillis(millis), static_cast<uint16_t>(code / 8 - 1),
                      static_cast<alerting::Value>(code & 3),
                      has_battery(code) ? static_cast<int8_t>(block.battery_percents(level++))
                                        : Event::kNoBattery});
  }
  return absl::OkStatus();
}

absl::Status CheckDailyLimit(uint64_t number, std::span<const Event> events) {
  if (events.size() <= kMostPerSensorAndDay) return absl::OkStatus();
  std::map<uint16_t, int> counts;
  for (const Event& event : events) {
    if (++counts[event.sensor] > kMostPerSensorAndDay) {
      return absl::InvalidArgumentError(fmt::format(
          "a sensor would have over {} events on {} (UTC), which is the limit",
          kMostPerSensorAndDay, absl::FormatTime("%F", BlockStart(number), absl::UTCTimeZone())));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Event>> EventLog::Stage(std::string_view resident,
                                                   std::vector<Event> events, Batch& batch) const {
  if (!std::ranges::is_sorted(events, Precedes)) std::ranges::stable_sort(events, Precedes);
  const auto same = [](const Event& a, const Event& b) { return !Precedes(a, b); };
  events.erase(std::unique(events.begin(), events.end(), same), events.end());

  std::vector<Event> added;
  added.reserve(events.size());
  std::vector<Event> block;
  for (auto from = events.begin(); from != events.end();) {
    const uint64_t number = BlockOf(from->time);
    const auto to =
        std::ranges::lower_bound(from, events.end(), BlockStart(number + 1), {}, &Event::time);
    const Key key = BlocksOf(resident).Add(number);
    ASSIGN_OR_RETURN(const std::optional<std::string> stored, store_.Get(key));
    block.clear();
    if (stored) RETURN_IF_ERROR(DecodeBlock(number, *stored, block));

    const size_t added_before = added.size();
    std::set_difference(from, to, block.begin(), block.end(), std::back_inserter(added), Precedes);
    if (added.size() > added_before) {
      const auto middle = block.insert(block.end(), added.begin() + added_before, added.end());
      std::inplace_merge(block.begin(), middle, block.end(), Precedes);
      RETURN_IF_ERROR(CheckDailyLimit(number, block));
      batch.Put(key, EncodeBlock(number, block));
    }
    from = to;
  }
  return added;
}

absl::StatusOr<std::vector<Event>> EventLog::Read(std::string_view resident, absl::Time start,
                                                  absl::Time end, size_t enough) const {
  std::vector<Event> events;
  const auto visit = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    const uint64_t number = Key::LastNumber(key);
    if (BlockStart(number) >= end) return false;
    RETURN_IF_ERROR(DecodeBlock(number, value, events));
    events.erase(events.begin(), std::ranges::lower_bound(events, start, {}, &Event::time));
    return events.size() < enough && BlockStart(number + 1) < end;
  };
  RETURN_IF_ERROR(store_.Scan({BlocksOf(resident), BlocksOf(resident).Add(BlockOf(start))}, visit));
  events.erase(std::ranges::lower_bound(events, end, {}, &Event::time), events.end());
  return events;
}

absl::StatusOr<std::optional<Event>> EventLog::First(std::string_view resident) const {
  ASSIGN_OR_RETURN(const std::vector<Event> events,
                   Read(resident, absl::UnixEpoch(), absl::InfiniteFuture(), 1));
  return events.empty() ? std::nullopt : std::optional(events.front());
}

absl::StatusOr<std::optional<Event>> EventLog::Last(std::string_view resident, absl::Time end,
                                                    bool activation) const {
  std::optional<Event> last;
  const auto visit = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    std::vector<Event> events;
    RETURN_IF_ERROR(DecodeBlock(Key::LastNumber(key), value, events));
    const auto found = std::find_if(events.rbegin(), events.rend(), [&](const Event& event) {
      return event.time < end && (!activation || event.value == alerting::Value::kActive);
    });
    if (found != events.rend()) last = *found;
    return !last;
  };
  RETURN_IF_ERROR(store_.Scan(
      {BlocksOf(resident), BlocksOf(resident).Add(BlockOf(end)), /*backwards=*/true}, visit));
  return last;
}

}  // namespace hearth::server
