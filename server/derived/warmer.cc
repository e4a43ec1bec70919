#include "server/derived/warmer.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "base/catch_exceptions.h"
#include "base/status_macros.h"
#include "server/derived/kept_habits.h"
#include "server/storage/migrations.h"

namespace hearth::server {
namespace {

constexpr absl::Duration kWarmingBetweenFollows = absl::Seconds(1);
constexpr absl::Duration kWarmAgainAfterFailure = absl::Hours(1);

}  // namespace

absl::Status Warmer::Follow(int64_t known) {
  return follower_.Follow(known, [&](const Follower::News& news, Store& store) -> absl::Status {
    KeptData kept(store);
    for (const Batch::Outdating& outdating : news.outdatings) {
      const Outdated outdated = DecodeOutdated(outdating.what);
      Batch batch;
      RETURN_IF_ERROR(kept.StageDrop(outdating.resident, outdated, batch));
      RETURN_IF_ERROR(store.Write(batch, Durability::kUnsynced));
      // Retention drops only days that are not needed again.
      if (outdated.results.last == kAllDates.last) due_[outdating.resident] = absl::InfinitePast();
    }
    ASSIGN_OR_RETURN(const std::optional<std::string> format, store.Get(FormatKey()));
    can_read_ = format == std::to_string(Store::kFormatVersion);
    horizon_ = news.horizon;
    has_listed_ = has_listed_ && !news.starts_afresh;
    if (has_listed_) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::vector<std::string> ids, ResidentsOnRoster(store));
    for (const std::string& id : ids) due_[id] = absl::InfinitePast();
    has_listed_ = true;
    return absl::OkStatus();
  });
}

// Every part is made anew, so that none remembers what another node has changed since.
absl::StatusOr<absl::Time> Warmer::Warm(const std::string& id, Store& store) const {
  const SimulatedClock clock(Now());
  Residents residents(store);
  ASSIGN_OR_RETURN(const HomePtr home, residents.LoadOne(id));
  const EventLog events(store);
  KeptData kept(store);
  DaySummaries summaries(clock, store, residents, events, kept);
  KeptHabits habits(store, residents, summaries, kept, general_);
  ASSIGN_OR_RETURN(const Morning morning, habits.Learn(home, clock.Now()));
  return home->MorningOf(morning.date + 1);
}

absl::Status Warmer::WarmSome(const std::stop_token& stop) {
  if (!can_read_) return absl::OkStatus();
  const absl::Duration end = Uptime() + kWarmingBetweenFollows;
  // In turn, so that a home which keeps changing holds up no other.
  auto next = due_.upper_bound(last_warmed_);
  for (size_t left = due_.size(); left > 0 && Uptime() < end && !stop.stop_requested(); --left) {
    if (next == due_.end()) next = due_.begin();
    const auto home = next++;
    if (home->second > Now()) continue;
    last_warmed_ = home->first;
    const absl::Status status = follower_.Read([&](Store& store) {
      return CatchExceptions([&] {
        ASSIGN_OR_RETURN(home->second, Warm(home->first, store));
        return absl::OkStatus();
      });
    });
    if (absl::IsUnavailable(status)) return status;
    if (absl::IsNotFound(status)) {
      due_.erase(home);
    } else if (!status.ok()) {
      spdlog::error("Cannot compute a home's derived data ahead: {}", status.ToString());
      home->second = Now() + kWarmAgainAfterFailure;
    }
  }
  return absl::OkStatus();
}

int Warmer::CountCold() const {
  return static_cast<int>(
      std::ranges::count_if(due_, [now = Now()](const auto& home) { return home.second <= now; }));
}

}  // namespace hearth::server
