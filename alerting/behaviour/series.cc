#include "alerting/behaviour/series.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "alerting/behaviour/half_hours.h"

namespace hearth::alerting {
namespace {

// Together the thresholds spend the budget of needless alerts: see docs/alert-quality.md. They are
// lowest where a change most often means illness, and highest where a visitor can cause it.
constexpr Rule kNightBathroom = {Topic::kNight, 3.0, 2, 4.0, 0.9, 1, 0.2};
constexpr Rule kNightAbout = {Topic::kNight, 3.2, 2, 4.0, 1.0, 10, 0.2};
constexpr Rule kNightRoom = {Topic::kNight, 3.8, 3, 4.0, 0.8, 10, 0.2};
constexpr Rule kLessKitchen = {Topic::kRoomUse, 3.3, 3, 2.7, 0.3, 10, 0.25};
constexpr Rule kLessRoom = {Topic::kRoomUse, 3.8, 4, 2.7, 0.3, 10, 0.25};
constexpr Rule kMoreRoom = {Topic::kRoomUse, 3.8, 4, 2.7, 0.3, 20, 0.3};
constexpr Rule kLessActivity = {Topic::kActivity, 3.3, 3, 2.7, 0.25, 20, 0.15};
constexpr Rule kLessActivityPart = {Topic::kActivity, 3.8, 4, 2.7, 0.25, 20, 0.2};
constexpr Rule kRestless = {Topic::kActivity, 4.0, 5, 2.7, 1.5, 20, 0.2};
constexpr Rule kWholeDay = {Topic::kDayTiming, 3.5, 3, 2.7, 1.5, 0.75, 0};
constexpr Rule kEndOfDay = {Topic::kDayTiming, 3.8, 4, 2.7, 0.8, 1, 0};
constexpr Rule kTimeOut = {Topic::kTimeOut, 3.8, 5, 2.7, 3.0, 45, 0.4};

// The activity per half hour of the night that the weights are tuned to: a few more trips to the
// bathroom, and the first signs of being up in other rooms.
constexpr double kAddedInBathroom = 0.16;
constexpr double kAddedElsewhere = 0.03;
constexpr double kAddedByDay = 0.5;

// Meal times overlap, so that one of them fits any resident's meal.
constexpr std::array<Hours, 6> kMealTimes = {
    {{6, 11}, {11, 15}, {15, 19}, {16, 20}, {18, 22}, {11, 20}}};
constexpr std::array<Hours, 3> kPartsOfDay = {{{6, 12}, {12, 18}, {18, 23}}};
constexpr Hours kLateAfternoon = {16, 21};
constexpr Hours kRisingHours = {4, 14};
constexpr Hours kBedHours = {18, 4};

class SeriesList {
 public:
  void Add(Change change, const Rule& rule, std::span<const double> scores, bool long_term) {
    Series series{std::move(change), &rule, {}, long_term};
    series.points.reserve(scores.size());
    for (int day = 0; day < std::ssize(scores); ++day) {
      if (!std::isnan(scores[day])) series.points.push_back({day, scores[day]});
    }
    if (!series.points.empty()) all_.push_back(std::move(series));
  }

  // For scores that fall in the direction of the change.
  void AddReversed(Change change, const Rule& rule, std::vector<double> scores, bool long_term) {
    for (double& score : scores) score = -score;
    Add(std::move(change), rule, scores, long_term);
  }

  std::vector<Series> Take() { return std::move(all_); }

