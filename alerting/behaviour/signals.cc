#include "alerting/behaviour/signals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "alerting/behaviour/change.h"
#include "home/days/measures.h"
#include "home/days/slot_amounts.h"

namespace hearth::alerting {
namespace {

using analytics::Steadying;
using Profile = std::array<float, 24>;

// Amounts are counted in units that scatter about as visits do.
constexpr float kMinutesPerUnit = 2;
constexpr float kMinutesOutPerUnit = 20;
constexpr float kActivationsPerUnit = 2;
constexpr float kHoursPerUnit = 2;
constexpr float kLatenessPerUnit = 8;
// The least changes in a day, in those units: most of a visit, 8 minutes, half an hour out.
constexpr float kLeastVisits = 0.7F;
constexpr float kLeastMinutes = 4;
constexpr float kLeastTimeOut = 1.5F;
// An hour's weight is that of the likelihood-ratio test for this many more half hours in use.
constexpr float kAddedHalfHours = 0.5F;
// The newest days may be the change itself, and are no part of the usual day.
constexpr size_t kDaysKeptOut = 7;
constexpr float kShareSeen = 0.66F;

struct Readings {
  Hourly amounts;
  Hourly seen;
};

// The mean of each hour of the day, with a little of its neighbours.
Profile UsualDay(const Readings& readings, float prior) {
  const size_t days = readings.amounts.size() / 24;
  const size_t end = days - std::min(kDaysKeptOut, days / 2);
  Profile sums = {};
  Profile seen = {};
  for (size_t day = end - std::min<size_t>(end, kBaselineDays); day < end; ++day) {
    for (size_t hour = 0; hour < 24; ++hour) {
      sums[hour] += readings.amounts[24 * day + hour];
      seen[hour] += readings.seen[24 * day + hour];
    }
  }
  Profile usual;
  for (size_t hour = 0; hour < 24; ++hour) {
    const auto near = [hour](const Profile& of) {
      return of[hour] + 0.15F * (of[(hour + 23) % 24] + of[(hour + 1) % 24]);
    };
    usual[hour] = (near(sums) + prior) / (near(seen) + 1);
  }
  return usual;
}

Hourly Filled(Readings readings) {
  const Profile usual = UsualDay(readings, 0);
  for (size_t day = 0; day < readings.amounts.size(); day += 24) {
    for (size_t hour = 0; hour < 24; ++hour) {
      readings.amounts[day + hour] += (1 - readings.seen[day + hour]) * usual[hour];
    }
  }
  return std::move(readings.amounts);
}

// Adds `weights` times `amounts` to `sum`.
void AddWeighted(const Hourly& amounts, const Profile& weights, Hourly& sum) {
  sum.resize(amounts.size());
  for (size_t day = 0; day < amounts.size(); day += 24) {
    for (size_t hour = 0; hour < 24; ++hour) sum[day + hour] += weights[hour] * amounts[day + hour];
  }
}

void AddTimes(const Hourly& amounts, float weight, Hourly& sum) {
  Profile weights;
  weights.fill(weight);
  AddWeighted(amounts, weights, sum);
}

// The use of one room, or of a home whose sensors have no rooms.
struct Use {
  Hourly seen;
  Hourly minutes;
  Hourly slots;       // With movement.
  Hourly half_hours;  // The same. They do not swing with how long someone lingers under a sensor.
  Profile usual_half_hours;
};

class SignalReader {
 public:
  SignalReader(const History& history, int first_day) : history_(history), first_day_(first_day) {}

  // Calls `visit` with each hour's index and slots.
  Hourly ForEachHour(v1::Quantity quantity, int room, auto visit) const {
    Hourly seen(hours(), 1);
    for (size_t index = 0; index < seen.size(); index += 24) {
      const SlotAmounts day =
          AmountsOf(history_, first_day_ + static_cast<int>(index / 24), quantity, room);
      const bool is_whole = day.observed.all();
      for (int hour = 0; hour < 24; ++hour) {
        visit(index + hour, &day.amounts[hour * kSlotsPerHour]);
        if (is_whole) continue;
        int observed = 0;
        for (int slot = 0; slot < kSlotsPerHour; ++slot) {
          observed += day.observed[hour * kSlotsPerHour + slot] ? 1 : 0;
        }
        seen[index + hour] = static_cast<float>(observed) / kSlotsPerHour;
      }
    }
    return seen;
  }

