#include "server/records/alert_book.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/numbers.h"
#include "alerting/episodes/casework.h"
#include "alerting/episodes/steps.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/interpreter/life_events.h"

namespace hearth::server {
namespace {

// Holds an Alert with only the highest id and etag at the last deletion.
Key HighestAlertKey() { return Key(Table::kMark).Add("alerts"); }

}  // namespace

absl::Status UnknownAlert(std::string_view id) {
  return absl::NotFoundError(fmt::format("unknown alert \"{:.200}\"", id));
}

// An alert being changed. Entries from `known_entries` on are new.
struct AlertBook::Draft {
  v1::Alert alert;
  int known_entries = 0;
};

absl::Status AlertBook::Load() {
  v1::Alert highest;
  ASSIGN_OR_RETURN(const bool found, store_.Get(HighestAlertKey(), highest));
  if (found) {
    last_number_ = std::stoull(highest.id());
    last_revision_ = std::stoull(highest.etag());
  }
  return store_.Scan({Key(Table::kAlert)},
                     [&](std::string_view, std::string_view value) -> absl::StatusOr<bool> {
                       v1::Alert alert;
                       RETURN_IF_ERROR(ParseStored(value, alert));
                       Index(alert);
                       return true;
                     });
}

void AlertBook::Index(const v1::Alert& alert) {
  const uint64_t number = std::stoull(alert.id());
  const auto [place, is_new] = briefs_.try_emplace(number);
  Brief& brief = place->second;
  if (is_new) by_resident_[alert.resident()].push_back(&brief);
  by_revision_.erase(brief.revision);
  snoozed_.erase({brief.snoozed_until, number});
  brief = {.number = number,
           .revision = std::stoull(alert.etag()),
           .resident = alert.resident(),
           .detector = alert.evidence().empty() ? alert.kind() : alert.evidence(0).detector(),
           .category = alert.category(),
           .severity = alert.severity(),
           .state = alert.state(),
           .outcome = alert.outcome(),
           .raised_at = FromProto(alert.raised_at()),
           .ended_at = alert.has_ended_at() ? FromProto(alert.ended_at()) : absl::InfiniteFuture(),
           .snoozed_until = FromProto(alert.snoozed_until()),
           .holder = alerting::WhoHas(alert)};
  by_revision_[brief.revision] = &brief;
  last_number_ = std::max(last_number_, number);
  last_revision_ = std::max(last_revision_, brief.revision);
  if (brief.state == v1::ALERT_STATE_SNOOZED) snoozed_.emplace(brief.snoozed_until, number);
  if (alert.has_ended_at()) {
    current_.erase(number);
  } else {
    current_[number] = &brief;
  }
}

absl::Status AlertBook::Commit(std::span<Draft> drafts, Batch& batch) {
  uint64_t latest = revision();
  std::vector<const v1::Alert*> changed;
  absl::Status status;
  for (auto& [alert, known_entries] : drafts) {
    if (alert.history_size() == known_entries) continue;
    alert.set_etag(std::to_string(++latest));
    batch.Put(Key(Table::kAlert).Add(std::stoull(alert.id())), alert);
    changed.push_back(&alert);
    for (int i = known_entries; listener_ != nullptr && i < alert.history_size(); ++i) {
      status.Update(listener_->Stage(alert, alert.history(i), batch));
    }
  }
  // Without an alert the batch holds only an evaluation's progress, and that can be run again.
  if (changed.empty()) return store_.Write(batch, Durability::kUnsynced);
  if (status.ok()) status = store_.Write(batch);
  if (status.ok()) {
    const std::lock_guard lock(index_mutex_);
    for (const v1::Alert* alert : changed) Index(*alert);
    changed_.notify_all();
  }
  if (listener_ != nullptr) listener_->Written(status.ok());
  return status;
}

absl::Status AlertBook::Apply(const v1::Resident* resident,
                              std::span<const alerting::EpisodeStep> steps, Batch batch) {
  const std::lock_guard lock(write_mutex_);
  const absl::Time now = clock_.Now();
  uint64_t last_number = last_number_;
  std::vector<Draft> drafts;
  for (const alerting::EpisodeStep& step : steps) {
    auto draft = std::ranges::find_if(drafts, [&](auto& d) { return d.alert.id() == step.alert; });
    if (draft == drafts.end()) {
      draft = drafts.emplace(drafts.end());
      if (step.kind != v1::ALERT_ENTRY_KIND_RAISED) {
        ASSIGN_OR_RETURN(draft->alert, Get(step.alert));
        draft->known_entries = draft->alert.history_size();
      } else {
        draft->alert.set_id(std::to_string(++last_number));
        if (resident != nullptr) {
          draft->alert.set_resident(resident->id());
          draft->alert.set_caveat(CaveatAt(*resident, now));
        }
      }
    }
    alerting::TakeStep(step, now, draft->alert);
  }
  return Commit(drafts, batch);
}

absl::Status AlertBook::EndEpisodes(const v1::Resident& resident, v1::AlertCategory category,
                                    const std::string& reason) {
  ASSIGN_OR_RETURN(const auto lasting, Episodes(resident.id(), absl::InfiniteFuture()));
  std::vector<alerting::EpisodeStep> steps;
  for (const v1::Alert& alert : lasting) {
    if (category == v1::ALERT_CATEGORY_UNSPECIFIED || category == alert.category()) {
      steps.push_back({v1::ALERT_ENTRY_KIND_ENDED, alert.id(), {.summary = reason}});
    }
  }
  return Apply(&resident, steps);
}

absl::StatusOr<v1::Alert> AlertBook::Edit(std::string_view id,
                                          const std::function<absl::Status(v1::Alert&)>& edit) {
  const std::lock_guard lock(write_mutex_);
  Draft draft;
  ASSIGN_OR_RETURN(draft.alert, Get(id));
  draft.known_entries = draft.alert.history_size();
  RETURN_IF_ERROR(edit(draft.alert));
  Batch batch;
  RETURN_IF_ERROR(Commit({&draft, 1}, batch));
  return std::move(draft.alert);
}

absl::StatusOr<int> AlertBook::Erase(const std::string& resident, Batch& batch) {
  const std::lock_guard lock(write_mutex_);
  ASSIGN_OR_RETURN(std::vector<v1::Alert> of_fleet, Episodes("", absl::InfinitePast()));
  for (v1::Alert& alert : of_fleet) {
    const auto home = std::ranges::find(*alert.mutable_homes(), resident);
    if (home == alert.homes().end()) continue;
    alert.mutable_homes()->erase(home);
    batch.Put(Key(Table::kAlert).Add(std::stoull(alert.id())), alert);
  }
  return Delete([&](const Brief& brief) { return brief.resident == resident; }, batch);
}

absl::Status AlertBook::DeleteEnded(absl::Time before, Batch& batch) {
  const std::lock_guard lock(write_mutex_);
  return Delete([&](const Brief& brief) { return brief.ended_at < before; }, batch).status();
}

absl::StatusOr<int> AlertBook::Delete(const std::function<bool(const Brief&)>& chosen,
                                      Batch& batch) {
  std::vector<std::string> ids;
  for (const auto& [number, brief] : briefs_) {
    if (!chosen(brief)) continue;
    ids.push_back(std::to_string(number));
    batch.Delete(Key(Table::kAlert).Add(number));
  }
  v1::Alert highest;
  highest.set_id(std::to_string(last_number_));
  highest.set_etag(std::to_string(last_revision_));
  batch.Put(HighestAlertKey(), highest);
  absl::Status status =
      listener_ != nullptr ? listener_->StageRemoval(ids, batch) : absl::OkStatus();
  if (status.ok()) status = store_.Write(batch);
  if (status.ok()) {
    const std::lock_guard lock(index_mutex_);
    for (const std::string& id : ids) {
      const auto node = briefs_.extract(std::stoull(id));
      const Brief& brief = node.mapped();
      by_revision_.erase(brief.revision);
      current_.erase(brief.number);
      snoozed_.erase({brief.snoozed_until, brief.number});
      std::erase(by_resident_[brief.resident], &brief);
      if (by_resident_[brief.resident].empty()) by_resident_.erase(brief.resident);
    }
  }
  if (listener_ != nullptr) listener_->Written(status.ok());
  RETURN_IF_ERROR(status);
  return static_cast<int>(ids.size());
}

absl::StatusOr<v1::Alert> AlertBook::Get(std::string_view id) const {
  v1::Alert alert;
  if (uint64_t number = 0; absl::SimpleAtoi({id.data(), id.size()}, &number)) {
    ASSIGN_OR_RETURN(const bool found, store_.Get(Key(Table::kAlert).Add(number), alert));
    if (found) return alert;
  }
  return UnknownAlert(id);
}

absl::Status AlertBook::AddDeliveries(v1::Alert& alert) const {
  return listener_ == nullptr ? absl::OkStatus() : listener_->Describe(alert);
}

uint64_t AlertBook::VisitBriefs(const std::function<bool(const Brief&)>& visit) const {
  const std::lock_guard lock(index_mutex_);
  for (auto it = briefs_.rbegin(); it != briefs_.rend() && visit(it->second);) ++it;
  return last_revision_;
}

void AlertBook::VisitCurrent(const std::function<void(const Brief&)>& visit) const {
  const std::lock_guard lock(index_mutex_);
  for (const auto& [number, brief] : current_) visit(*brief);
}

absl::StatusOr<std::vector<v1::Alert>> AlertBook::Episodes(std::string_view resident,
                                                           absl::Time time) const {
  std::vector<uint64_t> numbers;
  {
    const std::lock_guard lock(index_mutex_);
    if (const auto found = by_resident_.find(resident); found != by_resident_.end()) {
      for (const Brief* brief : found->second) {
        if (brief->ended_at >= time) numbers.push_back(brief->number);
      }
    }
  }
  std::vector<v1::Alert> alerts;
  for (const uint64_t number : numbers) {
    absl::StatusOr<v1::Alert> alert = Get(std::to_string(number));
    if (absl::IsNotFound(alert.status())) continue;  // Just deleted.
    ASSIGN_OR_RETURN(alerts.emplace_back(), std::move(alert));
  }
  return alerts;
}

std::vector<uint64_t> AlertBook::SnoozedUntil(absl::Time time) const {
  const std::lock_guard lock(index_mutex_);
  std::vector<uint64_t> numbers;
  for (auto it = snoozed_.begin(); it != snoozed_.end() && it->first <= time; ++it) {
    numbers.push_back(it->second);
  }
  return numbers;
}

uint64_t AlertBook::revision() const {
  const std::lock_guard lock(index_mutex_);
  return last_revision_;
}

std::vector<AlertBook::Brief> AlertBook::ChangedAfter(uint64_t revision, size_t limit,
                                                      absl::Duration patience) const {
  std::unique_lock lock(index_mutex_);
  if (patience > absl::ZeroDuration()) {
    changed_.wait_for(lock, absl::ToChronoMilliseconds(patience),
                      [&] { return last_revision_ > revision; });
  }
  std::vector<Brief> briefs;
  for (auto it = by_revision_.upper_bound(revision);
       it != by_revision_.end() && briefs.size() < limit; ++it) {
    briefs.push_back(*it->second);
  }
  return briefs;
}

}  // namespace hearth::server
