#include "alerting/routing/routing.h"

#include <algorithm>

#include "base/clock_times.h"

namespace hearth::alerting {
namespace {

bool Covers(const Route& route, const v1::Resident& resident) {
  return route.CoversEveryone() || route.teams.contains(resident.team()) ||
         route.residents.contains(resident.id());
}

bool TakesCategory(const Route& route, v1::AlertCategory category) {
  return route.categories.empty() || route.categories.contains(category);
}

bool Overlap(const Names& a, const Names& b) {
  if (a.size() > b.size()) return Overlap(b, a);
  return std::ranges::any_of(a, [&](const std::string& name) { return b.contains(name); });
}

bool MayHearOf(const v1::Resident& resident, std::string_view recipient, const Case& about) {
  const auto barred = about.barred.find(recipient);
  return barred == about.barred.end() || !barred->second.contains(resident.id());
}

}  // namespace

std::vector<const Route*> RoutesOf(const DeliveryConfig& config, const Case& about) {
  const Names teams = about.Teams();
  Names residents;
  for (const auto& home : about.homes) residents.insert(home->resident.id());
  std::vector<const Route*> routes;
  for (const auto& [name, route] : config.routes) {
    if (TakesCategory(route, about.alert.category()) &&
        about.alert.severity() >= route.min_severity &&
        (route.CoversEveryone() || Overlap(route.teams, teams) ||
         Overlap(route.residents, residents))) {
      routes.push_back(&route);
    }
  }
  return routes;
}

bool IsBarred(const Route& route, std::string_view recipient, const Case& about) {
  return about.barred.contains(recipient) &&
         std::ranges::none_of(about.homes, [&](const auto& home) {
           return Covers(route, home->resident) && MayHearOf(home->resident, recipient, about);
         });
}

bool WasRefusedOn(const Route& route, const Case& about, std::optional<int> entry) {
  return std::ranges::any_of(about.refusals, [&](const auto& refusal) {
    return entry.value_or(refusal.first) == refusal.first && Overlap(route.to, refusal.second);
  });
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

std::optional<Share> ShareOf(const DeliveryConfig& config, std::string_view recipient,
                             const Case& about, absl::Time now) {
  std::vector<const Route*> routes = RoutesOf(config, about);
  std::erase_if(routes, [&](const Route* route) {
    const bool leads_there =
        route->to.contains(recipient) || (route->escalate_to.contains(recipient) &&
                                          (IsPressing(about.alert) || WasRefusedOn(*route, about)));
    return !leads_there || IsBarred(*route, recipient, about);
  });
  if (routes.empty()) return std::nullopt;

  Share share{.about = {.alert = about.alert, .refusals = about.refusals},
              .quiet_until = absl::InfiniteFuture()};
  for (const Route* route : routes) {
    share.quiet_until = std::min(share.quiet_until, QuietUntil(*route, about, now));
  }
  for (const auto& home : about.homes) {
    const auto covers = [&](const Route* route) { return Covers(*route, home->resident); };
    if (MayHearOf(home->resident, recipient, about) && std::ranges::any_of(routes, covers)) {
      share.about.homes.push_back(home);
    }
  }
  share.whole =
      !about.alert.resident().empty() || std::ranges::any_of(routes, &Route::CoversEveryone);
  return share;
}

std::optional<Share> ShareOf(const DeliveryConfig& config, const v1::OutboxMessage& message,
                             const Case& about, absl::Time now) {
  if (!message.has_to()) return ShareOf(config, message.delivery().recipient(), about, now);
  const Names teams(message.to().teams().begin(), message.to().teams().end());
  Share share{.about = {.alert = about.alert, .homes = about.homes}, .quiet_until = now};
  if (about.alert.resident().empty()) {
    share.whole = std::erase_if(share.about.homes, [&](const auto& home) {
                    return !teams.contains(home->resident.team());
                  }) == 0;
  }
  return share;
}

bool IsRouted(const DeliveryConfig& config, const Case& about) {
  return !about.ladders.empty() ||
         std::ranges::any_of(RoutesOf(config, about), [&](const Route* route) {
           return std::ranges::any_of(route->to,
                                      [&](auto& name) { return !IsBarred(*route, name, about); });
         });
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

}  // namespace hearth::alerting
