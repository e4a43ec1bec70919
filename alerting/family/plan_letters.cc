#include "alerting/family/plan_letters.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "alerting/people/rota.h"
#include "alerting/routing/routing.h"
#include "alerting/wording/phrases.h"
#include "base/clock.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

// By then the team has seen it on Today.
constexpr absl::Duration kPlanLetterOwedFor = absl::Hours(24);

// `reader` tells it from the others about this plan.
v1::Letter PlanLetter(const DeliveryConfig& config, const Home& home, const v1::Plan& plan,
                      absl::Time now, const std::string& reader, bool may_name) {
  const char* what = plan.kind() == v1::PLAN_KIND_TRIP ? "trip" : "visit";
  v1::Letter letter;
  letter.set_resident(home.resident.id());
  letter.set_key(fmt::format("plan/{}/{}/{}", plan.contact(),
                             absl::ToUnixSeconds(FloorTo(now, absl::Hours(1))), reader));
  letter.set_type("family.plan");
  letter.set_title(fmt::format("A {} to confirm{}", what,
                               may_name ? " (" + ShownName(home.resident) + ")" : ""));
  const std::string told =
      may_name ? fmt::format("{} has told of a {} for {}, from {} to {}.", plan.author(), what,
                             ShownName(home.resident), SayTime(home, FromProto(plan.start_time())),
                             SayTime(home, FromProto(plan.end_time())))
               : fmt::format("A relative has told of a {}.", what);
  letter.set_text(
      told + " Hearth allows for it only once someone confirms it. Today lists all that wait.");
  if (!config.dashboard_url.empty()) letter.set_link(config.dashboard_url + "/#/");
  *letter.mutable_expire_time() = ToProto(now + kPlanLetterOwedFor);
  return letter;
}

// Null if every way to them would disturb them too much.
const v1::Address* QuietestWay(const Responder& person, bool is_on_duty) {
  for (const Channel channel : {Channel::kEmail, Channel::kNtfy, Channel::kSms}) {
    const auto way = std::ranges::find(person.ways, NameOf(channel), &v1::Address::channel);
    if (way != person.ways.end() && (channel != Channel::kSms || is_on_duty)) return &*way;
  }
  return nullptr;
}

}  // namespace

std::vector<v1::Letter> LettersAboutPlan(const DeliveryConfig& config, const Staffing& staffing,
                                         const std::shared_ptr<const Home>& home,
                                         const v1::Plan& plan, absl::Time now) {
  std::vector<v1::Letter> letters;
  Names addresses;
  const v1::Team* const team = staffing.Team(home->resident.team());
  const std::vector<std::string> on_duty = team ? OnDuty(*team, now) : std::vector<std::string>();
  for (const Rung& rung : LadderOf(config, staffing, home->resident.team(), {}, now)) {
    for (const Responder& person : rung) {
      const v1::Address* way = QuietestWay(person, std::ranges::count(on_duty, person.name) > 0);
      if (way == nullptr || !addresses.insert(way->address()).second) continue;
      letters.push_back(PlanLetter(config, *home, plan, now, "staff/" + person.name,
                                   way->channel() != NameOf(Channel::kNtfy)));
      *letters.back().mutable_to() = *way;
    }
    if (!letters.empty()) break;
  }

  Case warning{.homes = {home}};
  warning.alert.set_category(v1::ALERT_CATEGORY_SAFETY);
  warning.alert.set_severity(v1::ALERT_SEVERITY_WARNING);
  for (const Route* route : RoutesOf(config, warning)) {
    for (const std::string& name : route->to) {
      const Recipient& to = config.recipients.at(name);
      const std::string& address = to.channel == Channel::kNtfy ? to.topic : to.email;
      if (to.audience != Audience::kCarer || address.empty() || !addresses.insert(address).second) {
        continue;
      }
      letters.push_back(PlanLetter(config, *home, plan, now, name, to.names));
      letters.back().set_recipient(name);
    }
  }
  return letters;
}

}  // namespace hearth::alerting