  Signal Plain(Scope scope, float unit, float least_change) const {
    Hourly amounts(hours());
    Hourly seen =
        ForEachHour(scope.quantity, history_.FindRoom(scope.room), [&](size_t at, const float* of) {
          amounts[at] = std::accumulate(of, of + kSlotsPerHour, 0.0F) / unit;
        });
    return {.scope = std::move(scope),
            .least_change = least_change,
            .amounts = Filled({std::move(amounts), seen}),
            .seen = std::move(seen)};
  }

  // A measure with one value a day. It is laid out so that the sum of a date's hours gives it back.
  Signal OnceADay(const Scope& scope, float unit, float least_change) const {
    Signal signal{.scope = scope, .any_hours = false, .least_change = least_change};
    if (IsClockTime(scope.quantity)) signal.steadying = Steadying::kNone;
    const std::vector<double> values = MeasureOf(history_, scope).values;
    for (const double value : std::span(values).subspan(first_day_)) {
      const float amount = std::isnan(value) ? 0 : static_cast<float>(value) / unit / 24;
      signal.amounts.insert(signal.amounts.end(), 24, amount);
      signal.seen.insert(signal.seen.end(), 24, std::isnan(value) ? 0 : 1);
    }
    return signal;
  }

  Use UseOf(int room) const {
    Hourly minutes(hours());
    Hourly slots(hours());
    Hourly halves(hours());
    const Hourly seen = ForEachHour(v1::QUANTITY_MINUTES, room, [&](size_t at, const float* of) {
      const float early = of[0] + of[1] + of[2];
      const float late = of[3] + of[4] + of[5];
      minutes[at] = early + late;
      halves[at] = (early > 0 ? 1.0F : 0.0F) + (late > 0 ? 1.0F : 0.0F);
      slots[at] =
          static_cast<float>(std::count_if(of, of + kSlotsPerHour, [](float m) { return m > 0; }));
    });
    Readings half_hours{std::move(halves), seen};
    const Profile usual = UsualDay(half_hours, 0.5F);
    return {seen, Filled({std::move(minutes), seen}), Filled({std::move(slots), seen}),
            Filled(std::move(half_hours)), usual};
  }

  size_t hours() const { return 24 * (history_.days.size() - first_day_); }

