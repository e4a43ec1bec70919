#include "alerting/behaviour/series.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "alerting/behaviour/half_hours.h"
#include "home/days/comparable.h"

namespace hearth::alerting {
namespace {

// Together the thresholds spend the budget of needless alerts: see docs/alert-quality.md. They are
// lowest where a change most often means illness, and highest where a visitor can cause it.
constexpr Rule kNightBathroom = {Topic::kNight, 3.0, 2, 3.6, 1.0, 1.25, 0.2};
constexpr Rule kNightAbout = {Topic::kNight, 3.6, 3, 3.8, 1.2, 15, 0.35};
constexpr Rule kNightRoom = {Topic::kNight, 4.0, 4, 3.6, 0.8, 10, 0.4};
constexpr Rule kNightBedroom = {Topic::kNight, 3.8, 6, 3.0, 1.0, 20, 0.3};
constexpr Rule kLessKitchen = {Topic::kRoomUse, 3.3, 3, 2.7, 0.3, 10, 0.25};
constexpr Rule kLessMeal = {Topic::kRoomUse, 3.6, 3, 2.7, 0.3, 10, 0.45};
constexpr Rule kLessRoom = {Topic::kRoomUse, 3.7, 4, 2.7, 0.3, 10, 0.3};
constexpr Rule kMoreBathroom = {Topic::kRoomUse, 3.4, 3, 3.0, 0.25, 20, 0.25};
constexpr Rule kMoreBedroom = {Topic::kRoomUse, 4.1, 4, 2.7, 0.3, 20, 0.3};
constexpr Rule kLessActivity = {Topic::kActivity, 3.5, 3, 3.2, 0.25, 20, 0.2};
constexpr Rule kLessActivityPart = {Topic::kActivity, 3.9, 4, 2.7, 0.25, 20, 0.35};
constexpr Rule kSlower = {Topic::kActivity, 4.0, 5, 2.7, 0.2, 0, 0.25};
constexpr Rule kRestless = {Topic::kActivity, 4.0, 5, 2.7, 1.5, 20, 0.2};
constexpr Rule kWholeDay = {Topic::kDayTiming, 3.6, 3, 2.7, 1.5, 1, 0};
constexpr Rule kEndOfDay = {Topic::kDayTiming, 4.1, 4, 2.7, 0.8, 1, 0};
constexpr Rule kTimeOut = {Topic::kTimeOut, 3.8, 5, 2.7, 3.0, 45, 0.4};
// Many days have no outing, so stopping is never many spreads from usual. That the time out has all
// but gone is the rest of the evidence.
constexpr Rule kStaysIn = {Topic::kTimeOut, 2.5, 8, 2.7, 3.0, 20, 0.85};

// The activity per half hour of the night that the weights are tuned to: a few more trips to the
// bathroom, and the first signs of being up in other rooms.
constexpr double kAddedInBathroom = 0.25;
constexpr double kAddedElsewhere = 0.1;
constexpr double kAddedByDay = 0.5;
constexpr double kExtraByDay = 0.2;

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

using Grids = std::vector<const ActivityGrid*>;

void AddRoomAtNight(const std::string& room, const ActivityGrid& grid, const Grids& living,
                    SeriesList& list) {
  const Change change = {Direction::kMore, kNightHours, room};
  if (room == "Bathroom") {
    const std::array<ActivityGrid, 2> parts = SplitByBeingUp(grid, living);
    list.Add(change, kNightBathroom,
             AddedActivity(Grids{&parts[0], &parts[1]}, kNightHours, kAddedInBathroom), true);
  } else {
    list.Add(change, room == "Bedroom" ? kNightBedroom : kNightRoom,
             AddedActivity(Grids{&grid}, kNightHours, kAddedElsewhere), false);
  }
}

void AddRoomByDay(const std::string& room, const ActivityGrid& grid, SeriesList& list) {
  const bool bathroom = room == "Bathroom";
  const bool kitchen = room == "Kitchen";
  if (IsPassedThrough(room)) return;

  if (bathroom || room == "Bedroom") {
    list.Add({Direction::kMore, kDayHours, room}, bathroom ? kMoreBathroom : kMoreBedroom,
             ExtraActivity(grid, grid.moving, kDayHours, kExtraByDay), true);
  }
  if (room == "Bedroom") {
    list.Add({Direction::kMore, kPartsOfDay[1], room}, kRestless,
             AddedActivity(Grids{&grid}, kPartsOfDay[1], kAddedByDay), false);
    return;  // Less time there by day is no worry.
  }
  list.Add({Direction::kLess, kDayHours, room}, kitchen ? kLessKitchen : kLessRoom,
           MissingActivity(grid, grid.moving, kDayHours), kitchen || bathroom);
  if (!kitchen) return;
  for (const Hours meal : kMealTimes) {
    list.Add({Direction::kLess, meal, room}, kLessMeal, MissingActivity(grid, grid.moving, meal),
             true);
  }
}

void AddWholeHome(const ActivityGrid& home, const Grids& all, const Grids& living,
                  SeriesList& list) {
  list.Add({Direction::kLess, kDayHours}, kLessActivity,
           MissingActivity(home, home.at_home, kDayHours), true);
  for (const Hours part : kPartsOfDay) {
    list.Add({Direction::kLess, part}, kLessActivityPart, MissingActivity(home, home.at_home, part),
             false);
  }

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
    list.AddReversed({Direction::kIn, kDayHours}, kStaysIn, measure.values, false);
  } else if (measure.id == "movement") {
    for (double& rate : measure.values) rate = std::log1p(rate);
    list.AddReversed({Direction::kSlower, kDayHours}, kSlower, measure.values, true);
  }
}

}  // namespace

std::span<const Point> Series::Between(int first, int end) const {
  return {std::ranges::lower_bound(points, first, {}, &Point::day),
          std::ranges::lower_bound(points, std::max(first, end), {}, &Point::day)};
}

std::vector<Series> BuildSeries(const History& history) {
  const ActivityGrid home = GridOfHome(history);
  std::vector<ActivityGrid> rooms;
  rooms.reserve(history.rooms.size());
  Grids all;
  Grids living;
  for (size_t room = 0; room < history.rooms.size(); ++room) {
    const ActivityGrid& grid = rooms.emplace_back(GridOfRoom(history, room, home));
    if (IsUnseenNow(history, room)) continue;
    all.push_back(&grid);
    if (history.rooms[room] != "Bedroom" && history.rooms[room] != "Bathroom") {
      living.push_back(&grid);
    }
  }
  if (rooms.empty()) all = living = {&home};  // No sensor has a room.

  SeriesList list;
  for (size_t room = 0; room < rooms.size(); ++room) {
    AddRoomAtNight(history.rooms[room], rooms[room], living, list);
    AddRoomByDay(history.rooms[room], rooms[room], list);
  }
  AddWholeHome(home, all, living, list);
  for (Measure& measure : DailyMeasures(history)) AddMeasure(std::move(measure), list);
  AddMeasure(Movement(history), list);
  return list.Take();
}

}  // namespace hearth::alerting
