#include "server/engine/monitor/safety_rounds.h"

#include <spdlog/spdlog.h>
#include <tbb/parallel_for_each.h>

#include <algorithm>

#include "alerting/asking/asking.h"
#include "alerting/watch/watch_state.h"
#include "base/catch_exceptions.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/engine/metrics/metrics.h"

namespace hearth::server {
namespace {

constexpr absl::Duration kFullRoundEvery = absl::Minutes(5);
// A backlog comes in several batches, and half of it would look like a silence. So a home is left
// alone until they pause, though not for ever.
constexpr absl::Duration kBacklogPause = absl::Seconds(2);
constexpr absl::Duration kLongestBacklog = absl::Seconds(60);
// In a large fleet the morning's learning is spread over several rounds, which keeps them on time.
constexpr size_t kMostRenewalsInRound = 1000;
// A home's whole history may take tens of milliseconds to learn. Live, checks wait for no more.
constexpr size_t kMostLearnedAtOnce = 64;

// Leaves only the new findings that were there at `stopped` too.
void KeepThoseFromBefore(absl::Time stopped, WatchKeeper& home, const alerting::FleetView& fleet,
                         std::vector<alerting::EpisodeStep>& steps) {
  if (steps.empty()) return;
  const std::vector<alerting::EpisodeStep> before =
      home.Foresee(std::max(stopped, home.watch()->contact().last_heard), fleet);
  std::erase_if(steps, [&](const alerting::EpisodeStep& step) {
    return step.kind != v1::ALERT_ENTRY_KIND_RAISED ||
           std::ranges::none_of(before, [&](const alerting::EpisodeStep& other) {
             return other.kind == step.kind && other.finding.kind == step.finding.kind &&
                    other.finding.subject == step.finding.subject;
           });
  });
}

}  // namespace

SafetyRounds::SafetyRounds(const Residents& residents, const EventLog& events, KeptHabits& habits,
                           const AlertBook& alerts, AlertDesk& desk, Questioner& questioner,
                           StatusBoard& board, prometheus::Registry& metrics)
    : residents_(residents),
      events_(events),
      habits_(habits),
      alerts_(alerts),
      desk_(desk),
      questioner_(questioner),
      board_(board),
      unchecked_(alerts, desk, board),
      last_round_(Gauges(metrics, "hearth_last_check_timestamp_seconds",
                         "When every monitored home was last checked. Zero until then.")
                      .Add({})),
      unlearned_(Gauges(metrics, "hearth_homes_to_learn",
                        "Homes that are watched by general limits while their history is read, as "
                        "after an upgrade.")
                     .Add({})) {}

void SafetyRounds::Note(const Arrival& arrival, bool are_added) {
  const absl::MutexLock lock(&arrivals_mutex_);
  arrivals_[arrival.home->resident.id()].Add(arrival, are_added);
}

void SafetyRounds::NoteHeard(const std::string& resident, absl::Time time) {
  const absl::MutexLock lock(&arrivals_mutex_);
  heard_[resident] = time;
}

void SafetyRounds::Disturb(const std::string& resident, absl::Time now) {
  disturbed_.try_emplace(resident, Disturbance{now, now}).first->second.last = now;
}

absl::Status SafetyRounds::Follow(const HomePtr& home, bool is_start, absl::Time now) {
  const v1::Resident& resident = home->resident;
  if (resident.monitoring() != v1::MONITORING_ON) {
    disturbed_.erase(resident.id());
    // A check or a crash may have come between the end of monitoring and the end of its alerts.
    if (homes_.erase(resident.id()) > 0 || is_start) {
      return desk_.EndEpisodes(resident, v1::ALERT_CATEGORY_UNSPECIFIED, "Monitoring was ended.");
    }
  } else if (const absl::Time start = FromProto(resident.monitoring_start_time());
             start > now && !homes_.contains(resident.id())) {
    next_start_ = std::min(next_start_, start);
  } else if (const auto [place, is_new] =
                 homes_.try_emplace(resident.id(), residents_, events_, habits_, alerts_, home);
             is_new || place->second.home() != home) {
    place->second.SetHome(home);
    if (!is_start || board_.Of(resident.id()).trouble.Any()) Disturb(resident.id(), now);
  }
  return absl::OkStatus();
}

absl::Status SafetyRounds::FollowResidents(absl::Time now) {
  const bool is_start = residents_version_ == 0;
  if (is_start) alerts_revision_ = alerts_.revision();
  const Residents::Changes changes =
      residents_.ChangesSince(now >= next_start_ ? 0 : residents_version_);
  residents_version_ = changes.version;
  if (changes.is_everyone) {
    next_start_ = absl::InfiniteFuture();
    std::erase_if(homes_, [&](const auto& entry) { return !changes.homes.contains(entry.first); });
  }
  absl::Status first_failure;
  for (const auto& [id, home] : changes.homes) {
    if (home) {
      first_failure.Update(Follow(home, is_start, now));
    } else {
      homes_.erase(id);
    }
  }
  std::erase_if(disturbed_, [&](const auto& entry) { return !homes_.contains(entry.first); });
  return first_failure;
}

absl::Status SafetyRounds::CatchUp(absl::Time now) {
  absl::Status status;
  if (residents_version_ != residents_.version() || now >= next_start_) {
    status = FollowResidents(now);
  }
  for (const auto& brief : alerts_.ChangedAfter(alerts_revision_, SIZE_MAX, {})) {
    alerts_revision_ = brief.revision;
    const auto found = homes_.find(brief.resident);
    if (found != homes_.end()) found->second.NoteAlertsChanged();
  }
  absl::flat_hash_map<std::string, EventNews> arrivals;
  absl::flat_hash_map<std::string, absl::Time> heard;
  {
    const absl::MutexLock lock(&arrivals_mutex_);
    arrivals.swap(arrivals_);
    heard.swap(heard_);
  }
  for (const auto& [resident, time] : heard) {
    if (const auto found = homes_.find(resident); found != homes_.end())
      found->second.NoteHeard(time);
  }
  for (const auto& [resident, news] : arrivals) {
    const auto found = homes_.find(resident);
    if (found != homes_.end() && found->second.NoteEvents(news)) Disturb(resident, now);
  }
  return status;
}

absl::Status SafetyRounds::Account(const WatchKeeper& home, absl::Status outcome, absl::Time now) {
  outcome.Update(
      CatchExceptions([&] { return unchecked_.Note(home.home()->resident, outcome, now); }));
  return outcome;
}

absl::Status SafetyRounds::CheckHome(WatchKeeper& home, absl::Time now, bool is_awaited) {
  const auto check = [&]() -> absl::StatusOr<std::vector<alerting::EpisodeStep>> {
    ASSIGN_OR_RETURN(auto steps, home.Check(now, fleet_));
    if (is_awaited) KeepThoseFromBefore(stopped_, home, fleet_, steps);
    return steps;
  };
  ASSIGN_OR_RETURN(auto steps, check());
  if (home.IsGuess() && !steps.empty()) {
    home.Renew();
    RETURN_IF_ERROR(home.Advance(now, now));
    ASSIGN_OR_RETURN(steps, check());
  }
  if (const auto state = home.watch()->state();
      !home.IsGuess() || state->known().LastSensor() != nullptr) {
    board_.NoteState(state->interpreter);
  }
  // Answers are read only when they could matter. Any that cannot be read hold nothing back.
  if (std::ranges::any_of(steps, alerting::RaisesWorry)) {
    const v1::Questions asked = questioner_.QuestionsTo(*home.home()).value_or(v1::Questions());
    if (home.NoteAnswer(alerting::LastAllRight(asked, now))) {
      ASSIGN_OR_RETURN(steps, check());
    }
    alerting::TellOfAsking(asked, steps);
  }
  if (!steps.empty()) return desk_.Report(&home.home()->resident, steps);
  if (is_awaited || home.IsGuess()) return absl::OkStatus();
  // The alert comes whether or not they can be asked, so this is no failure of the checks.
  if (const absl::Status asked = AskAhead(home, now); !asked.ok()) {
    spdlog::error("A resident could not be asked first: {}",
                  absl::StatusCodeToString(asked.code()));
  }
  return absl::OkStatus();
}

absl::Status SafetyRounds::AskAhead(WatchKeeper& home, absl::Time now) {
  const auto state = home.watch()->state();
  if (!alerting::IsTimeToAsk(*state, now)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const bool can_ask, questioner_.CanAsk(state->home().resident.id()));
  if (!can_ask) return absl::OkStatus();
  auto steps = home.Foresee(now + alerting::kAskAhead, fleet_);
  if (std::ranges::none_of(steps, alerting::RaisesWorry)) return absl::OkStatus();
  ASSIGN_OR_RETURN(const v1::Questions asked, questioner_.QuestionsTo(state->home()));
  if (home.NoteAnswer(alerting::LastAllRight(asked, now))) {
    steps = home.Foresee(now + alerting::kAskAhead, fleet_);
  }
  const auto worry = std::ranges::find_if(steps, alerting::RaisesWorry);
  if (worry == steps.end()) return absl::OkStatus();
  return questioner_.Ask(state->home(), worry->finding, state->known().resident.MayBeOut());
}

absl::Status SafetyRounds::CheckFleet(absl::Time minute,
                                      std::span<const alerting::HomeWatch* const> watches) {
  // While hubs reconnect, the fleet is taken to be as it was at the stop.
  const bool awaits_hubs = minute < hubs_due_;
  if (awaits_hubs && stopped_ > absl::InfinitePast()) minute = stopped_;
  ASSIGN_OR_RETURN(const auto recent, alerts_.Episodes("", minute - alerting::kFleetMemory));
  alerting::FleetCheck check = alerting::CheckFleet(minute, watches, recent);
  fleet_ = std::move(check.view);
  if (check.steps.empty() || awaits_hubs) return absl::OkStatus();
  return desk_.Report(nullptr, check.steps);
}

void SafetyRounds::GoLive(absl::Time hubs_due) {
  is_live_ = true;
  hubs_due_ = hubs_due;
  for (const auto& [id, home] : homes_) stopped_ = std::max(stopped_, board_.Of(id).last_event);
}

void SafetyRounds::AdvanceTogether(std::span<WatchKeeper* const> homes, absl::Time now,
                                   bool hurries) {
  tbb::parallel_for_each(homes, [&](WatchKeeper* home) {
    CatchExceptions([&] {
      if (hurries && home->watch() == nullptr) RETURN_IF_ERROR(home->Hurry(now));
      RETURN_IF_ERROR(home->Advance(now, now));
      Rest(*home);
      return absl::OkStatus();
    }).IgnoreError();
  });
}

void SafetyRounds::Prepare(std::span<WatchKeeper* const> homes, absl::Time now) {
  const bool hurries = is_live_ && homes.size() > kMostLearnedAtOnce;
  AdvanceTogether(homes, now, hurries);
  has_guesses_ |= hurries;
}

void SafetyRounds::LearnMore(absl::Time now) {
  if (!has_guesses_) return;
  std::vector<WatchKeeper*> guessed;
  for (auto& [id, home] : homes_) {
    if (home.IsGuess()) guessed.push_back(&home);
  }
  unlearned_.Set(static_cast<double>(guessed.size()));
  has_guesses_ = !guessed.empty();
  // The evaluations start at the other end, so that no home is summarised by both at once.
  std::ranges::reverse(guessed);
  guessed.resize(std::min(guessed.size(), kMostLearnedAtOnce));
  for (WatchKeeper* home : guessed) home->Renew();
  AdvanceTogether(guessed, now);
}

absl::Status SafetyRounds::Round(absl::Time minute) {
  absl::Status first_failure = CatchUp(minute);
  const absl::Time full_round = FloorTo(minute, kFullRoundEvery);
  const bool awaits_hubs = minute < hubs_due_;
  const bool is_full = std::exchange(last_full_round_, full_round) != full_round;
  if (awaits_hubs) {
    last_full_round_ = absl::InfinitePast();
  } else {
    hubs_due_ = absl::InfinitePast();  // Even if the clock is set back.
  }
  const absl::Time next_full_round = full_round + kFullRoundEvery;

  if (is_full) unchecked_.ReadAlerts();
  // Damage has a metric of its own, and must not hide whether everyone else is checked.
  absl::Status first_damage;
  const auto account = [&](const WatchKeeper& home, const absl::Status& outcome) {
    (absl::IsDataLoss(outcome) ? first_damage : first_failure)
        .Update(Account(home, outcome, minute));
  };

  std::vector<WatchKeeper*> due;
  std::vector<const alerting::HomeWatch*> watches;
  due.reserve(homes_.size());
  if (is_full) watches.reserve(homes_.size());
  absl::Time next_event = next_start_;
  std::vector<WatchKeeper*> stale;
  std::vector<WatchKeeper*> unwatched;
  for (auto& [id, home] : homes_) {
    if (home.watch() == nullptr) {
      unwatched.push_back(&home);
    } else if (home.IsStale(minute) && !home.IsGuess() && stale.size() < kMostRenewalsInRound) {
      home.Renew();
      stale.push_back(&home);
    }
  }
  AdvanceTogether(stale, minute);
  Prepare(unwatched, minute);
  for (auto& entry : homes_) {
    WatchKeeper& home = entry.second;
    const absl::Status status =
        CatchExceptions([&] { return home.Advance(minute, next_full_round); });
    Rest(home);
    if (!status.ok()) {
      account(home, status);
      continue;
    }
    next_event = std::min(next_event, home.NextEvent());
    if (is_full) watches.push_back(home.watch());
    if ((is_full || home.has_news()) && !disturbed_.contains(entry.first)) due.push_back(&home);
  }
  if (is_full) first_failure.Update(CatchExceptions([&] { return CheckFleet(minute, watches); }));
  for (WatchKeeper* home : due) {
    const bool is_awaited = awaits_hubs && !home->WasHeard();
    account(*home, CatchExceptions([&] { return CheckHome(*home, minute, is_awaited); }));
    Rest(*home);
  }

  if (is_full && first_failure.ok())
    last_round_.Set(static_cast<double>(absl::ToUnixSeconds(minute)));
  next_round_ =
      next_event < next_full_round
          ? FloorTo(next_event - absl::Nanoseconds(1), absl::Minutes(1)) + absl::Minutes(1)
          : next_full_round;
  first_failure.Update(first_damage);
  return first_failure;
}

absl::Status SafetyRounds::Recheck(absl::Time now) {
  absl::Status first_failure = CatchUp(now);
  std::vector<WatchKeeper*> due;
  std::erase_if(disturbed_, [&](const auto& entry) {
    const Disturbance& when = entry.second;
    if (now - when.last < kBacklogPause && absl::AbsDuration(now - when.first) < kLongestBacklog) {
      return false;
    }
    due.push_back(&homes_.at(entry.first));
    return true;
  });
  Prepare(due, now);
  for (WatchKeeper* home : due) {
    const absl::Status outcome = CatchExceptions([&] {
      RETURN_IF_ERROR(home->Advance(now, now));
      return CheckHome(*home, now, /*is_awaited=*/false);
    });
    first_failure.Update(Account(*home, outcome, now));
    Rest(*home);
  }
  return first_failure;
}

}  // namespace hearth::server
