// One local date of one home, as the interpreter understood it by 06:00 on the next. day.proto has
// the form that the API gives, and says what each figure means.
//
// Every evaluation reads 28 weeks of summaries, so they are small: slots without movement are not
// listed, and what an evaluation seldom needs is kept apart, as the day's detail.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "analytics/cohorts/busyness.h"
#include "home/interpreter/journal.h"
#include "home/interpreter/plan_state.h"
#include "home/interpreter/slots.h"

namespace hearth {

// A slot's counts stop at 65,535, which is over a hundred a second.
struct RoomSlot {
  uint8_t slot = 0;
  uint8_t visits = 0;
  uint16_t activations = 0;
  uint16_t seconds = 0;
};

struct HomeSlot {
  uint16_t slot = 0;
  uint16_t activations = 0;
  uint16_t seconds = 0;
  uint16_t room_changes = 0;
  uint16_t outside_doors = 0;
};

struct RoomDay {
  std::string room;
  // As in RoomSight.
  bool major = false;
  absl::Time same_since = absl::InfinitePast();

  int activations = 0;
  SlotMask active;
  std::vector<RoomSlot> slots;  // The active ones, in order.
  std::array<uint32_t, analytics::kTimesOfDay> busyness = {};
  std::array<float, analytics::kTimesOfDay> time_between_events = {};
  int longest_day_stay_seconds = 0;
  int longest_night_stay_seconds = 0;
};

struct SensorDay {
  uint16_t sensor = 0;  // As in Event.
  int8_t battery_percent = Event::kNoBattery;
  int activations = 0;
  int ends = 0;
  int heartbeats = 0;
  int longest_on_seconds = 0;
  absl::Time last_event = absl::InfinitePast();
  absl::Time last_activation = absl::InfinitePast();
};

struct BlindSpell {
  std::string room;  // Empty for an outage.
  Spell spell;
};

struct DaySummary {
  // Null if that sensor sent nothing.
  const SensorDay* FindSensor(int sensor) const;

  int activations = 0;
  int movements = 0;
  SlotMask active;
  SlotMask out;
  std::vector<HomeSlot> slots;  // The active ones, in order.
  // For every slot, or empty.
  std::vector<uint16_t> bed_seconds;
  absl::Time rising = absl::InfinitePast();
  bool has_outside_door = false;
  bool likely_company = false;
  std::vector<RoomDay> rooms;      // Every room that has been seen so far, by name.
  std::vector<SensorDay> sensors;  // In the order of the home's, and then the hub.
  std::vector<BlindSpell> blind_spells;
  // The planned calls of this date and the one before. The next day may know more of the last.
  std::vector<Occurrence> calls;
};

// A burst of activity in one room.
struct Cluster {
  absl::Time start;
  absl::Time end;
  float variance = 0;
  int start_minute = 0;
};

struct RoomClusters {
  std::string room;
  std::vector<uint16_t> sensors;  // In the order of their names.
  std::vector<Cluster> clusters;
  std::vector<uint32_t> activations;  // For each cluster in turn, those of each sensor.
};

struct DayDetail {
  // Null if it has none.
  const RoomClusters* ClustersIn(std::string_view room) const;

  absl::Time first_movement = absl::InfinitePast();
  absl::Time last_movement = absl::InfinitePast();
  SlotMask heard;
  bool heard_before = false;
  std::vector<uint16_t> pause_minutes;
  std::vector<uint32_t> pauses;
  std::vector<RoomClusters> rooms;
};

// How much of a day is made, or read.
enum class Depth : uint8_t { kSummary, kDetail };

struct SummarizedDay {
  std::shared_ptr<const DaySummary> summary;
  std::shared_ptr<const DayDetail> detail;  // Null if it was not read.
};

// That of a room without movement.
const RoomDay& SilentRoomDay();

}  // namespace hearth
