// Why a silence may not mean that a call or an expectation was missed.
#pragma once

#include <optional>
#include <string>

#include "home/interpreter/home_state.h"
#include "home/interpreter/journal.h"

namespace hearth {

struct Doubt {
  std::string sentence;
  // See Occurrence::unseen_since.
  absl::Time since = absl::InfiniteFuture();

  void Settle(Occurrence& one) const {
    one.verdict = v1::VERDICT_CANNOT_TELL;
    one.evidence = sentence;
    one.unseen_since = since;
  }
};

// Why the sensor cannot be seen, as of the last event from the home. This asks less than an
// equipment alert does, which sends somebody out.
std::optional<Doubt> DoubtAbout(const Home& home, const HomeState& known,
                                const SensorState& sensor);

// A sentence, if the resident is marked as away or in hospital at either end of these hours.
std::optional<std::string> SayAway(const v1::Resident& resident, Spell hours);

}  // namespace hearth
