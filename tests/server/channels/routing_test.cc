#include "alerting/routing/routing.h"

#include <gmock/gmock.h>

#include "alerting/routing/message_plan.h"
#include "tests/server/channels/examples.h"

namespace hearth::server {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

// Each as "recipient reason day time", in London.
std::vector<std::string> Planned(const DeliveryConfig& config, const Case& about, int entry = 0) {
  std::vector<std::string> lines;
  for (const v1::OutboxMessage& message : PlanMessages(config, about, entry)) {
    lines.push_back(message.delivery().recipient() + " " + message.delivery().reason() +
                    absl::FormatTime(" %d %H:%M", FromProto(message.due_time()),
                                     LoadZone("Europe/London").value()));
  }
  return lines;
}

TEST(Routing, MatchesByTeamResidentCategoryAndSeverity) {
  const DeliveryConfig config = ConfigWith({"north", "south", "own", "safety", "serious"}, R"(
      routes.a = {to = 'north', teams = 'north'}
      routes.b = {to = 'south', teams = 'south', residents = 'r2'}
      routes.c = {to = 'own', teams = 'south', residents = 'r1'}
      routes.d = {to = 'safety', categories = ['safety', 'equipment']}
      routes.e = {to = 'serious', min_severity = 'warning'})");
  EXPECT_THAT(Planned(config, BehaviourCase()),
              UnorderedElementsAre("north raised 10 23:00", "own raised 10 23:00"));
  EXPECT_THAT(Planned(config, SafetyCase()),
              UnorderedElementsAre("north raised 10 23:00", "own raised 10 23:00",
                                   "safety raised 10 23:00", "serious raised 10 23:00"));
}

TEST(Routing, HoldsOnlyWhatIsNotPressing) {
  const DeliveryConfig config = ConfigWith({"quiet", "digest", "both", "abroad"}, R"(
      routes.a = {to = ['quiet', 'both'], quiet_hours = '21:00-07:00'}
      routes.b = {to = ['digest', 'both'], digest = '08:00'}
      routes.c = {to = 'abroad', quiet_hours = '09:00-19:00', timezone = 'America/Chicago'})");
  const auto held = UnorderedElementsAre("quiet raised 11 07:00", "both raised 11 07:00",
                                         "digest digest 11 08:00", "abroad raised 11 00:00");
  EXPECT_THAT(Planned(config, BehaviourCase()), held);
  EXPECT_THAT(Planned(config, ExampleCase(v1::ALERT_CATEGORY_EQUIPMENT, v1::ALERT_SEVERITY_NOTICE)),
              held);
  for (const Case& pressing :
       {ExampleCase(v1::ALERT_CATEGORY_SAFETY, v1::ALERT_SEVERITY_WARNING), FleetCase(),
        ExampleCase(v1::ALERT_CATEGORY_EQUIPMENT, v1::ALERT_SEVERITY_URGENT)}) {
    EXPECT_THAT(Planned(config, pressing), testing::SizeIs(4));
    EXPECT_THAT(Planned(config, pressing), testing::Each(testing::EndsWith("raised 10 23:00")));
  }
}

TEST(Routing, FollowsLocalTimeWhenTheClocksChange) {
  const DeliveryConfig config = ConfigWith({"quiet", "skipped"}, R"(
      routes.a = {to = 'quiet', quiet_hours = '21:00-07:00'}
      routes.b = {to = 'skipped', digest = '01:30'})");
  EXPECT_THAT(Planned(config, BehaviourCase("2026-03-28 23:00")),
              UnorderedElementsAre("quiet raised 29 07:00", "skipped digest 29 02:00"));
  EXPECT_THAT(Planned(config, BehaviourCase("2026-10-24 23:00")),
              UnorderedElementsAre("quiet raised 25 07:00", "skipped digest 25 01:30"));
}

TEST(Routing, TellsTheSecondContactOfTheEndOnlyIfTheyWereCalledOn) {
  const DeliveryConfig config =
      ConfigWith({"first", "second"}, "routes.a = {to = 'first', escalate_to = 'second'}");
  EXPECT_THAT(Planned(config, BehaviourCase()), ElementsAre("first raised 10 23:00"));
  Case unanswered = SafetyCase();
  EXPECT_THAT(Planned(config, unanswered),
              UnorderedElementsAre("first raised 10 23:00", "second escalated 10 23:15"));

  Case answered = unanswered;
  EXPECT_THAT(Planned(config, answered,
                      AddEntry(answered, v1::ALERT_ENTRY_KIND_ACKNOWLEDGED, "2026-03-10 23:05")),
              IsEmpty());
  EXPECT_THAT(
      Planned(config, answered, AddEntry(answered, v1::ALERT_ENTRY_KIND_ENDED, "2026-03-10 23:30")),
      ElementsAre("first ended 10 23:30"));
  EXPECT_THAT(Planned(config, unanswered,
                      AddEntry(unanswered, v1::ALERT_ENTRY_KIND_ENDED, "2026-03-10 23:30")),
              UnorderedElementsAre("first ended 10 23:30", "second ended 10 23:30"));
}

TEST(Routing, KnowsWhichUnsentMessagesEachEntryOvertakes) {
  const DeliveryConfig config = ConfigWith({"person", "second"}, R"(
      recipients.program = {webhook = 'https://example.org', secret_file = 'webhook.secret'}
      routes.a = {to = ['person', 'program'], escalate_to = 'second'})");
  const auto overtaken = [&](Case about, v1::AlertEntryKind kind) {
    AddEntry(about, kind, "2026-03-10 23:05");
    std::vector<std::string> names;
    for (const v1::OutboxMessage& message : PlanMessages(config, about, 0)) {
      if (IsOvertaken(message, about.alert)) names.push_back(message.delivery().recipient());
    }
    return names;
  };
  for (const auto kind : {v1::ALERT_ENTRY_KIND_NOTE, v1::ALERT_ENTRY_KIND_ASSIGNED,
                          v1::ALERT_ENTRY_KIND_SEEN_AGAIN}) {
    EXPECT_THAT(overtaken(SafetyCase(), kind), IsEmpty());
  }
  for (const auto kind : {v1::ALERT_ENTRY_KIND_SNOOZED, v1::ALERT_ENTRY_KIND_CLOSED,
                          v1::ALERT_ENTRY_KIND_ACCEPTED, v1::ALERT_ENTRY_KIND_ENDED}) {
    EXPECT_THAT(overtaken(SafetyCase(), kind), UnorderedElementsAre("person", "second"));
  }
  EXPECT_THAT(overtaken(SafetyCase(), v1::ALERT_ENTRY_KIND_ACKNOWLEDGED), ElementsAre("second"));
  EXPECT_THAT(overtaken(SafetyCase(), v1::ALERT_ENTRY_KIND_WORSENED), ElementsAre("person"));
  EXPECT_THAT(overtaken(BehaviourCase(), v1::ALERT_ENTRY_KIND_ENDED), IsEmpty());
}

TEST(Routing, SaysWhomNoRouteCovers) {
  const DeliveryConfig config = ConfigWith({"a"}, R"(
      routes.a = {to = 'a', teams = 'south'}
      routes.b = {to = 'a', categories = 'behaviour'})");
  EXPECT_THAT(Planned(config, SafetyCase()), ElementsAre(" unrouted 10 23:00"));
  EXPECT_THAT(UnroutedResidents(config, FleetCase().homes),
              ElementsAre("north-flat", "north-house"));
  EXPECT_THAT(UnroutedResidents({}, FleetCase().homes), testing::SizeIs(3));
}

}  // namespace
}  // namespace hearth::server
