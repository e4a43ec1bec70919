#include "server/derived/sightings.h"

#include <algorithm>

#include "base/in_parallel.h"
#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {

Key ProgressKey(std::string_view resident) { return Key(Table::kProgress).Add(resident); }

absl::Status Sightings::Load(const Backend& backend) {
  const std::vector<HomePtr> homes = backend.residents.List();
  return InParallel(homes.size(), [&](size_t i) { return Load(backend, homes[i]->resident.id()); });
}

absl::Status Sightings::Load(const Backend& backend, const std::string& resident) {
  const absl::Time end = backend.clock.Now() + absl::Milliseconds(1);
  Sighting sighting;
  RETURN_IF_ERROR(backend.events.VisitBackwards(resident, end, [&](StoredEvent event) {
    sighting.last_event = std::max(sighting.last_event, event.time());
    if (event.value() == Value::kActive) sighting.last_activation = event.ForDetectors();
    return !sighting.last_activation;
  }));
  {
    const std::lock_guard lock(mutex_);
    sightings_[resident] = sighting;
  }
  v1::Progress progress;
  ASSIGN_OR_RETURN(const bool found, backend.store.Get(ProgressKey(resident), progress));
  if (found) NoteProgress(resident, progress);
  return absl::OkStatus();
}

void Sightings::NoteEvents(const Days::Arrival& arrival) {
  const auto activation = std::find_if(arrival.events.rbegin(), arrival.events.rend(),
                                       [](StoredEvent e) { return e.value() == Value::kActive; });
  const std::lock_guard lock(mutex_);
  Sighting& sighting = sightings_[arrival.home->resident.id()];
  sighting.last_event = std::max(sighting.last_event, arrival.events.back().time());
  if (activation != arrival.events.rend() &&
      (!sighting.last_activation || sighting.last_activation->time <= activation->time())) {
    sighting.last_activation = activation->ForDetectors();
  }
}

void Sightings::NoteProgress(const std::string& resident, const v1::Progress& progress) {
  const absl::StatusOr<absl::CivilDay> date = ParseDate(progress.evaluated_date());
  const std::lock_guard lock(mutex_);
  Sighting& sighting = sightings_[resident];
  if (date.ok()) sighting.evaluated_date = *date;
  sighting.evaluation_failed = false;
  sighting.observed_days = progress.observed_days();
  sighting.recent_activations.assign(progress.recent_activations().begin(),
                                     progress.recent_activations().end());
}

void Sightings::NoteFailure(const std::string& resident) {
  const std::lock_guard lock(mutex_);
  sightings_[resident].evaluation_failed = true;
}

void Sightings::Forget(const std::string& resident) {
  const std::lock_guard lock(mutex_);
  sightings_.erase(resident);
}

Sighting Sightings::Of(const std::string& resident) const {
  const std::lock_guard lock(mutex_);
  const auto found = sightings_.find(resident);
  return found == sightings_.end() ? Sighting() : found->second;
}

}  // namespace hearth::server
