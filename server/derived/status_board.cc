#include "server/derived/status_board.h"

#include <algorithm>

#include "base/in_parallel.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {
namespace {

constexpr size_t kRecentDays = 14;

void TakeDays(const v1::Progress& progress, ResidentStatus& status) {
  status.observed_days = progress.observed_days();
  status.recent_activations.assign(progress.recent_activations().begin(),
                                   progress.recent_activations().end());
}

void TakeProgress(const v1::Progress& progress, ResidentStatus& status) {
  const absl::StatusOr<absl::CivilDay> date = ParseDate(progress.evaluated_date());
  if (date.ok()) status.evaluated_date = *date;
  status.evaluation_failed = false;
  TakeDays(progress, status);
}

}  // namespace

void NoteRecentDays(const History& history, v1::Progress& progress) {
  const auto whole_days =
      std::span(history.days).first(std::max<size_t>(history.days.size(), 1) - 1);
  const auto newest = [&](size_t count) {
    return whole_days.last(std::min(count, whole_days.size()));
  };
  progress.set_observed_days(
      static_cast<int>(std::ranges::count_if(newest(kBaselineDays), &Day::IsObserved)));
  progress.mutable_recent_activations()->Clear();
  progress.mutable_recent_activations()->Resize(
      static_cast<int>(kRecentDays - newest(kRecentDays).size()), -1);
  for (const Day& day : newest(kRecentDays)) {
    progress.add_recent_activations(day.IsObserved() ? day.summary->movements : -1);
  }
}

Key ProgressKey(std::string_view resident) { return Key(Table::kProgress).Add(resident); }

std::string Trouble::Describe() const {
  return std::string(is_damaged
                         ? "Stored records of this home are damaged, so Hearth cannot vouch for it."
                         : "Hearth's safety checks of this home are failing.") +
         " Check on the resident another way, and tell whoever runs Hearth.";
}

absl::Status StatusBoard::Load() {
  const std::vector<HomePtr> homes = residents_.List();
  return InParallel(homes.size(), [&](size_t i) {
    const std::string& id = homes[i]->resident.id();
    absl::Status status = homes[i]->is_damaged ? residents_.Find(id).status()
                                               : Read(id, /*history_has_changed=*/false);
    if (!absl::IsDataLoss(status)) return status;
    NoteDamage(id);
    return absl::OkStatus();
  });
}

absl::Status StatusBoard::Load(const std::string& resident) {
  return Read(resident, /*history_has_changed=*/true);
}

absl::Status StatusBoard::Read(const std::string& resident, bool history_has_changed) {
  const absl::Time end = clock_.Now() + absl::Milliseconds(1);
  ResidentStatus status;
  ASSIGN_OR_RETURN(status.last_event, writer_.LastHeard(resident, end));
  {
    const absl::MutexLock lock(&mutex_);
    status.trouble = statuses_[resident].trouble;
    status.last_checked = statuses_[resident].last_checked;
    statuses_[resident] = status;
  }
  v1::Progress progress;
  ASSIGN_OR_RETURN(const bool found, store_.Get(ProgressKey(resident), progress));
  if (!found) return absl::OkStatus();
  const absl::MutexLock lock(&mutex_);
  ResidentStatus& kept = statuses_[resident];
  TakeProgress(progress, kept);
  // A count that was made since the evaluation is not stored, and matters most while it is low.
  kept.days_are_counted = !history_has_changed && kept.observed_days >= kProvisionalDays;
  return absl::OkStatus();
}

void StatusBoard::NoteEvents(const Arrival& arrival) {
  const absl::Time today = arrival.home->StartOf(arrival.home->DateOf(clock_.Now()));
  const absl::MutexLock lock(&mutex_);
  ResidentStatus& status = statuses_[arrival.home->resident.id()];
  status.last_event = std::max(status.last_event, arrival.events.back().time());
  status.has_news = true;
  if (arrival.events.front().time() < today) {
    status.days_are_counted = false;
  }
}

void StatusBoard::NoteState(const Interpreter& interpreter) {
  const HomeState& state = interpreter.state();
  const v1::Resident& resident = interpreter.home().resident;
  const absl::MutexLock lock(&mutex_);
  ResidentStatus& status = statuses_[resident.id()];
  status.last_movement = state.resident.last_movement;
  status.last_sensor = state.resident.last_sensor;
  status.interpreted_etag = resident.etag();
  status.has_news = state.contact.last_heard < status.last_event;
}

void StatusBoard::NoteProgress(const std::string& resident, const v1::Progress& progress) {
  const absl::MutexLock lock(&mutex_);
  ResidentStatus& status = statuses_[resident];
  TakeProgress(progress, status);
  status.days_are_counted = true;
}

void StatusBoard::NoteFailure(const std::string& resident) {
  const absl::MutexLock lock(&mutex_);
  statuses_[resident].evaluation_failed = true;
}

void StatusBoard::NoteDamage(const std::string& resident) {
  const absl::MutexLock lock(&mutex_);
  statuses_[resident].trouble.is_damaged = true;
}

Trouble StatusBoard::NoteCheck(const std::string& resident, const absl::Status& outcome,
                               absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  ResidentStatus& status = statuses_[resident];
  Trouble& trouble = status.trouble;
  if (absl::IsDataLoss(outcome)) trouble.is_damaged = true;
  if (outcome.ok()) {
    status.last_checked = now;
    trouble.failing_since.reset();
  } else {
    trouble.failing_since = std::min(now, trouble.failing_since.value_or(now));
  }
  return trouble;
}

void StatusBoard::Forget(const std::string& resident) {
  const absl::MutexLock lock(&mutex_);
  statuses_.erase(resident);
}

ResidentStatus StatusBoard::Of(const std::string& resident) const {
  const absl::MutexLock lock(&mutex_);
  const auto found = statuses_.find(resident);
  return found == statuses_.end() ? ResidentStatus() : found->second;
}

ResidentStatus StatusBoard::FreshOf(const HomePtr& home) {
  const std::string& id = home->resident.id();
  ResidentStatus status = Of(id);
  if (!status.has_news && status.interpreted_etag == home->resident.etag()) return status;
  const auto hold = residents_.Hold();
  const auto interpreter = summaries_.InterpreterAt(home, clock_.Now() + absl::Milliseconds(1));
  if (!interpreter.ok() || !residents_.Find(id).ok()) {
    if (absl::IsDataLoss(interpreter.status())) NoteDamage(id);
    status.trouble = Of(id).trouble;
    status.interpreted_etag.clear();
    return status;
  }
  NoteState(*interpreter);
  return Of(id);
}

absl::Status StatusBoard::CountDays(const HomePtr& home) {
  const std::string& id = home->resident.id();
  const auto hold = residents_.Hold();
  RETURN_IF_ERROR(residents_.Find(id).status());
  {
    // First, so that events which come meanwhile ask for another count.
    const absl::MutexLock lock(&mutex_);
    statuses_[id].days_are_counted = true;
  }
  ASSIGN_OR_RETURN(const History history,
                   summaries_.AsOf(home, home->DateOf(clock_.Now()), kBaselineDays + 1));
  v1::Progress progress;
  NoteRecentDays(history, progress);
  const absl::MutexLock lock(&mutex_);
  TakeDays(progress, statuses_[id]);
  return absl::OkStatus();
}

}  // namespace hearth::server
