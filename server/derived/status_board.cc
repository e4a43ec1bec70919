#include "server/derived/status_board.h"

#include <algorithm>

#include "base/in_parallel.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {

Key ProgressKey(std::string_view resident) { return Key(Table::kProgress).Add(resident); }

absl::Status StatusBoard::Load() {
  const std::vector<HomePtr> homes = residents_.List();
  return InParallel(homes.size(), [&](size_t i) { return Load(homes[i]->resident.id()); });
}

absl::Status StatusBoard::Load(const std::string& resident) {
  const absl::Time end = clock_.Now() + absl::Milliseconds(1);
  ResidentStatus status;
  RETURN_IF_ERROR(events_.VisitBackwards(resident, end, [&](StoredEvent event) {
    status.last_event = std::max(status.last_event, event.time());
    if (event.value() == Value::kActive) status.last_activation = event.ForDetectors();
    return !status.last_activation;
  }));
  {
    const absl::MutexLock lock(&mutex_);
    statuses_[resident] = status;
  }
  v1::Progress progress;
  ASSIGN_OR_RETURN(const bool found, store_.Get(ProgressKey(resident), progress));
  if (found) NoteProgress(resident, progress);
  return absl::OkStatus();
}

void StatusBoard::NoteEvents(const Arrival& arrival) {
  const auto activation = std::find_if(arrival.events.rbegin(), arrival.events.rend(),
                                       [](StoredEvent e) { return e.value() == Value::kActive; });
  const absl::MutexLock lock(&mutex_);
  ResidentStatus& status = statuses_[arrival.home->resident.id()];
  status.last_event = std::max(status.last_event, arrival.events.back().time());
  if (activation != arrival.events.rend() &&
      (!status.last_activation || status.last_activation->time <= activation->time())) {
    status.last_activation = activation->ForDetectors();
  }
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

void StatusBoard::Forget(const std::string& resident) {
  const absl::MutexLock lock(&mutex_);
  statuses_.erase(resident);
}

ResidentStatus StatusBoard::Of(const std::string& resident) const {
  const absl::MutexLock lock(&mutex_);
  const auto found = statuses_.find(resident);
  return found == statuses_.end() ? ResidentStatus() : found->second;
}

}  // namespace hearth::server
