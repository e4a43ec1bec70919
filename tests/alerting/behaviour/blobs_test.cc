#include "alerting/behaviour/blobs.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>

#include "alerting/behaviour/evaluate.h"
#include "base/times.h"
#include "tests/home/made_history.h"

namespace hearth::alerting {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;

constexpr absl::CivilDay kBlobMonday(2024, 1, 1);
constexpr int kDaysLived = 126;
constexpr int kFortnightStart = kDaysLived - 14;

struct Meal {
  int hour;
  int minutes;
  bool fridge = true;
};
using Meals = std::vector<Meal>;

Meals UsualMeals() { return {{8, 8}, {12, 8}, {18, 30}}; }

// A simulated resident, who also stirs in the lounge every hour.
History Live(const std::function<Meals(int day)>& meals_on) {
  auto home = std::make_shared<Home>();
  for (const auto& [name, room] :
       {std::pair("stove", "Kitchen"), {"fridge", "Kitchen"}, {"sofa", "Lounge"}}) {
    v1::Sensor& sensor = *home->resident.add_sensors();
    sensor.set_name(name);
    sensor.set_room(room);
    sensor.set_kind(sensor.name() == "fridge" ? v1::SENSOR_KIND_CONTACT : v1::SENSOR_KIND_MOTION);
  }
  std::mt19937 random(1);
  std::vector<Event> events;
  for (int day = 0; day < kDaysLived; ++day) {
    const absl::Time midnight = home->StartOf(kBlobMonday + day);
    for (int hour = 0; hour < 24; ++hour)
      events.push_back({midnight + absl::Hours(hour) + absl::Seconds(random() % 3000), 2});
    for (const Meal& meal : meals_on(day)) {
      const absl::Time start = midnight + absl::Hours(meal.hour) + absl::Seconds(random() % 1800);
      const auto seconds = static_cast<int>(meal.minutes * (55 + random() % 10));
      for (int second = 0; second <= seconds; second += 20) {
        const bool fridge = meal.fridge && second % 60 == 20;
        events.push_back({start + absl::Seconds(second), static_cast<uint16_t>(fridge)});
      }
    }
  }
  std::ranges::sort(events, {}, &Event::time);
  History history = HistoryOf(home, kBlobMonday, events, home->MorningOf(kBlobMonday + kDaysLived));
  history.days.pop_back();
  return history;
}

History LiveWithNewFortnight(const Meals& meals) {
  return Live([&](int day) { return day < kFortnightStart ? UsualMeals() : meals; });
}

// What `blobs` raises, with the other detectors off.
std::vector<Finding> ChangesOfForm(const History& history) {
  const std::vector<std::string> names = BehaviourDetectorNames();
  std::set<std::string> off(names.begin(), names.end());
  off.erase("blobs");
  std::vector<Finding> findings;
  for (const EpisodeStep& step : EvaluateBehaviour({history, {}, {}, off}))
    findings.push_back(step.finding);
  return findings;
}

TEST(Blobs, AreSilentOnASteadyRoutine) {
  const History history = LiveWithNewFortnight(UsualMeals());
  EXPECT_THAT(ChangesOfForm(history), IsEmpty());
  const Change shorter = {{v1::QUANTITY_VISIT_LENGTH, "Kitchen"}};
  EXPECT_EQ(ChangeInBlobs(history, {shorter, 1, kFortnightStart, kFortnightStart}), std::nullopt);
}

TEST(Blobs, ShowSnacksInPlaceOfCooking) {
  const auto findings = ChangesOfForm(LiveWithNewFortnight({{8, 8}, {12, 8}, {18, 2}}));
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].kind, "ROUTINE_CHANGE");
  EXPECT_THAT(findings[0].rooms, ElementsAre("Kitchen"));
  EXPECT_THAT(
      findings[0].summary,
      MatchesRegex("Length of a visit to the kitchen.* down from the usual .* In the kitchen "
                   "for .* minutes or more.* on none of the last 14 days; usually every day."));
  EXPECT_EQ(findings[0].evidence.at(0).change_date(), FormatDate(kBlobMonday + kFortnightStart));
}

TEST(Blobs, ShowLongerVisits) {
  const auto findings = ChangesOfForm(LiveWithNewFortnight({{8, 30}, {12, 8}, {18, 30}}));
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].summary, MatchesRegex(".* up from the usual .* In the kitchen for .*"));
}

TEST(Blobs, ShowVisitsThatUseOtherSensors) {
  const auto findings =
      ChangesOfForm(LiveWithNewFortnight({{8, 8}, {12, 8, false}, {18, 30, false}}));
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].summary, HasSubstr("In the kitchen with \"fridge\" in use"));
}

TEST(Blobs, DoNotTakeAMaskedMealForAMissingOne) {
  History history = LiveWithNewFortnight(UsualMeals());
  for (int day = kFortnightStart; day < kDaysLived; ++day) {
    for (RoomView& room : history.days[day].rooms) room.observed &= ~HourRange(18, 19);
  }
  EXPECT_THAT(ChangesOfForm(history), IsEmpty());
}

TEST(Blobs, DoNotBlameTheResidentForASensorThatDied) {
  const History history = LiveWithNewFortnight({{8, 2, false}, {12, 2, false}, {18, 2, false}});
  EXPECT_THAT(ChangesOfForm(history), IsEmpty());
}

}  // namespace
}  // namespace hearth::alerting
