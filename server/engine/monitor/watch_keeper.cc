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

}  // namespace

void WatchKeeper::SetHome(HomePtr home) {
  home_ = std::move(home);
  Renew();
}

void WatchKeeper::Rewind() {
  fed_until_ = learned_until_ - absl::Nanoseconds(1);
  loaded_until_ = absl::InfinitePast();
}

bool WatchKeeper::NoteEvents(absl::Time earliest) {
  loaded_until_ = absl::InfinitePast();
  if (!watch_ || earliest < learned_until_) {
    Renew();
    return true;
  }
  if (earliest > fed_until_) return false;
  watch_->Forget();
  Rewind();
  return true;
}

bool WatchKeeper::NoteAnswer(absl::Time time) {
  if (watch_->state().answered == time) return false;
  watch_->NoteAnswer(time);
  return true;
}

absl::Status WatchKeeper::Learn(absl::Time now) {
  absl::CivilDay date = home_->DateOf(now);
  if (now < home_->MorningOf(date)) --date;
  ASSIGN_OR_RETURN(const History history, summaries_.ForEvaluation(home_, date));
  ASSIGN_OR_RETURN(Interpreter present, summaries_.InterpreterAt(home_, history.now));
  watch_ = std::make_unique<alerting::HomeWatch>(history, std::move(present), general_);
  learned_until_ = history.now;
  next_morning_ = home_->MorningOf(date + 1);
  Rewind();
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
      absl::AbsDuration(now - heard_) <= watch_->state().known().contact.offline_after) {
    steps.erase(offline);
  }
}

absl::StatusOr<std::vector<alerting::EpisodeStep>> WatchKeeper::Check(
    absl::Time now, const alerting::FleetView& fleet) {
  if (!alerts_known_) {
    ASSIGN_OR_RETURN(ongoing_, alerts_.Episodes(home_->resident.id(), absl::InfiniteFuture()));
    std::erase_if(ongoing_, [](const v1::Alert& alert) {
      return alert.category() == v1::ALERT_CATEGORY_BEHAVIOUR || alert.kind() == kUncheckedKind;
    });
    alerts_known_ = true;
  }
  has_news_ = false;
  std::vector<alerting::EpisodeStep> steps = watch_->Check(now, fleet, ongoing_);
  ExcuseLateHub(now, steps);
  if (!steps.empty()) alerts_known_ = false;
  return steps;
}

}  // namespace hearth::server
