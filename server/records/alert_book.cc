#include "server/records/alert_book.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "alerting/episodes/alarm_kinds.h"
#include "alerting/episodes/casework.h"
#include "alerting/routing/routing.h"
#include "alerting/wording/phrases.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/stored_messages.h"
#include "server/storage/roster.h"

namespace hearth::server {
namespace {

// Holds an Alert with only the highest id and etag at the last deletion.
Key HighestAlertKey() { return Key(Table::kMark).Add("alerts"); }

}  // namespace

absl::Status UnknownAlert(std::string_view id) {
  return absl::NotFoundError(fmt::format("unknown alert \"{:.200}\"", id));
}

absl::Status AlertBook::Load() {
  v1::Alert highest;
  ASSIGN_OR_RETURN(const bool found, store_.Get(HighestAlertKey(), highest));
  if (found) {
    const absl::MutexLock lock(&mutex_);
    last_number_ = std::stoull(highest.id());
    last_revision_ = std::stoull(highest.etag());
  }
  const absl::Status status = store_.Scan(
      {Key(Table::kAlert)}, [&](std::string_view, std::string_view value) -> absl::StatusOr<bool> {
        v1::Alert alert;
        RETURN_IF_ERROR(ParseStored(value, alert));
        NoteWritten(alert);
        return true;
      });
  return absl::IsDataLoss(status) ? LoadByRoster() : status;
}

absl::Status AlertBook::LoadByRoster() {
  const auto each = [&](std::string_view key, std::string_view resident) -> absl::StatusOr<bool> {
    const uint64_t number = Key::LastNumber(key);
    const absl::StatusOr<v1::Alert> alert = Get(std::to_string(number));
    if (absl::IsDataLoss(alert.status())) {
      with_damage_.emplace(resident);
      const absl::MutexLock lock(&mutex_);
      last_number_ = std::max(last_number_, number);
    } else {
      RETURN_IF_ERROR(alert.status());
      NoteWritten(*alert);
    }
    return true;
  };
  return store_.Scan({RosterOfAlerts()}, each);
}

void AlertBook::NoteWritten(const v1::Alert& alert) {
  const absl::MutexLock lock(&mutex_);
  const uint64_t number = std::stoull(alert.id());
  const auto [place, is_new] = briefs_.try_emplace(number);
  Brief& brief = place->second;
  if (is_new) by_resident_[alert.resident()].push_back(&brief);
  by_revision_.erase(brief.revision);
  snoozed_.erase({brief.snoozed_until, number});
  const alerting::Response response = alerting::ResponseTo(alert);
  brief = {.number = number,
           .revision = std::stoull(alert.etag()),
           .resident = alert.resident(),
           .kind = alert.kind(),
           .detector = alert.evidence().empty() ? alert.kind() : alert.evidence(0).detector(),
           .is_alarm = alerting::IsAlarmKind(alert.kind()),
           .category = alert.category(),
           .severity = alert.severity(),
           .state = alert.state(),
           .outcome = alert.outcome(),
           .outcome_reason = alert.outcome_reason(),
           .raised_at = FromProto(alert.raised_at()),
           .acknowledged_at = response.acknowledged_at,
           .closed_at = response.closed_at,
           .ended_at = alert.has_ended_at() ? FromProto(alert.ended_at()) : absl::InfiniteFuture(),
           .snoozed_until = FromProto(alert.snoozed_until()),
           .holder = alerting::WhoHas(alert),
           .changed_at = FromProto(alert.history().empty() ? alert.raised_at()
                                                           : alert.history().rbegin()->time())};
  by_revision_[brief.revision] = &brief;
  last_number_ = std::max(last_number_, number);
  last_revision_ = std::max(last_revision_, brief.revision);
  if (brief.state == v1::ALERT_STATE_SNOOZED) snoozed_.emplace(brief.snoozed_until, number);
  if (alert.has_ended_at()) {
    current_.erase(number);
  } else {
    current_[number] = &brief;
  }
  std::exchange(change_, {}).set_value();
  next_change_ = change_.get_future();
}

void AlertBook::Stage(const v1::Alert& alert, Batch& batch) {
  const uint64_t number = std::stoull(alert.id());
  batch.Put(Key(Table::kAlert).Add(number), alert);
  batch.Put(RosterOfAlerts().Add(number), alert.resident());
}

std::set<std::string> AlertBook::StageDeletion(const std::function<bool(const Brief&)>& chosen,
                                               Batch& batch) const {
  StageHighest(0, batch);
  const absl::MutexLock lock(&mutex_);
  std::set<std::string> ids;
  for (const auto& [number, brief] : briefs_) {
    if (!chosen(brief)) continue;
    ids.insert(std::to_string(number));
    batch.Delete(Key(Table::kAlert).Add(number));
    batch.Delete(RosterOfAlerts().Add(number));
  }
  return ids;
}

void AlertBook::StageHighest(uint64_t more, Batch& batch) const {
  const absl::MutexLock lock(&mutex_);
  v1::Alert highest;
  highest.set_id(std::to_string(last_number_ + more));
  highest.set_etag(std::to_string(last_revision_ + more));
  batch.Put(HighestAlertKey(), highest);
}

void AlertBook::NoteDeleted(const std::set<std::string>& ids) {
  const absl::MutexLock lock(&mutex_);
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

absl::StatusOr<v1::Alert> AlertBook::Get(std::string_view id) const {
  v1::Alert alert;
  if (uint64_t number = 0; absl::SimpleAtoi({id.data(), id.size()}, &number)) {
    ASSIGN_OR_RETURN(const bool found, store_.Get(Key(Table::kAlert).Add(number), alert));
    alerting::BringUpToDate(clock_.Now(), alert);
    if (found) return alert;
  }
  return UnknownAlert(id);
}

absl::Status AlertBook::AddDeliveries(v1::Alert& alert) const {
  ASSIGN_OR_RETURN(const auto messages, MessagesAbout(store_, alert.id()));
  // A fleet alert may go to thousands. With 20 errors each, this many fit in a response.
  constexpr size_t kMostDescribed = 400;
  alert.clear_deliveries();
  for (size_t i = messages.size() - std::min(messages.size(), kMostDescribed); i < messages.size();
       ++i) {
    const v1::OutboxMessage& message = messages[i];
    if (message.entry() >= alert.history_size()) break;
    v1::Delivery& delivery = *alert.add_deliveries() = message.delivery();
    // The sending thread may not have seen the latest action yet.
    if (IsUnsent(message) && alerting::IsOvertaken(message, alert)) {
      delivery.set_state(v1::DELIVERY_STATE_CANCELLED);
      delivery.clear_next_attempt_time();
    }
  }
  return absl::OkStatus();
}

v1::GetDetectorPrecisionResponse AlertBook::CountOutcomes(
    const std::function<bool(const Brief&)>& counts_in) const {
  std::map<std::string, v1::DetectorPrecision> detectors;
  VisitBriefs([&](const Brief& brief) {
    if (!counts_in(brief)) return true;
    v1::DetectorPrecision& counts = detectors[brief.detector];
    counts.set_raised(counts.raised() + 1);
    counts.set_real(counts.real() + (brief.outcome == v1::ALERT_OUTCOME_REAL));
    counts.set_expected(counts.expected() + (brief.outcome == v1::ALERT_OUTCOME_EXPECTED));
    counts.set_false_alarms(counts.false_alarms() +
                            (brief.outcome == v1::ALERT_OUTCOME_FALSE_ALARM));
    return true;
  });
  v1::GetDetectorPrecisionResponse response;
  for (auto& [name, counts] : detectors) {
    counts.set_detector(name);
    const double right = counts.real() + counts.expected();
    if (const double judged = right + counts.false_alarms(); judged > 0) {
      counts.set_precision(right / judged);
    }
    *response.add_detectors() = std::move(counts);
  }
  return response;
}

uint64_t AlertBook::VisitBriefs(const std::function<bool(const Brief&)>& visit) const {
  const absl::MutexLock lock(&mutex_);
  for (auto it = briefs_.rbegin(); it != briefs_.rend() && visit(it->second);) ++it;
  return last_revision_;
}

void AlertBook::VisitCurrent(const std::function<void(const Brief&)>& visit) const {
  const absl::MutexLock lock(&mutex_);
  for (const auto& [number, brief] : current_) visit(*brief);
}

absl::StatusOr<std::vector<v1::Alert>> AlertBook::Episodes(std::string_view resident,
                                                           absl::Time time,
                                                           const Wanted& wanted) const {
  std::vector<uint64_t> numbers;
  {
    const absl::MutexLock lock(&mutex_);
    if (const auto found = by_resident_.find(resident); found != by_resident_.end()) {
      for (const Brief* brief : found->second) {
        if (brief->ended_at >= time && (!wanted || wanted(*brief)))
          numbers.push_back(brief->number);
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
  const absl::MutexLock lock(&mutex_);
  std::vector<uint64_t> numbers;
  for (auto it = snoozed_.begin(); it != snoozed_.end() && it->first <= time; ++it) {
    numbers.push_back(it->second);
  }
  return numbers;
}

uint64_t AlertBook::last_number() const {
  const absl::MutexLock lock(&mutex_);
  return last_number_;
}

uint64_t AlertBook::revision() const {
  const absl::MutexLock lock(&mutex_);
  return last_revision_;
}

std::vector<AlertBook::Brief> AlertBook::ChangedAfter(uint64_t revision, size_t limit,
                                                      absl::Duration patience) const {
  std::shared_future<void> change;
  {
    const absl::ReaderMutexLock lock(&mutex_);
    if (last_revision_ <= revision) change = next_change_;
  }
  if (change.valid() &&
      change.wait_for(absl::ToChronoMilliseconds(patience)) == std::future_status::timeout) {
    return {};
  }
  const absl::ReaderMutexLock lock(&mutex_);
  std::vector<Brief> briefs;
  for (auto it = by_revision_.upper_bound(revision);
       it != by_revision_.end() && briefs.size() < limit; ++it) {
    briefs.push_back(*it->second);
  }
  return briefs;
}

}  // namespace hearth::server
