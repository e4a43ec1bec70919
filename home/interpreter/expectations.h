// Judges one day of an expectation. Each function takes an occurrence of one that the home has.
#pragma once

#include <string_view>

#include "home/interpreter/home_state.h"
#include "home/interpreter/journal.h"

namespace hearth {

// Null if there is none.
const v1::Expectation* FindExpectation(const v1::Resident& resident, std::string_view id);

// Whether the sensor is in the expectation's room, is its sensor, or has taken that one's place.
bool IsAbout(const v1::Resident& resident, const v1::Expectation& expectation,
             const v1::Sensor& sensor);

// The first use in its hours settles it.
void JudgeUse(const Home& home, Footstep step, Occurrence& one);
// So does a door that was open before they began and stays so, or a bed that stays occupied.
void LookAtWhatIsOn(const Home& home, const HomeState& known, Spell passage, Occurrence& one);
// Notes a fault of a sensor that is about to be heard, which may end it.
void LookForFault(const Home& home, const HomeState& known, int sensor, Occurrence& one);
// For hours that are over without a use.
void JudgeUnused(const Home& home, const HomeState& known, Occurrence& one);

}  // namespace hearth
