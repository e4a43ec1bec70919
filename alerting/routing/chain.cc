#include "alerting/routing/chain.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "alerting/routing/message_plan.h"
#include "alerting/routing/routing.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// A contact may have the name of a member of staff.
using Person = std::pair<std::string, std::string>;  // Name and audience.

// Where the chain has got to since the alert was last answered.
struct Progress {
  int last_step = 0;  // Of the alert's whole life.
  int round = 1;
  absl::Time round_start;
  // While the last step may yet reach someone: when it was taken.
  std::optional<absl::Time> step_time;
  std::set<Person> tried;
  bool has_started = false;
};

bool HasFailed(const v1::OutboxMessage& message) {
  return message.refused() || message.delivery().state() == v1::DELIVERY_STATE_CANCELLED;
}

Progress ProgressOf(const v1::Alert& alert, std::span<const v1::OutboxMessage> sent) {
  Progress progress{.round_start = FromProto(alert.history(LatestNews(alert)).time())};
  std::vector<const v1::OutboxMessage*> steps;
  for (const v1::OutboxMessage& message : sent) {
    progress.last_step = std::max(progress.last_step, message.delivery().step());
    // Worse news does not send the chain back to its start, or a pendant that is pressed again and
    // again would never get past the first person.
    if (message.delivery().step() == 0 || !CanBeTakenBy(message, alert)) continue;
    steps.push_back(&message);
    progress.round = std::max(progress.round, message.round());
  }
  std::ranges::sort(steps, {}, [](const auto* message) { return message->delivery().step(); });
  for (const v1::OutboxMessage* message : steps) {
    if (message->round() != progress.round) continue;
    const absl::Time time = FromProto(message->due_time());
    if (!std::exchange(progress.has_started, true)) progress.round_start = time;
    if (!message->has_to()) continue;
    progress.tried.emplace(message->delivery().recipient(), message->to().audience());
    if (message->delivery().step() == progress.last_step && !HasFailed(*message)) {
      progress.step_time = time;
    }
  }
  return progress;
}

// What lies well ahead was dated by a wrong clock, and is not waited for.
bool HasPassed(absl::Duration wait, absl::Time since, absl::Time now) {
  return absl::AbsDuration(now - since) >= wait;
}

// A hub may stay down for days, and reminders every few minutes would get all of them muted.
absl::Duration RoundLasts(const DeliveryConfig& config, const v1::Alert& alert, int round) {
  constexpr absl::Duration kLongestUnlessSafety = absl::Hours(2);
  const absl::Duration least = config.chain.round;
  if (alert.category() == v1::ALERT_CATEGORY_SAFETY) return least;
  return std::max(least, std::min(least * round, kLongestUnlessSafety));
}

// An alert about the fleet climbs each team's ladder at once, until someone on it takes it.
std::vector<Responder> NextToTry(const Case& about, const std::set<Person>& tried) {
  std::vector<Responder> next;
  for (const Ladder& ladder : about.ladders) {
    const size_t before = next.size();
    for (auto rung = ladder.begin(); rung != ladder.end() && next.size() == before; ++rung) {
      std::ranges::copy_if(*rung, std::back_inserter(next), [&](const Responder& each) {
        return !tried.contains({each.name, each.ways[0].audience()});
      });
    }
  }
  return next;
}

Names CarersOnRoutes(const DeliveryConfig& config, const Case& about) {
  Names carers;
  for (const Route* route : RoutesOf(config, about)) {
    for (const std::string& name : route->Recipients()) {
      const Recipient& to = config.recipients.at(name);
      if (to.IsPerson() && to.audience == Audience::kCarer &&
          (route->to.contains(name) || about.called_on.contains(name))) {
        carers.insert(name);
      }
    }
  }
  return carers;
}

void LeaveOutTeamsThatTook(Case& about) {
  const Names taken = TeamsThatTook(about.alert);
  std::erase_if(about.homes,
                [&](const auto& home) { return taken.contains(home->resident.team()); });
  // Every way on a ladder is for the same team.
  std::erase_if(about.ladders, [&](const Ladder& ladder) {
    return taken.contains(ladder[0][0].ways[0].teams(0));
  });
}

}  // namespace

std::vector<v1::OutboxMessage> PlanStep(const DeliveryConfig& config, Case about,
                                        std::span<const v1::OutboxMessage> sent, absl::Time now) {
  if (about.alert.state() != v1::ALERT_STATE_OPEN) return {};
  LeaveOutTeamsThatTook(about);
  const Progress progress = ProgressOf(about.alert, sent);
  if (progress.step_time && !HasPassed(config.chain.step, *progress.step_time, now)) return {};

  std::vector<Responder> next = NextToTry(about, progress.tried);
  const bool goes_round = next.empty();
  if (goes_round &&
      !HasPassed(RoundLasts(config, about.alert, progress.round), progress.round_start, now))
    return {};
  const int round = progress.round + (goes_round ? 1 : 0);
  const std::string_view reason = round > 1              ? kRepeated
                                  : progress.has_started ? kPassedOn
                                                         : kFirstCalled;
  MessagePlan plan(about.alert, LatestNews(about.alert), progress.last_step + 1, round);
  if (goes_round) {
    next = NextToTry(about, {});
    for (const v1::OutboxMessage& message : sent) about.Note(message);
    for (const std::string& name : CarersOnRoutes(config, about)) {
      plan.Add(name, NameOf(config.recipients.at(name).channel), reason, now);
    }
  }
  for (const Responder& each : next) {
    for (const v1::Address& way : each.ways) plan.Add(each.name, way, reason, now);
  }
  return plan.Take();
}

}  // namespace hearth::alerting
