#include "alerting/behaviour/change.h"

namespace hearth::alerting {
namespace {

// What most often means illness needs less evidence, and what a carer can do little with needs
// more.
constexpr float kGreatConcern = 1.45F;
constexpr float kConcern = 1.2F;
constexpr float kLittleConcern = 0.8F;

bool IsAtNight(const Change& change) {
  const Hours hours = change.scope.hours;
  return 2 * hours.SharedWith(kNightHours) > hours.Length();
}

bool IsAboutOutings(const Change& change) {
  const Scope& scope = change.scope;
  return scope.quantity == v1::QUANTITY_TIME_OUT || scope.quantity == v1::QUANTITY_OUTINGS ||
         (scope.room == "Entrance" && !IsAtNight(change));
}

bool IsMoreBathroom(const Change& change) {
  return change.rises && change.scope.room == "Bathroom" && !IsOfForm(change);
}

bool IsWholeHomeActivity(const Change& change) {
  return change.scope.room.empty() && change.scope.quantity == v1::QUANTITY_MINUTES;
}

bool StandsApart(const Change& a, const Change& b) {
  // More use of the bathroom has causes of its own, and is never just time taken from another room.
  if (IsMoreBathroom(a)) return !b.rises && !IsTiming(b) && !IsOfForm(b);
  // A day that has moved holds as many meals and visits to the bathroom as before.
  return IsTiming(a) && b.scope.hours.Length() >= kDayHours.Length() &&
         (b.scope.room == "Kitchen" || b.scope.room == "Bathroom");
}

}  // namespace

bool IsTiming(const Change& change) {
  return change.scope.quantity == kDayPhase || IsClockTime(change.scope.quantity);
}

bool ExplainsOthers(const Change& change) {
  return change.scope.quantity == kDayPhase ||
         (IsWholeHomeActivity(change) && !change.rises && change.scope.hours == kDayHours);
}

bool IsOfForm(const Change& change) {
  return change.scope.quantity == v1::QUANTITY_VISIT_LENGTH ||
         change.scope.quantity == v1::QUANTITY_SENSOR_USES;
}

ChangeName NameOf(const Change& change) {
  const auto& [scope, rises, pace] = change;
  if (pace == Pace::kSlow) return {"SLOW_DECLINE", "slow-decline"};
  if (scope.weekday) return {"WEEKDAY_CHANGE", "weekday"};
  if (IsOfForm(change)) return {"ROUTINE_CHANGE", "blobs"};
  if (IsTiming(change)) return {rises ? "LATER_DAY" : "EARLIER_DAY", "day-timing"};
  if (scope.quantity == v1::QUANTITY_IRREGULARITY) return {"ROUTINE_CHANGE", "day-timing"};
  if (IsAboutOutings(change)) return {rises ? "MORE_TIME_OUT" : "LESS_TIME_OUT", "time-out"};
  if (scope.room.empty()) {
    if (!IsWholeHomeActivity(change)) return {rises ? "RESTLESS" : "LESS_MOVEMENT", "activity"};
    if (IsAtNight(change)) return {"NIGHT_PATTERN", "night-centroid"};
    return {rises ? "RESTLESS" : "LESS_ACTIVE", "activity"};
  }
  if (!rises) return {"LESS_ROOM_USE", IsAtNight(change) ? "night" : "room-use"};
  if (!IsAtNight(change)) return {"MORE_ROOM_USE", "room-use"};
  return {scope.room == "Bathroom" ? "NIGHT_BATHROOM" : "NIGHT_ACTIVITY", "night"};
}

float ConcernOf(const Change& change) {
  const auto& [scope, rises, pace] = change;
  const bool all_day = scope.hours == kDayHours;
  const float at_night = scope.hours == kNightHours ? kGreatConcern : kConcern;
  if (scope.quantity == v1::QUANTITY_SENSOR_USES && rises) return kLittleConcern;
  if (IsOfForm(change)) return 1;
  if (scope.quantity == v1::QUANTITY_ACTIVATIONS) return kConcern;
  if (scope.quantity == kDayPhase) return kConcern;
  if (IsMoreBathroom(change)) {
    if (scope.hours.IsWithin(kNightHours)) return at_night;
    return all_day && scope.quantity == v1::QUANTITY_VISITS ? kGreatConcern : 1;
  }
  if (scope.room == "Kitchen" && !rises) return kConcern;
  if (IsAboutOutings(change) && !rises && all_day) return kConcern;
  if (IsWholeHomeActivity(change)) {
    if (rises && scope.hours.IsWithin(kNightHours)) return at_night;
    return !rises && all_day ? kConcern : kLittleConcern;
  }
  return IsPassedThrough(scope.room) || scope.quantity == v1::QUANTITY_ROOM_CHANGES ? kLittleConcern
                                                                                    : 1;
}

bool IsWarning(const Change& change) {
  const std::string_view kind = NameOf(change).kind;
  return kind == "NIGHT_BATHROOM" || (kind == "NIGHT_PATTERN" && change.rises) ||
         (kind == "LESS_ACTIVE" && change.scope.hours.Length() >= kDayHours.Length());
}

bool IsSameChange(const Change& a, const Change& b) {
  return a.rises == b.rises && a.scope.room == b.scope.room && IsTiming(a) == IsTiming(b) &&
         IsAboutOutings(a) == IsAboutOutings(b) && a.scope.weekday == b.scope.weekday &&
         a.scope.hours.SharedWith(b.scope.hours) > 0;
}

bool AreRelated(const Change& a, const Change& b) {
  if (a.scope.weekday && b.scope.weekday && a.scope.weekday != b.scope.weekday) {
    return a.scope.room == b.scope.room && a.rises == b.rises;
  }
  if (a.scope.room == b.scope.room && (a.rises == b.rises || !a.scope.room.empty())) return true;
  if (!a.rises && !b.rises && !IsTiming(a) && !IsTiming(b) &&
      (ExplainsOthers(a) || ExplainsOthers(b)))
    return true;
  return a.scope.hours.SharedWith(b.scope.hours) > 0 && !StandsApart(a, b) && !StandsApart(b, a);
}

}  // namespace hearth::alerting
