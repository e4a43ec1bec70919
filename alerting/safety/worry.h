// The checks of whether the resident is all right share one policy. Whatever its kind, one
// emergency is one alert, and only a walk ends it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "alerting/watch/check.h"

namespace hearth::alerting {

enum class Seen : uint8_t { kNothing, kOut, kNoWalk, kNotUp, kInBathroom, kInBedroom, kOutOfBed };

struct Worry {
  // Empty until its limit has passed.
  static std::optional<Worry> Past(absl::Time now, const Worry& worry) {
    return now - worry.since >= worry.limit ? std::optional(worry) : std::nullopt;
  }

  Seen seen;
  absl::Time since;
  absl::Duration limit;
};

// Whether alerts of this kind come from a worry.
bool IsWorry(std::string_view kind);

// Adds its finding, unless an alert stands for it already, a recorded habit explains it, or the
// resident has lately answered that they are all right.
void RaiseWorry(const Situation& situation, const Worry& worry, std::vector<Finding>& findings);
const char* WhyWorryIsOver(const Situation& situation, const v1::Alert& alert);
std::optional<Finding> RetellWorry(const Situation& situation, const v1::Alert& alert);

template <std::optional<Worry> (*kWorry)(const Situation&)>
constexpr WatchCheck WorryCheck(std::string_view kind, Runs runs = Runs::kWhileHomeAndInView) {
  return {.kind = kind,
          .category = v1::ALERT_CATEGORY_SAFETY,
          .severity = v1::ALERT_SEVERITY_URGENT,
          .runs = runs,
          .find =
              [](const Situation& situation, std::vector<Finding>& findings) {
                if (const auto worry = kWorry(situation)) RaiseWorry(situation, *worry, findings);
              },
          .why_over = WhyWorryIsOver,
          .worse = RetellWorry};
}

}  // namespace hearth::alerting
