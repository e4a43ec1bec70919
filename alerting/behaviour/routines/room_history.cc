#include "alerting/behaviour/routines/room_history.h"

#include <algorithm>

namespace hearth::alerting {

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
  const auto name_of = [&](uint16_t sensor) -> const std::string& {
    return history.home->resident.sensors(sensor).name();
  };
  const RoomClusters none;
  std::vector<std::pair<const RoomView*, const RoomClusters*>> views;
  size_t most_clusters = 0;
  for (const Day& day : history.days) {
    const RoomView& view = day.rooms[room];
    if (!is_wanted(day.date) || !Day{.observed = view.observed}.IsObserved()) continue;
    result.dates.push_back(day.date);
    const RoomClusters* found = day.detail->ClustersIn(result.name);
    if (found == nullptr) found = &none;
    views.emplace_back(&view, found);
    most_clusters += found->clusters.size();
    for (const uint16_t sensor : found->sensors) {
      const auto place = std::ranges::lower_bound(sensors, name_of(sensor));
      if (place == sensors.end() || *place != name_of(sensor))
        sensors.insert(place, name_of(sensor));
    }
  }

  analytics::RoomDays& days = result.room;
  days.sensors = sensors.size();
  days.clusters.reserve(most_clusters);
  days.activations.resize(most_clusters * days.sensors);
  result.sources.reserve(most_clusters);
  std::vector<size_t> columns;
  for (const auto& [view, found] : views) {
    columns.clear();
    for (const uint16_t sensor : found->sensors) {
      columns.push_back(std::ranges::lower_bound(sensors, name_of(sensor)) - sensors.begin());
    }
    const size_t begin = days.clusters.size();
    for (size_t index = 0; index < found->clusters.size(); ++index) {
      const Cluster& cluster = found->clusters[index];
      const int64_t millis = absl::ToUnixMillis(cluster.end) - absl::ToUnixMillis(cluster.start);
      const analytics::ClusterTraits traits{cluster.start_minute, static_cast<float>(millis) / 1000,
                                            cluster.variance};
      if (!view->observed[traits.slot()]) continue;
      for (size_t i = 0; i < columns.size(); ++i) {
        days.activations[days.clusters.size() * days.sensors + columns[i]] =
            found->activations[index * columns.size() + i];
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