 private:
  std::vector<Series> all_;
};

void AddRoom(const std::string& room, const ActivityGrid& grid, SeriesList& list) {
  const std::array<const ActivityGrid*, 1> alone = {&grid};
  const bool bathroom = room == "Bathroom";
  const bool kitchen = room == "Kitchen";
  list.Add({Direction::kMore, kNightHours, room}, bathroom ? kNightBathroom : kNightRoom,
           AddedActivity(alone, kNightHours, bathroom ? kAddedInBathroom : kAddedElsewhere),
           bathroom);
  if (IsPassedThrough(room)) return;

  const std::vector<double> missing = MissingActivity(grid, grid.moving, kDayHours);
  if (bathroom || room == "Bedroom") {
    list.AddReversed({Direction::kMore, kDayHours, room}, kMoreRoom, missing, true);
  }
  if (room == "Bedroom") {
    list.Add({Direction::kMore, kPartsOfDay[1], room}, kRestless,
             AddedActivity(alone, kPartsOfDay[1], kAddedByDay), false);
    return;  // Less time there by day is no worry.
  }
  list.Add({Direction::kLess, kDayHours, room}, kitchen ? kLessKitchen : kLessRoom, missing,
           kitchen || bathroom);
  if (!kitchen) return;
  for (const Hours meal : kMealTimes) {
    list.Add({Direction::kLess, meal, room}, kLessKitchen, MissingActivity(grid, grid.moving, meal),
             true);
  }
}

void AddWholeHome(const History& history, const ActivityGrid& home,
                  std::span<const ActivityGrid> rooms, SeriesList& list) {
  list.Add({Direction::kLess, kDayHours}, kLessActivity,
           MissingActivity(home, home.at_home, kDayHours), true);
  for (const Hours part : kPartsOfDay) {
    list.Add({Direction::kLess, part}, kLessActivityPart, MissingActivity(home, home.at_home, part),
             false);
  }

  std::vector<const ActivityGrid*> all;
  std::vector<const ActivityGrid*> living;
  for (size_t room = 0; room < rooms.size(); ++room) {
    all.push_back(&rooms[room]);
    if (history.rooms[room] != "Bedroom" && history.rooms[room] != "Bathroom") {
      living.push_back(&rooms[room]);
    }
  }
  if (all.empty()) all = living = {&home};  // No sensor has a room.
  list.Add({Direction::kMore, kNightHours}, kNightAbout,
           AddedActivity(living, kNightHours, kAddedElsewhere), true);
  list.Add({Direction::kMore, kLateAfternoon}, kRestless,
           AddedActivity(all, kLateAfternoon, kAddedByDay), false);
  const std::vector<double> lateness = Lateness(all);
  list.Add({Direction::kLater}, kWholeDay, lateness, false);
  list.AddReversed({Direction::kEarlier}, kWholeDay, lateness, false);
}

void AddMeasure(Measure measure, SeriesList& list) {
  if (measure.id == "rising_time" || measure.id == "bed_time") {
    const Hours hours = measure.id == "bed_time" ? kBedHours : kRisingHours;
    list.Add({Direction::kLater, hours}, kEndOfDay, measure.values, false);
    list.AddReversed({Direction::kEarlier, hours}, kEndOfDay, measure.values, false);
  } else if (measure.id == "time_out") {
    for (double& minutes : measure.values) minutes = std::sqrt(minutes);
    list.Add({Direction::kOut, kDayHours}, kTimeOut, measure.values, false);
    list.AddReversed({Direction::kIn, kDayHours}, kTimeOut, measure.values, true);
  }
}

}  // namespace

std::span<const Point> Series::Between(int first, int end) const {
  return {std::ranges::lower_bound(points, first, {}, &Point::day),
          std::ranges::lower_bound(points, std::max(first, end), {}, &Point::day)};
}

std::vector<Series> BuildSeries(const History& history) {
  const ActivityGrid home = GridOfHome(ViewWholeHome(history));
  SeriesList list;
  std::vector<ActivityGrid> rooms;
  rooms.reserve(history.rooms.size());
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    AddRoom(history.rooms[room], rooms.emplace_back(GridOfRoom(history, room, home)), list);
  }
  AddWholeHome(history, home, rooms, list);
  for (Measure& measure : DailyMeasures(history)) AddMeasure(std::move(measure), list);
  return list.Take();
}

}  // namespace hearth::alerting