 private:
  const History& history_;
  int first_day_;
};

// Movement counts most at an hour that is usually still.
void AddSurprise(const Use& use, Hourly& sum) {
  Profile weights;
  std::ranges::transform(use.usual_half_hours, weights.begin(),
                         [](float usual) { return std::log1p(kAddedHalfHours / usual); });
  AddWeighted(use.half_hours, weights, sum);
}

// Movement counts as late where the hour before is usually the busier one, and as early otherwise.
void AddLateness(const Use& use, Hourly& sum) {
  const Profile& usual = use.usual_half_hours;
  const auto odds = [&](size_t hour) { return std::log(usual[hour] / (2.02F - usual[hour])); };
  Profile weights;
  float expected = 0;
  for (size_t hour = 0; hour < 24; ++hour) {
    weights[hour] = (odds((hour + 23) % 24) - odds((hour + 1) % 24)) / kLatenessPerUnit;
    expected += weights[hour] * usual[hour] / 24;
  }
  AddWeighted(use.half_hours, weights, sum);
  for (float& lateness : sum) lateness -= expected;
}

// Less of a place shows best in how many half hours it is used, and more in when.
void AddPresence(Signal like, Hourly half_hours, Hourly surprise, std::vector<Signal>& all) {
  like.least_change = kLeastVisits;
  Signal& less = all.emplace_back(like);
  less.may_rise = false;
  less.amounts = std::move(half_hours);
  Signal& more = all.emplace_back(std::move(like));
  more.may_fall = false;
  more.steadying = Steadying::kNone;
  more.amounts = std::move(surprise);
}

void AddRoom(const SignalReader& reader, const std::string& room, const Use& use,
             const Hourly& elsewhere, std::vector<Signal>& all) {
  Signal visits = reader.Plain({v1::QUANTITY_VISITS, room}, 1, kLeastVisits);
  visits.context = elsewhere;
  all.push_back(visits);
  if (IsPassedThrough(room)) return;
  all.push_back({.scope = {v1::QUANTITY_VISIT_LENGTH, room},
                 .steadying = Steadying::kLogarithm,
                 .amounts = use.minutes,
                 .seen = use.seen,
                 .per = std::move(visits.amounts)});
  Signal minutes{.scope = {v1::QUANTITY_MINUTES, room},
                 .least_change = kLeastMinutes,
                 .seen = use.seen,
                 .context = elsewhere};
  Hourly surprise;
  AddSurprise(use, surprise);
  AddPresence(minutes, use.half_hours, std::move(surprise), all);
  AddTimes(use.minutes, 1 / kMinutesPerUnit, minutes.amounts);
  all.push_back(std::move(minutes));
}

// The doors within rooms, such as the fridge's. One that is silent is the interpreter's to report.
void AddDoors(const History& history, const SignalReader& reader, std::vector<Signal>& all) {
  if (history.days.size() < 2) return;
  const auto newest = std::span(history.days).last(std::min(kDaysKeptOut / 2, history.days.size()));
  for (const v1::Sensor& sensor : history.home->resident.sensors()) {
    const auto fired = [&](const Day& day) {
      return std::ranges::any_of(day.summary->sensors(), [&](const v1::SensorDay& on) {
        return on.activations() > 0 && on.sensor() == sensor.name();
      });
    };
    if (sensor.kind() != v1::SENSOR_KIND_CONTACT || std::ranges::none_of(newest, fired)) continue;
    Signal& uses = all.emplace_back(reader.OnceADay(
        {v1::QUANTITY_SENSOR_USES, sensor.room(), {}, sensor.name()}, 1, kLeastVisits));
    // It may have been fitted later than the room's others.
    const auto fitted = std::ranges::find_if(uses.amounts, [](float amount) { return amount > 0; });
    std::fill_n(uses.seen.begin(), fitted - uses.amounts.begin(), 0);
  }
}

// A day is a point with one axis for each room. Summed over the rooms, the shift of the newest days
// is the city-block distance from the usual days' centroid to theirs, when all move the same way.
void AddWholeHome(const SignalReader& reader, std::span<const Use* const> axes,
                  std::vector<Signal>& all) {
  using enum v1::Quantity;
  Signal time_out =
      reader.Plain({QUANTITY_TIME_OUT, "", kDayHours}, kMinutesOutPerUnit, kLeastTimeOut);
  Hourly at_home(reader.hours(), 60);
  for (size_t hour = 0; hour < at_home.size(); ++hour) {
    // A door, a still night and a door are more often two callers than a night out.
    if (!kDayHours.Holds(static_cast<int>(hour % 24))) time_out.amounts[hour] = 0;
    at_home[hour] -= kMinutesOutPerUnit * time_out.amounts[hour];
  }
  all.push_back(std::move(time_out));
  const auto add_by_day = [&](v1::Quantity quantity, float unit, float least_change) -> Signal& {
    Signal& signal = all.emplace_back(reader.Plain({quantity, "", kDayHours}, unit, least_change));
    signal.any_hours = false;
    return signal;
  };
  add_by_day(QUANTITY_OUTINGS, 1, kLeastVisits);
  add_by_day(QUANTITY_ROOM_CHANGES, 1, kLeastVisits).context = at_home;
  Signal& movement = add_by_day(QUANTITY_ACTIVATIONS, kActivationsPerUnit, kLeastVisits);
  movement.context = at_home;
  movement.may_rise = false;
  const Hourly seen = movement.seen;
  Signal& irregularity =
      all.emplace_back(reader.Plain({QUANTITY_IRREGULARITY}, kMinutesOutPerUnit, kLeastTimeOut));
  irregularity.any_hours = irregularity.may_fall = false;
  for (const v1::Quantity end : {QUANTITY_RISING_TIME, QUANTITY_BED_TIME}) {
    all.push_back(reader.OnceADay({end}, kHoursPerUnit, 1 / kHoursPerUnit));
  }

  Hourly half_hours;
  Hourly surprise;
  Hourly lateness;
  for (const Use* use : axes) {
    AddTimes(use->half_hours, 1, half_hours);
    AddSurprise(*use, surprise);
    AddLateness(*use, lateness);
  }
  AddPresence({.seen = seen, .context = at_home}, std::move(half_hours), std::move(surprise), all);
  all.push_back({.scope = {kDayPhase, "", {kNightEndHour, kNightEndHour}},
                 .any_hours = false,
                 .steadying = Steadying::kNone,
                 .amounts = std::move(lateness),
                 .seen = seen});
}

}  // namespace

Signals ReadSignals(const History& history, int days) {
  Signals signals{.first_day = std::max(0, static_cast<int>(history.days.size()) - days)};
  const SignalReader reader(history, signals.first_day);
  const int rooms = static_cast<int>(history.rooms.size());
  const auto is_counted = [&](int room) { return history.days.back().rooms[room].counted; };
  // A sleeper stirs in the bedroom, which says nothing of whether anyone is up.
  const auto shows_being_up = [&](int room) {
    return is_counted(room) && history.rooms[room] != "Bedroom";
  };
  std::vector<Use> uses;
  uses.reserve(rooms + 1);
  std::vector<const Use*> axes;
  Hourly up(reader.hours());
  for (int room = 0; room < rooms; ++room) {
    const Use& use = uses.emplace_back(reader.UseOf(room));
    if (is_counted(room)) axes.push_back(&use);
    if (shows_being_up(room)) AddTimes(use.slots, 1, up);
  }
  if (axes.empty()) axes.push_back(&uses.emplace_back(reader.UseOf(-1)));

  for (int room = 0; room < rooms; ++room) {
    Hourly elsewhere = up;
    if (shows_being_up(room)) AddTimes(uses[room].slots, -1, elsewhere);
    AddRoom(reader, history.rooms[room], uses[room], elsewhere, signals.all);
  }
  AddDoors(history, reader, signals.all);
  AddWholeHome(reader, axes, signals.all);
  return signals;
}

analytics::DailyLanes SumSpans(const Signal& signal, std::span<const Hours> spans, int first) {
  const int lanes = static_cast<int>(spans.size());
  const int days = std::max(0, static_cast<int>(signal.amounts.size() / 24) - 1 - first);
  std::array<int, analytics::kMostLanes> starts;
  std::array<int, analytics::kMostLanes> ends;
  for (int lane = 0; lane < lanes; ++lane) {
    // Running sums begin a day early, so that a span may start before the first midnight.
    ends[lane] = 24 + spans[lane].end + (spans[lane].end <= kNightEndHour ? 24 : 0);
    starts[lane] = ends[lane] - spans[lane].Length();
  }
  std::vector<float> running(24 * (days + 2) + 1);
  const auto sum = [&](const Hourly& hourly) {
    std::vector<float> sums(lanes * days);
    if (hourly.empty() || days == 0) return sums;
    const int skipped = first > 0 ? 0 : 24;
    std::partial_sum(hourly.begin() + 24 * (first - 1) + skipped, hourly.end(),
                     running.begin() + 1 + skipped);
    for (int day = 0; day < days; ++day) {
      const float* const to = &running[24 * day];
      for (int lane = 0; lane < lanes; ++lane) {
        sums[day * lanes + lane] = to[ends[lane]] - to[starts[lane]];
      }
    }
    return sums;
  };
  analytics::DailyLanes series{lanes, sum(signal.seen), sum(signal.amounts), sum(signal.context)};
  const std::vector<float> per = signal.per.empty() ? Hourly() : sum(signal.per);
  for (int day = 0; day < days; ++day) {
    for (int lane = 0, at = day * lanes; lane < lanes; ++lane, ++at) {
      const bool seen =
          series.seen[at] >= kShareSeen * static_cast<float>(ends[lane] - starts[lane]);
      series.seen[at] = seen ? 1 : 0;
    }
  }
  for (size_t at = 0; at < per.size(); ++at) {
    series.seen[at] *= per[at] > 0.5F ? 1 : 0;
    series.amounts[at] /= std::max(per[at], 0.5F);
  }
  for (size_t at = 0; at < series.seen.size(); ++at) {
    series.amounts[at] *= series.seen[at];
    series.context[at] *= series.seen[at];
  }
  return series;
}

}  // namespace hearth::alerting
