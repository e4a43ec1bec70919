#include <algorithm>
#include <bit>

#include "home/days/masks.h"

namespace hearth {
namespace {

// A silence is an outage when it is longer than a night's sleep and also takes half of the waking
// hours. A long night alone never is.
constexpr int kOutageSlots = 12 * kSlotsPerHour;
constexpr int kWakingStart = 9 * kSlotsPerHour;
constexpr int kWakingSlots = 12 * kSlotsPerHour;
// A hub that beats at least hourly is known to be down much sooner.
constexpr int kHourlyHeartbeats = 24;
constexpr int kOutageSlotsWithHeartbeats = 3 * kSlotsPerHour;

int64_t WakingSlotsBefore(int64_t slot) {
  return slot / kSlotsPerDay * kWakingSlots +
         std::clamp<int64_t>(slot % kSlotsPerDay - kWakingStart, 0, kWakingSlots);
}

bool HubBeatsHourly(const Day& day) {
  const auto& sensors = day.summary->sensors();
  return !sensors.empty() && sensors[0].sensor().empty() &&
         sensors[0].heartbeats() >= kHourlyHeartbeats;
}

bool IsOutage(const History& history, int64_t first, int64_t end) {
  if (end - first < kOutageSlotsWithHeartbeats) return false;
  if (end - first >= kOutageSlots &&
      2 * (WakingSlotsBefore(end) - WakingSlotsBefore(first)) >= kWakingSlots) {
    return true;
  }
  // Heartbeats that come in bursts, with long gaps every day, do not fill the day before.
  const int64_t day_before = first / kSlotsPerDay - 1;
  if (day_before < 0 || !HubBeatsHourly(history.days[day_before])) return false;
  const SlotMask heard = ReadSlots(history.days[day_before].summary->heard_slots());
  for (int hour = 0; hour < 24; hour += 2) {
    if ((heard & HourRange(hour, hour + 2)).none()) return false;
  }
  return true;
}

}  // namespace

void MaskOutages(History& history) {
  // Until something is heard, the sensors may not have been installed.
  bool heard_before = history.days.front().summary->heard_before();
  int64_t silent_from = 0;
  const auto end_silence = [&](int64_t slot) {
    if (!heard_before || IsOutage(history, silent_from, slot))
      MaskSlots(history, silent_from, slot);
    heard_before = true;
  };

  for (int64_t day = 0; day < std::ssize(history.days); ++day) {
    const v1::DaySummary& summary = *history.days[day].summary;
    for (int word = 0; word < std::min(summary.heard_slots_size(), summary.out_slots_size());
         ++word) {
      // An outing accounts for its silence.
      uint64_t heard = summary.heard_slots(word) | summary.out_slots(word);
      int64_t slot = day * kSlotsPerDay + 64 * word;
      while (heard != 0) {
        const int silent = std::countr_zero(heard);
        heard >>= silent;
        const int run = std::countr_one(heard);
        heard = run < 64 ? heard >> run : 0;
        end_silence(slot + silent);
        slot += silent + run;
        silent_from = slot;
      }
    }
  }
  end_silence(std::min(SlotInHistory(history, history.now),
                       std::ssize(history.days) * int64_t{kSlotsPerDay}));
}

}  // namespace hearth
