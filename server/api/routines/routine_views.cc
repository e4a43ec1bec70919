#include "server/api/routines/routine_views.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "alerting/behaviour/routines/routine_words.h"
#include "analytics/embedding/trustworthiness.h"
#include "analytics/embedding/tsne.h"
#include "analytics/routines/regularity.h"
#include "analytics/routines/routine_map.h"
#include "base/times.h"
#include "home/days/comparable.h"
#include "server/api/calls/asked_room.h"

namespace hearth::server {
namespace {

using alerting::RoomHistory;
using analytics::DayList;

// Three years of a busy room, which keeps a response under 4 MB.
constexpr size_t kMostMapPoints = 40'000;
// t-SNE takes about a second here, and is only a cross-check.
constexpr size_t kMostTsnePoints = 10'000;
// With fewer days on a side, even a total change could be chance.
constexpr size_t kFewestComparedDays = 4;

std::string ChosenRoom(const History& history, const RoutineQuery& query) {
  if (!query.room.empty()) return query.room;
  const std::vector<std::string> rooms = RoomsOfHome(*query.home);
  if (std::ranges::binary_search(rooms, "Kitchen")) return "Kitchen";
  if (history.rooms.empty()) return rooms.empty() ? "" : rooms.front();
  std::vector<int64_t> activations(history.rooms.size());
  for (const Day& day : history.days) {
    for (size_t room = 0; room < day.rooms.size(); ++room) {
      activations[room] += day.rooms[room].day->activations;
    }
  }
  return history.rooms[std::ranges::max_element(activations) - activations.begin()];
}

RoomHistory ReadAskedRoom(const History& history, const RoutineQuery& query) {
  const std::string name = ChosenRoom(history, query);
  const int room = history.FindRoom(name);
  if (room < 0) return {.name = name};
  const absl::CivilDay unfinished = history.home->DateOf(history.now);
  return alerting::ReadRoom(history, room, [&](absl::CivilDay date) {
    return date < unfinished &&
           std::ranges::any_of(
               query.periods,
               [&](const auto& period) { return period.On(query.weekday).Holds(date); });
  });
}

DayList DaysOfPanel(const RoomHistory& room, const RoutineQuery& query, int period, int weekday) {
  return room.DaysIn(query.periods[period].On(weekday));
}

void FillPanel(const RoomHistory& history, const DayList& days, v1::RoutinePanel& panel) {
  panel.set_observed_days(static_cast<int>(days.size()));
  if (days.empty()) return;
  panel.set_first_date(FormatDate(history.dates[days.front()]));
  panel.set_last_date(FormatDate(history.dates[days.back()]));
  const analytics::RoomDays& room = history.room;
  const auto radar = analytics::Radar(room, days);
  for (int time = 0; time < analytics::kTimesOfDay; ++time) {
    v1::RadarSpoke& spoke = *panel.add_radar();
    spoke.set_start_hour((analytics::kTimeOfDayBounds[time] + 24) % 24);
    spoke.set_clusters(static_cast<int>(std::lround(radar[time].mean() * radar[time].count())));
    spoke.set_mean(static_cast<float>(radar[time].mean()));
    if (days.size() > 1) spoke.set_deviation(static_cast<float>(radar[time].deviation()));
    panel.set_clusters(panel.clusters() + spoke.clusters());
  }
  if (const auto regularity = analytics::Regularity(room, days)) panel.set_regularity(*regularity);
}

std::string WhyDaysAreLeftOut(const History& history, std::string_view room) {
  if (history.days.empty()) return "";
  const absl::CivilDay first = history.days.front().date;
  const absl::CivilDay moved = history.home->DateOf(LatestMove(history));
  const absl::CivilDay changed = SensorsChangedOn(history, room);
  const auto say = [](absl::CivilDay date) {
    return fmt::format(
        "{} {}", date.day(),
        absl::FormatTime("%b %Y", absl::FromCivil(date, absl::UTCTimeZone()), absl::UTCTimeZone()));
  };
  if (std::max(moved, changed) < first) return "";
  return moved >= changed
             ? fmt::format("The days before the move on {} are left out.", say(moved))
             : fmt::format("The days up to {} are left out: the room's sensors changed then.",
                           say(changed));
}

v1::RoutineProfile ProfileOfRoom(const History& history, const RoomHistory& room,
                                 const RoutineQuery& query) {
  v1::RoutineProfile profile;
  profile.set_left_out(WhyDaysAreLeftOut(history, room.name));
  profile.set_room(room.name);
  for (const std::string& name : RoomsOfHome(*query.home)) profile.add_rooms(name);
  profile.set_timezone(query.home->resident.timezone());
  for (int period = 0; period < std::ssize(query.periods); ++period) {
    v1::Period& dates = *profile.add_periods();
    dates.set_start_date(FormatDate(query.periods[period].first));
    dates.set_end_date(FormatDate(query.periods[period].last));
    for (int weekday = 0; weekday <= 7; ++weekday) {
      if (query.weekday != 0 && weekday != query.weekday) continue;
      v1::RoutinePanel& panel = *profile.add_panels();
      panel.set_period(period);
      panel.set_weekday(weekday);
      FillPanel(room, DaysOfPanel(room, query, period, weekday), panel);
    }
  }
  return profile;
}

void AddPoints(const RoomHistory& history, const analytics::RoutineMap& map, v1::RoutineMap& view) {
  for (size_t day = 0; day < history.dates.size(); ++day) {
    const std::string date = FormatDate(history.dates[day]);
    for (size_t i = history.room.days[day].begin; i < history.room.days[day].end; ++i) {
      v1::RoutinePoint& point = *view.add_points();
      point.set_x(map.layout.x[i]);
      point.set_y(map.layout.y[i]);
      point.set_blob(static_cast<int>(map.blob_of[i]));
      point.set_date(date);
      point.set_weekday(alerting::WeekdayNumber(history.dates[day]));
      *point.mutable_start_time() = ToProto(history.sources[i]->start);
      *point.mutable_end_time() = ToProto(history.sources[i]->end);
      const auto counts = history.room.ActivationsOf(i);
      point.set_activations(static_cast<int>(std::reduce(counts.begin(), counts.end())));
    }
  }
}

void AddBlobs(const RoomHistory& history, const analytics::RoutineMap& map, v1::RoutineMap& view) {
  const auto set = [](v1::MapPosition* to, analytics::MapPosition from) {
    to->set_x(from.x);
    to->set_y(from.y);
  };
  for (size_t i = 0; i < map.blobs.size(); ++i) {
    const analytics::ClusterPortrait& portrait = map.portraits[i];
    v1::Blob& blob = *view.add_blobs();
    blob.set_label(alerting::BlobLabel(portrait));
    set(blob.mutable_centre(), map.blobs[i].centre);
    for (const auto corner : map.blobs[i].outline) set(blob.add_outline(), corner);
    blob.set_clusters(static_cast<int>(map.blobs[i].members.size()));
    blob.set_start_minute(portrait.start_minute);
    blob.set_length_seconds(static_cast<int>(std::lround(portrait.seconds)));
    for (const size_t sensor : portrait.sensors) blob.add_sensors(history.sensors[sensor]);
  }
}

void CountBlobUse(const analytics::RoomDays& room, const analytics::RoutineMap& map,
                  const DayList& days, v1::RoutinePanel& panel) {
  std::vector<int> clusters(map.blobs.size());
  std::vector<int> days_used(map.blobs.size());
  std::vector<size_t> last_used(map.blobs.size(), SIZE_MAX);
  for (const size_t day : days) {
    for (size_t i = room.days[day].begin; i < room.days[day].end; ++i) {
      ++clusters[map.blob_of[i]];
      days_used[map.blob_of[i]] += std::exchange(last_used[map.blob_of[i]], day) != day;
    }
  }
  for (size_t blob = 0; blob < clusters.size(); ++blob) {
    v1::BlobUse& use = *panel.add_blobs();
    use.set_clusters(clusters[blob]);
    use.set_days(days_used[blob]);
  }
  if (const auto dispersion = analytics::Dispersion(clusters)) panel.set_dispersion(*dispersion);
}

void MarkBlobChanges(const analytics::RoomDays& room, const analytics::RoutineMap& map,
                     const DayList& baseline, DayList days, v1::RoutinePanel& panel) {
  // In the order of BlobVerdict::Change.
  constexpr std::array kChanges = {v1::BLOB_CHANGE_STEADY,   v1::BLOB_CHANGE_APPEARED,
                                   v1::BLOB_CHANGE_VANISHED, v1::BLOB_CHANGE_GREW,
                                   v1::BLOB_CHANGE_SHRANK,   v1::BLOB_CHANGE_MOVED};
  std::erase_if(days, [&](size_t day) { return std::ranges::binary_search(baseline, day); });
  if (std::min(baseline.size(), days.size()) < kFewestComparedDays) return;
  const auto verdicts = JudgeBlobs(room, map, CompareDays(room, baseline, std::move(days)));
  for (int blob = 0; blob < std::ssize(verdicts); ++blob) {
    const analytics::BlobVerdict& verdict = verdicts[blob];
    v1::BlobUse& use = *panel.mutable_blobs(blob);
    use.set_change(kChanges[verdict.change]);
    if (verdict.partner) use.set_partner(static_cast<int>(*verdict.partner));
    if (use.change() != v1::BLOB_CHANGE_STEADY) {
      use.set_summary(alerting::ShiftSentence(verdict.shift));
    }
  }
}

void AddTsne(const analytics::Points& features, v1::RoutineMap& view) {
  const analytics::Layout layout = FitToUnitSquare(Tsne(features));
  view.set_tsne_trustworthiness(Trustworthiness(features, layout));
  for (int i = 0; i < view.points_size(); ++i) {
    view.mutable_points(i)->set_tsne_x(layout.x[i]);
    view.mutable_points(i)->set_tsne_y(layout.y[i]);
  }
}

}  // namespace

v1::RoutineProfile RoutineProfileOf(const History& history, const RoutineQuery& query) {
  return ProfileOfRoom(history, ReadAskedRoom(history, query), query);
}

absl::StatusOr<v1::RoutineMap> RoutineMapOf(const History& history, const RoutineQuery& query,
                                            bool with_tsne) {
  const RoomHistory room = ReadAskedRoom(history, query);
  const size_t count = room.room.clusters.size();
  if (const size_t most = with_tsne ? kMostTsnePoints : kMostMapPoints; count > most) {
    return absl::InvalidArgumentError(
        fmt::format("these periods hold {} visits, and a map{} takes {}: ask for fewer days", count,
                    with_tsne ? " with t-SNE" : "", most));
  }
  v1::RoutineMap view;
  *view.mutable_profile() = ProfileOfRoom(history, room, query);
  if (count < analytics::kFewestMapPoints) {
    view.set_note(
        room.dates.empty()
            ? "The room was not observed on any of these days, or they are left out for time "
              "away or visitors."
            : fmt::format("A map needs {} visits, and the days that count hold {}.",
                          analytics::kFewestMapPoints, count));
    return view;
  }

  const analytics::RoutineMap map = FitRoutineMap(room.room);
  view.set_umap_trustworthiness(Trustworthiness(map.features, map.layout));
  AddPoints(room, map, view);
  AddBlobs(room, map, view);
  for (v1::RoutinePanel& panel : *view.mutable_profile()->mutable_panels()) {
    const DayList days = DaysOfPanel(room, query, panel.period(), panel.weekday());
    if (days.empty()) continue;
    CountBlobUse(room.room, map, days, panel);
    MarkBlobChanges(room.room, map, DaysOfPanel(room, query, 0, panel.weekday()), days, panel);
  }
  if (with_tsne) AddTsne(map.features, view);
  return view;
}

}  // namespace hearth::server
