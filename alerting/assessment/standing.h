// Where a resident stands among the others.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "alerting/assessment/period.h"
#include "hearth/v1/cohort.pb.h"

namespace hearth::alerting {

// With fewer, a quartile says little, and too much about whoever it falls on.
inline constexpr int kFewestPeers = 10;

// What is compared of each of the others.
v1::MedianDay MedianDayOf(const History& history);

// A resident's place in one cohort model.
struct CohortPlace {
  v1::CohortModel model;
  // Unset if they are not in it, and then `why_not` is a sentence.
  std::optional<v1::CohortMember> member;
  std::string why_not;
};

// The rest of the fleet. It names nobody else.
struct Peers {
  std::vector<v1::MedianDay> days;
  // They stand for a larger fleet.
  bool are_sampled = false;
  std::vector<CohortPlace> cohorts;
};

std::vector<v1::FleetStanding> StandingsOf(const AssessedPeriod& period, const Peers& peers);

v1::AssessmentTopic FleetTopic(std::span<const v1::FleetStanding> standings, const Peers& peers);

}  // namespace hearth::alerting
