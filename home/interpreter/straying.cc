#include "home/interpreter/straying.h"

#include <algorithm>
#include <bit>

#include "home/interpreter/rooms.h"

namespace hearth {
namespace {

// One unseen walk to bed explains a night of firings there, and no more.
constexpr int kMostStrayHoursOfStay = 8;
// Someone who has not walked for longer may be lying where they stir, and that is no straying.
constexpr absl::Duration kLongestTimeAbout = absl::Hours(12);
// Walks go unseen when a sensor on the way has stopped. While one may have, nobody is blamed for
// straying, and once it has, what is usual for the others is learned anew.
constexpr absl::Duration kMayHaveStopped = absl::Hours(12);
constexpr absl::Duration kHasStopped = absl::Hours(36);
constexpr absl::Duration kLatelyStopped = absl::Hours(14 * 24);
// Where sensors lie far apart, most firings have no walk beside them. So the other rooms must show
// walks in this share of their stays, for a sensor to be judged at all.
constexpr double kShareOfWalks = 0.6;
// With no better past to compare it with, it must miss this many times as many walks as they do.
constexpr double kTimesAsWalkless = 3;
// The share of hours with a stray firing, in the least tidy of ordinary sensors.
constexpr float kUsualStrayShare = 0.2F;
constexpr int kStaysToKnowOfWalks = 48;

double ShareOfWalksElsewhere(const HomeState& home, const SensorState& sensor) {
  int with = 0;
  int without = 0;
  for (const SensorState& other : home.sensors) {
    if (other.room == sensor.room || other.straying.found || other.outside_door) continue;
    with += std::popcount(other.straying.stays_with_walk);
    without += std::popcount(other.straying.stays_without);
  }
  return with + without < kStaysToKnowOfWalks ? 0 : 1.0 * with / (with + without);
}

bool StandsOut(const HomeState& home, const SensorState& sensor) {
  const double elsewhere = ShareOfWalksElsewhere(home, sensor);
  const Straying& straying = sensor.straying;
  const int stays = std::popcount(straying.stays_with_walk | straying.stays_without);
  return elsewhere >= kShareOfWalks &&
         (straying.StraysMore() ||
          std::popcount(straying.stays_without) >= kTimesAsWalkless * (1 - elsewhere) * stays);
}

// The longest that a sensor in daily use has been silent, of those that stopped lately.
absl::Duration LongestSilence(const HomeState& home) {
  absl::Duration longest;
  for (const SensorState& sensor : home.sensors) {
    const absl::Duration silence = home.contact.last_heard - sensor.last_activation;
    if (sensor.usage.IsDaily() && !sensor.outside_door && silence < kLatelyStopped) {
      longest = std::max(longest, silence);
    }
  }
  return longest;
}

void FollowStay(int index, absl::Time time, bool is_about, HomeState& home) {
  Stay& stay = home.stay;
  const int room = home.sensors[index].room;
  const bool changes_room = stay.last_sensor < 0 || home.sensors[stay.last_sensor].room != room;
  const bool is_walk = changes_room && time - stay.last_firing <= kWalkWithin;
  if (stay.last_sensor >= 0) {
    // The firing before is judged now, when it is known whether a walk followed it.
    Straying& before = home.sensors[stay.last_sensor].straying;
    if (!stay.walked_in && !is_walk && !before.strayed_this_hour &&
        stay.stray_hours < kMostStrayHoursOfStay) {
      before.Stray(stay.last_firing);
      ++stay.stray_hours;
    }
  }
  if (changes_room) {
    if (stay.first_sensor >= 0 && is_about) {
      home.sensors[stay.first_sensor].straying.EndStay(time, stay.walked_in || is_walk);
    }
    stay.first_sensor = index;
    stay.walked_in = is_walk || room == stay.room_of_last_walk;
    stay.stray_hours = 0;
    // A sensor that fires by itself meets the resident's movement by chance.
    if (is_walk && !home.sensors[index].straying.found) stay.room_of_last_walk = room;
  }
  stay.last_sensor = index;
  stay.last_firing = time;
}

void Judge(SensorState& sensor, absl::Time time, HomeState& home, Journal* journal) {
  Straying& straying = sensor.straying;
  const bool is_evident = straying.StraysMore() || straying.StraysAroundTheClock(time);
  if (is_evident == straying.found) return;
  if (straying.found) {
    NoteMisfiring(home, sensor, time, journal);
    straying.found = false;
    straying.evidence = 0;
    straying.since = time;
  } else if (LongestSilence(home) >= kHasStopped) {
    straying = {.since = time};
  } else if (LongestSilence(home) < kMayHaveStopped && StandsOut(home, sensor)) {
    straying.found = true;
    const absl::Time week_ago = std::max(time - kWeekOfStraying, sensor.first_activation);
    straying.since = std::min(straying.since, straying.StraysMore() ? time : week_ago);
    // What it was like before is no measure of it, if it has been so from the start.
    if (!straying.StraysMore())
      straying.usual_share = std::min(straying.usual_share, kUsualStrayShare);
  }
}

}  // namespace

void WatchForStraying(int sensor, absl::Time time, HomeState& home, Journal* journal) {
  const bool is_about = time - home.stay.last_walk <= kLongestTimeAbout;
  FollowStay(sensor, time, is_about, home);
  if (time < home.stay.hour_end) return;
  home.stay.hour_end = absl::FromUnixSeconds((absl::ToUnixSeconds(time) / 3600 + 1) * 3600);
  for (SensorState& each : home.sensors) {
    const bool has_stopped = !each.straying.found && time - each.last_activation > kHasStopped;
    // A door is used from outside too, with no walk before it.
    if (!is_about || each.outside_door || has_stopped) {
      each.straying.strayed_this_hour = false;
      continue;
    }
    each.straying.EndHour(time);
    Judge(each, time, home, journal);
  }
}

}  // namespace hearth
