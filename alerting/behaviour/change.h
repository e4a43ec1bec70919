// What a behaviour finding is about, and the documented name for it.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "home/days/scope.h"

namespace hearth::alerting {

enum class Pace { kSudden, kSlow };

struct Change {
  // A move of the whole day has the quantity kDayPhase.
  Scope scope;
  bool rises = false;  // For a time of day, later.
  Pace pace = Pace::kSudden;
};

// Rising and bed time together. No one measure shows it.
inline constexpr v1::Quantity kDayPhase = v1::QUANTITY_UNSPECIFIED;

inline constexpr std::array<std::string_view, 10> kBehaviourDetectors = {
    "night",        "room-use", "activity", "day-timing",     "time-out",
    "slow-decline", "weekday",  "blobs",    "night-centroid", "cohort-move"};

struct ChangeName {
  std::string_view kind;
  std::string_view detector;
};

ChangeName NameOf(const Change& change);

// How far the evidence for a change is multiplied before it meets the one threshold.
float ConcernOf(const Change& change);

// Whether it should not wait for the week.
bool IsWarning(const Change& change);

bool IsTiming(const Change& change);
// A move of the whole day, or less of everything all day, is behind much else that is found with
// it.
bool ExplainsOthers(const Change& change);
// How long visits are, or which sensors they use.
bool IsOfForm(const Change& change);

// The same place and direction, at hours that overlap.
bool IsSameChange(const Change& a, const Change& b);

// One cause could be behind both, if they also began together: a day in bed is less of every other
// room, and a later day is a quieter morning and a busier night.
bool AreRelated(const Change& a, const Change& b);

}  // namespace hearth::alerting
