#include "server/derived/status_board.h"

#include <algorithm>

#include "base/in_parallel.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {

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
    absl::Status status = homes[i]->is_damaged ? residents_.Find(id).status() : Load(id);
    if (!absl::IsDataLoss(status)) return status;
    NoteDamage(id);
    return absl::OkStatus();
  });
}

absl::Status StatusBoard::Load(const std::string& resident) {
  const absl::Time end = clock_.Now() + absl::Milliseconds(1);
  ResidentStatus status;
  ASSIGN_OR_RETURN(const auto last, events_.Last(resident, end));
  if (last) status.last_event = last->time;
  {
    const absl::MutexLock lock(&mutex_);
    status.trouble = statuses_[resident].trouble;
    statuses_[resident] = status;
  }
  v1::Progress progress;
  ASSIGN_OR_RETURN(const bool found, store_.Get(ProgressKey(resident), progress));
  if (found) NoteProgress(resident, progress);
  return absl::OkStatus();
}

void StatusBoard::NoteEvents(const Arrival& arrival) {
  const absl::MutexLock lock(&mutex_);
  ResidentStatus& status = statuses_[arrival.home->resident.id()];
  status.last_event = std::max(status.last_event, arrival.events.back().time());
  status.has_news = true;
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
  const absl::StatusOr<absl::CivilDay> date = ParseDate(progress.evaluated_date());
  const absl::MutexLock lock(&mutex_);
  ResidentStatus& status = statuses_[resident];
  if (date.ok()) status.evaluated_date = *date;
  status.evaluation_failed = false;
  status.observed_days = progress.observed_days();
  status.recent_activations.assign(progress.recent_activations().begin(),
                                   progress.recent_activations().end());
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
  Trouble& trouble = statuses_[resident].trouble;
  if (absl::IsDataLoss(outcome)) trouble.is_damaged = true;
  if (outcome.ok()) {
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

}  // namespace hearth::server
