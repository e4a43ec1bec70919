// No movement, or no walk, for longer than is usual. The model says when, and the kind of alert
// says what was seen.
#include <fmt/format.h>

#include <algorithm>

#include "alerting/safety/worry.h"
#include "alerting/watch/silence.h"

namespace hearth::alerting {
namespace {

// After an outage the resident may have been moving unseen, and gets until they would usually have
// been seen this often: about an hour by day, and longer by night.
constexpr double kGraceAfterOutage = 2;
constexpr absl::Duration kLongestGraceAfterOutage = absl::Hours(8);
// Nobody keeps moving in the bathroom for so long, whatever has been learned.
constexpr absl::Duration kLongestStirringInBathroom = absl::Hours(2);
// Nor does anybody stir in one room for so long by day, unless that is nearly their habit.
constexpr absl::Duration kLongestStirringByDay = absl::Hours(6);
constexpr double kMarginOverUsualStay = 1.5;
// With no movement for this long, it is the silence that is told of, and not the stirring before.
constexpr absl::Duration kStillAfter = absl::Hours(1);
// Whoever has not been seen to rise by then is late, wherever they slept.
constexpr double kLateRisingHour = 10;
constexpr LimitRule kLatestRising{.quantile = 0.95, .margin = 2, .least = kLateRisingHour};
// Later than this after a fixed rising time, the day is the business of the other checks.
constexpr double kHoursToRaiseNotUp = 4;

bool IsStill(const Situation& situation) {
  return situation.now - situation.seen.last_movement >= kStillAfter;
}

// They may have walked while the home could not be seen.
Silence SinceWalk(const Situation& situation) {
  return {situation.state, situation.now, Proof::kWalk,
          std::max(situation.known.contact.resumed, situation.fleet_outage_until)};
}

// Until they usually rise, a still night in an occupied bed cannot be told from sleep.
bool IsAsleep(const Situation& situation) {
  const double hour = HourOfDay(situation.clock);
  return situation.seen.in_bed &&
         (hour >= kNightStartHour || hour < situation.state.habits.rising_hour);
}

// Empty until the learned limit has passed.
std::optional<Worry> Overdue(const Situation& situation, const Silence& silence, Seen seen) {
  const absl::Duration length = situation.now - silence.since();
  if (length < kStillAfter || length == absl::InfiniteDuration()) return std::nullopt;
  const absl::Duration limit = IsAsleep(situation) ? kLongestNight : silence.Limit();
  return Worry::Past(situation.now, {seen, silence.since(), limit});
}

// The same for the time since a walk. Its limit may allow for an outing or a long sleep, which
// hours of stirring rule out.
std::optional<Worry> OverdueWalk(const Situation& situation, Seen seen) {
  const Silence stay = SinceWalk(situation);
  if (const std::optional<Worry> worry = Overdue(situation, stay, seen)) return worry;
  const absl::Time since = std::max(stay.since(), situation.seen.in_room_since);
  if (situation.now - since < kLongestStirringByDay || IsStill(situation) ||
      kHoursOfNight.Between(situation.state.clock.Hours(since), situation.clock) > 0) {
    return std::nullopt;
  }
  const absl::Duration usual = absl::Hours(situation.state.habits.walks.by_day.usual());
  return Worry::Past(situation.now,
                     {seen, since, std::max(kLongestStirringByDay, kMarginOverUsualStay * usual)});
}

bool OutageMayExplain(const Situation& situation, const Silence& silence) {
  if (situation.blind_since) {
    return situation.fixed_limit
               ? *situation.blind_since - silence.since() < kSuspectShare * *situation.fixed_limit
               : !silence.IsSuspectAt(*situation.blind_since);
  }
  const absl::Time resumed = std::max(situation.seen.first_resumed, situation.fleet_outage_until);
  return resumed > silence.since() &&
         situation.now - resumed < situation.fixed_limit.value_or(kLongestGraceAfterOutage) &&
         silence.Elapsed(resumed, situation.now) < kGraceAfterOutage;
}

std::optional<Worry> NoMovement(const Situation& situation) {
  const Silence silence(situation.state, situation.now);
  if (silence.since() == absl::InfinitePast()) return std::nullopt;
  std::optional<Worry> worry;
  if (situation.fixed_limit) {
    const absl::Duration most =
        silence.pause().MayBeOut() ? kLongestOuting : absl::InfiniteDuration();
    worry = Worry::Past(situation.now,
                        {Seen::kNothing, silence.since(), std::min(*situation.fixed_limit, most)});
  } else {
    worry = Overdue(situation, silence, Seen::kNothing);
    if (!worry && IsStill(situation)) worry = OverdueWalk(situation, Seen::kNoWalk);
  }
  return worry && OutageMayExplain(situation, silence) ? std::nullopt : worry;
}

// A late morning may be sleep, but not with hours of stirring.
std::optional<Worry> StirringPastRising(const Situation& situation) {
  const Habits& habits = situation.state.habits;
  const double hour = HourOfDay(situation.clock);
  const absl::Time walked = SinceWalk(situation).since();
  if (IsStill(situation) || !habits.rising.IsLearned() ||
      situation.now - walked < absl::Hours(hour - habits.rising_hour) ||
      hour < habits.rising.Limit(kLatestRising)) {
    return std::nullopt;
  }
  return Worry{Seen::kNotUp, walked, situation.now - walked};
}

std::optional<Worry> NotUp(const Situation& situation) {
  const double hour = HourOfDay(situation.clock);
  if (situation.seen.rising.MayHaveRisen(situation.now) || situation.seen.MayBeOut() ||
      !situation.known.SeesOutside(Place::kBedroom)) {
    return std::nullopt;
  }
  if (!situation.fixed_limit) {
    const bool in_bedroom = situation.known.LastSensor()->place == Place::kBedroom;
    const bool is_morning =
        hour >= (in_bedroom ? kEarliestRisingHour : kLateRisingHour) && hour < kLatestRisingHour;
    if (!is_morning) return std::nullopt;
    const std::optional<Worry> worry = OverdueWalk(situation, Seen::kNotUp);
    return worry ? worry : StirringPastRising(situation);
  }
  const Silence stay = SinceWalk(situation);
  const double hours_late = hour - absl::ToDoubleHours(*situation.fixed_limit);
  const absl::Time due = situation.now - absl::Hours(hours_late);
  // They may have been up while the home could not be seen. A walk since then has ended any alert.
  const absl::Time in_view =
      std::max(situation.known.contact.resumed, situation.fleet_outage_until);
  if (hours_late < 0 || hours_late > kHoursToRaiseNotUp || stay.since() >= due ||
      in_view >= situation.now - absl::Hours(hour - kEarliestRisingHour)) {
    return std::nullopt;
  }
  return Worry{Seen::kNotUp, stay.since(), due - stay.since()};
}

// Since when they have been seen in `place` alone, if that is most of the time since their last
// walk. The walk there may have gone unseen.
std::optional<absl::Time> StayIn(const Situation& situation, Place place) {
  const absl::Time walked = SinceWalk(situation).since();
  const absl::Time entered = std::max(situation.seen.entered, walked);
  if (situation.known.LastSensor()->place != place || !situation.known.SeesOutside(place) ||
      situation.seen.MayBeOut() ||
      (!situation.fixed_limit && entered - walked > situation.now - entered)) {
    return std::nullopt;
  }
  return entered;
}

std::optional<Worry> OverdueIn(const Situation& situation, Seen seen, absl::Time entered) {
  if (!OverdueWalk(situation, seen)) return std::nullopt;
  return Worry{seen, entered, situation.now - entered};
}

std::optional<Worry> InBathroom(const Situation& situation) {
  const Whereabouts& seen = situation.seen;
  const absl::Time stirring = std::max(seen.stirring_since, SinceWalk(situation).since());
  if (!situation.fixed_limit && seen.since_movement.whence == Whence::kBathroom &&
      seen.last_movement - stirring >= kLongestStirringInBathroom) {
    return Worry{Seen::kInBathroom, stirring, kLongestStirringInBathroom};
  }
  const std::optional<absl::Time> entered = StayIn(situation, Place::kBathroom);
  if (!entered) return std::nullopt;
  if (situation.fixed_limit) {
    return Worry::Past(situation.now, {Seen::kInBathroom, *entered, *situation.fixed_limit});
  }
  return OverdueIn(situation, Seen::kInBathroom, *entered);
}

std::optional<Worry> InBedroom(const Situation& situation) {
  const std::optional<absl::Time> entered = StayIn(situation, Place::kBedroom);
  if (!entered) return std::nullopt;
  if (!situation.fixed_limit) {
    return IsStill(situation) ? std::nullopt : OverdueIn(situation, Seen::kInBedroom, *entered);
  }
  const double hours = kWakingHours.Between(situation.state.clock.Hours(*entered), situation.clock);
  if (hours < absl::ToDoubleHours(*situation.fixed_limit)) return std::nullopt;
  return Worry{Seen::kInBedroom, *entered, situation.now - *entered};
}

// Someone who stirs on the floor never falls silent, and neither do sensors that misfire.
std::optional<Worry> Stirring(const Situation& situation) {
  Situation learned = situation;
  learned.fixed_limit.reset();
  if (IsStill(situation) || StayIn(learned, Place::kBathroom) || StayIn(learned, Place::kBedroom)) {
    return std::nullopt;
  }
  if (!situation.fixed_limit) return OverdueWalk(situation, Seen::kNoWalk);
  return Worry::Past(situation.now,
                     {Seen::kNoWalk, SinceWalk(situation).since(), *situation.fixed_limit});
}

}  // namespace

const WatchCheck kInactivity = WorryCheck<NoMovement>("INACTIVITY", Runs::kWhileHome);
const WatchCheck kNotUp = WorryCheck<NotUp>("MORNING_INACTIVITY");
const WatchCheck kLongBathroomStay = WorryCheck<InBathroom>("LONG_BATHROOM_STAY");
const WatchCheck kBedroomAllDay = WorryCheck<InBedroom>("BEDROOM_ALL_DAY");
const WatchCheck kOneRoomStay = WorryCheck<Stirring>("ONE_ROOM_STAY");

}  // namespace hearth::alerting
