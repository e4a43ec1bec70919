#include "alerting/routing/case.h"

#include <algorithm>

#include "alerting/episodes/alarm_kinds.h"

namespace hearth::alerting {
namespace {

// Someone has dealt with the alert, so news that is still unsent is not needed.
bool Settles(v1::AlertEntryKind kind) {
  return kind == v1::ALERT_ENTRY_KIND_SNOOZED || kind == v1::ALERT_ENTRY_KIND_CLOSED ||
         kind == v1::ALERT_ENTRY_KIND_ACCEPTED;
}

// Closing an alarm ends it in the same moment, and the end says more.
bool Finishes(const v1::Alert& alert, int entry) {
  const v1::AlertEntry& what = alert.history(entry);
  if (what.kind() != v1::ALERT_ENTRY_KIND_CLOSED) return what.kind() == v1::ALERT_ENTRY_KIND_ENDED;
  return !IsAlarmKind(alert.kind());
}

}  // namespace

Names Case::Teams() const {
  Names teams;
  for (const auto& home : homes) teams.insert(home->resident.team());
  return teams;
}

bool Case::IsTakenForItsTeams() const { return IsTakenFor(Teams(), alert); }

void Case::Note(const v1::OutboxMessage& message) {
  const v1::Delivery& delivery = message.delivery();
  if (message.entry() >= alert.history_size()) return;
  if (delivery.step() > 0) {
    // A call that was missed alarms too.
    const bool is_lost = delivery.state() == v1::DELIVERY_STATE_REFUSED ||
                         (delivery.state() == v1::DELIVERY_STATE_NOT_REACHED &&
                          delivery.channel() != NameOf(Channel::kVoice));
    if (message.has_to() && !is_lost)
      alarmed.push_back({message.entry(), delivery.recipient(), message.to()});
  } else if (delivery.reason() == kEscalated) {
    if (!delivery.attempts().empty() && !message.withdrawn())
      called_on.insert(delivery.recipient());
  } else if (message.refused() && IsNews(alert.history(message.entry()).kind())) {
    refusals[message.entry()].insert(delivery.recipient());
  }
}

int LatestNews(const v1::Alert& alert) {
  int entry = alert.history_size() - 1;
  while (entry > 0 && !IsNews(alert.history(entry).kind())) --entry;
  return entry;
}

bool Answers(v1::AlertEntryKind kind) {
  return Settles(kind) || kind == v1::ALERT_ENTRY_KIND_ACKNOWLEDGED ||
         kind == v1::ALERT_ENTRY_KIND_ENDED;
}

bool IsStandDown(const v1::Alert& alert, int entry) {
  if (!IsPressing(alert) || !Finishes(alert, entry)) return false;
  for (int before = entry - 1; before >= 0 && !IsNews(alert.history(before).kind()); --before) {
    if (Finishes(alert, before)) return false;
  }
  return true;
}

bool IsForPeople(const v1::Alert& alert, int entry) {
  return IsNews(alert.history(entry).kind()) || IsStandDown(alert, entry);
}

bool NeedsAttention(const v1::Alert& alert) {
  return !alert.has_ended_at() &&
         (alert.state() == v1::ALERT_STATE_OPEN || alert.state() == v1::ALERT_STATE_ACKNOWLEDGED);
}

bool CanBeTakenBy(const v1::OutboxMessage& message, const v1::Alert& alert) {
  return IsPressing(alert) && alert.state() == v1::ALERT_STATE_OPEN &&
         message.entry() < alert.history_size() &&
         std::none_of(
             alert.history().begin() + message.entry(), alert.history().end(),
             [](const v1::AlertEntry& entry) { return Answers(entry.kind()); });
}

bool IsOvertaken(const v1::OutboxMessage& message, const v1::Alert& alert) {
  const v1::Delivery& delivery = message.delivery();
  const bool escalated = delivery.reason() == kEscalated || delivery.step() > 0;
  const bool to_person =
      ReachesPerson(ChannelNamed(delivery.channel()).value_or(Channel::kWebhook));
  if (!escalated && to_person && IsStandDown(alert, message.entry())) {
    return LatestNews(alert) > message.entry();
  }
  if (!escalated && !(to_person && IsNews(alert.history(message.entry()).kind()))) return false;
  for (int i = message.entry() + 1; i < alert.history_size(); ++i) {
    const v1::AlertEntryKind kind = alert.history(i).kind();
    // A later message to a person says all that this one would have.
    if (escalated ? Answers(kind) : Settles(kind) || IsForPeople(alert, i)) return true;
  }
  return false;
}

bool IsBarredByEndOfMonitoring(const v1::OutboxMessage& message, const Recipient& to,
                               const Case& about) {
  const bool has_ended = !about.alert.resident().empty() && !about.homes.empty() &&
                         about.homes[0]->resident.monitoring() == v1::MONITORING_ENDED;
  return has_ended && to.IsPerson() &&
         (to.audience != Audience::kCarer || IsNews(about.alert.history(message.entry()).kind()));
}

}  // namespace hearth::alerting
