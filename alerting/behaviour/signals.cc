#include "alerting/behaviour/signals.h"

#include <algorithm>
#include <array>
#include <cmath>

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

// The mean of each hour of the day, with a little of its neighbours.
Profile UsualDay(const Hourly& amounts, const Hourly& observed, float prior) {
  const size_t days = amounts.size() / 24;
  const size_t end = days - std::min(kDaysKeptOut, days / 2);
  Profile sums = {};
  Profile seen = {};
  for (size_t day = end - std::min<size_t>(end, kBaselineDays); day < end; ++day) {
    for (size_t hour = 0; hour < 24; ++hour) {
      sums[hour] += amounts[24 * day + hour];
      seen[hour] += observed[24 * day + hour];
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

Hourly Filled(Hourly amounts, const Hourly& seen) {
  const Profile usual = UsualDay(amounts, seen, 0);
  for (size_t day = 0; day < amounts.size(); day += 24) {
    Profile unseen;
    for (size_t hour = 0; hour < 24; ++hour) unseen[hour] = (1 - seen[day + hour]) * usual[hour];
    for (size_t hour = 0; hour < 24; ++hour) amounts[day + hour] += unseen[hour];
  }
  return amounts;
}

// Adds `weights` times `amounts` to `sum`.
void AddWeighted(const Hourly& amounts, const Profile& weights, Hourly& sum) {
  sum.resize(amounts.size());
  for (size_t day = 0; day < amounts.size(); day += 24) {
    // A product that cannot overlap the sum, so that both loops are vectorised.
    Profile product;
    for (size_t hour = 0; hour < 24; ++hour) product[hour] = weights[hour] * amounts[day + hour];
    for (size_t hour = 0; hour < 24; ++hour) sum[day + hour] += product[hour];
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

  SignalGroup Plain(Scope scope, float unit, float least_change) const {
    Hourly amounts(hours());
    SignalGroup group;
    group.seen =
        ForEachHour(scope.quantity, history_.FindRoom(scope.room), [&](size_t at, const float* of) {
          amounts[at] = (of[0] + of[1] + of[2] + of[3] + of[4] + of[5]) * (1 / unit);
        });
    group.signals.push_back({.scope = std::move(scope),
                             .least_change = least_change,
                             .amounts = Filled(std::move(amounts), group.seen)});
    return group;
  }

  // A measure with one value a day. It is laid out so that the sum of a date's hours gives it back.
  SignalGroup OnceADay(const Scope& scope, float unit, float least_change) const {
    SignalGroup group{.signals = {{.scope = scope, .least_change = least_change}}};
    Signal& signal = group.signals.front();
    if (IsClockTime(scope.quantity)) signal.steadying = Steadying::kNone;
    const std::vector<double> values = MeasureOf(history_, scope).values;
    for (const double value : std::span(values).subspan(first_day_)) {
      const float amount = std::isnan(value) ? 0 : static_cast<float>(value) / unit / 24;
      signal.amounts.insert(signal.amounts.end(), 24, amount);
      group.seen.insert(group.seen.end(), 24, std::isnan(value) ? 0 : 1);
    }
    return group;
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
    const Profile usual = UsualDay(halves, seen, 0.5F);
    return {seen, Filled(std::move(minutes), seen), Filled(std::move(slots), seen),
            Filled(std::move(halves), seen), usual};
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

SignalGroup RoomSignals(const SignalReader& reader, const std::string& room, const Use& use,
                        Hourly elsewhere) {
  SignalGroup group = reader.Plain({v1::QUANTITY_VISITS, room}, 1, kLeastVisits);
  group.context = std::move(elsewhere);
  group.any_hours = true;
  if (IsPassedThrough(room)) return group;
  group.signals.push_back({.scope = {v1::QUANTITY_VISIT_LENGTH, room},
                           .steadying = Steadying::kLogarithm,
                           .amounts = use.minutes,
                           .per = group.signals.front().amounts});
  Signal minutes{.scope = {v1::QUANTITY_MINUTES, room}, .least_change = kLeastMinutes};
  Hourly surprise;
  AddSurprise(use, surprise);
  AddPresence(minutes, use.half_hours, std::move(surprise), group.signals);
  AddTimes(use.minutes, 1 / kMinutesPerUnit, minutes.amounts);
  group.signals.push_back(std::move(minutes));
  return group;
}

// The doors within rooms, such as the fridge's. One that is silent is the interpreter's to report.
void AddDoors(const History& history, const SignalReader& reader, std::vector<SignalGroup>& all) {
  if (history.days.size() < 2) return;
  const auto newest = std::span(history.days).last(std::min(kDaysKeptOut / 2, history.days.size()));
  for (int index = 0; index < history.home->resident.sensors_size(); ++index) {
    const v1::Sensor& sensor = history.home->resident.sensors(index);
    const auto fired = [&](const Day& day) {
      const SensorDay* const on = day.summary->FindSensor(index);
      return on != nullptr && on->activations > 0;
    };
    if (sensor.kind() != v1::SENSOR_KIND_CONTACT || std::ranges::none_of(newest, fired)) continue;
    SignalGroup& uses = all.emplace_back(reader.OnceADay(
        {v1::QUANTITY_SENSOR_USES, sensor.room(), {}, sensor.name()}, 1, kLeastVisits));
    // It may have been fitted later than the room's others.
    const Hourly& amounts = uses.signals.front().amounts;
    const auto fitted = std::ranges::find_if(amounts, [](float amount) { return amount > 0; });
    std::fill_n(uses.seen.begin(), fitted - amounts.begin(), 0);
  }
}

// A day is a point with one axis for each room. Summed over the rooms, the shift of the newest days
// is the city-block distance from the usual days' centroid to theirs, when all move the same way.
void AddWholeHome(const SignalReader& reader, std::span<const Use* const> axes,
                  std::vector<SignalGroup>& all) {
  using enum v1::Quantity;
  const auto add = [&](Scope scope, float unit, float least_change) -> SignalGroup& {
    return all.emplace_back(reader.Plain(std::move(scope), unit, least_change));
  };
  SignalGroup& out = add({QUANTITY_TIME_OUT, "", kDayHours}, kMinutesOutPerUnit, kLeastTimeOut);
  out.any_hours = true;
  Hourly& time_out = out.signals.front().amounts;
  Hourly at_home(reader.hours(), 60);
  for (size_t hour = 0; hour < at_home.size(); ++hour) {
    // A door, a still night and a door are more often two callers than a night out.
    if (!kDayHours.Holds(static_cast<int>(hour % 24))) time_out[hour] = 0;
    at_home[hour] -= kMinutesOutPerUnit * time_out[hour];
  }
  add({QUANTITY_OUTINGS, "", kDayHours}, 1, kLeastVisits);
  add({QUANTITY_ROOM_CHANGES, "", kDayHours}, 1, kLeastVisits).context = at_home;
  SignalGroup& movement =
      add({QUANTITY_ACTIVATIONS, "", kDayHours}, kActivationsPerUnit, kLeastVisits);
  movement.context = at_home;
  movement.signals.front().may_rise = false;
  const Hourly seen = movement.seen;
  add({QUANTITY_IRREGULARITY}, kMinutesOutPerUnit, kLeastTimeOut).signals.front().may_fall = false;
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
  all.push_back({.seen = seen, .context = std::move(at_home), .any_hours = true});
  AddPresence({}, std::move(half_hours), std::move(surprise), all.back().signals);
  all.push_back({.seen = seen,
                 .signals = {{.scope = {kDayPhase, "", {kNightEndHour, kNightEndHour}},
                              .steadying = Steadying::kNone,
                              .amounts = std::move(lateness)}}});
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
    // A hallway is only the way between rooms, which the whole home's signals have.
    if (history.rooms[room] == "Hallway") continue;
    Hourly elsewhere = up;
    if (shows_being_up(room)) AddTimes(uses[room].slots, -1, elsewhere);
    signals.groups.push_back(
        RoomSignals(reader, history.rooms[room], uses[room], std::move(elsewhere)));
  }
  AddDoors(history, reader, signals.groups);
  AddWholeHome(reader, axes, signals.groups);
  return signals;
}

}  // namespace hearth::alerting
