// Keeps one home's watch up to date with the store. Not thread-safe.
#pragma once

#include <memory>
#include <vector>

#include "alerting/watch/home_watch.h"
#include "server/derived/home_writer.h"
#include "server/derived/kept_habits.h"
#include "server/records/alert_book.h"

namespace hearth::server {

// What has happened to a home's stored events since its keeper was last told.
struct EventNews {
  // Unless its events `are_added`, they were moved or removed.
  void Add(const Arrival& arrival, bool are_added);

  absl::Time earliest = absl::InfiniteFuture();
  // If a few events were added in order, and nothing else: those, and the home as it then was.
  // Otherwise none, and the store must be read.
  std::vector<Event> added;
  HomePtr home;
};

class WatchKeeper {
 public:
  WatchKeeper(const Residents& residents, const EventLog& events, KeptHabits& habits,
              const AlertBook& alerts, HomePtr home)
      : residents_(residents),
        events_(events),
        habits_(habits),
        alerts_(alerts),
        home_(std::move(home)) {}

  const HomePtr& home() const { return home_; }
  // Null until the first Advance.
  const alerting::HomeWatch* watch() const { return watch_.get(); }

  void SetHome(HomePtr home);
  // Returns whether the watch is past any of them.
  bool NoteEvents(const EventNews& news);
  void NoteHeard(absl::Time time) { heard_ = time; }
  // Whether its hub has called since this was made.
  bool WasHeard() const { return had_events_ || heard_ > absl::InfinitePast(); }
  void NoteAlertsChanged() { alerts_known_ = false; }

  // Whether a morning has come since the watch learned what is usual.
  bool IsStale(absl::Time now) const { return watch_ && now >= next_morning_; }
  void Renew() { watch_.reset(); }
  // Makes a watch without reading the history: from what was learned this morning or the one
  // before, or else by a guess. A guess only tells whether the home must be learned at once.
  absl::Status Hurry(absl::Time now);
  void Rest() {
    if (watch_) watch_->Rest();
  }
  bool IsGuess() const { return watch_ && is_guess_; }

  // Feeds the watch every event up to `now`. It then knows of stored events up to `horizon`.
  absl::Status Advance(absl::Time now, absl::Time horizon);
  // Whether events were fed since the last check.
  bool has_news() const { return has_news_; }
  // The first known event that is still to be fed.
  absl::Time NextEvent() const {
    return next_ < waiting_.size() ? waiting_[next_].time : absl::InfiniteFuture();
  }

  // Runs the checks. The caller reports the steps before the next.
  absl::StatusOr<std::vector<alerting::EpisodeStep>> Check(absl::Time now,
                                                           const alerting::FleetView& fleet);
  // Follows a check that had no steps: those of a check at `time`, if nothing happens until then.
  std::vector<alerting::EpisodeStep> Foresee(absl::Time time, const alerting::FleetView& fleet) {
    return watch_->Check(time, fleet, ongoing_);
  }
  // Follows Advance, and returns whether the watch did not know of this answer.
  bool NoteAnswer(absl::Time time);

 private:
  void Start(Morning morning);
  absl::Status Learn(absl::Time now);
  absl::Status Load(absl::Time now);
  void ExcuseLateHub(absl::Time now, std::vector<alerting::EpisodeStep>& steps);

  const Residents& residents_;
  const EventLog& events_;
  KeptHabits& habits_;
  const AlertBook& alerts_;
  HomePtr home_;
  std::unique_ptr<alerting::HomeWatch> watch_;
  bool is_guess_ = false;
  absl::Time next_morning_;

  // Events up to `fed_until_` have been observed. From `next_` on, `waiting_` holds the rest that
  // come before `loaded_until_`.
  absl::Time fed_until_ = absl::InfinitePast();
  absl::Time loaded_until_;
  std::vector<Event> waiting_;
  size_t next_ = 0;
  bool has_news_ = false;
  bool had_events_ = false;

  // When the hub last called with events that seemed old, and since when only that has kept it from
  // being offline.
  absl::Time heard_ = absl::InfinitePast();
  absl::Time excused_since_ = absl::InfiniteFuture();

  std::vector<v1::Alert> ongoing_;
  bool alerts_known_ = false;
};

}  // namespace hearth::server
