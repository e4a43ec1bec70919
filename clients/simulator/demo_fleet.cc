#include "clients/simulator/demo_fleet.h"

#include <vector>

#include "base/times.h"
#include "clients/simulator/demo_people.h"
#include "clients/simulator/feed.h"

namespace hearth::clients {
namespace {

constexpr int kDemoResidents = 18;
constexpr absl::Duration kDemoDay = absl::Hours(24);
constexpr absl::Duration kDemoHistory = absl::Hours(18 * 7 * 24);
// Apart from the seeds that people try first with `hearth simulate`, so that no ids clash.
constexpr uint64_t kDemoSeed = 0;

// Residents, by number.
constexpr int kEquippedResident = 5;
constexpr int kAwayResident = 6;
constexpr int kHelpedResident = 12;
constexpr int kCollapsedResident = 13;
constexpr int kCallingResident = 16;
constexpr int kNewResident = 18;

// The latest time, five hours or more ago, at which an active resident was up and about.
absl::Time DemoCollapseTime(absl::Time now, absl::TimeZone zone) {
  absl::Time time = now - absl::Hours(5);
  while (zone.At(time).cs.hour() < 8 || zone.At(time).cs.hour() >= 17) time -= absl::Hours(1);
  return time;
}

absl::StatusOr<std::vector<SimulatedResident>> DemoFleet(absl::Time now) {
  ASSIGN_OR_RETURN(const absl::TimeZone zone, LoadZone("Europe/London"));
  std::vector<SimulatedResident> fleet;
  fleet.reserve(kDemoResidents);
  for (int number = 1; number <= kDemoResidents; ++number) {
    fleet.push_back({.seed = kDemoSeed, .number = number, .zone = zone});
  }
  const auto write = [&](int number, Change change) {
    fleet[number - 1].written = {change, UsualStart(change, now, zone)};
  };
  write(2, Change::kNightBathroom);
  write(4, Change::kMissedEveningMeal);
  write(kAwayResident, Change::kAway);
  write(7, Change::kSlowDecline);
  write(8, Change::kColdHome);
  write(9, Change::kDeadSensor);
  write(11, Change::kSnacks);
  fleet[15 - 1].written = {Change::kHubOffline, now - absl::Hours(4)};
  fleet[kCollapsedResident - 1].written = {Change::kCollapse, DemoCollapseTime(now, zone)};
  fleet[kCallingResident - 1].written = {Change::kPendant, now - absl::Minutes(4)};
  fleet[kEquippedResident - 1].has_every_device = true;
  // Evening meals lapse, and come back with the intervention.
  fleet[kHelpedResident - 1].written = {Change::kMissedEveningMeal, now - 42 * kDemoDay,
                                        now - 21 * kDemoDay};
  fleet[kNewResident - 1].installed = now - 6 * kDemoDay;
  return fleet;
}

absl::Status SetDemoLifeEvents(const Client& client, const std::vector<SimulatedResident>& fleet) {
  v1::SetLifeEventRequest away;
  const SimulatedResident& traveller = fleet[kAwayResident - 1];
  const SimulatedResident& reminded = fleet[kHelpedResident - 1];
  if (!traveller.written || !reminded.written) return absl::InvalidArgumentError("no demo fleet");
  away.set_resident(traveller.Id());
  v1::LifeEvent& trip = *away.mutable_life_event();
  trip.set_kind(v1::LIFE_EVENT_KIND_AWAY);
  trip.set_note("Staying with family (simulated)");
  *trip.mutable_start_time() = ToProto(traveller.written->start);
  *trip.mutable_expected_return_time() = ToProto(traveller.written->start + 14 * kDemoDay);
  RETURN_IF_ERROR(client.Call<v1::Resident>(away).status());

  v1::SetLifeEventRequest helped;
  helped.set_resident(reminded.Id());
  v1::LifeEvent& intervention = *helped.mutable_life_event();
  intervention.set_kind(v1::LIFE_EVENT_KIND_INTERVENTION);
  intervention.set_note("Evening reminder call (simulated)");
  *intervention.mutable_start_time() = ToProto(reminded.written->end);
  return client.Call<v1::Resident>(helped).status();
}

}  // namespace

absl::Status SendDemoHistory(const Client& client, absl::Time now) {
  ASSIGN_OR_RETURN(const std::vector<SimulatedResident> fleet, DemoFleet(now));
  for (const SimulatedResident& simulated : fleet) {
    v1::Resident resident = simulated.ToResident();
    resident.set_team(simulated.number <= kDemoResidents / 2 ? "North" : "South");
    RETURN_IF_ERROR(CreateResident(client, resident));
  }
  RETURN_IF_ERROR(SetDemoPeople(client, fleet, now));
  RETURN_IF_ERROR(SetDemoLifeEvents(client, fleet));
  return SendFeed({fleet, {now - kDemoHistory, now}}, client, /*history=*/true).status();
}

bool AnswersInDemo(const std::string& resident) {
  return resident != SimulatedResident{.seed = kDemoSeed, .number = kCollapsedResident}.Id();
}

std::string DemoFamilysResident() { return SimulatedResident{.seed = kDemoSeed, .number = 1}.Id(); }

absl::Status SendDemoEvents(const Client& client, absl::Time history_end, absl::Time from,
                            absl::Time to) {
  ASSIGN_OR_RETURN(const std::vector<SimulatedResident> fleet, DemoFleet(history_end));
  return SendFeed({fleet, {from, to}}, client, /*history=*/false).status();
}

}  // namespace hearth::clients
