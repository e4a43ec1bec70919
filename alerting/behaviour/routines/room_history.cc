#include "alerting/behaviour/routines/room_history.h"

#include <algorithm>

namespace hearth::alerting {
namespace {

float SecondsLong(const v1::TemporalCluster& cluster) {
  return static_cast<float>(cluster.end_time().seconds() - cluster.start_time().seconds()) +
         static_cast<float>(cluster.end_time().nanos() - cluster.start_time().nanos()) * 1e-9f;
}

}  // namespace

bool DateSpan::Holds(absl::CivilDay date) const {
  return date >= first && date <= last && (weekday == 0 || WeekdayNumber(date) == weekday);
}

analytics::DayList RoomHistory::DaysIn(const DateSpan& span) const {
  analytics::DayList days;
  for (size_t day = std::ranges::lower_bound(dates, span.first) - dates.begin();
       day < dates.size() && dates[day] <= span.last; ++day) {
    if (span.Holds(dates[day])) days.push_back(day);
  }
  return days;
}

RoomHistory ReadRoom(const History& history, size_t room,
                     const std::function<bool(absl::CivilDay)>& is_wanted) {
  RoomHistory result{.name = history.rooms[room]};
  std::vector<std::string>& sensors = result.sensors;
  std::vector<const RoomView*> views;
  size_t most_clusters = 0;
  for (const Day& day : history.days) {
    const RoomView& view = day.rooms[room];
    if (!is_wanted(day.date) || !Day{.observed = view.observed}.IsObserved()) continue;
    result.dates.push_back(day.date);
    views.push_back(&view);
    most_clusters += view.day->clusters_size();
    for (const std::string& sensor : view.day->sensors()) {
      const auto place = std::ranges::lower_bound(sensors, sensor);
      if (place == sensors.end() || *place != sensor) sensors.insert(place, sensor);
    }
  }

  analytics::RoomDays& days = result.room;
  days.sensors = sensors.size();
  days.clusters.reserve(most_clusters);
  days.activations.resize(most_clusters * days.sensors);
  result.sources.reserve(most_clusters);
  std::vector<size_t> columns;
  for (const RoomView* view : views) {
    columns.clear();
    for (const std::string& sensor : view->day->sensors()) {
      columns.push_back(std::ranges::lower_bound(sensors, sensor) - sensors.begin());
    }
    const size_t begin = days.clusters.size();
    for (const v1::TemporalCluster& cluster : view->day->clusters()) {
      const analytics::ClusterTraits traits{static_cast<int>(cluster.start_minute()),
                                            SecondsLong(cluster), cluster.variance()};
      if (!view->observed[traits.slot()]) continue;
      for (int i = 0; i < cluster.sensor_activations_size(); ++i) {
        days.activations[days.clusters.size() * days.sensors + columns[i]] =
            cluster.sensor_activations(i);
      }
      days.clusters.push_back(traits);
      result.sources.push_back(&cluster);
    }
    days.days.push_back({begin, days.clusters.size(), view->observed});
  }
  days.activations.resize(days.clusters.size() * days.sensors);
  return result;
}

}  // namespace hearth::alerting
