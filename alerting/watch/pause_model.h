// The chance that an ordinary pause ends in each quarter of an hour, and the limit that follows.
//
// It is a logistic hazard. Its weights start from those of homes in general, and move as far as the
// home's own pauses warrant.
#pragma once

#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "hearth/v1/safety.pb.h"
#include "home/interpreter/local_clock.h"
#include "home/interpreter/night.h"
#include "home/interpreter/pause.h"

namespace hearth::alerting {

inline constexpr int kMinutesOfPauseStep = 15;
inline constexpr absl::Duration kPauseStep = absl::Minutes(kMinutesOfPauseStep);
// Outside the bathroom no learned limit is shorter: people read, nap and watch a film without
// setting a sensor off.
inline constexpr absl::Duration kShortestLimit = absl::Minutes(90);

// A door and then silence is only probably an outing: a carer who leaves looks the same.
inline constexpr absl::Duration kLongestOuting = absl::Hours(12);

inline bool FollowsDoor(const Pause& pause) { return pause.after_door || pause.MayBeOut(); }

// The hours at which a service has its day staff.
inline constexpr DailyHours kDayShift{.start = 7, .length = 15};

// What ends a pause.
enum class Proof : uint8_t { kMovement, kWalk };

struct PastPause {
  absl::Time end() const { return pause.start + length; }
  // Only these are learned from.
  bool IsOrdinary() const { return was_watched && length <= kLongestNight; }

  Pause pause;
  double clock;  // LocalClock::Hours of its start.
  absl::Duration length;
  // How many pauses it stands for.
  int count;
  // The minutes with movement in it, the first included.
  int movements;
  // Whether all of it could be seen, with the resident alone at home.
  bool was_watched;
};

// Fits the weights of homes in general.
v1::SafetyModel FitGeneralModel(std::span<const PastPause> pauses);

// The weights that homes start from.
class GeneralModels {
 public:
  // Refuses a model whose terms are not those that FitGeneralModel gives.
  bool Add(v1::SafetyModel model);

  // Those of the first model that was not fitted on this home, else those of the first. Without
  // any model, the built-in ones.
  std::vector<double> For(std::string_view resident) const;

 private:
  std::vector<v1::SafetyModel> models_;
};

class PauseModel {
 public:
  PauseModel() = default;
  // `rising_hour` is when the resident's night is over, on the clock.
  PauseModel(Proof proof, std::span<const double> general, std::span<const PastPause> own,
             double rising_hour = kNightEndHour);

  // Minus the logarithm of the chance that the pause goes on through its `step`th kPauseStep, whose
  // middle is at `clock`.
  double Hazard(const Pause& pause, int step, double clock) const;
  // The length T that makes T + price × P(an ordinary pause lasts T) least, up to kLongestNight
  // or kLongestOuting. `clock` is that of its start.
  absl::Duration Limit(const Pause& pause, double clock, v1::Sensitivity sensitivity) const;

  static auto Fields(auto& self) {
    return std::tie(self.proof_, self.in_bed_, self.general_, self.weights_, self.bathroom_limit_);
  }

 private:
  Proof proof_ = Proof::kMovement;
  DailyHours in_bed_ = {};
  std::vector<double> general_;
  std::vector<double> weights_;
  absl::Duration bathroom_limit_ = absl::InfiniteDuration();
};

}  // namespace hearth::alerting
