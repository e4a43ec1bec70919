#include "tests/alerting/behaviour/lived_home.h"

#include <algorithm>
#include <random>
#include <utility>

#include "alerting/behaviour/evaluate.h"
#include "alerting/episodes/steps.h"
#include "base/times.h"
#include "home/days/comparable.h"
#include "home/devices/placement.h"

namespace hearth::alerting {
namespace {

enum LivedSensor : uint16_t { kBedroom, kBathroom, kKitchen, kLounge, kFrontDoor, kFridge };

}  // namespace

absl::Time TimeOnDay(int day, double hour) {
  return absl::FromCivil(kFirstMonday + day, absl::UTCTimeZone()) +
         absl::Seconds(static_cast<int64_t>(3600 * hour));
}

int DayOf(const google::protobuf::Timestamp& time) {
  return static_cast<int>(absl::ToCivilDay(FromProto(time), absl::UTCTimeZone()) - kFirstMonday);
}

std::vector<int> DaysOf(const v1::Alert& alert, v1::AlertEntryKind kind) {
  std::vector<int> days;
  for (const v1::AlertEntry& entry : alert.history()) {
    if (entry.kind() == kind) days.push_back(DayOf(entry.time()));
  }
  return days;
}

LivedHome::LivedHome(Life life, uint32_t seed)
    : life_(std::move(life)), seed_(seed), home_(std::make_shared<Home>()) {
  for (const char* name :
       {"Bedroom", "Bathroom", "Kitchen", "Lounge", "Front Door", "Fridge Door"}) {
    v1::Sensor& sensor = *home_->resident.add_sensors();
    sensor.set_name(name);
    CompleteSensor(sensor);
  }
}

void LivedHome::Live(int day) {
  DayHabits habits;
  life_(day, habits);
  if (!habits.hub_works) return;
  Live(day, habits, seed_);
  habits.hours_later += 1.5;
  if (habits.has_guest) Live(day, habits, seed_ + 1);
}

void LivedHome::Live(int day, const DayHabits& habits, uint32_t seed) {
  std::mt19937 random(1000 * seed + day);
  const auto uniform = [&] { return 1.0 * random() / std::mt19937::max(); };
  int in_kitchen = 0;
  const auto fire = [&](LivedSensor sensor, double hour) {
    if (sensor == kKitchen && habits.has_fridge_sensor && ++in_kitchen % 3 == 0) {
      events_.push_back({TimeOnDay(day, hour + habits.hours_later), kFridge});
    }
    if (sensor == kLounge && !habits.lounge_sensor_works) return;
    if (sensor == kKitchen && habits.kitchen_sensitivity < 1 &&
        uniform() > habits.kitchen_sensitivity)
      return;
    if (habits.kitchen_and_bathroom_swapped && (sensor == kKitchen || sensor == kBathroom)) {
      sensor = sensor == kKitchen ? kBathroom : kKitchen;
    }
    const absl::Time time = TimeOnDay(day, hour + habits.hours_later);
    if (habits.bathroom_sensor_in_lounge && sensor == kBathroom) return;
    if (habits.bathroom_sensor_in_lounge && sensor == kLounge) events_.push_back({time, kBathroom});
    events_.push_back({time, sensor});
  };
  for (int trip = 0; trip < habits.night_trips; ++trip) {
    const double hour =
        0.5 + (trip + 0.8 * uniform()) * 5 / habits.night_trips - habits.hours_later;
    fire(kBedroom, hour);
    fire(kBathroom, hour + 0.01);
  }

  for (int minute = 0; habits.night_snack_hour > 0 && minute < 30; minute += 2) {
    fire(kKitchen, habits.night_snack_hour + minute / 60.0);
  }

  for (int visit = 0; visit < habits.more_bathroom_visits; ++visit) {
    fire(kBathroom, 13.75 + 1.25 * visit);
  }

  std::vector<bool> still(48);
  for (auto&& half_hour : still) half_hour = uniform() < habits.stillness;
  double now = 7 + uniform() / 2;
  const auto stay = [&](LivedSensor sensor, double until, double minutes_apart) {
    for (; now < until; now += minutes_apart * (0.5 + uniform()) / 60) {
      if (!still[static_cast<size_t>(2 * now)] && uniform() < habits.vigour) fire(sensor, now);
    }
  };
  const auto meal = [&](double hour, int minutes) {
    stay(kLounge, hour + uniform() / 2, 4);
    stay(kBathroom, now + 0.1, 1);
    stay(kKitchen, now + minutes / 60.0, 2);
  };
  stay(kBedroom, now + 0.3, 2);
  meal(7.5, 25);
  if (habits.goes_out) {
    stay(kLounge, 10, 4);
    fire(kFrontDoor, now);
    now += 1 + uniform();
    fire(kFrontDoor, now);
  }
  meal(12.5, habits.lunch_minutes);
  meal(15, 5);
  meal(17.5, habits.dinner_minutes);
  meal(21.5, 5);
  stay(kBedroom, now + 0.3, 2);
}

History LivedHome::MorningOf(int day) {
  if (lived_ <= day) {
    const auto known = std::ssize(events_);
    while (lived_ <= day) Live(lived_++);
    const auto earlier = [](const Event& a, const Event& b) { return a.time < b.time; };
    std::sort(events_.begin() + known, events_.end(), earlier);
    std::inplace_merge(events_.begin(), events_.begin() + known, events_.end(), earlier);
  }
  const absl::Time now = TimeOnDay(day, 6);
  if (!summarizer_) summarizer_.emplace(Interpreter(home_), kFirstMonday);
  const auto end_days = [&](absl::Time time) {
    while (time >= summarizer_->reading_end()) {
      summaries_.push_back(summarizer_->EndDay());
    }
  };
  for (; observed_ < events_.size() && events_[observed_].time < now; ++observed_) {
    end_days(events_[observed_].time);
    summarizer_->Observe(events_[observed_]);
  }
  end_days(now);
  const int first = std::max(0, day + 1 - kEvaluatedDays);
  std::vector read(summaries_.begin() + first, summaries_.end());
  read.push_back(Summarizer(*summarizer_).EndDay(now));
  return Comparable(AssembleHistory(home_, kFirstMonday + first, std::move(read), now));
}

std::vector<v1::Alert>& LivedHome::LiveUntil(int day) {
  while (evaluated_ < day) {
    const History history = MorningOf(++evaluated_);
    for (const EpisodeStep& step : EvaluateBehaviour({history, {}, alerts_, detectors_off_})) {
      if (step.alert.empty()) {
        const std::string id = std::to_string(alerts_.size());
        alerts_.emplace_back().set_id(id);
      }
      TakeStep(step, history.now,
               step.alert.empty() ? alerts_.back() : alerts_[std::stoul(step.alert)]);
    }
  }
  return alerts_;
}

}  // namespace hearth::alerting
