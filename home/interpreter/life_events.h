// What the care team has said is going on at a given time.
#pragma once

#include <optional>
#include <string>

#include "home/devices/home.h"
#include "home/interpreter/journal.h"
#include "home/interpreter/slots.h"

namespace hearth {

Spell SpellOf(const v1::LifeEvent& event);

// A stay away or in hospital. Times that are unset are infinitely far ahead.
struct Absence {
  bool in_hospital;
  absl::Time start;
  absl::Time expected_return;
  absl::Time recorded;
};

bool IsAbsence(const v1::LifeEvent& event);

// The one that began last, of those that cover `time`.
std::optional<Absence> AbsenceAt(const v1::Resident& resident, absl::Time time);

// The slots of `date` in which the resident has a regular care call.
SlotMask CareCallSlots(const Home& home, absl::CivilDay date);

// Whether a care call is due at `time`, or may be running late.
bool IsCarerThere(const Home& home, absl::Time time);

// Until when a recorded habit explains a pause that began at `start`. Infinitely long ago if none
// does.
absl::Time ExcusedUntil(const Home& home, absl::Time start);

// Why movement may not be the resident's, as a sentence. Empty if they are alone.
std::string CaveatAt(const v1::Resident& resident, absl::Time time);

}  // namespace hearth
