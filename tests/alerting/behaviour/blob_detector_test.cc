#include "alerting/behaviour/blob_detector.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>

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
    sensor.set_kind(v1::SENSOR_KIND_MOTION);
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

TEST(BlobDetector, IsSilentOnASteadyRoutine) {
  EXPECT_THAT(DetectBlobChanges({LiveWithNewFortnight(UsualMeals())}), IsEmpty());
}

TEST(BlobDetector, FindsAMissingMeal) {
  const History history = LiveWithNewFortnight({{8, 8}, {12, 8}});
  const std::vector<Finding> findings = DetectBlobChanges({history});
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].rooms, ElementsAre("Kitchen"));
  EXPECT_EQ(findings[0].summary,
            "In the kitchen around 18:00 on none of the last 14 days; usually every day.");
  EXPECT_EQ(findings[0].subject, "less/16-20//Kitchen");
  const v1::Evidence& evidence = findings[0].evidence.at(0);
  EXPECT_EQ(evidence.change_date(), FormatDate(kBlobMonday + kFortnightStart));
  EXPECT_EQ(evidence.days_size(), 98);
  EXPECT_FALSE(evidence.provisional());
  EXPECT_THAT(DetectBlobChanges({history, evidence.strength() * 1.01}), IsEmpty());
}

TEST(BlobDetector, FindsSnacksInPlaceOfCooking) {
  const auto findings = DetectBlobChanges({LiveWithNewFortnight({{8, 8}, {12, 8}, {18, 2}})});
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].summary,
              MatchesRegex("In the kitchen for .* minutes or more .* on none of the last 14 days.* "
                           "for under 3 minutes .* on 14 of the last 14 days.*"));
}

TEST(BlobDetector, FindsAChangeOnOneWeekday) {
  const auto findings = DetectBlobChanges({Live([](int day) {
    return day >= kDaysLived - 42 && day % 7 == 1
               ? Meals{{7, 4}}
               : Meals{{7, 4}, {11, 4}, {13, 4}, {15, 4}, {17, 4}, {19, 4}};
  })});
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].summary, HasSubstr("of the last 6 Tuesdays; usually every Tuesday."));
}

TEST(BlobDetector, DoesNotTakeAMaskedMealForAMissingOne) {
  History history = LiveWithNewFortnight(UsualMeals());
  for (int day = kFortnightStart; day < kDaysLived; ++day) {
    for (RoomView& room : history.days[day].rooms) room.observed &= ~HourRange(18, 19);
  }
  EXPECT_THAT(DetectBlobChanges({history}), IsEmpty());
}

TEST(BlobDetector, DoesNotBlameTheResidentForASensorThatDied) {
  const History history = LiveWithNewFortnight({{8, 2, false}, {12, 2, false}, {18, 2, false}});
  EXPECT_THAT(DetectBlobChanges({history}), IsEmpty());
}

}  // namespace
}  // namespace hearth::alerting
