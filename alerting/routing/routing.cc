#include "alerting/routing/routing.h"

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/clock_times.h"
#include "base/enums.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

bool Covers(const Route& route, const v1::Resident& resident) {
  return route.CoversEveryone() || route.teams.contains(resident.team()) ||
         route.residents.contains(resident.id());
}

bool TakesCategory(const Route& route, v1::AlertCategory category) {
  return route.categories.empty() || route.categories.contains(category);
}

// Picks out the routes that match a case.
class RouteMatcher {
 public:
  explicit RouteMatcher(const Case& about) : alert_(about.alert) {
    for (const auto& home : about.homes) {
      teams_.insert(home->resident.team());
      residents_.insert(home->resident.id());
    }
  }

  bool operator()(const Route& route) const {
    return TakesCategory(route, alert_.category()) && alert_.severity() >= route.min_severity &&
           (route.CoversEveryone() || Overlap(route.teams, teams_) ||
            Overlap(route.residents, residents_));
  }

 private:
  static bool Overlap(const Names& a, const Names& b) {
    if (a.size() > b.size()) return Overlap(b, a);
    return std::ranges::any_of(a, [&](const std::string& name) { return b.contains(name); });
  }

  const v1::Alert& alert_;
  Names teams_;
  Names residents_;
};

// Someone has dealt with the alert, so news that is still unsent is not needed.
bool Settles(v1::AlertEntryKind kind) {
  return kind == v1::ALERT_ENTRY_KIND_SNOOZED || kind == v1::ALERT_ENTRY_KIND_CLOSED ||
         kind == v1::ALERT_ENTRY_KIND_ACCEPTED;
}

bool Answers(v1::AlertEntryKind kind) {
  return Settles(kind) || kind == v1::ALERT_ENTRY_KIND_ACKNOWLEDGED ||
         kind == v1::ALERT_ENTRY_KIND_ENDED;
}

// Whoever was asked to act at once is also told when the need has passed.
bool IsForPeople(v1::AlertEntryKind kind, const v1::Alert& alert) {
  return IsNews(kind) || (kind == v1::ALERT_ENTRY_KIND_ENDED && IsPressing(alert));
}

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

absl::TimeZone ZoneOf(const Route& route, const Case& about) {
  return route.zone.value_or(about.homes.empty() ? absl::UTCTimeZone() : about.homes[0]->zone);
}

absl::Time QuietUntil(const Route& route, const Case& about, absl::Time time) {
  if (IsPressing(about.alert) || !route.quiet_hours) return time;
  const absl::TimeZone zone = ZoneOf(route, about);
  const absl::CivilSecond local = absl::ToCivilSecond(time, zone);
  const absl::Duration clock = absl::Seconds(local - absl::CivilSecond(absl::CivilDay(local)));
  if (!route.quiet_hours->Contains(clock)) return time;
  return NextOnTheClock(route.quiet_hours->end, time, zone);
}

// One entry's messages. A recipient on several routes gets one, at the earliest of their times.
class MessagePlan {
 public:
  MessagePlan(const v1::Alert& alert, int entry) : alert_(alert), entry_(entry) {}

  void Add(const std::string& recipient, const std::string& channel, std::string_view reason,
           absl::Time due) {
    // With the time of raising, ids differ between stores whose alerts have the same number.
    const std::string id = MessageId(fmt::format(
        "{}/{}/{}/{}/{}/{}", alert_.id(), alert_.resident(),
        absl::ToUnixNanos(FromProto(alert_.raised_at())), entry_, reason == kEscalated, recipient));
    const auto [found, is_new] = messages_.try_emplace(id);
    v1::OutboxMessage& message = found->second;
    if (!is_new && FromProto(message.due_time()) <= due) return;
    message.set_alert(alert_.id());
    message.set_entry(entry_);
    message.set_pressing(IsPressing(alert_));
    *message.mutable_due_time() = ToProto(due);
    v1::Delivery& delivery = *message.mutable_delivery();
    delivery.set_id(id);
    delivery.set_recipient(recipient);
    delivery.set_channel(channel);
    delivery.set_reason(std::string(reason));
    if (reason == kUnrouted) {
      delivery.set_state(v1::DELIVERY_STATE_CANCELLED);
      v1::DeliveryAttempt& attempt = *delivery.add_attempts();
      *attempt.mutable_time() = message.due_time();
      attempt.set_error("no route matched this alert, so nobody was told");
    } else {
      delivery.set_state(v1::DELIVERY_STATE_WAITING);
      *delivery.mutable_next_attempt_time() = message.due_time();
    }
  }

  std::vector<v1::OutboxMessage> Take() {
    std::vector<v1::OutboxMessage> list;
    list.reserve(messages_.size());
    for (auto& [id, message] : messages_) list.push_back(std::move(message));
    return list;
  }

 private:
  const v1::Alert& alert_;
  int entry_;
  std::map<std::string, v1::OutboxMessage> messages_;
};

void PlanRoute(const DeliveryConfig& config, const Route& route, const Case& about, int entry,
               MessagePlan& plan) {
  const v1::AlertEntryKind kind = about.alert.history(entry).kind();
  const absl::Time time = FromProto(about.alert.history(entry).time());
  const std::string reason = EnumWord(v1::AlertEntryKind_descriptor(), kind);
  const bool pressing = IsPressing(about.alert);
  const bool in_digest = !pressing && route.digest;
  const absl::Time due = in_digest ? NextOnTheClock(*route.digest, time, ZoneOf(route, about))
                                   : QuietUntil(route, about, time);

  const auto tell = [&](const Names& names, std::string_view why, absl::Time when) {
    for (const std::string& name : names) {
      const Recipient& to = config.recipients.find(name)->second;
      if (to.IsPerson() && !IsForPeople(kind, about.alert)) continue;
      plan.Add(name, NameOf(to.channel), in_digest && to.IsPerson() ? kDigest : why, when);
    }
  };
  tell(route.to, reason, due);
  if (!pressing) return;
  if (IsNews(kind)) {
    tell(route.escalate_to, kEscalated, time + route.escalate_after);
  } else if (HasEscalated(route, about.alert, entry)) {
    tell(route.escalate_to, reason, time);
  }
}

}  // namespace

