#include "tests/alerting/watch/watched_home.h"

#include <algorithm>
#include <utility>

#include "base/times.h"
#include "home/days/summarize.h"

namespace hearth::alerting {

void AlertLog::Apply(absl::Time now, const std::vector<EpisodeStep>& steps) {
  for (const auto& [kind, id, finding] : steps) {
    if (kind == v1::ALERT_ENTRY_KIND_RAISED) {
      v1::Alert& alert = ongoing_.emplace_back();
      alert.set_id(std::to_string(ongoing_.size() + ended_.size()));
      alert.set_category(finding.category);
      alert.set_kind(finding.kind);
      alert.set_subject(finding.subject);
      alert.set_severity(finding.severity);
      alert.set_summary(finding.summary);
      *alert.mutable_raised_at() = ToProto(now);
      alert.mutable_rooms()->Add(finding.rooms.begin(), finding.rooms.end());
      alert.mutable_homes()->Add(finding.homes.begin(), finding.homes.end());
      alert.mutable_evidence()->Add(finding.evidence.begin(), finding.evidence.end());
      alert.set_strength(finding.evidence.at(0).strength());
      continue;
    }
    const auto alert = std::ranges::find(ongoing_, id, &v1::Alert::id);
    v1::AlertEntry& entry = *alert->add_history();
    entry.set_kind(kind);
    entry.set_text(finding.summary);
    *entry.mutable_time() = ToProto(now);
    if (kind == v1::ALERT_ENTRY_KIND_WORSENED) {
      alert->set_strength(finding.evidence.at(0).strength());
    } else {
      *alert->mutable_ended_at() = ToProto(now);
      ended_.push_back(std::move(*alert));
      ongoing_.erase(alert);
    }
  }
}

std::vector<v1::Alert> AlertLog::All() const {
  std::vector<v1::Alert> all = ended_;
  all.insert(all.end(), ongoing_.begin(), ongoing_.end());
  std::ranges::sort(all, {}, [](const v1::Alert& alert) { return std::stoi(alert.id()); });
  return all;
}

std::vector<v1::Alert> AlertLog::OfKind(std::string_view kind) const {
  std::vector<v1::Alert> alerts = All();
  std::erase_if(alerts, [&](const v1::Alert& alert) { return alert.kind() != kind; });
  return alerts;
}

std::vector<std::string> AlertLog::Kinds() const {
  std::vector<std::string> kinds;
  for (const v1::Alert& alert : All()) kinds.push_back(alert.kind());
  return kinds;
}

WatchedHome::WatchedHome(Home home, std::vector<Event> events)
    : home_(std::make_shared<Home>(std::move(home))), events_(std::move(events)) {
  std::ranges::stable_sort(events_, {}, &Event::time);
}

v1::Resident& WatchedHome::Edit() {
  Restart();
  return home_->resident;
}

void WatchedHome::Advance(absl::Time now) {
  if (watch_ == nullptr || now >= next_morning_) Renew(now);
  for (; next_event_ < events_.size() && events_[next_event_].time <= now; ++next_event_) {
    watch_->Observe(events_[next_event_]);
  }
}

void WatchedHome::Renew(absl::Time now) {
  const auto from = [&](absl::Time time) {
    return std::ranges::lower_bound(events_, time, {}, &Event::time);
  };
  absl::CivilDay today = home_->DateOf(now);
  if (now < home_->MorningOf(today)) --today;
  const absl::Time morning = home_->MorningOf(today);
  const std::span<const Event> past(events_.begin(), from(morning));
  const absl::CivilDay first = past.empty() ? today : home_->DateOf(past.front().time);
  const auto summarize = [&](absl::CivilDay date) {
    return std::make_shared<const v1::DaySummary>(Summarize(*home_, date, past));
  };
  while (first + std::ssize(finished_days_) < today) {
    finished_days_.push_back(summarize(first + std::ssize(finished_days_)));
  }
  auto days = finished_days_;
  days.push_back(summarize(today));

  history_ = AssembleHistory(home_, first, std::move(days), morning);
  watch_ = std::make_unique<HomeWatch>(history_);
  next_event_ = from(morning - kWatchMemory) - events_.begin();
  next_morning_ = home_->MorningOf(today + 1);
}

void WatchedFleet::RunUntil(absl::Time end) {
  std::vector<const HomeWatch*> watches;
  for (; now <= end; now += absl::Minutes(5)) {
    watches.clear();
    for (WatchedHome& home : homes) {
      home.Advance(now);
      watches.push_back(&home.watch());
    }
    const FleetCheck fleet = CheckFleet(now, watches, alerts.ongoing());
    alerts.Apply(now, fleet.steps);
    for (WatchedHome& home : homes) home.Check(now, fleet.view);
  }
}

}  // namespace hearth::alerting
