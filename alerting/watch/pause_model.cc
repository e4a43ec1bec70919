#include "alerting/watch/pause_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "analytics/statistics/logistic.h"
#include "home/interpreter/local_clock.h"
#include "home/interpreter/night.h"

namespace hearth::alerting {
namespace {

// The hours by which an emergency may be found later, to spare one needless alert, if every minute
// of movement were to end in one.
constexpr double kPrice = 8000;
constexpr double kPriceStepOfSensitivity = 4;
// Someone who stirs can perhaps call for help.
constexpr double kPriceFactorOfWalks = 6;
// By day a door is most often an outing, on which they are among people.
constexpr double kPriceFactorAfterDoor = 70;
// What happens in the night would otherwise always wait for the morning.
constexpr double kPriceFactorOfNight = 1.0 / 3;
// But a needless alert is worse when it wakes someone.
constexpr double kPriceFactorOfWaking = 1.2;

// However regular a home is, this share of its pauses go as they would in any other.
constexpr double kShareOutOfCharacter = 0.015;
// No habit makes it sure that a pause will end, least of all in bed: someone who is up every night
// may for once sleep through it, and lie in.
constexpr double kHighestHazard = 1.5;
constexpr double kHighestHazardInBed = 0.2;
constexpr double kHoursOfLieIn = 1;

// Where the way out of the bathroom is always seen, a plain limit can be shorter than the model's:
// thrice the longest stay that began at these hours, once they have been watched for long enough.
constexpr DailyHours kBathroomHours{.start = 7, .length = 14};
constexpr absl::Duration kTimeToKnowBathroom = absl::Hours(13 * 24);
constexpr absl::Duration kShortestBathroomLimit = absl::Hours(1);

bool IsInBathroomByDay(const Pause& pause, double clock) {
  return pause.whence == Whence::kBathroom && kBathroomHours.Hold(clock);
}

// A run of weights, each an addition to the log-odds that a pause ends. "Soon" is its first step.
struct Term {
  constexpr int end() const { return first + size; }

