#include "server/engine/monitor/watch_keeper.h"

#include <algorithm>

#include "alerting/watch/check.h"
#include "base/status_macros.h"
#include "server/engine/monitor/unchecked_homes.h"

namespace hearth::server {
namespace {

// Only a replay has events this far ahead. It saves reading the store every minute.
constexpr absl::Duration kReadAhead = absl::Hours(25);
// Enough to send a backlog, or for a wrong clock to be found. A home whose events go on coming late
// is not in view, and someone must be told.
constexpr absl::Duration kLongestExcuse = absl::Hours(1);
// More than a live home sends between two looks at the news.
constexpr size_t kMostEventsInNews = 64;

}  // namespace

void EventNews::Add(const Arrival& arrival, bool are_added) {
  const absl::Time first = arrival.events.front().time();
  const bool is_first = earliest == absl::InfiniteFuture();
  const bool follows = is_first || (home == arrival.home && first > added.back().time);
  earliest = std::min(earliest, first);
  if (!are_added || !follows || added.size() + arrival.events.size() > kMostEventsInNews) {
    added.clear();
    home = nullptr;
    return;
  }
  home = arrival.home;
  for (const StoredEvent& event : arrival.events) added.push_back(event.ForDetectors());
}

void WatchKeeper::SetHome(HomePtr home) {
  home_ = std::move(home);
  Renew();
}

bool WatchKeeper::NoteEvents(const EventNews& news) {
  had_events_ = true;
  // A read of the store may have found them already.
  if (news.home == home_ && news.added.back().time < loaded_until_ &&
      (waiting_.empty() || waiting_.back().time < news.earliest)) {
    waiting_.insert(waiting_.end(), news.added.begin(), news.added.end());
  } else {
    loaded_until_ = absl::InfinitePast();
  }
  if (news.earliest <= fed_until_) Renew();
  return !watch_;
}

bool WatchKeeper::NoteAnswer(absl::Time time) {
  if (watch_->state()->answered == time) return false;
  watch_->NoteAnswer(time);
  return true;
}

void WatchKeeper::Start(Morning morning) {
  const absl::Time start = home_->MorningOf(morning.date);
  watch_ = std::make_unique<alerting::HomeWatch>(std::move(morning.habits),
                                                 std::move(morning.interpreter), start);
  next_morning_ = home_->MorningOf(morning.date + 1);
  fed_until_ = start - absl::Nanoseconds(1);
  loaded_until_ = absl::InfinitePast();
}

absl::Status WatchKeeper::Learn(absl::Time now) {
  ASSIGN_OR_RETURN(Morning morning, habits_.Learn(home_, now));
  Start(std::move(morning));
  is_guess_ = false;
  return absl::OkStatus();
}

absl::Status WatchKeeper::Hurry(absl::Time now) {
  ASSIGN_OR_RETURN(std::optional<Morning> kept, habits_.Recall(home_, now));
  is_guess_ = !kept;
  Start(kept ? *std::move(kept) : habits_.Guess(home_, now));
  return absl::OkStatus();
}

absl::Status WatchKeeper::Load(absl::Time now) {
  const std::string id = home_->resident.id();
  ASSIGN_OR_RETURN(waiting_, events_.Read(id, fed_until_ + absl::Nanoseconds(1), now + kReadAhead));
  next_ = 0;
  loaded_until_ = now + kReadAhead;
  // These events may have brought a new sensor.
  ASSIGN_OR_RETURN(HomePtr current, residents_.Find(id));
  if (current != home_) SetHome(std::move(current));
  return absl::OkStatus();
}

absl::Status WatchKeeper::Advance(absl::Time now, absl::Time horizon) {
  if (now < fed_until_) Renew();  // The clock was set back.
  while (!watch_ || loaded_until_ <= horizon) RETURN_IF_ERROR(watch_ ? Load(now) : Learn(now));
  for (; NextEvent() <= now; ++next_) {
    watch_->Observe(waiting_[next_]);
    has_news_ = true;
  }
  // Live, few or none are left, and a fleet could not hold all that were fed.
  if (next_ > waiting_.size() / 2) {
    waiting_ = std::vector(waiting_.begin() + static_cast<ptrdiff_t>(std::exchange(next_, 0)),
                           waiting_.end());
  }
  fed_until_ = now;
  return absl::OkStatus();
}

// The watch knows only events' own times, by which a hub with a slow clock has fallen silent.
void WatchKeeper::ExcuseLateHub(absl::Time now, std::vector<alerting::EpisodeStep>& steps) {
  const auto offline = std::ranges::find_if(steps, [](const alerting::EpisodeStep& step) {
    return step.kind == v1::ALERT_ENTRY_KIND_RAISED &&
           step.finding.kind == alerting::kHubOffline.kind;
  });
  excused_since_ = offline == steps.end() ? absl::InfiniteFuture() : std::min(excused_since_, now);
  if (offline != steps.end() && now - excused_since_ < kLongestExcuse &&
      absl::AbsDuration(now - heard_) <= watch_->contact().offline_after) {
    steps.erase(offline);
  }
}

absl::StatusOr<std::vector<alerting::EpisodeStep>> WatchKeeper::Check(
    absl::Time now, const alerting::FleetView& fleet) {
  if (!alerts_known_) {
    const auto is_of_a_check = [](const AlertBook::Brief& brief) {
      return !brief.is_alarm && brief.category != v1::ALERT_CATEGORY_BEHAVIOUR &&
             brief.kind != kUncheckedKind;
    };
    ASSIGN_OR_RETURN(ongoing_,
                     alerts_.Episodes(home_->resident.id(), absl::InfiniteFuture(), is_of_a_check));
    alerts_known_ = true;
  }
  has_news_ = false;
  std::vector<alerting::EpisodeStep> steps = watch_->Check(now, fleet, ongoing_);
  ExcuseLateHub(now, steps);
  if (!steps.empty()) alerts_known_ = false;
  return steps;
}

}  // namespace hearth::server
