// A made-up resident, evaluated every morning as the monitor would.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "hearth/v1/alert.pb.h"
#include "home/days/history.h"
#include "home/days/summarize.h"

namespace hearth::alerting {

inline constexpr absl::CivilDay kFirstMonday(2024, 1, 1);

// How one day is lived. Night trips are those of its early hours.
struct DayHabits {
  int night_trips = 1;
  int dinner_minutes = 50;
  int lunch_minutes = 30;
  double hours_later = 0;
  // The chance that a half hour by day passes without movement.
  double stillness = 0;
  // The share of movements that are made.
  double vigour = 1;
  bool goes_out = true;
  bool lounge_sensor_works = true;
  bool hub_works = true;
  // A second person lives the same day, an hour and a half later.
  bool has_guest = false;
  // The share of movements in the kitchen that its sensor sees.
  double kitchen_sensitivity = 1;
  // The fridge is opened with every third movement in the kitchen, and has a sensor.
  bool has_fridge_sensor = false;
  // Short visits, spread over the afternoon and evening.
  int more_bathroom_visits = 0;
  bool kitchen_and_bathroom_swapped = false;
  bool bathroom_sensor_in_lounge = false;
  // When they go to the kitchen for half an hour in the night, or 0.
  double night_snack_hour = 0;
};

class LivedHome {
 public:
  using Life = std::function<void(int day, DayHabits&)>;

  explicit LivedHome(Life life = [](int, DayHabits&) {}, uint32_t seed = 1);

  v1::Resident& resident() { return home_->resident; }
  std::set<std::string>& detectors_off() { return detectors_off_; }

  // What the evaluation on the morning of `day` reads. Days only move forward.
  History MorningOf(int day);
  // Evaluates each morning up to that of `day`, and returns all alerts so far.
  std::vector<v1::Alert>& LiveUntil(int day);

 private:
  void Live(int day);
  void Live(int day, const DayHabits& habits, uint32_t seed);

  Life life_;
  uint32_t seed_;
  std::shared_ptr<Home> home_;
  int lived_ = 0;
  // Nothing can be found before there is a baseline.
  int evaluated_ = kProvisionalDays;
  std::vector<Event> events_;
  size_t observed_ = 0;
  std::optional<Summarizer> summarizer_;
  std::vector<SummarizedDay> summaries_;
  std::set<std::string> detectors_off_;
  std::vector<v1::Alert> alerts_;
};

absl::Time TimeOnDay(int day, double hour);
int DayOf(const google::protobuf::Timestamp& time);

// The days on which the alert had an entry of this kind.
std::vector<int> DaysOf(const v1::Alert& alert, v1::AlertEntryKind kind);

}  // namespace hearth::alerting
