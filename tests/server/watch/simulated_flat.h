// A simulated resident with a plain routine, into which a test writes one change.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

#include "base/times.h"
#include "home/devices/home.h"
#include "tests/server/watch/watched_flats.h"

namespace hearth::alerting {

enum FlatSensor : uint16_t { kBed, kBath, kKitchen, kFridge, kSofa, kFrontDoor, kFlatSensors };

// A time on the flat's clock. Day 0 is 1 March 2027, and the clocks go forward on day 27.
absl::Time At(int day, int hour, int minute = 0);

// Up at 07:00, in bed from 22:30, and once to the bathroom in the night.
struct Flat {
  explicit Flat(int days, int seed = 1);

  void Add(absl::Time time, uint16_t sensor, Value value = Value::kActive);
  // Through three rooms, from the bathroom to the lounge.
  void Walk(absl::Time time);
  void Repeat(absl::Time from, absl::Time to, absl::Duration every, uint16_t sensor,
              Value value = Value::kActive);
  // Takes out the events of every source, or of one.
  void Erase(absl::Time from, absl::Time to = absl::InfiniteFuture());
  void EraseSensor(uint16_t sensor, absl::Time from, absl::Time to = absl::InfiniteFuture());
  // Follows every activation so far with its end.
  void ReportEnds();
  v1::LifeEvent& MarkAway(absl::Time start) { return Record(v1::LIFE_EVENT_KIND_AWAY, start); }
  v1::LifeEvent& Record(v1::LifeEventKind kind, absl::Time start);
  v1::SafetySetting& Setting(const std::string& kind);

  WatchedFlats Alone() const { return {{*this}, At(0, 7)}; }
  // The alerts by `end`. They must be the same if the server is restarted at odd times.
  AlertLog RunUntil(absl::Time end) const;

  Home home;
  std::vector<Event> events;
};

int TimesWorsened(const v1::Alert& alert);

MATCHER_P2(RaisedBetween, from, to, "") {
  const absl::Time raised = FromProto(arg.raised_at());
  *result_listener << "raised at " << raised << ": " << arg.summary();
  return from <= raised && raised <= to;
}

MATCHER_P2(EndedBetween, from, to, "") {
  const absl::Time ended = FromProto(arg.ended_at());
  *result_listener << "ended at " << ended;
  return from <= ended && ended <= to;
}

}  // namespace hearth::alerting
