#include "server/derived/figures/month_figures.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "alerting/wording/check_names.h"
#include "base/in_parallel.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/days/history.h"
#include "server/derived/figures/tally.h"

namespace hearth::server {
namespace {

constexpr size_t kMostHomesListed = 10;

// The times of monitoring from `start` up to `end`.
std::vector<Spell> MonitoredBetween(const v1::Resident& resident, absl::Time start,
                                    absl::Time end) {
  std::vector<Spell> spells;
  const auto add = [&](absl::Time from, absl::Time until) {
    if (std::max(from, start) < std::min(until, end)) spells.push_back({from, until});
  };
  for (const v1::MonitoredSpell& past : resident.past_monitoring()) {
    add(FromProto(past.start_time()), FromProto(past.end_time()));
  }
  if (resident.monitoring() == v1::MONITORING_ON) {
    add(FromProto(resident.monitoring_start_time()), absl::InfiniteFuture());
  }
  return spells;
}

absl::Status AddMonitoredTime(const HomePtr& home, absl::CivilMonth month, absl::Time now,
                              HomeSight& sight, HomeMonth& counts) {
  const absl::CivilDay first(month);
  const absl::CivilDay next(month + 1);
  const absl::Time start = home->StartOf(first);
  const absl::Time end = std::min(home->StartOf(next), now);
  const std::vector<Spell> spells = MonitoredBetween(home->resident, start, end);
  for (const Spell& spell : spells) {
    counts.monitored_share += absl::FDivDuration(
        std::min(spell.end, end) - std::max(spell.start, start), home->StartOf(next) - start);
  }
  const absl::CivilDay last = std::min(next - 1, LastFinalDate(*home, now));
  if (spells.empty() || last < first) return absl::OkStatus();

  ASSIGN_OR_RETURN(const std::vector<SlotMask> in_view, sight.InView(home, first, last));
  for (absl::CivilDay date = first; date <= last; ++date) {
    SlotMask monitored;
    for (const Spell& spell : spells) {
      // A slot counts if it starts with the spell, too.
      monitored |= SlotsWithin(*home, date, {spell.start - absl::Nanoseconds(1), spell.end});
    }
    counts.monitored_slots += monitored.count();
    counts.seen_slots += (monitored & in_view[date - first]).count();
  }
  return absl::OkStatus();
}

v1::HomeFigures FiguresOfHome(const v1::Resident& resident, const HomeMonth& month) {
  v1::HomeFigures row;
  row.set_resident(resident.id());
  row.set_display_name(resident.display_name());
  row.set_team(resident.team());
  row.set_alerts(static_cast<int>(month.alerts.size()));
  row.set_false_alarms(static_cast<int>(
      std::ranges::count(month.alerts, v1::ALERT_OUTCOME_FALSE_ALARM, &AlertBook::Brief::outcome)));
  std::map<std::string, int> kinds;
  for (const AlertBook::Brief& alert : month.alerts) ++kinds[alert.kind];
  if (!kinds.empty()) {
    row.set_commonest_kind(alerting::TitleOfKind(
        std::ranges::max_element(kinds, {}, [](const auto& kind) { return kind.second; })->first));
  }
  row.set_monitored_hours(static_cast<double>(month.monitored_slots) / kSlotsPerHour);
  row.set_seen_hours(static_cast<double>(month.seen_slots) / kSlotsPerHour);
  return row;
}

// Lists the homes with the most of `amount`, and none that has none.
void ListHomesWithMost(size_t (*amount)(const HomeMonth&), std::span<const HomePtr> homes,
                       std::span<const HomeMonth> months,
                       google::protobuf::RepeatedPtrField<v1::HomeFigures>& list) {
  std::vector<size_t> order;
  for (size_t i = 0; i < months.size(); ++i) {
    if (amount(months[i]) > 0) order.push_back(i);
  }
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return amount(months[i]); });
  order.resize(std::min(order.size(), kMostHomesListed));
  for (const size_t i : order) list.Add(FiguresOfHome(homes[i]->resident, months[i]));
}

}  // namespace

absl::StatusOr<v1::GetFiguresResponse> FiguresOf(absl::CivilMonth month, absl::Time now,
                                                 std::span<const HomePtr> homes,
                                                 const AlertBook& alerts,
                                                 const AlertFilter& in_scope, HomeSight& sight) {
  std::vector<HomeMonth> months(homes.size());
  RETURN_IF_ERROR(InParallel(homes.size(), [&](size_t i) {
    return AddMonitoredTime(homes[i], month, now, sight, months[i]);
  }));

  absl::flat_hash_map<std::string, size_t> places;
  for (size_t i = 0; i < homes.size(); ++i) places[homes[i]->resident.id()] = i;
  // No zone is a day from UTC. The book is locked meanwhile, so most alerts get no closer look.
  const absl::Time earliest = absl::FromCivil(absl::CivilDay(month) - 1, absl::UTCTimeZone());
  const absl::Time latest = absl::FromCivil(absl::CivilDay(month + 1) + 1, absl::UTCTimeZone());
  std::vector<AlertBook::Brief> raised;
  alerts.VisitBriefs([&](const AlertBook::Brief& brief) {
    if (brief.raised_at >= earliest && brief.raised_at < latest) raised.push_back(brief);
    return true;
  });

  Tally total(now);
  std::map<std::string, Tally> teams;
  const auto tally_of = [&](const std::string& team) -> Tally& {
    return teams.try_emplace(team, now).first->second;
  };
  for (AlertBook::Brief& brief : raised) {
    if (!in_scope.Passes(brief)) continue;
    if (const auto place = places.find(brief.resident); place != places.end()) {
      months[place->second].alerts.push_back(std::move(brief));
    } else if (brief.resident.empty()) {
      const absl::StatusOr<v1::Alert> alert = alerts.Get(std::to_string(brief.number));
      if (absl::IsNotFound(alert.status())) continue;  // Just deleted.
      RETURN_IF_ERROR(alert.status());
      std::set<std::string> concerned;
      for (const std::string& id : alert->homes()) {
        if (places.contains(id)) concerned.insert(homes[places.at(id)]->resident.team());
      }
      for (const std::string& team : concerned) tally_of(team).AddFleetAlert();
      total.AddFleetAlert();
    }
  }
  for (size_t i = 0; i < homes.size(); ++i) {
    if (months[i].monitored_share == 0 && months[i].alerts.empty()) continue;
    total.Add(months[i], homes[i]->zone);
    tally_of(homes[i]->resident.team()).Add(months[i], homes[i]->zone);
  }

  v1::GetFiguresResponse response;
  response.set_month(absl::FormatCivilTime(month));
  *response.mutable_total() = total.Figures();
  for (auto& [team, tally] : teams) (*response.add_teams() = tally.Figures()).set_team(team);
  ListHomesWithMost([](const HomeMonth& each) { return each.alerts.size(); }, homes, months,
                    *response.mutable_noisiest_homes());
  ListHomesWithMost([](const HomeMonth& each) { return each.monitored_slots - each.seen_slots; },
                    homes, months, *response.mutable_least_seen_homes());
  return response;
}

}  // namespace hearth::server
