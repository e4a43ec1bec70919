// A made-up resident whose nights can be set.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "home/days/history.h"
#include "tests/home/made_history.h"

namespace hearth::alerting {

inline constexpr absl::CivilDay kMadeStart(2024, 1, 1);

struct MadeHome {
  enum Sensor : uint16_t { kBedroom, kBathroom, kLounge };

  std::string id = "made";
  uint64_t seed = 1;
  // The mean number of bathroom trips in the night that ends on each day.
  std::function<double(int day)> trips = [](int) { return 2; };

  v1::Resident Resident() const {
    v1::Resident resident;
    resident.set_id(id);
    resident.set_timezone("UTC");
    for (const char* room : {"Bedroom", "Bathroom", "Lounge"}) {
      v1::Sensor& sensor = *resident.add_sensors();
      sensor.set_name(room);
      sensor.set_room(room);
      sensor.set_kind(v1::SENSOR_KIND_MOTION);
    }
    return resident;
  }

  // In time order, from kMadeStart on.
  std::vector<Event> Events(int days) const {
    std::mt19937_64 random(seed);
    std::vector<Event> events;
    for (int day = 0; day < days; ++day) {
      const absl::Time midnight = absl::FromCivil(kMadeStart + day, absl::UTCTimeZone());
      const auto visit = [&](Sensor sensor, int first_hour, int hours) {
        const absl::Time start =
            midnight + absl::Hours(first_hour) + absl::Seconds(random() % (hours * 3600 - 60));
        for (int i = 0; i < 2; ++i) events.push_back({start + absl::Seconds(20 * i), sensor});
      };
      for (int n = std::poisson_distribution(trips(day))(random); n > 0; --n)
        visit(kBathroom, 0, 6);
      for (int n = 2 + random() % 3; n > 0; --n) visit(kBedroom, 0, 6);
      for (int n = 0; n < 30; ++n) visit(static_cast<Sensor>(n % 3), 6, 17);
    }
    std::ranges::stable_sort(events, {}, &Event::time);
    return events;
  }

  // As the evaluation on the last of the days sees it.
  History Until(int days, const std::vector<v1::LifeEvent>& life_events = {}) const {
    auto home = std::make_shared<Home>(Home{Resident(), absl::UTCTimeZone()});
    home->resident.mutable_life_events()->Assign(life_events.begin(), life_events.end());
    const absl::Time now = home->MorningOf(kMadeStart + (days - 1));
    return HistoryOf(home, kMadeStart, Events(days), now);
  }
};

}  // namespace hearth::alerting
