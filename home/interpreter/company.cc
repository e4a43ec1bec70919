#include "home/interpreter/company.h"

#include <algorithm>
#include <cmath>

#include "home/interpreter/sensor_state.h"

namespace hearth {
namespace {

constexpr int kDaysOfUsualCount = 28;
constexpr int kDaysToKnowAlone = 10;
// Changes of room must rise by this share, and by this many of their own standard deviations.
constexpr double kRiseInChanges = 0.6;
constexpr double kDeviationsOfCompany = 2;
// Most of the sensors that are in daily use must rise by this share. A guest has their own bed.
constexpr double kRiseInRooms = 0.25;
constexpr double kFewestDailyMovements = 9;
// Less evidence is needed that yesterday's guest is still there.
constexpr double kShareOnLaterDays = 0.6;
// What lasts longer is the home's way of life now, and is for the behaviour alerts to report.
constexpr int kLongestStayDays = 10;

bool HasRisen(int count, const UsualCount& usual, double share) {
  return count >= (1 + share) * usual.mean * usual.mean;
}

bool IsCrowded(const Company& company, std::span<const SensorState> sensors) {
  const UsualCount& usual = company.usual_changes;
  const double need = company.run > 0 ? kShareOnLaterDays : 1;
  if (usual.days < kDaysToKnowAlone ||
      !HasRisen(company.room_changes, usual, need * kRiseInChanges) ||
      std::sqrt(company.room_changes) - usual.mean <
          need * kDeviationsOfCompany * std::sqrt(usual.variance)) {
    return false;
  }
  int in_use = 0;
  int risen = 0;
  for (const SensorState& sensor : sensors) {
    const UsualCount& alone = sensor.movements_alone;
    if (sensor.outside_door || alone.mean * alone.mean < kFewestDailyMovements) continue;
    ++in_use;
    risen += HasRisen(sensor.usage.movements_today, alone, need * kRiseInRooms) ? 1 : 0;
  }
  return in_use > 2 && 4 * risen >= 3 * in_use;
}

}  // namespace

void UsualCount::Learn(int count) {
  days = std::min(days + 1, kDaysOfUsualCount);
  const double step = std::sqrt(count) - mean;
  mean += step / days;
  variance += (step * (std::sqrt(count) - mean) - variance) / days;
}

bool Company::IsLikely(std::span<const SensorState> sensors) const {
  return run < kLongestStayDays && IsCrowded(*this, sensors);
}

void Company::EndDay(absl::Time start, bool is_whole, std::span<SensorState> sensors) {
  if (IsLikely(sensors)) {
    last_day = start;
  } else if (is_whole) {
    usual_changes.Learn(room_changes);
    for (SensorState& sensor : sensors) {
      if (sensor.HasFired()) sensor.movements_alone.Learn(sensor.usage.movements_today);
    }
  }
  run = last_day == start || IsCrowded(*this, sensors) ? run + 1 : 0;
  room_changes = 0;
}

}  // namespace hearth
