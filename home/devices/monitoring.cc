#include "home/devices/monitoring.h"

#include <algorithm>

#include "base/times.h"

namespace hearth {
namespace {

// So that a program which switches it on and off cannot grow the record without end.
constexpr int kMostMonitoredSpells = 1000;

}  // namespace

void SetMonitoring(v1::Monitoring monitoring, absl::Time now, v1::Resident& resident) {
  const bool was_on = resident.monitoring() == v1::MONITORING_ON;
  resident.set_monitoring(monitoring);
  if (was_on == (monitoring == v1::MONITORING_ON)) return;
  if (!was_on) {
    *resident.mutable_monitoring_start_time() = ToProto(now);
    return;
  }
  if (resident.past_monitoring_size() == kMostMonitoredSpells) {
    resident.mutable_past_monitoring()->DeleteSubrange(0, 1);
  }
  v1::MonitoredSpell& spell = *resident.add_past_monitoring();
  *spell.mutable_start_time() = resident.monitoring_start_time();
  *spell.mutable_end_time() = ToProto(now);
}

bool WasMonitored(const v1::Resident& resident, absl::Time start, absl::Time end) {
  return (resident.monitoring() == v1::MONITORING_ON &&
          FromProto(resident.monitoring_start_time()) < end) ||
         std::ranges::any_of(resident.past_monitoring(), [&](const v1::MonitoredSpell& spell) {
           return FromProto(spell.start_time()) < end && FromProto(spell.end_time()) > start;
         });
}

}  // namespace hearth