  std::string_view name;
  int first;
  int size;
  // How far one home's weight is expected to lie from the general one.
  double spread = 0.2;
};

constexpr Term kSoon{"soon", 0, 1};
constexpr Term kSoonByPlace{"soon_by_place", kSoon.end(), 7};
constexpr Term kSoonByBusyness{"soon_by_busyness", kSoonByPlace.end(), 1};
constexpr Term kSoonByHour{"soon_by_hour", kSoonByBusyness.end(), 4};
constexpr Term kLater{"later", kSoonByHour.end(), 1};
constexpr Term kLaterByPlace{"later_by_place", kLater.end(), 7};
constexpr Term kLaterByBusyness{"later_by_busyness", kLaterByPlace.end(), 1};
constexpr Term kLaterByLength{"later_by_length", kLaterByBusyness.end(), 3};
constexpr Term kLaterByHourOut{"later_by_hour_out", kLaterByLength.end(), 4};
constexpr Term kLaterByHourIn{"later_by_hour_in", kLaterByHourOut.end(), 8};
constexpr std::array kGeneralTerms = {
    kSoon,         kSoonByPlace,     kSoonByBusyness, kSoonByHour,     kLater,
    kLaterByPlace, kLaterByBusyness, kLaterByLength,  kLaterByHourOut, kLaterByHourIn};
// These are a home's alone, and start from zero. Each sensor has one weight for soon and one for
// later, as far as they go.
constexpr Term kSoonByOwnHour{"", kLaterByHourIn.end(), 12, 0.5};
constexpr Term kLaterByOwnHour{"", kSoonByOwnHour.end(), 24, 1};
constexpr Term kBySensor{"", kLaterByOwnHour.end(), 2 * 48, 0.3};

// From `hearth safety fit` on 28 homes of the TIHM study. Places are in the order of Whence: out,
// perhaps out, bedroom, bathroom, lounge, passage, elsewhere. Hours are evenly spaced from
// midnight.
// clang-format off
constexpr std::array<double, kLaterByHourIn.end()> kBuiltInWeights = {
    // Most pauses end soon,
    1.82,
    // above all where people do not stay,
    -0.16, 0.71, -0.35, 1.19, -0.64, 0.36, 0.71,
    // after a busy spell,
    0.65,
    // and by day.
    -0.27, 0.72, 0.77, 0.6,
    // One that has lasted is less likely to end,
    -0.93,
    // wherever it began,
    -0.52, 0.14, -0.28, -0.07, -0.02, -0.22, 0.05,
    // however busy they were,
    0.25,
    // and ever less as it goes on: when out, in the bedroom, and elsewhere.
    -0.51, -0.39, -0.62,
    // People come home at most hours,
    -0.47, 0.13, -0.31, 0.27,
    // but get up in the morning.
    -0.87, -1, -0.55, 1.03, 0.35, 0.06, 0.37, 0.08};
// clang-format on

// Busyness is measured from that of an ordinary afternoon.
constexpr double kOrdinaryBusyness = 30;
// Most steps are of the nights. So that learning is quick, up to this many are taken as one.
constexpr int kMostStepsTogether = 4;

double HoursOfSteps(double steps) { return steps * kMinutesOfPauseStep / 60; }

// Shares the hour between the two nearest weights, around the clock.
void AddHour(const Term& term, double clock, analytics::Trials& row) {
  const double position = HourOfDay(clock) * term.size / 24;
  const int before = std::min(static_cast<int>(position), term.size - 1);
  const double share = position - before;
  if (before + 1 == term.size) row.Add(term.first, share);
  row.Add(term.first + before, 1 - share);
  if (before + 1 < term.size) row.Add(term.first + before + 1, share);
}

// Leaves out the features from `weights` on.
analytics::Trials FeaturesOf(const Pause& pause, double step, double clock, size_t weights) {
  const bool is_soon = step == 0;
  analytics::Trials row;
  row.Add((is_soon ? kSoon : kLater).first, 1);
  row.Add((is_soon ? kSoonByPlace : kLaterByPlace).first + static_cast<int>(pause.whence), 1);
  row.Add((is_soon ? kSoonByBusyness : kLaterByBusyness).first,
          (pause.busyness - kOrdinaryBusyness) / 10);
  if (is_soon) {
    AddHour(kSoonByHour, clock, row);
    AddHour(kSoonByOwnHour, clock, row);
  } else {
    const int setting = pause.MayBeOut() ? 0 : pause.whence == Whence::kBedroom ? 1 : 2;
    row.Add(kLaterByLength.first + setting, std::log(HoursOfSteps(step)));
    AddHour(pause.MayBeOut() ? kLaterByHourOut : kLaterByHourIn, clock, row);
    if (!pause.MayBeOut()) AddHour(kLaterByOwnHour, clock, row);
  }
  if (pause.sensor >= 0) row.Add(kBySensor.first + 2 * pause.sensor + (is_soon ? 0 : 1), 1);
  while (row.indexes[row.size - 1] >= weights) --row.size;
  return row;
}

double HazardOf(std::span<const double> weights, const Pause& pause, int step, double clock) {
  return std::log1p(std::exp(FeaturesOf(pause, step, clock, weights.size()).LogOdds(weights)));
}

double PriceOf(Proof proof, const Pause& pause, double clock, v1::Sensitivity sensitivity) {
  double price = kPrice;
  if (sensitivity == v1::SENSITIVITY_LOW) price *= kPriceStepOfSensitivity;
  if (sensitivity == v1::SENSITIVITY_HIGH) price /= kPriceStepOfSensitivity;
  if (proof == Proof::kWalk) price *= kPriceFactorOfWalks;
  if (!kDayShift.Hold(clock)) return price * kPriceFactorOfNight;
  return FollowsDoor(pause) ? price * kPriceFactorAfterDoor : price;
}

void AddTrials(std::span<const PastPause> pauses, size_t weights,
               std::vector<analytics::Trials>& rows) {
  for (const PastPause& past : pauses) {
    if (!past.IsOrdinary()) continue;
    const int last = static_cast<int>(past.length / kPauseStep);
    for (int step = 0, steps = 1; step <= last; step += steps) {
      steps = std::clamp(std::min(step, last - step), 1, kMostStepsTogether);
      const double middle = step + (steps - 1) / 2.0;
      analytics::Trials& row = rows.emplace_back(
          FeaturesOf(past.pause, middle, past.clock + HoursOfSteps(middle + 0.5), weights));
      row.count = static_cast<float>(past.count * steps);
      row.successes = step == last ? row.count : 0;
    }
  }
}

}  // namespace

v1::SafetyModel FitGeneralModel(std::span<const PastPause> pauses) {
  constexpr size_t kCount = kBuiltInWeights.size();
  std::vector<analytics::Trials> rows;
  AddTrials(pauses, kCount, rows);
  const std::vector<double> weights = analytics::FitLogistic(
      rows, {.mean = std::vector<double>(kCount, 0), .spread = std::vector<double>(kCount, 1)});
  v1::SafetyModel model;
  for (const Term& term : kGeneralTerms) {
    v1::SafetyTerm& fitted = *model.add_terms();
    fitted.set_name(std::string(term.name));
    for (int i = term.first; i < term.end(); ++i) {
      fitted.add_weights(std::round(100 * weights[i]) / 100);
    }
  }
  return model;
}

bool GeneralModels::Add(v1::SafetyModel model) {
  // Far beyond any that homes give, and small enough that no sum overflows.
  constexpr double kLargestWeight = 10;
  const auto fits = [](const v1::SafetyTerm& given, const Term& term) {
    return given.name() == term.name && given.weights_size() == term.size &&
           std::ranges::all_of(given.weights(),
                               [](double weight) { return std::abs(weight) <= kLargestWeight; });
  };
  if (!std::ranges::equal(model.terms(), kGeneralTerms, fits)) return false;
  models_.push_back(std::move(model));
  return true;
}

std::vector<double> GeneralModels::For(std::string_view resident) const {
  if (models_.empty()) return {kBuiltInWeights.begin(), kBuiltInWeights.end()};
  const auto stranger = std::ranges::find_if(models_, [&](const v1::SafetyModel& model) {
    return std::ranges::find(model.residents(), resident) == model.residents().end();
  });
  std::vector<double> weights;
  for (const v1::SafetyTerm& term : (stranger == models_.end() ? models_[0] : *stranger).terms()) {
    weights.insert(weights.end(), term.weights().begin(), term.weights().end());
  }
  return weights;
}

PauseModel::PauseModel(Proof proof, std::span<const double> general, std::span<const PastPause> own,
                       double rising_hour)
    : proof_(proof),
      in_bed_{.start = kNightStartHour,
              .length = 24 - kNightStartHour + rising_hour + kHoursOfLieIn},
      general_(general.begin(), general.end()) {
  int sensors = 0;
  for (const PastPause& past : own) sensors = std::max(sensors, past.pause.sensor + 1);
  const size_t count = kBySensor.first + std::min(2 * sensors, kBySensor.size);
  analytics::Prior prior{.mean = general_};
  prior.mean.resize(count);
  for (const Term& term : kGeneralTerms) prior.spread.resize(term.end(), term.spread);
  for (const Term& term : {kSoonByOwnHour, kLaterByOwnHour, kBySensor}) {
    prior.spread.resize(term.end(), term.spread);
  }
  std::vector<analytics::Trials> rows;
  rows.reserve(3 * own.size());
  AddTrials(own, count, rows);
  weights_ = analytics::FitLogistic(rows, prior);

  if (own.empty() || own.back().end() - own.front().end() < kTimeToKnowBathroom) return;
  bathroom_limit_ = kShortestBathroomLimit;
  for (const PastPause& past : own) {
    if (!past.IsOrdinary() || !IsInBathroomByDay(past.pause, past.clock)) continue;
    bathroom_limit_ = std::max(bathroom_limit_, 3 * past.length);
  }
}

double PauseModel::Hazard(const Pause& pause, int step, double clock) const {
  const double hazard = HazardOf(weights_, pause, step, clock);
  if (step == 0) return hazard;
  // That of any other room at the same hour. Someone whose pauses in bed all last the night would
  // otherwise be taken to be asleep there at noon.
  const double least =
      pause.MayBeOut() ? 0 : HazardOf(weights_, {.busyness = pause.busyness}, step, clock);
  const bool is_in_bed = pause.whence == Whence::kBedroom && in_bed_.Hold(clock);
  return std::min(std::max(hazard, least), is_in_bed ? kHighestHazardInBed : kHighestHazard);
}

absl::Duration PauseModel::Limit(const Pause& pause, double clock,
                                 v1::Sensitivity sensitivity) const {
  const double price = PriceOf(proof_, pause, clock, sensitivity);
  // Later in the day, a door may be someone locking up before a long night.
  const absl::Duration most =
      FollowsDoor(pause) && HourOfDay(clock) < kLatestRisingHour ? kLongestOuting : kLongestNight;
  absl::Duration limit = most;
  double least_cost = INFINITY;
  double hazard = 0;
  double general_hazard = 0;
  for (int steps = 1; steps * kPauseStep <= most && HoursOfSteps(steps) < least_cost; ++steps) {
    const double hours = HoursOfSteps(steps);
    const double middle = clock + HoursOfSteps(steps - 0.5);
    hazard += Hazard(pause, steps - 1, middle);
    general_hazard += HazardOf(general_, pause, steps - 1, middle);
    const double chance =
        std::lerp(std::exp(-hazard), std::exp(-general_hazard), kShareOutOfCharacter);
    const double cost =
        hours + price * chance * (kDayShift.Hold(clock + hours) ? 1 : kPriceFactorOfWaking);
    if (steps * kPauseStep < kShortestLimit || cost >= least_cost) continue;
    least_cost = cost;
    limit = steps * kPauseStep;
  }
  return IsInBathroomByDay(pause, clock) ? std::min(limit, bathroom_limit_) : limit;
}

}  // namespace hearth::alerting