bool IsNews(v1::AlertEntryKind kind) {
  return kind == v1::ALERT_ENTRY_KIND_RAISED || kind == v1::ALERT_ENTRY_KIND_WORSENED ||
         kind == v1::ALERT_ENTRY_KIND_RETURNED;
}

int LatestNews(const v1::Alert& alert) {
  int entry = alert.history_size() - 1;
  while (entry > 0 && !IsNews(alert.history(entry).kind())) --entry;
  return entry;
}

bool NeedsAttention(const v1::Alert& alert) {
  return !alert.has_ended_at() &&
         (alert.state() == v1::ALERT_STATE_OPEN || alert.state() == v1::ALERT_STATE_ACKNOWLEDGED);
}

std::vector<v1::OutboxMessage> PlanMessages(const DeliveryConfig& config, const Case& about,
                                            int entry) {
  const v1::AlertEntry& what = about.alert.history(entry);
  if (!IsNews(what.kind()) && !Answers(what.kind())) return {};
  MessagePlan plan(about.alert, entry);
  const RouteMatcher matches(about);
  for (const auto& [name, route] : config.routes) {
    if (matches(route)) PlanRoute(config, route, about, entry, plan);
  }
  if (IsNews(what.kind()) && !IsRouted(config, about)) {
    plan.Add("", "", kUnrouted, FromProto(what.time()));
  }
  return plan.Take();
}

bool IsOvertaken(const v1::OutboxMessage& message, const v1::Alert& alert) {
  const v1::Delivery& delivery = message.delivery();
  const bool escalated = delivery.reason() == kEscalated;
  const bool to_person =
      delivery.channel() == NameOf(Channel::kEmail) || delivery.channel() == NameOf(Channel::kNtfy);
  if (!escalated && !(to_person && IsNews(alert.history(message.entry()).kind()))) return false;
  for (int i = message.entry() + 1; i < alert.history_size(); ++i) {
    const v1::AlertEntryKind kind = alert.history(i).kind();
    // A later message to a person says all that this one would have.
    if (escalated ? Answers(kind) : Settles(kind) || IsForPeople(kind, alert)) return true;
  }
  return false;
}

bool IsTactless(const v1::OutboxMessage& message, const Recipient& to, const Case& about) {
  const bool has_ended = !about.alert.resident().empty() && !about.homes.empty() &&
                         about.homes[0]->resident.monitoring() == v1::MONITORING_ENDED;
  return has_ended && to.IsPerson() &&
         (to.audience != Audience::kCarer || IsNews(about.alert.history(message.entry()).kind()));
}

std::optional<Share> ShareOf(const DeliveryConfig& config, std::string_view recipient,
                             const Case& about, absl::Time now) {
  const RouteMatcher matches(about);
  std::vector<const Route*> routes;
  for (const auto& [name, route] : config.routes) {
    const bool leads_there = route.to.contains(recipient) ||
                             (route.escalate_to.contains(recipient) && IsPressing(about.alert));
    if (leads_there && matches(route)) routes.push_back(&route);
  }
  if (routes.empty()) return std::nullopt;

  Share share{.about = {about.alert}, .quiet_until = absl::InfiniteFuture()};
  for (const Route* route : routes) {
    share.quiet_until = std::min(share.quiet_until, QuietUntil(*route, about, now));
  }
  for (const auto& home : about.homes) {
    const auto covers = [&](const Route* route) { return Covers(*route, home->resident); };
    if (std::ranges::any_of(routes, covers)) share.about.homes.push_back(home);
  }
  share.whole =
      !about.alert.resident().empty() || std::ranges::any_of(routes, &Route::CoversEveryone);
  return share;
}

bool IsRouted(const DeliveryConfig& config, const Case& about) {
  const RouteMatcher matches(about);
  return std::ranges::any_of(config.routes,
                             [&](const auto& named) { return matches(named.second); });
}

std::vector<std::string> UnroutedResidents(const DeliveryConfig& config,
                                           const std::vector<std::shared_ptr<const Home>>& homes) {
  Route all;
  for (const auto& [name, route] : config.routes) {
    if (!TakesCategory(route, v1::ALERT_CATEGORY_SAFETY)) continue;
    if (route.CoversEveryone()) return {};
    all.teams.insert(route.teams.begin(), route.teams.end());
    all.residents.insert(route.residents.begin(), route.residents.end());
  }
  std::vector<std::string> ids;
  for (const auto& home : homes) {
    const v1::Resident& resident = home->resident;
    const bool covered = !all.CoversEveryone() && Covers(all, resident);
    if (!covered && resident.monitoring() != v1::MONITORING_ENDED) ids.push_back(resident.id());
  }
  return ids;
}

std::string MessageId(std::string_view identity) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(identity.data()),
                     identity.size());
  constexpr int kIdBytes = 12;
  return fmt::format("msg_{:02x}", fmt::join(hash.begin(), hash.begin() + kIdBytes, ""));
}

}  // namespace hearth::alerting
