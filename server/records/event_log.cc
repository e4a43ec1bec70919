#include "server/records/event_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/status_macros.h"
#include "server/records/event_block.h"

namespace hearth::server {
namespace {

// More than two a second, all day.
constexpr size_t kMostPerSensorAndDay = 200'000;
// It bounds the cost of rewriting a block.
constexpr size_t kMostPerHomeAndDay = 2'000'000;

// Each append makes a block a little larger and slower to read. It is written whole again after
// this many, or after one for every eight of its events, which keeps the work in step with its
// size.
constexpr uint32_t kFewestAppends = 64;

uint64_t BlockOf(absl::Time time) {
  return std::max<int64_t>(absl::ToUnixMillis(time), 0) / kBlockMillis;
}
uint64_t BlockOf(StoredEvent event) { return event.millis() / kBlockMillis; }
absl::Time BlockStart(uint64_t block) {
  return absl::FromUnixMillis(static_cast<int64_t>(block * kBlockMillis));
}
Key BlocksOf(std::string_view resident) { return Key(Table::kEvents).Add(resident); }

absl::Status CheckDailyLimits(uint64_t number, std::span<const StoredEvent> events) {
  if (events.size() <= kMostPerSensorAndDay) return absl::OkStatus();
  const auto over = [&](const char* what, size_t most) {
    return absl::InvalidArgumentError(
        fmt::format("a {} would have over {} events on {} (UTC), which is the limit", what, most,
                    absl::FormatTime("%F", BlockStart(number), absl::UTCTimeZone())));
  };
  if (events.size() > kMostPerHomeAndDay) return over("home", kMostPerHomeAndDay);
  std::array<size_t, StoredEvent::kHub + 1> counts{};
  for (const StoredEvent& event : events) {
    if (++counts[event.sensor()] > kMostPerSensorAndDay)
      return over("sensor", kMostPerSensorAndDay);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<EventLog::Tail> EventLog::ReadTail(std::string_view resident) const {
  std::vector<StoredEvent> block;
  RETURN_IF_ERROR(
      store_.Scan({BlocksOf(resident), std::nullopt, /*backwards=*/true},
                  [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
                    RETURN_IF_ERROR(DecodeBlock(Key::LastNumber(key), value, block));
                    return false;
                  }));
  const uint32_t count = block.size();
  return Tail{block.empty() ? StoredEvent() : block.back(), count, std::min(count, 1U)};
}

// Writes a block whole, with `events` merged in. Without any, it only joins the block's runs.
absl::Status EventLog::Rewrite(std::string_view resident, uint64_t number,
                               std::span<const StoredEvent> events, Tail& tail,
                               std::vector<StoredEvent>& added, Batch& batch) const {
  const Key key = BlocksOf(resident).Add(number);
  std::vector<StoredEvent> block;
  if (number <= BlockOf(tail.last)) {
    ASSIGN_OR_RETURN(const std::optional<std::string> stored, store_.Get(key));
    if (stored) RETURN_IF_ERROR(DecodeBlock(number, *stored, block));
  }
  const auto added_before = std::ssize(added);
  std::ranges::set_difference(events, block, std::back_inserter(added));
  const auto middle = block.insert(block.end(), added.begin() + added_before, added.end());
  if (block.empty() || (!events.empty() && middle == block.end())) return absl::OkStatus();
  std::inplace_merge(block.begin(), middle, block.end());
  RETURN_IF_ERROR(CheckDailyLimits(number, block));
  batch.Put(key, EncodeBlock(number, block));
  if (number >= BlockOf(tail.last)) {
    tail = {std::max(tail.last, block.back()), static_cast<uint32_t>(block.size())};
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<StoredEvent>> EventLog::Stage(std::string_view resident,
                                                         std::vector<StoredEvent> events,
                                                         std::optional<Tail>& known,
                                                         Batch& batch) const {
  if (!std::ranges::is_sorted(events)) std::ranges::stable_sort(events);
  events.erase(std::unique(events.begin(), events.end()), events.end());
  if (!known) {
    ASSIGN_OR_RETURN(known, ReadTail(resident));
  }
  Tail& tail = known.value();

  std::vector<StoredEvent> added;
  added.reserve(events.size());
  for (std::span<const StoredEvent> rest = events; !rest.empty();) {
    const uint64_t number = BlockOf(rest.front());
    const uint64_t last_number = BlockOf(tail.last);
    const std::span<const StoredEvent> some(
        rest.begin(),
        std::ranges::partition_point(rest, [&](auto e) { return BlockOf(e) == number; }));
    rest = rest.subspan(some.size());
    const bool ends_day = !rest.empty();
    if (number == last_number && some.front() > tail.last && !ends_day &&
        tail.appends < std::max(kFewestAppends, tail.events / 8) &&
        tail.events + some.size() <= kMostPerSensorAndDay) {
      batch.Append(BlocksOf(resident).Add(number), EncodeBlock(number, some));
      added.insert(added.end(), some.begin(), some.end());
      tail = {some.back(), static_cast<uint32_t>(tail.events + some.size()), tail.appends + 1};
      continue;
    }
    if (number > last_number && tail.appends > 0) {
      RETURN_IF_ERROR(Rewrite(resident, last_number, {}, tail, added, batch));
    }
    RETURN_IF_ERROR(Rewrite(resident, number, some, tail, added, batch));
  }
  return added;
}

absl::Status EventLog::StageRemoval(std::string_view resident, std::span<const StoredEvent> events,
                                    Batch& batch) const {
  for (uint64_t number = BlockOf(events.front()); number <= BlockOf(events.back()); ++number) {
    const Key key = BlocksOf(resident).Add(number);
    ASSIGN_OR_RETURN(const std::optional<std::string> stored, store_.Get(key));
    if (!stored) continue;
    std::vector<StoredEvent> block;
    RETURN_IF_ERROR(DecodeBlock(number, *stored, block));
    std::erase_if(block,
                  [&](StoredEvent event) { return std::ranges::binary_search(events, event); });
    if (block.empty()) {
      batch.Delete(key);
    } else {
      batch.Put(key, EncodeBlock(number, block));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<int> EventLog::StageDeletion(std::string_view resident, absl::Time time,
                                            Batch& batch) const {
  return store_.StageDeletion({BlocksOf(resident)}, BlocksOf(resident).Add(BlockOf(time)), batch);
}

absl::Status EventLog::Visit(std::string_view resident, absl::Time start, absl::Time end,
                             const std::function<bool(std::span<const StoredEvent>)>& visit) const {
  std::vector<StoredEvent> events;
  const auto each = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    const uint64_t number = Key::LastNumber(key);
    if (BlockStart(number) >= end) return false;
    events.clear();
    RETURN_IF_ERROR(DecodeBlock(number, value, events));
    const auto from = std::ranges::lower_bound(events, start, {}, &StoredEvent::time);
    const auto to = std::ranges::lower_bound(from, events.end(), end, {}, &StoredEvent::time);
    return (from == to || visit({from, to})) && BlockStart(number + 1) < end;
  };
  return store_.Scan({BlocksOf(resident), BlocksOf(resident).Add(BlockOf(start))}, each);
}

absl::StatusOr<std::vector<Event>> EventLog::Read(std::string_view resident, absl::Time start,
                                                  absl::Time end) const {
  std::vector<Event> events;
  RETURN_IF_ERROR(Visit(resident, start, end, [&](std::span<const StoredEvent> some) {
    for (const StoredEvent& event : some) events.push_back(event.ForDetectors());
    return true;
  }));
  return events;
}

absl::StatusOr<std::optional<Event>> EventLog::First(std::string_view resident) const {
  std::optional<Event> first;
  RETURN_IF_ERROR(Visit(resident, absl::UnixEpoch(), absl::InfiniteFuture(), [&](auto events) {
    first = events.front().ForDetectors();
    return false;
  }));
  return first;
}

absl::Status EventLog::VisitBackwards(std::string_view resident, absl::Time end,
                                      const std::function<bool(StoredEvent)>& visit) const {
  const auto each = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    std::vector<StoredEvent> events;
    RETURN_IF_ERROR(DecodeBlock(Key::LastNumber(key), value, events));
    const auto past = std::ranges::lower_bound(events, end, {}, &StoredEvent::time);
    return std::all_of(std::reverse_iterator(past), events.rend(), std::cref(visit));
  };
  return store_.Scan({BlocksOf(resident), BlocksOf(resident).Add(BlockOf(end)), /*backwards=*/true},
                     each);
}

absl::StatusOr<std::optional<Event>> EventLog::Last(std::string_view resident,
                                                    absl::Time end) const {
  std::optional<Event> last;
  RETURN_IF_ERROR(VisitBackwards(resident, end, [&](StoredEvent event) {
    last = event.ForDetectors();
    return false;
  }));
  return last;
}

}  // namespace hearth::server
