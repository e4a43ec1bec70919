#include "server/engine/ingest/hub_clocks.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "alerting/wording/phrases.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/devices/event_limits.h"
#include "server/engine/alerts/soundings.h"
#include "server/records/wrong_clocks.h"

namespace hearth::server {
namespace {

// A stated time is no backlog. This only outwaits a brief fault of either clock.
constexpr absl::Duration kStatedLagLasts = absl::Minutes(1);
// An inferred one must hold for this long and this many batches, and change by no more than this
// share of the time that passes: a backlog is not sent at the very pace at which it was lived.
constexpr absl::Duration kInferredLagLasts = absl::Minutes(5);
constexpr int kBatchesOfInferredLag = 3;
constexpr double kMostChangeOfLag = 0.2;
// Far more than a home has in those minutes. It bounds the memory of a fleet that sends backlogs.
constexpr size_t kMostProvisional = 1000;
// A hub that is silent for this long, while its home is heard, has been replaced.
constexpr absl::Duration kReplacedAfter = absl::Hours(24);
// Old corrections serve only batches that are sent again.
constexpr int kMostCorrections = 16;

bool IsNegligible(absl::Duration error) { return absl::AbsDuration(error) <= kClockTolerance; }

bool IsPossible(absl::Time time, absl::Time now) {
  return absl::ToUnixMillis(time) >= kEarliestMillis && time <= now + kMostAhead;
}

absl::Duration ShiftOf(const v1::Resident& resident, const std::string& sender) {
  const auto wrong = WrongClocks(resident);
  const auto found = wrong.find(sender);
  return found == wrong.end() ? absl::ZeroDuration() : FromProto(found->second->shift());
}

// An event takes the newest correction under which it can have happened.
void ApplyCorrections(const v1::Resident& resident, const std::string& sender, absl::Time now,
                      std::vector<StoredEvent>& events) {
  const auto& all = resident.clock_corrections();
  if (all.empty()) return;
  for (StoredEvent& event : events) {
    const auto fitting = std::find_if(all.rbegin(), all.rend(), [&](const auto& correction) {
      const absl::Time time = event.time() + FromProto(correction.shift());
      return correction.sender() == sender && IsPossible(time, now) &&
             (!correction.has_hub_start_time() ||
              event.time() > FromProto(correction.hub_start_time()));
    });
    if (fitting != all.rend()) event.Shift(FromProto(fitting->shift()));
  }
}

}  // namespace

absl::Status HubClocks::Correct(const Sending& sending, Arrival& arrival) {
  // The arrival keeps the snapshot by which its sensors are numbered.
  HomePtr home = arrival.home;
  const ClockReading& clock = sending.clock;
  const absl::Time time = sending.stated_time.value_or(std::ranges::max(arrival.events).time());
  const Sample sample = {time, clock.now - time, ShiftOf(home->resident, sending.sender)};
  const absl::Duration error = sample.lag - sample.shift;

  // No backlog can make a slow clock look right, though one can a fast clock.
  const bool is_right_again = IsNegligible(sample.lag) && !IsNegligible(error) &&
                              (sending.stated_time || sample.shift > absl::ZeroDuration());
  if (is_right_again) {
    RETURN_IF_ERROR(Adopt(sending, {sample.lag, clock.now}, home));
  } else if (IsNegligible(error) || IsNegligible(error - clock.jump)) {
    // It is as it was, or it is the server's clock that has moved.
    const absl::MutexLock lock(&mutex_);
    if (!doubts_.empty()) doubts_.erase(Hub(home->resident.id(), sending.sender));
  } else if (std::optional<Doubt> certain = Weigh(sending, *home, sample)) {
    RETURN_IF_ERROR(Adopt(sending, *std::move(certain), home));
  } else if ((sending.stated_time || !IsPossible(time + sample.shift, clock.now)) &&
             HasSounding(arrival)) {
    // The batch would be refused, and an alarm cannot wait until the doubt is settled.
    RETURN_IF_ERROR(Adopt(sending, {sample.lag, clock.now}, home));
  } else if (sending.stated_time) {
    return absl::UnavailableError(fmt::format(
        "the sender's clock is {} {} the server's; send again, and in a minute Hearth corrects it",
        alerting::SayLength(absl::AbsDuration(sample.lag)),
        sample.lag > absl::ZeroDuration() ? "behind" : "ahead of"));
  }
  RETURN_IF_ERROR(RetireSilentSenders(sending, home));
  const absl::Time latest = std::max(clock.now, clock.now - clock.jump);
  ApplyCorrections(home->resident, sending.sender, latest, arrival.events);
  return absl::OkStatus();
}

std::optional<HubClocks::Doubt> HubClocks::Weigh(const Sending& sending, const Home& home,
                                                 const Sample& sample) {
  const absl::Time now = sending.clock.now;
  const Doubt fresh = {sample.lag, now, now, sample.time};
  const absl::MutexLock lock(&mutex_);
  const auto place = doubts_.try_emplace(Hub(home.resident.id(), sending.sender), fresh).first;
  Doubt& doubt = place->second;
  if (sample.time != doubt.hub_time) {
    const absl::Duration slack = std::clamp(kMostChangeOfLag * (now - doubt.first_arrival),
                                            absl::Minutes(1), kClockTolerance);
    // A hub that sends once an hour is late too, but with nothing from before its last call.
    const bool may_have_waited = !sending.stated_time && sample.lag > sample.shift &&
                                 sample.time + sample.shift >= doubt.last_arrival;
    if (sample.time < doubt.hub_time || may_have_waited ||
        absl::AbsDuration(sample.lag - doubt.least_lag) > slack) {
      doubt = fresh;
    } else {
      doubt.least_lag = std::min(doubt.least_lag, sample.lag);
      doubt.last_arrival = now;
      doubt.hub_time = sample.time;
      ++doubt.batches;
      rounds_.NoteHeard(home.resident.id(), now);
    }
  }
  const absl::Duration lasted = doubt.last_arrival - doubt.first_arrival;
  if (sending.stated_time ? lasted >= kStatedLagLasts
                          : lasted >= kInferredLagLasts && doubt.batches >= kBatchesOfInferredLag) {
    return std::move(doubts_.extract(place).mapped());
  }
  return std::nullopt;
}

void HubClocks::NoteStored(const std::string& sender, const Arrival& arrival, absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  if (doubts_.empty() || arrival.events.empty()) return;
  const auto found = doubts_.find(Hub(arrival.home->resident.id(), sender));
  if (found == doubts_.end()) return;
  Doubt& doubt = found->second;
  if (arrival.events.back().time() == doubt.hub_time &&
      doubt.provisional.size() + arrival.events.size() <= kMostProvisional) {
    doubt.provisional.insert(doubt.provisional.end(), arrival.events.begin(), arrival.events.end());
    for (const StoredEvent alarm : UntoldSoundings(arrival, now)) doubt.untold.push_back(alarm);
  } else {
    doubt.settled_until = doubt.hub_time;
  }
}

absl::Status HubClocks::Adopt(const Sending& sending, Doubt doubt, HomePtr& home) {
  const absl::Duration shift = IsNegligible(doubt.least_lag)
                                   ? absl::ZeroDuration()
                                   : absl::Floor(doubt.least_lag, absl::Seconds(1));
  // It holds for what has happened since the home was last heard.
  const absl::Time heard =
      std::min(board_.Of(home->resident.id()).last_event, doubt.first_arrival - kClockTolerance);
  const absl::Time hub_start = std::max(heard - shift, doubt.settled_until);
  RETURN_IF_ERROR(Record(sending.sender, shift, hub_start, sending.clock.now, home));

  Arrival stored = {home, std::move(doubt.provisional)};
  std::erase_if(stored.events, [&](StoredEvent event) { return event.time() <= hub_start; });
  if (stored.events.empty() || shift == absl::ZeroDuration()) return absl::OkStatus();
  std::ranges::sort(stored.events);
  Arrival untold = {home};
  std::ranges::sort(doubt.untold);
  std::ranges::set_intersection(stored.events, doubt.untold, std::back_inserter(untold.events));
  for (StoredEvent& alarm : untold.events) alarm.Shift(shift);
  Batch alerts;
  RETURN_IF_ERROR(
      desk_.SoundAlarms(LiveSoundings({&untold, 1}, sending.clock.now, Timing::kChecked), alerts));
  ASSIGN_OR_RETURN(const Arrival moved, writer_.Move(stored, shift));
  rounds_.NoteChange(stored);
  if (moved.events.empty()) return absl::OkStatus();
  board_.NoteEvents(moved);
  rounds_.NoteChange(moved);
  return absl::OkStatus();
}

absl::Status HubClocks::RetireSilentSenders(const Sending& sending, HomePtr& home) {
  const absl::Time now = sending.clock.now;
  std::vector<std::string> silent;
  for (const auto& [sender, correction] : WrongClocks(home->resident)) {
    const absl::MutexLock lock(&mutex_);
    absl::Time& heard =
        wrong_and_last_heard_.try_emplace(Hub(home->resident.id(), sender), now).first->second;
    if (sender == sending.sender || sending.clock.jump != absl::ZeroDuration()) heard = now;
    if (now - heard > kReplacedAfter) silent.emplace_back(sender);
  }
  for (const std::string& sender : silent) {
    RETURN_IF_ERROR(Record(sender, absl::ZeroDuration(), now, now, home));
  }
  return absl::OkStatus();
}

absl::Status HubClocks::Record(const std::string& sender, absl::Duration shift,
                               absl::Time hub_start, absl::Time now, HomePtr& home) {
  const auto add = [&](v1::Resident& resident) {
    // Another batch may have decided the same meanwhile.
    if (IsNegligible(shift - ShiftOf(resident, sender))) return absl::OkStatus();
    auto& all = *resident.mutable_clock_corrections();
    if (all.size() == kMostCorrections) all.erase(all.begin());
    v1::ClockCorrection& added = *all.Add();
    added.set_sender(sender);
    *added.mutable_shift() = ToProto(shift);
    if (hub_start > absl::UnixEpoch()) *added.mutable_hub_start_time() = ToProto(hub_start);
    *added.mutable_create_time() = ToProto(now);
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(home, writer_.Edit(home->resident.id(), add));
  return absl::OkStatus();
}

}  // namespace hearth::server
