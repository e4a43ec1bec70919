#include "alerting/behaviour/half_hours.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>

#include "analytics/statistics/moments.h"

namespace hearth::alerting {
namespace {

constexpr int kSlotsPerHalfHour = 3;
constexpr float kOneSlot = 0.65;
constexpr float kTwoSlots = 0.87;

// The share of the usual exposure that a day needs for a score.
constexpr double kExposureForLoss = 0.4;
constexpr double kExposureForGain = 0.7;
// Usual activity, in half hours, under which a loss cannot be told from chance.
constexpr double kLeastToLose = 0.8;
// The move of the day that the weights are tuned to. They also see one hour, or three.
constexpr int kHalfHoursOfMove = 3;

// The newest days, which AddedActivity keeps out of the usual day so that a change does not make
// its own times look usual.
constexpr int kDaysKeptOut = 7;
// What a day that was active in a half hour adds to the smoothed sum there.
constexpr float kOwnShare = 0.435;
// Of one imagined day, which keeps a mean clear of 0 and 1.
constexpr float kImaginedActivity = 0.3;
// In three half hours of the living rooms. Passing through twice falls short of it.
constexpr float kActivityOfBeingUp = 1.5;

// A value for each pattern of a half hour's three slots.
using SlotValues = std::array<float, 8>;
const SlotValues kActivityOfSlots = {0,        kOneSlot,  kOneSlot,  kTwoSlots,
                                     kOneSlot, kTwoSlots, kTwoSlots, 1};
constexpr SlotValues kAllSlots = {0, 0, 0, 0, 0, 0, 0, 1};

HalfHours ByHalfHour(const SlotMask& day_before, const SlotMask& day, const SlotValues& values) {
  constexpr int kChunk = 16;
  const SlotMask slots = day_before >> (kSlotsPerDay - kSlotsPerHour) | day << kSlotsPerHour;
  HalfHours result;
  if (slots.all()) {
    result.fill(values.back());
    return result;
  }
  for (int first = 0; first < kHalfHours; first += kChunk) {
    uint64_t bits = (slots >> (first * kSlotsPerHalfHour) & SlotMask(UINT64_MAX)).to_ullong();
    for (int i = first; i < first + kChunk; ++i, bits >>= kSlotsPerHalfHour) {
      result[i] = values[bits & 7];
    }
  }
  return result;
}

HalfHours Times(HalfHours a, const HalfHours& b) {
  for (int i = 0; i < kHalfHours; ++i) a[i] *= b[i];
  return a;
}

// Sums in four lanes, which the compiler turns into vector instructions.
float Dot(const HalfHours& a, const HalfHours& b) {
  std::array<float, 4> lanes = {};
  for (int i = 0; i < kHalfHours; i += 4) {
    for (int lane = 0; lane < 4; ++lane) lanes[lane] += a[i + lane] * b[i + lane];
  }
  return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}

HalfHours SumOfDays(std::span<const HalfHours> days) {
  HalfHours sum = {};
  for (const HalfHours& day : days) {
    for (int i = 0; i < kHalfHours; ++i) sum[i] += day[i];
  }
  return sum;
}

float Around(const HalfHours& values, int half_hour) {
  return values[(half_hour + kHalfHours) % kHalfHours];
}

float Smoothed(const HalfHours& values, int i) {
  return (Around(values, i - 1) + 2 * values[i] + Around(values, i + 1)) / 4;
}

float MeanActivity(float sum, float days) { return (sum + kImaginedActivity) / (days + 1); }

// The usual day is learned from every day, the newest too. The weights then favour no day over
// another, and old days are a fair reference for new ones.
void LearnUsual(const HalfHours& activity, Exposure& exposure) {
  const HalfHours days = SumOfDays(exposure.days);
  const float most = std::max(std::ranges::max(days), 1.0F);
  for (int i = 0; i < kHalfHours; ++i) {
    exposure.share[i] = days[i] / most;
    exposure.usual[i] = MeanActivity(Smoothed(activity, i), Smoothed(days, i));
  }
}

void CompleteGrid(ActivityGrid& grid, std::span<const HalfHours> home_activity) {
  grid.moving.days = grid.at_home.days;
  for (size_t day = 0; day < grid.activity.size(); ++day) {
    const HalfHours anywhere = home_activity[day];
    HalfHours& moving = grid.moving.days[day];
    for (int i = 0; i < kHalfHours; ++i) moving[i] = anywhere[i] > 0 ? moving[i] : 0;
  }
  const HalfHours activity = SumOfDays(grid.activity);
  LearnUsual(activity, grid.at_home);
  LearnUsual(activity, grid.moving);
}

template <typename Weight>
HalfHours WeightsWithin(Hours hours, const HalfHours& usual, Weight weight) {
  HalfHours weights = {};
  for (int i = 0; i < kHalfHours; ++i) {
    if (hours.Holds((i / 2 + kNightStartHour) % 24))
      weights[i] = static_cast<float>(weight(usual[i]));
  }
  return weights;
}

// The square root of each day's weighted activity, scaled to the usual exposure.
std::vector<double> RootOfActivity(const ActivityGrid& grid, const Exposure& exposure,
                                   const HalfHours& weights, double usual) {
  const HalfHours expected = Times(weights, exposure.usual);
  const double usual_expected = Dot(expected, exposure.share);
  std::vector<double> roots(grid.activity.size(), NAN);
  for (size_t day = 0; day < roots.size(); ++day) {
    const double day_expected = Dot(expected, exposure.days[day]);
    if (day_expected <= kExposureForLoss * usual_expected) continue;
    // 3/8 is Anscombe's offset for counts.
    roots[day] = std::sqrt(usual * Dot(weights, grid.activity[day]) / day_expected + 3.0 / 8);
  }
  return roots;
}

double UsualActivity(const Exposure& exposure, Hours hours) {
  return Dot(WeightsWithin(hours, exposure.usual, std::identity()), exposure.share);
}

}  // namespace

ActivityGrid GridOfHome(const History& history) {
  const std::vector<Day>& home = history.days;
  ActivityGrid grid;
  grid.activity.reserve(home.size());
  grid.at_home.days.reserve(home.size());
  HomeView before;
  for (const Day& each : home) {
    const HomeView& day = each.whole;
    // A door, a still night and a door are more often two carers' calls than a night out.
    const SlotMask out = day.out & HourRange(kDayHours.first, kDayHours.end);
    grid.at_home.days.push_back(ByHalfHour(before.observed, day.observed & ~out, kAllSlots));
    grid.activity.push_back(
        Times(ByHalfHour(before.active, day.active, kActivityOfSlots), grid.at_home.days.back()));
    before = day;
  }
  CompleteGrid(grid, grid.activity);
  return grid;
}

ActivityGrid GridOfRoom(const History& history, size_t room, const ActivityGrid& home) {
  ActivityGrid grid;
  grid.activity.reserve(history.days.size());
  grid.at_home.days.reserve(history.days.size());
  RoomView before;
  for (size_t index = 0; index < history.days.size(); ++index) {
    const RoomView& day = history.days[index].rooms[room];
    grid.at_home.days.push_back(
        Times(ByHalfHour(before.observed, day.observed, kAllSlots), home.at_home.days[index]));
    grid.activity.push_back(
        Times(ByHalfHour(before.active, day.active, kActivityOfSlots), grid.at_home.days.back()));
    before = day;
  }
  CompleteGrid(grid, home.activity);
  return grid;
}

std::vector<double> MissingActivity(const ActivityGrid& grid, const Exposure& exposure,
                                    Hours hours) {
  // For a halving. Stillness says most where activity is nearly certain.
  const HalfHours weights = WeightsWithin(
      hours, exposure.usual, [](double usual) { return std::log((2 - usual) / (1 - usual)); });
  const double usual = UsualActivity(exposure, hours);
  if (usual < kLeastToLose) return {};
  std::vector<double> scores = RootOfActivity(grid, exposure, weights, usual);
  for (double& score : scores) score = -score;
  return scores;
}

std::vector<double> ExtraActivity(const ActivityGrid& grid, const Exposure& exposure, Hours hours,
                                  double added) {
  const HalfHours weights = WeightsWithin(hours, exposure.usual, [&](double usual) {
    return std::log1p(added / (usual * (1 - added)));
  });
  return RootOfActivity(grid, exposure, weights, UsualActivity(exposure, hours));
}

std::array<ActivityGrid, 2> SplitByBeingUp(const ActivityGrid& room,
                                           std::span<const ActivityGrid* const> living) {
  std::array<ActivityGrid, 2> parts;
  for (ActivityGrid& part : parts) {
    part.activity = room.activity;
    part.at_home.days = room.at_home.days;
  }
  for (size_t day = 0; day < room.activity.size(); ++day) {
    HalfHours about = {};
    for (const ActivityGrid* grid : living) {
      for (int i = 0; i < kHalfHours; ++i) about[i] = std::max(about[i], grid->activity[day][i]);
    }
    for (int i = 0; i < kHalfHours; ++i) {
      const float nearby = about[std::max(i - 1, 0)] + about[i] + Around(about, i + 1);
      ActivityGrid& other = parts[nearby >= kActivityOfBeingUp ? 0 : 1];
      other.activity[day][i] = other.at_home.days[day][i] = 0;
    }
  }
  return parts;
}

std::vector<double> AddedActivity(std::span<const ActivityGrid* const> grids, Hours hours,
                                  double added) {
  if (grids.empty()) return {};
  const size_t days = grids.front()->activity.size();
  const size_t learned = days - std::min<size_t>(kDaysKeptOut, days / 2);
  const HalfHours within = WeightsWithin(hours, {}, [](double) { return 1; });
  const auto weight = [&](double usual) { return std::log1p(added / usual); };
  std::vector<double> scores(days);
  std::vector<double> exposed(days);
  float heaviest = 0;
  for (const ActivityGrid* grid : grids) {
    const HalfHours activity = SumOfDays(std::span(grid->activity).first(learned));
    const HalfHours seen = SumOfDays(std::span(grid->at_home.days).first(learned));
    HalfHours usual;
    HalfHours usual_without_one;
    for (int i = 0; i < kHalfHours; ++i) {
      const float sum = Smoothed(activity, i);
      usual[i] = MeanActivity(sum, Smoothed(seen, i));
      usual_without_one[i] = MeanActivity(std::max(sum - kOwnShare, 0.0F), Smoothed(seen, i));
    }
    const HalfHours weights = WeightsWithin(hours, usual, weight);
    // An older day is weighed without its own activity, as the newest are.
    const HalfHours older_weights = WeightsWithin(hours, usual_without_one, weight);
    heaviest = std::max(heaviest, std::ranges::max(weights));
    const HalfHours expected = Times(weights, usual);
    for (size_t day = 0; day < days; ++day) {
      // What was not seen is taken to be as usual.
      scores[day] += Dot(day < learned ? older_weights : weights, grid->activity[day]) -
                     Dot(expected, grid->at_home.days[day]);
      exposed[day] += Dot(within, grid->at_home.days[day]);
    }
  }
  const double usually_exposed = analytics::QuantileOf(exposed, 0.75);
  for (size_t day = 0; day < days; ++day) {
    // One visit at the stillest time scores about 1.
    scores[day] = exposed[day] > kExposureForGain * usually_exposed
                      ? scores[day] / (heaviest * kOneSlot)
                      : NAN;
  }
  return scores;
}

std::vector<double> Lateness(std::span<const ActivityGrid* const> grids) {
  if (grids.empty()) return {};
  const size_t days = grids.front()->activity.size();
  std::vector<double> scores(days);
  std::vector<double> variances(days);
  double usual_variance = 0;
  for (const ActivityGrid* grid : grids) {
    const HalfHours& usual = grid->at_home.usual;
    HalfHours log_odds;
    for (int i = 0; i < kHalfHours; ++i) log_odds[i] = std::log(usual[i] / (1 - usual[i]));
    HalfHours weights;
    HalfHours variance;
    for (int i = 0; i < kHalfHours; ++i) {
      weights[i] = Around(log_odds, i - kHalfHoursOfMove) - Around(log_odds, i + kHalfHoursOfMove);
      variance[i] = weights[i] * weights[i] * usual[i] * (1 - usual[i]);
    }
    const HalfHours expected = Times(weights, usual);
    usual_variance += Dot(variance, grid->at_home.share);
    for (size_t day = 0; day < days; ++day) {
      scores[day] += Dot(weights, grid->activity[day]) - Dot(expected, grid->at_home.days[day]);
      variances[day] += Dot(variance, grid->at_home.days[day]);
    }
  }
  for (size_t day = 0; day < days; ++day) {
    scores[day] = variances[day] > kExposureForGain * usual_variance
                      ? scores[day] / std::sqrt(usual_variance)
                      : NAN;
  }
  return scores;
}

}  // namespace hearth::alerting
