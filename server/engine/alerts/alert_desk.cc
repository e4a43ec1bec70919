#include "server/engine/alerts/alert_desk.h"

#include <algorithm>
#include <vector>

#include "alerting/alarms/alarms.h"
#include "alerting/episodes/alarm_kinds.h"
#include "alerting/episodes/steps.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/interpreter/life_events.h"
#include "server/records/stored_messages.h"

namespace hearth::server {

void AlertDesk::StartNotifying() {
  const absl::MutexLock lock(&mutex_);
  notifies_ = true;
}

absl::StatusOr<AlertDesk::Draft> AlertDesk::DraftOf(std::string_view id) const {
  ASSIGN_OR_RETURN(v1::Alert alert, book_.Get(id));
  const int known_entries = alert.history_size();
  return Draft{std::move(alert), known_entries};
}

// A finding's way to a person starts here: each step opens an episode, or goes into one.
absl::Status AlertDesk::Report(const v1::Resident* resident,
                               std::span<const alerting::EpisodeStep> steps, Batch batch) {
  const absl::MutexLock lock(&mutex_);
  std::vector<Draft> drafts;
  RETURN_IF_ERROR(AddSteps(resident, steps, clock_.Now(), drafts));
  return Commit(drafts, batch);
}

// The open alerts are read under the lock, so that a press cannot go into one that is being closed.
absl::Status AlertDesk::SoundAlarms(std::span<const Soundings> soundings, Batch& batch,
                                    absl::Duration same_within) {
  if (soundings.empty()) return store_.Write(batch, Durability::kUnsynced);
  const absl::MutexLock lock(&mutex_);
  const absl::Time now = clock_.Now();
  std::vector<Draft> drafts;
  for (const auto& [home, events] : soundings) {
    const auto may_be_same = [&](const AlertBook::Brief& brief) {
      return brief.is_alarm && now - brief.changed_at <= same_within;
    };
    // If they cannot be read, a second alert is better than none.
    const std::vector<v1::Alert> open =
        book_.Episodes(home->resident.id(), absl::InfiniteFuture(), may_be_same)
            .value_or(std::vector<v1::Alert>());
    RETURN_IF_ERROR(
        AddSteps(&home->resident, alerting::AlarmSteps(*home, events, open, now), now, drafts));
  }
  return Commit(drafts, batch);
}

absl::Status AlertDesk::AddSteps(const v1::Resident* resident,
                                 std::span<const alerting::EpisodeStep> steps, absl::Time now,
                                 std::vector<Draft>& drafts) const {
  uint64_t last_number = book_.last_number() + std::ranges::count(drafts, 0, &Draft::known_entries);
  for (const alerting::EpisodeStep& step : steps) {
    auto draft = std::ranges::find_if(drafts, [&](auto& d) { return d.alert.id() == step.alert; });
    if (draft == drafts.end()) {
      draft = drafts.emplace(drafts.end());
      if (step.kind != v1::ALERT_ENTRY_KIND_RAISED) {
        ASSIGN_OR_RETURN(*draft, DraftOf(step.alert));
      } else {
        draft->alert.set_id(std::to_string(++last_number));
        if (resident != nullptr) {
          draft->alert.set_resident(resident->id());
          draft->alert.set_caveat(alerting::IsAlarmKind(step.finding.kind)
                                      ? std::string(alerting::kAlarmCaveat)
                                      : CaveatAt(*resident, now));
        }
      }
    }
    alerting::TakeStep(step, now, draft->alert);
  }
  return absl::OkStatus();
}

// The rest of the way, which a person's own action takes too.
absl::Status AlertDesk::Commit(std::span<Draft> drafts, Batch& batch) {
  uint64_t revision = book_.revision();
  std::vector<const v1::Alert*> changed;
  std::vector<Outbox::News> news;
  for (auto& [alert, known_entries] : drafts) {
    if (alert.history_size() == known_entries) continue;
    alert.set_etag(std::to_string(++revision));
    AlertBook::Stage(alert, batch);
    changed.push_back(&alert);
    // The routes say who is told of each new entry, and when.
    for (int entry = known_entries; notifies_ && entry < alert.history_size(); ++entry) {
      news.push_back({alert.id(), outbox_.Plan(alert, entry)});
      for (const v1::OutboxMessage& message : news.back().messages) {
        PutMessage(message, IsUnsent(message), batch);
      }
    }
  }
  // Without an alert the batch holds only an evaluation's progress, and that can be run again.
  if (changed.empty()) return store_.Write(batch, Durability::kUnsynced);

  // One transaction: after a crash there is no alert without its messages, nor the reverse.
  RETURN_IF_ERROR(store_.Write(batch));
  for (const v1::Alert* alert : changed) book_.NoteWritten(*alert);
  outbox_.Wake(std::move(news));
  return absl::OkStatus();
}

absl::Status AlertDesk::EndEpisodes(const v1::Resident& resident, v1::AlertCategory category,
                                    const std::string& reason) {
  ASSIGN_OR_RETURN(const auto lasting, book_.Episodes(resident.id(), absl::InfiniteFuture()));
  std::vector<alerting::EpisodeStep> steps;
  for (const v1::Alert& alert : lasting) {
    if (alert.kind() == kHubNeverConnected && resident.monitoring() == v1::MONITORING_NOT_STARTED) {
      continue;
    }
    if (category == v1::ALERT_CATEGORY_UNSPECIFIED || category == alert.category()) {
      steps.push_back({v1::ALERT_ENTRY_KIND_ENDED, alert.id(), {.summary = reason}});
    }
  }
  return Report(&resident, steps);
}

absl::StatusOr<v1::Alert> AlertDesk::Edit(std::string_view id,
                                          const std::function<absl::Status(v1::Alert&)>& edit) {
  const absl::MutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(Draft draft, DraftOf(id));
  const alerting::Response before = alerting::ResponseTo(draft.alert);
  RETURN_IF_ERROR(edit(draft.alert));
  Batch batch;
  RETURN_IF_ERROR(Commit({&draft, 1}, batch));
  responses_.Note(before, draft.alert);
  return std::move(draft.alert);
}

absl::StatusOr<int> AlertDesk::Erase(const std::string& resident, Batch& batch) {
  const absl::MutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(std::vector<v1::Alert> of_fleet, book_.Episodes("", absl::InfinitePast()));
  for (v1::Alert& alert : of_fleet) {
    const auto home = std::ranges::find(*alert.mutable_homes(), resident);
    if (home == alert.homes().end()) continue;
    alert.mutable_homes()->erase(home);
    AlertBook::Stage(alert, batch);
  }
  return Delete([&](const auto& brief) { return brief.resident == resident; }, batch, resident);
}

absl::Status AlertDesk::DeleteEnded(absl::Time before, Batch& batch) {
  const absl::MutexLock lock(&mutex_);
  return Delete([&](const auto& brief) { return brief.ended_at < before; }, batch).status();
}

absl::StatusOr<int> AlertDesk::Delete(const std::function<bool(const AlertBook::Brief&)>& chosen,
                                      Batch& batch, const std::string& erased_resident) {
  const std::set<std::string> ids = book_.StageDeletion(chosen, batch);
  RETURN_IF_ERROR(outbox_.DeleteMessages(ids, batch, erased_resident));
  book_.NoteDeleted(ids);
  return static_cast<int>(ids.size());
}

}  // namespace hearth::server
