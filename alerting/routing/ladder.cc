#include "alerting/routing/ladder.h"

#include <algorithm>

#include "alerting/people/rota.h"

namespace hearth::alerting {
namespace {

std::vector<v1::Address> Ways(const DeliveryConfig& config, Audience audience,
                              const std::map<Channel, std::string>& addresses) {
  std::vector<v1::Address> ways;
  for (const auto& [channel, address] : addresses) {
    if (address.empty() || !config.Supports(channel)) continue;
    v1::Address& way = ways.emplace_back();
    way.set_channel(NameOf(channel));
    way.set_address(address);
    way.set_audience(NameOf(audience));
  }
  return ways;
}

// All of the team's staff but those who are off.
std::vector<std::string> Available(const Staffing& staffing, const std::string& name, v1::Team team,
                                   absl::Time time) {
  for (const auto& [staff, member] : staffing.staff) {
    const auto& teams = member.teams();
    if (name.empty() ? teams.empty() : std::ranges::find(teams, name) != teams.end()) {
      team.add_backups(staff);
    }
  }
  return NextUp(team, time);
}

}  // namespace

std::vector<v1::Address> WaysTo(const DeliveryConfig& config, const v1::StaffMember& member) {
  return Ways(config, Audience::kCarer,
              {{Channel::kEmail, member.email()},
               {Channel::kNtfy, member.ntfy_topic()},
               {Channel::kSms, member.mobile()},
               {Channel::kVoice, member.mobile()}});
}

Ladder LadderOf(const DeliveryConfig& config, const Staffing& staffing, const std::string& team,
                const v1::Details& details, absl::Time time) {
  Ladder ladder;
  const auto add = [&](Rung rung) {
    std::erase_if(rung, [](const Responder& each) { return each.ways.empty(); });
    for (Responder& each : rung) {
      for (v1::Address& way : each.ways) way.add_teams(team);
    }
    if (!rung.empty()) ladder.push_back(std::move(rung));
  };
  Names placed;
  const auto add_staff = [&](const std::vector<std::string>& names) {
    Rung rung;
    for (const std::string& name : names) {
      const v1::StaffMember* member = staffing.Member(name);
      if (member != nullptr && placed.insert(name).second)
        rung.push_back({name, WaysTo(config, *member)});
    }
    add(std::move(rung));
  };

  const v1::Team* const found = staffing.Team(team);
  const v1::Team& record = found != nullptr ? *found : v1::Team::default_instance();
  if (found != nullptr) add_staff(OnDuty(record, time));
  for (const std::string& name : NextUp(record, time)) add_staff({name});
  add_staff(Available(staffing, team, record, time));
  for (const v1::Contact& contact : details.contacts()) {
    if (!contact.in_chain()) continue;
    const std::string phone = contact.phones().empty() ? "" : contact.phones(0);
    add({{contact.name(), Ways(config, Audience::kRelative,
                               {{Channel::kEmail, contact.email()},
                                {Channel::kSms, phone},
                                {Channel::kVoice, phone}})}});
  }
  return ladder;
}

}  // namespace hearth::alerting
