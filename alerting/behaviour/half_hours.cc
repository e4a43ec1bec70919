#include "alerting/behaviour/half_hours.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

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

// The usual day is learned from every day, the newest too. The weights then favour no day over
// another, and old days are a fair reference for new ones.
void LearnUsual(const HalfHours& activity, Exposure& exposure) {
  const HalfHours days = SumOfDays(exposure.days);
  const float most = std::max(std::ranges::max(days), 1.0F);
  for (int i = 0; i < kHalfHours; ++i) {
    exposure.share[i] = days[i] / most;
    // One imagined day keeps it clear of 0 and 1.
    exposure.usual[i] = (Smoothed(activity, i) + 0.3F) / (Smoothed(days, i) + 1);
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
    if (hours.Holds((i / 2 + 23) % 24)) weights[i] = static_cast<float>(weight(usual[i]));
  }
  return weights;
}

}  // namespace

ActivityGrid GridOfHome(std::span<const HomeView> home) {
  ActivityGrid grid;
  grid.activity.reserve(home.size());
  grid.at_home.days.reserve(home.size());
  HomeView before;
  for (const HomeView& day : home) {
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
  const HalfHours expected = Times(weights, exposure.usual);
  const double usual_expected = Dot(expected, exposure.share);
  const double usual =
      Dot(WeightsWithin(hours, exposure.usual, [](double usual) { return usual; }), exposure.share);
  if (usual < kLeastToLose) return {};

  std::vector<double> scores(grid.activity.size(), NAN);
  for (size_t day = 0; day < scores.size(); ++day) {
    const double day_expected = Dot(expected, exposure.days[day]);
    if (day_expected < kExposureForLoss * usual_expected) continue;
    // 3/8 is Anscombe's offset for counts.
    scores[day] = -std::sqrt(usual * Dot(weights, grid.activity[day]) / day_expected + 3.0 / 8);
  }
  return scores;
}

std::vector<double> AddedActivity(std::span<const ActivityGrid* const> grids, Hours hours,
                                  double added) {
  if (grids.empty()) return {};
  const size_t days = grids.front()->activity.size();
  std::vector<double> scores(days);
  std::vector<double> exposed(days);
  double usually_exposed = 0;
  float heaviest = 0;
  for (const ActivityGrid* grid : grids) {
    const HalfHours weights = WeightsWithin(
        hours, grid->at_home.usual, [&](double usual) { return std::log1p(added / usual); });
    heaviest = std::max(heaviest, std::ranges::max(weights));
    const HalfHours expected = Times(weights, grid->at_home.usual);
    usually_exposed += Dot(expected, grid->at_home.share);
    for (size_t day = 0; day < days; ++day) {
      scores[day] += Dot(weights, grid->activity[day]);
      exposed[day] += Dot(expected, grid->at_home.days[day]);
    }
  }
  for (size_t day = 0; day < days; ++day) {
    // What was not seen is taken to be as usual. One visit at the stillest time scores about 1.
    scores[day] = exposed[day] > kExposureForGain * usually_exposed
                      ? (scores[day] - exposed[day]) / (heaviest * kOneSlot)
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
