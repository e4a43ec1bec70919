// Keeps one home's watch up to date with the store. Not thread-safe.
#pragma once

#include <memory>
#include <vector>

#include "alerting/watch/home_watch.h"
#include "server/derived/day_summaries.h"
#include "server/records/alert_book.h"

namespace hearth::server {

class WatchKeeper {
 public:
  WatchKeeper(const Residents& residents, const EventLog& events, DaySummaries& summaries,
              const AlertBook& alerts, const alerting::GeneralModels& general, HomePtr home)
      : residents_(residents),
        events_(events),
        summaries_(summaries),
        alerts_(alerts),
        general_(general),
        home_(std::move(home)) {}

  const HomePtr& home() const { return home_; }
  // Null until the first Advance.
  const alerting::HomeWatch* watch() const { return watch_.get(); }

  void SetHome(HomePtr home);
  // Says that events from `earliest` on were stored, and returns whether the watch is past them.
  bool NoteEvents(absl::Time earliest);
  void NoteHeard(absl::Time time) { heard_ = time; }
  void NoteAlertsChanged() { alerts_known_ = false; }

  // Whether a morning has come since the watch learned what is usual.
  bool IsStale(absl::Time now) const { return watch_ && now >= next_morning_; }
  void Renew() { watch_.reset(); }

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
  absl::Status Learn(absl::Time now);
  absl::Status Load(absl::Time now);
  void Rewind();
  void ExcuseLateHub(absl::Time now, std::vector<alerting::EpisodeStep>& steps);

  const Residents& residents_;
  const EventLog& events_;
  DaySummaries& summaries_;
  const AlertBook& alerts_;
  const alerting::GeneralModels& general_;
  HomePtr home_;
  std::unique_ptr<alerting::HomeWatch> watch_;
  absl::Time learned_until_;
  absl::Time next_morning_;

  // Events up to `fed_until_` have been observed. From `next_` on, `waiting_` holds the rest that
  // come before `loaded_until_`.
  absl::Time fed_until_ = absl::InfinitePast();
  absl::Time loaded_until_;
  std::vector<Event> waiting_;
  size_t next_ = 0;
  bool has_news_ = false;

  // When the hub last called with events that seemed old, and since when only that has kept it from
  // being offline.
  absl::Time heard_ = absl::InfinitePast();
  absl::Time excused_since_ = absl::InfiniteFuture();

  std::vector<v1::Alert> ongoing_;
  bool alerts_known_ = false;
};

}  // namespace hearth::server
