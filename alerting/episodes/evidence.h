// The evidence of a finding, which is enough to draw one chart.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "absl/time/civil_time.h"
#include "hearth/v1/evidence.pb.h"

namespace hearth::alerting {

struct DatedValue {
  absl::CivilDay date;
  double value;
};

// What a detector measured. See Evidence for the fields.
struct Measured {
  std::string measure;
  std::string unit;
  double recent = 0;
  double strength = 0;
  // The observed days that "usual" is learned from, and those after them. Oldest first.
  std::span<const DatedValue> baseline;
  std::span<const DatedValue> since;
  // Times of day and the day's longest have outliers that a mean would follow.
  bool usual_is_median = false;
  // The baseline is provisional with fewer days.
  size_t settled_days = 0;
  // By default, the first of `since`.
  std::optional<absl::CivilDay> change_date;
};

v1::Evidence MakeEvidence(const Measured& measured);

// The mean or the median of at least one value.
double Typical(std::span<const DatedValue> days, bool median);

}  // namespace hearth::alerting
