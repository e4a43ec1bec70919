#include "alerting/routing/message_plan.h"

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "alerting/routing/routing.h"
#include "base/clock_times.h"
#include "base/enums.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// Whether, before `entry`, news once went unanswered for long enough to reach the second contact.
bool HasEscalated(const Route& route, const v1::Alert& alert, int entry) {
  absl::Time due = absl::InfiniteFuture();
  for (int i = 0; i <= entry; ++i) {
    const v1::AlertEntry& then = alert.history(i);
    const absl::Time time = FromProto(then.time());
    if (time >= due) return true;
    if (IsNews(then.kind())) due = std::min(due, time + route.escalate_after);
    if (Answers(then.kind())) due = absl::InfiniteFuture();
  }
  return false;
}

void PlanRoute(const DeliveryConfig& config, const Route& route, const Case& about, int entry,
               MessagePlan& plan) {
  const v1::AlertEntryKind kind = about.alert.history(entry).kind();
  const absl::Time time = FromProto(about.alert.history(entry).time());
  const std::string reason = EnumWord(v1::AlertEntryKind_descriptor(), kind);
  const bool pressing = IsPressing(about.alert);
  const std::optional<absl::Duration> digest = pressing ? std::nullopt : route.digest;
  const absl::Time due =
      digest ? NextOnTheClock(*digest, time, ZoneOf(route, about)) : QuietUntil(route, about, time);

  const auto tell = [&](const Names& names, std::string_view why, absl::Time when) {
    for (const std::string& name : names) {
      const Recipient& to = config.recipients.at(name);
      if ((to.IsPerson() && !IsForPeople(about.alert, entry)) || IsBarred(route, name, about))
        continue;
      plan.Add(name, NameOf(to.channel), digest && to.IsPerson() ? kDigest : why, when);
    }
  };
  tell(route.to, reason, due);
  if (IsNews(kind) && WasRefusedOn(route, about, entry)) {
    tell(route.escalate_to, kEscalated, due);
  } else if (IsNews(kind)) {
    if (pressing) tell(route.escalate_to, kEscalated, time + route.escalate_after);
  } else if (WasRefusedOn(route, about) || (pressing && HasEscalated(route, about.alert, entry))) {
    tell(route.escalate_to, reason, due);
  } else {
    // The history's times miss these if the clock was wrong.
    Names called_on = route.escalate_to;
    std::erase_if(called_on, [&](const auto& name) { return !about.called_on.contains(name); });
    tell(called_on, reason, due);
  }
}

// Nobody is rung to hear that all is over, unless only a call can have reached them.
void PlanStandDown(const Case& about, int entry, MessagePlan& plan) {
  int since = entry - 1;
  while (since >= 0 && !IsStandDown(about.alert, since)) --since;
  const auto is_call = [](const Alarmed& each) {
    return each.way.channel() == NameOf(Channel::kVoice);
  };
  std::vector<Alarmed> alarmed = about.alarmed;
  std::erase_if(alarmed,
                [&](const Alarmed& each) { return each.entry <= since || each.entry > entry; });
  Names written_to;
  for (const Alarmed& each : alarmed) {
    if (!is_call(each)) written_to.insert(each.name);
  }
  const v1::AlertEntry& what = about.alert.history(entry);
  for (const Alarmed& each : alarmed) {
    if (is_call(each) && written_to.contains(each.name)) continue;
    plan.Add(each.name, each.way, EnumWord(v1::AlertEntryKind_descriptor(), what.kind()),
             FromProto(what.time()));
  }
}

}  // namespace

void MessagePlan::Add(const std::string& recipient, const std::string& channel,
                      std::string_view reason, absl::Time due) {
  v1::OutboxMessage& message = Place(recipient, recipient, reason, due);
  message.mutable_delivery()->set_channel(channel);
}

void MessagePlan::Add(const std::string& name, const v1::Address& way, std::string_view reason,
                      absl::Time due) {
  v1::OutboxMessage& message =
      Place(fmt::format("{}\n{}\n{}", name, way.channel(), way.address()), name, reason, due);
  message.mutable_delivery()->set_channel(way.channel());
  Names teams(way.teams().begin(), way.teams().end());
  teams.insert(message.to().teams().begin(), message.to().teams().end());
  *message.mutable_to() = way;
  message.mutable_to()->mutable_teams()->Assign(teams.begin(), teams.end());
}

v1::OutboxMessage& MessagePlan::Place(const std::string& destination, const std::string& name,
                                      std::string_view reason, absl::Time due) {
  // With the time of raising, ids differ between stores whose alerts have the same number.
  const std::string id =
      MessageId(fmt::format("{}/{}/{}/{}/{}/{}", alert_.id(), alert_.resident(),
                            absl::ToUnixNanos(FromProto(alert_.raised_at())),
                            step_ > 0 ? fmt::format("step {}", step_) : std::to_string(entry_),
                            reason == kEscalated, destination));
  const auto [found, is_new] = messages_.try_emplace(id);
  v1::OutboxMessage& message = found->second;
  if (!is_new && FromProto(message.due_time()) <= due) return message;
  message.set_alert(alert_.id());
  message.set_entry(entry_);
  message.set_round(round_);
  message.set_pressing(IsPressing(alert_));
  *message.mutable_due_time() = ToProto(due);
  v1::Delivery& delivery = *message.mutable_delivery();
  delivery.set_id(id);
  delivery.set_recipient(name);
  delivery.set_reason(std::string(reason));
  delivery.set_step(step_);
  if (reason == kUnrouted) {
    delivery.set_state(v1::DELIVERY_STATE_CANCELLED);
    v1::DeliveryAttempt& attempt = *delivery.add_attempts();
    *attempt.mutable_time() = message.due_time();
    attempt.set_error("no route matched this alert, so nobody was told");
  } else {
    delivery.set_state(v1::DELIVERY_STATE_WAITING);
    *delivery.mutable_next_attempt_time() = message.due_time();
  }
  return message;
}

std::vector<v1::OutboxMessage> MessagePlan::Take() {
  std::vector<v1::OutboxMessage> list;
  list.reserve(messages_.size());
  for (auto& [id, message] : messages_) list.push_back(std::move(message));
  return list;
}

std::vector<v1::OutboxMessage> PlanMessages(const DeliveryConfig& config, const Case& about,
                                            int entry) {
  const v1::AlertEntry& what = about.alert.history(entry);
  if (!IsNews(what.kind()) && !Answers(what.kind())) return {};
  MessagePlan plan(about.alert, entry);
  for (const Route* route : RoutesOf(config, about)) PlanRoute(config, *route, about, entry, plan);
  if (IsStandDown(about.alert, entry)) PlanStandDown(about, entry, plan);
  if (IsNews(what.kind()) && !IsRouted(config, about)) {
    plan.Add("", std::string(), kUnrouted, FromProto(what.time()));
  }
  return plan.Take();
}

std::string MessageId(std::string_view identity) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(identity.data()),
                     identity.size());
  constexpr int kIdBytes = 12;
  return fmt::format("msg_{:02x}", fmt::join(hash.begin(), hash.begin() + kIdBytes, ""));
}

}  // namespace hearth::alerting
