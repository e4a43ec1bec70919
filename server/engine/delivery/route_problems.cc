#include "server/engine/delivery/route_problems.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "alerting/routing/routing.h"

namespace hearth::server {
namespace {

// The first few, and a count of the rest.
std::string ShortList(const std::vector<std::string>& items, size_t most) {
  const size_t named = std::min(items.size(), most);
  return fmt::format("{}{}", fmt::join(std::span(items).first(named), ", "),
                     named < items.size() ? fmt::format(" and {} more", items.size() - named) : "");
}

constexpr size_t kMostUnroutedNamed = 5;
// Nothing else shows these.
constexpr size_t kMostRoutesNamed = 20;

void AddUnknownNames(const alerting::DeliveryConfig& config, const std::vector<HomePtr>& homes,
                     v1::DeliveryHealth& health) {
  alerting::Names ids;
  alerting::Names teams;
  for (const HomePtr& home : homes) {
    ids.insert(home->resident.id());
    teams.insert(home->resident.team());
  }
  std::vector<std::string> unknown;
  for (const auto& [name, route] : config.routes) {
    const size_t before = unknown.size();
    for (const std::string& id : route.residents) {
      if (!ids.contains(id)) unknown.push_back(fmt::format("resident {} (route \"{}\")", id, name));
    }
    for (const std::string& team : route.teams) {
      if (!teams.contains(team))
        unknown.push_back(fmt::format("team {} (route \"{}\")", team, name));
    }
    if (unknown.size() > before) {
      health.set_routes_with_unknown_names(health.routes_with_unknown_names() + 1);
    }
  }
  if (unknown.empty()) return;
  health.add_problems(fmt::format("The routes name residents or teams that do not exist: {}.",
                                  ShortList(unknown, kMostRoutesNamed)));
}

void AddUnconfirmed(const alerting::DeliveryConfig& config, const Residents& residents,
                    const FamilyTies& ties, v1::DeliveryHealth& health) {
  size_t count = 0;
  for (const auto& [name, route] : config.routes) {
    for (const std::string& id : route.residents) {
      alerting::Names barred = ties.BarredFrom(id);
      std::erase_if(barred, [&on = route](const std::string& recipient) {
        return !on.to.contains(recipient) && !on.escalate_to.contains(recipient);
      });
      if (barred.empty() || !residents.Find(id).ok() || ++count > kMostRoutesNamed) continue;
      health.add_problems(fmt::format(
          "Nothing about {0} is sent to \"{1}\", whose route was for someone who has been erased. "
          "If it is meant for {0} now, run `hearth routes confirm {2} {0}`; if not, change the "
          "config file.",
          id, fmt::join(barred, "\", \""), name));
    }
  }
  if (count > kMostRoutesNamed) {
    health.add_problems(fmt::format("{} routes need confirming in all.", count));
  }
}

void AddUnreachableStaff(const alerting::DeliveryConfig& config, const alerting::Staffing& staffing,
                         v1::DeliveryHealth& health) {
  std::vector<std::string> names;
  for (const auto& [name, member] : staffing.staff) {
    const bool has_address = !(member.mobile() + member.email() + member.ntfy_topic()).empty();
    if (has_address && alerting::WaysTo(config, member).empty()) names.push_back(name);
  }
  if (names.empty()) return;
  health.add_problems(fmt::format(
      "Urgent alerts cannot reach {}. The config file needs [twilio] for a mobile, [smtp] for an "
      "email address, and [ntfy] for a topic.",
      ShortList(names, kMostRoutesNamed)));
}

}  // namespace

void AddRouteProblems(const alerting::DeliveryConfig& config, const Residents& residents,
                      const alerting::Staffing& staffing, absl::Time now, const FamilyTies& ties,
                      v1::DeliveryHealth& health) {
  const std::vector<HomePtr> homes = residents.List();
  std::map<std::string, bool> has_ladder;  // By team.
  std::vector<HomePtr> unstaffed;
  for (const HomePtr& home : homes) {
    const auto [team, is_new] = has_ladder.try_emplace(home->resident.team());
    if (is_new) team->second = !alerting::LadderOf(config, staffing, team->first, {}, now).empty();
    if (!team->second) unstaffed.push_back(home);
  }
  const std::vector<std::string> unrouted =
      alerting::UnroutedResidents(config, {unstaffed.begin(), unstaffed.end()});
  health.set_routes(static_cast<int>(config.routes.size()));
  health.set_unrouted_residents(static_cast<int>(unrouted.size()));
  health.set_reaches_staff(unstaffed.size() < homes.size());
  if (config.routes.empty()) {
    health.add_problems(fmt::format(
        "No route is set up, so nobody is told about alerts{}. Give `hearth serve` a --config file "
        "with one.",
        health.reaches_staff() ? " that are not urgent" : ""));
  }
  AddUnreachableStaff(config, staffing, health);
  if (config.routes.empty() && !health.reaches_staff()) return;
  if (health.unrouted_alerts() > 0 && !config.routes.empty()) {
    health.add_problems(fmt::format("No route matches {} of the open alerts, so nobody was told.",
                                    health.unrouted_alerts()));
  }
  if (!unrouted.empty()) {
    health.add_problems(fmt::format("No route takes safety alerts about {}.",
                                    ShortList(unrouted, kMostUnroutedNamed)));
  }
  AddUnconfirmed(config, residents, ties, health);
  AddUnknownNames(config, homes, health);
}

}  // namespace hearth::server
