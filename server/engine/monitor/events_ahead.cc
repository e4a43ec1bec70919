#include "server/engine/monitor/events_ahead.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/status_macros.h"
#include "home/devices/event_limits.h"

namespace hearth::server {
namespace {

// The safety checks wait meanwhile.
constexpr int kMostLooksAtOnce = 200;

}  // namespace

void EventsAhead::Suspect(const ClockReading& clock) {
  suspected_ = clock;
  looks_.clear();
  for (const HomePtr& home : residents_.List()) looks_.push_back({home->resident.id()});
}

absl::Status EventsAhead::Mend(const ClockReading& clock) {
  if (looks_.empty()) return absl::OkStatus();
  // What was doubted by another clock may be right after all.
  if (clock.jumped_at != suspected_.jumped_at) Suspect(clock);
  absl::Status status;
  for (int i = 0; i < kMostLooksAtOnce && !looks_.empty() && looks_.front().due <= clock.now; ++i) {
    Look look = std::move(looks_.front());
    looks_.pop_front();
    const auto hold = residents_.Hold();
    const absl::StatusOr<HomePtr> home = residents_.Find(look.resident);
    if (!home.ok()) continue;
    if (!look.doubted.empty()) status.Update(PutRight(*home, std::exchange(look.doubted, {})));
    const absl::StatusOr<bool> has_more = LookAhead(clock.now, look);
    // The safety checks report a damaged record.
    if (absl::IsDataLoss(has_more.status())) continue;
    status.Update(has_more.status());
    look.due = clock.now + kJumpMemory;
    if (has_more.value_or(true)) looks_.push_back(std::move(look));
  }
  return status;
}

absl::StatusOr<bool> EventsAhead::LookAhead(absl::Time now, Look& look) const {
  // Ingest takes none that is later. The rest are dealt with before their time, by the next look.
  const absl::Time start = now + kMostAhead + absl::Minutes(1);
  const absl::Time end = start + 2 * kJumpMemory;
  bool any = false;
  const auto doubt = [&](std::span<const StoredEvent> some) {
    any = true;
    const auto later = std::ranges::lower_bound(some, end, {}, &StoredEvent::time);
    look.doubted.insert(look.doubted.end(), some.begin(), later);
    return later == some.end();
  };
  RETURN_IF_ERROR(events_.Visit(look.resident, start, absl::InfiniteFuture(), doubt));
  return any;
}

absl::Status EventsAhead::PutRight(const HomePtr& home, const std::vector<StoredEvent>& doubted) {
  // The step explains the times that the clock had reached before it, and no later ones.
  const auto unexplained =
      std::ranges::upper_bound(doubted, suspected_.now - suspected_.jump, {}, &StoredEvent::time);
  const std::string& id = home->resident.id();
  if (unexplained != doubted.begin()) {
    ASSIGN_OR_RETURN(const Arrival moved,
                     writer_.Move({home, {doubted.begin(), unexplained}}, suspected_.jump));
    if (!moved.events.empty()) rounds_.NoteEvents(moved);
  }
  if (unexplained != doubted.end()) {
    const auto choose = [&](Batch&) { return std::vector(unexplained, doubted.end()); };
    RETURN_IF_ERROR(writer_.Remove(home, choose).status());
    spdlog::warn("Removed {} events of {} that were timed while the server's clock was ahead",
                 doubted.end() - unexplained, id);
  }
  rounds_.NoteEvents({home, doubted});
  return board_.Load(id);
}

}  // namespace hearth::server
