// What a check is given, what it answers, and the list of checks.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "alerting/episodes/finding.h"
#include "alerting/watch/watch_state.h"
#include "home/interpreter/life_events.h"

namespace hearth::alerting {

// One home at one moment.
struct Situation {
  // Whether an alert of this kind has not ended, or is being raised by an earlier check.
  bool IsOngoing(std::string_view kind, std::string_view subject = {}) const;
  // Null for a name that the home does not have.
  const SensorState* FindSensor(std::string_view name) const;
  // Whether a pet or another person is on record, whose movement looks like the resident's.
  bool HasCompany() const;
  // The resident's fixed limit for the check that is running, else `learned`. In hours.
  double LimitOr(double learned) const {
    return fixed_limit ? absl::ToDoubleHours(*fixed_limit) : learned;
  }

  const WatchState& state;
  const HomeState& known;
  const Whereabouts& seen;
  absl::Time now;
  // LocalClock::Hours of `now`.
  double clock;
  std::span<const v1::Alert> ongoing;
  // What this round of checks has found so far.
  const std::vector<Finding>& found;

  // Null unless the resident is marked away or in hospital.
  const Absence* absence = nullptr;
  // Someone has moved in the home in spite of `absence`, and it may be the resident.
  bool back = false;
  // Since when the home's own hub or the fleet is down, or may be. Unset while neither is.
  std::optional<absl::Time> blind_since;
  // When an outage of the fleet last hid the home.
  absl::Time fleet_outage_until = absl::InfinitePast();
  std::optional<absl::Duration> fixed_limit;
};

// When a check runs. At other times it raises nothing, and nothing worsens.
enum class Runs : uint8_t {
  kAlways,
  // Its alerts end when the resident is marked away, as do those of the next.
  kWhileHome,
  // Also needs the home to have been in view ever since the last movement.
  kWhileHomeAndInView,
};

// An episode ends only on evidence that it is over, and never because `find` no longer finds it: a
// new watch may have learned another limit, or may not remember how the condition began.
struct WatchCheck {
  std::string_view kind;
  v1::AlertCategory category;
  v1::AlertSeverity severity;
  Runs runs;
  // Adds what is wrong and not yet ongoing. The caller fills in the fields above and the detector.
  void (*find)(const Situation& situation, std::vector<Finding>& findings);
  // Why the episode is over, or null if it is not.
  const char* (*why_over)(const Situation& situation, const v1::Alert& alert);
  // What to say of a condition that is markedly worse whenever it has lasted twice as long. It may
  // name {length} and {since} of what was measured, and the alert's {subject}.
  std::string_view still = {};
  // For one that worsens in another way.
  std::optional<Finding> (*worse)(const Situation& situation, const v1::Alert& alert) = nullptr;
};

extern const WatchCheck kBackHome;
extern const WatchCheck kReturnOverdue;
extern const WatchCheck kInactivity;
extern const WatchCheck kNotUp;
extern const WatchCheck kLongBathroomStay;
extern const WatchCheck kBedroomAllDay;
extern const WatchCheck kOneRoomStay;
extern const WatchCheck kOutAtNight;
extern const WatchCheck kLeftBed;
extern const WatchCheck kNightOutHabit;
extern const WatchCheck kOutOfBedHabit;
extern const WatchCheck kDoorLeftOpen;
extern const WatchCheck kCallMissed;
extern const WatchCheck kExpectationMissed;
extern const WatchCheck kCookerLeftOn;
extern const WatchCheck kHomeCold;
extern const WatchCheck kHomeHot;
extern const WatchCheck kHubOffline;
extern const WatchCheck kSensorOffline;
extern const WatchCheck kSensorStuck;
extern const WatchCheck kSensorChattering;
extern const WatchCheck kSensorDead;
extern const WatchCheck kBatteryLow;

// In the order in which they run: a check may leave a condition to an earlier one.
inline constexpr const WatchCheck* kWatchChecks[] = {
    &kBackHome,      &kReturnOverdue,    &kOutAtNight,       &kLeftBed,          &kInactivity,
    &kNotUp,         &kLongBathroomStay, &kBedroomAllDay,    &kOneRoomStay,      &kNightOutHabit,
    &kOutOfBedHabit, &kDoorLeftOpen,     &kCookerLeftOn,     &kHomeCold,         &kHomeHot,
    &kHubOffline,    &kSensorOffline,    &kSensorStuck,      &kSensorChattering, &kSensorDead,
    &kBatteryLow,    &kCallMissed,       &kExpectationMissed};

// Whether the resident, who is marked away, has been seen at home.
bool IsBack(const Situation& situation);

absl::Time RaisedAt(const v1::Alert& alert);

// Its first evidence as of `now`, if the hours that this measures have doubled since people were
// last told. It needs nothing but the alert, so that a new watch comes to the same answer.
std::optional<v1::Evidence> DoubledEvidence(const v1::Alert& alert, absl::Time now);

// What a finding measured.
struct Reading {
  std::string_view measure;
  std::string_view unit = "hours";
  double value;
  double limit;
  // Null where nothing is learned.
  const DailyFigure* usual = nullptr;
};

v1::Evidence EvidenceOf(const Reading& reading);
// About the resident, who was last seen by `last`, which may be null.
Finding ResidentFinding(const SensorState* last, std::string summary, const Reading& reading);
// About one sensor, whose name is the subject.
Finding SensorFinding(const SensorState& sensor, std::string summary, const Reading& reading);

}  // namespace hearth::alerting
