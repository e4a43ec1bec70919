#include "home/interpreter/call_signs.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/amounts.h"
#include "base/times.h"
#include "home/interpreter/daily_times.h"
#include "home/interpreter/doubt.h"
#include "home/interpreter/silent_sensors.h"

namespace hearth {
namespace {

// Any quicker is the post, or a parcel.
constexpr absl::Duration kShortestVisit = absl::Minutes(4);
// A carer may stay this much longer than planned, or half as long again if that is more.
constexpr absl::Duration kLongestOverstay = absl::Minutes(45);
// A carer who sits through the night moves no more than the resident, so only this much of a visit
// has to be busy.
constexpr absl::Duration kBusyPartOfVisit = absl::Minutes(45);
// Busy is movement in this share of the minutes, and in at least so many, with no long stillness.
// These and the next two were chosen on made-up calls laid over real homes.
constexpr double kBusyShare = 0.4;
constexpr int kFewestBusyMinutes = 3;
constexpr int kLongestStillMinutes = 15;
// The share must be this much above that of the time on either side.
constexpr double kRiseOfVisit = 0.15;
// Between two possible visits, each minute off the plan weighs as much as this many busy ones.
constexpr double kWeightOfPlan = 0.15;
// The door's uses this close together are one coming or going.
constexpr absl::Duration kOnePassing = absl::Minutes(3);
// A door that has been silent for longer may have failed since the last call.
constexpr absl::Duration kDoorTrustedFor = absl::Hours(20);
// A sensor is the carers' if it fired only around calls on this many days, and on four in five.
constexpr int kDaysOfCarersSensor = 5;

int64_t MinuteOf(absl::Time time) { return absl::ToUnixSeconds(time) / 60; }

// The minutes with movement indoors.
class Bustle {
 public:
  Bustle(const HomeState& known, std::span<const Footstep> steps) {
    for (const Footstep& step : steps) {
      if (known.sensors[step.sensor].outside_door) continue;
      if (minutes_.empty() || minutes_.back() != MinuteOf(step.time)) {
        minutes_.push_back(MinuteOf(step.time));
      }
    }
  }

  struct Count {
    int minutes = 0;
    int busy = 0;
    int longest_still = 0;

    double Share() const { return minutes == 0 ? 0 : 1.0 * busy / minutes; }
    bool IsBusy() const {
      return busy >= kFewestBusyMinutes && Share() >= kBusyShare &&
             longest_still <= kLongestStillMinutes;
    }
  };

  // Of the whole minutes between two times.
  Count Between(absl::Time from, absl::Time to) const {
    int64_t last = MinuteOf(from);
    Count count{.minutes = static_cast<int>(std::max<int64_t>(MinuteOf(to) - last - 1, 0))};
    const auto reach = [&](int64_t minute) {
      count.longest_still = std::max(count.longest_still, static_cast<int>(minute - last));
      last = minute;
    };
    for (auto it = std::ranges::upper_bound(minutes_, last);
         it != minutes_.end() && *it < MinuteOf(to); ++it) {
      ++count.busy;
      reach(*it);
    }
    reach(MinuteOf(to));
    return count;
  }

 private:
  std::vector<int64_t> minutes_;
};

// Two uses of one door.
struct Stopover {
  Footstep arrival;
  absl::Time departure;
  Bustle::Count within;
  double rise = 0;
  double score = 0;

  bool IsVisit() const { return within.IsBusy() && rise >= kRiseOfVisit; }
};

absl::Duration LongestVisit(const Occurrence& call) {
  return call.planned_length + std::max(kLongestOverstay, call.planned_length / 2);
}

bool IsNamed(const SensorState& door, std::initializer_list<const char*> words) {
  const std::string name = absl::AsciiStrToLower(door.device->name());
  return std::ranges::any_of(words,
                             [&](const char* word) { return absl::StrContains(name, word); });
}

// Callers come to the front, where a door is named so, or else to any that is not at the back.
std::vector<int> MainDoors(const HomeState& known, absl::Time since) {
  std::vector<int> all;
  std::vector<int> front;
  for (int i = 0; i < std::ssize(known.sensors); ++i) {
    const SensorState& door = known.sensors[i];
    if (!door.outside_door || !door.HasFired()) continue;
    if (door.device->retired() && door.last_heard < since) continue;
    if (IsNamed(door, {"back", "rear", "garden", "patio", "balcony", "terrace"})) continue;
    all.push_back(i);
    if (IsNamed(door, {"front", "main"})) front.push_back(i);
  }
  return front.empty() ? all : front;
}

bool MayBeArrival(const HomeState& known, const CarePlanState& plan, const Occurrence& call,
                  const Footstep& step) {
  if (!known.sensors[step.sensor].outside_door) return false;
  const bool is_of_earlier_call = std::ranges::any_of(plan.recent, [&](const Occurrence& other) {
    return other.is_call && other.verdict == v1::VERDICT_MET && other.end <= call.start &&
           step.time < other.seen + other.length + kOnePassing;
  });
  return call.earliest <= step.time && step.time < call.latest && !is_of_earlier_call;
}

// The likeliest visit by one of these arrivals, or failing that the likeliest stopover.
std::optional<Stopover> BestStopover(const Bustle& bustle, std::span<const Footstep> steps,
                                     std::span<const Footstep> arrivals, const Occurrence& call) {
  std::optional<Stopover> best;
  for (const Footstep& arrival : arrivals) {
    const Bustle::Count before =
        bustle.Between(arrival.time - kAroundCall, arrival.time - absl::Minutes(1));
    const absl::Duration off_time = std::max(
        {call.start - arrival.time, arrival.time - LastDueArrival(call), absl::ZeroDuration()});
    for (const Footstep& step : steps) {
      const absl::Duration length = step.time - arrival.time;
      if (step.sensor != arrival.sensor || length < kShortestVisit) continue;
      if (length > LongestVisit(call)) break;
      const Bustle::Count after = bustle.Between(step.time + absl::Minutes(1),
                                                 std::min(step.time + kAroundCall, call.decided));
      Stopover one{arrival, step.time,
                   bustle.Between(arrival.time, arrival.time + std::min(length, kBusyPartOfVisit))};
      one.rise =
          one.within.Share() - 1.0 * (before.busy + after.busy) / (before.minutes + after.minutes);
      one.score = one.within.minutes * one.rise / 2 -
                  kWeightOfPlan * absl::ToDoubleMinutes(
                                      off_time + absl::AbsDuration(length - call.planned_length));
      if (!best || std::pair(one.within.IsBusy(), one.score) >
                       std::pair(best->within.IsBusy(), best->score)) {
        best = one;
      }
    }
  }
  return best;
}

// What there is to go by, for one call.
class CallScene {
 public:
  CallScene(const Home& home, const HomeState& known, const CarePlanState& plan,
            const Occurrence& call)
      : home_(home),
        known_(known),
        plan_(plan),
        call_(call),
        doors_(MainDoors(known, call.earliest)),
        bustle_(known, plan.footsteps) {
    for (const Footstep& step : plan.footsteps) {
      if (!MayBeArrival(known, plan, call, step)) continue;
      (std::ranges::count(doors_, step.sensor) > 0 ? arrivals_ : side_arrivals_).push_back(step);
    }
    stopover_ = BestStopover(bustle_, plan.footsteps, arrivals_, call);
  }

  const std::optional<Stopover>& stopover() const { return stopover_; }

  std::string SayStopover(const Stopover& one, std::string_view joint) const {
    const bool is_whole = one.departure - one.arrival.time <= kBusyPartOfVisit;
    return fmt::format("\"{}\" was used at {} and at {}, {} movement in {} of the {}{}{}",
                       NameOf(one.arrival.sensor), ClockAt(home_, one.arrival.time),
                       ClockAt(home_, one.departure), joint, one.within.busy,
                       is_whole ? "" : "first ", FormatCount(one.within.minutes, "minute"),
                       is_whole ? " between" : "");
  }

  // Why a visit could not have been seen.
  std::optional<Doubt> Blindness() const {
    if (doors_.empty()) return Doubt{"No sensor on the front door has been seen to work."};
    const bool knows_door = std::ranges::count(doors_, plan_.carers_door) > 0;
    std::optional<Doubt> doubt;
    for (const int door : doors_) {
      if (knows_door && door != plan_.carers_door) continue;
      doubt = DoubtAbout(home_, known_, known_.sensors[door]);
      if (!doubt) break;
    }
    return doubt;
  }

  // What may have been a visit, and may not.
  std::optional<Doubt> UnclearSigns() const {
    if (stopover_) {
      return Doubt{SayStopover(*stopover_, "but with") +
                   (stopover_->within.IsBusy() ? ", the home was no busier than before and after."
                                               : ", it may have been the resident.")};
    }
    for (const Footstep& step : arrivals_) {
      if (!bustle_.Between(step.time, step.time + kAroundCall).IsBusy()) continue;
      return Doubt{
          fmt::format("\"{}\" was used at {} and the home was busy, but nobody was seen to "
                      "leave.",
                      NameOf(step.sensor), ClockAt(home_, step.time))};
    }
    const auto side = BestStopover(bustle_, plan_.footsteps, side_arrivals_, call_);
    if (side && side->IsVisit()) {
      return Doubt{SayStopover(*side, "with") + ", but that is not the front door."};
    }
    return DoorMayHaveFailed();
  }

  bool WasOut() const {
    const Whereabouts& resident = known_.resident;
    const Spell still = {std::max(resident.last_movement, resident.last_door), call_.decided};
    const bool left_in_time = !arrivals_.empty() && resident.EndedAtDoor();
    return call_.was_out ||
           ((resident.MayBeOut() || left_in_time) && still.end - still.start >= kShortestOuting &&
            (left_in_time || IsOutFor(plan_, call_, still)));
  }

  std::string SayNobodyCame() const {
    if (!arrivals_.empty()) {
      return fmt::format("\"{}\" was used at {}, but nobody seems to have stayed.",
                         NameOf(arrivals_[0].sensor), ClockAt(home_, arrivals_[0].time));
    }
    std::string text =
        fmt::format("{} between {} and {}.",
                    doors_.size() == 1 ? fmt::format("\"{}\" was not opened", NameOf(doors_[0]))
                                       : std::string("Nobody was seen at the door"),
                    ClockAt(home_, call_.earliest), ClockAt(home_, call_.latest));
    if (IsDoorUnproven()) text += " Its sensor has been silent for a day or more, so check it too.";
    return text;
  }

 private:
  const std::string& NameOf(int sensor) const { return known_.sensors[sensor].device->name(); }

  bool IsDoorUnproven() const {
    return std::ranges::all_of(doors_, [&](int door) {
      return call_.decided - known_.sensors[door].last_heard > kDoorTrustedFor &&
             !IsOnline(known_, known_.sensors[door]);
    });
  }

  // A silent door, while what only carers set off has fired as usual.
  std::optional<Doubt> DoorMayHaveFailed() const {
    if (!IsDoorUnproven()) return std::nullopt;
    for (const Footstep& step : plan_.footsteps) {
      const Usage& usage = known_.sensors[step.sensor].usage;
      const int days = std::popcount(usage.used_only_in_calls);
      if (step.time < call_.earliest || known_.sensors[step.sensor].outside_door ||
          days < kDaysOfCarersSensor || 5 * days < 4 * usage.DaysUsed()) {
        continue;
      }
      return Doubt{fmt::format("The door's sensor may have failed: it was silent while \"{}\", "
                               "which fires only around calls, was in use.",
                               NameOf(step.sensor)),
                   known_.sensors[doors_[0]].last_heard};
    }
    return std::nullopt;
  }

  const Home& home_;
  const HomeState& known_;
  const CarePlanState& plan_;
  const Occurrence& call_;
  std::vector<int> doors_;
  Bustle bustle_;
  // The uses of the main doors, and of the others, that may be the carer's coming.
  std::vector<Footstep> arrivals_;
  std::vector<Footstep> side_arrivals_;
  std::optional<Stopover> stopover_;
};

}  // namespace

absl::Time TimeToJudgeCall(const HomeState& known, const CarePlanState& plan,
                           const Occurrence& call) {
  if (known.contact.last_heard < call.earliest) return call.latest;
  const std::vector<int> doors = MainDoors(known, call.earliest);
  const auto last = std::find_if(plan.footsteps.rbegin(), plan.footsteps.rend(), [&](auto& step) {
    return MayBeArrival(known, plan, call, step) && std::ranges::count(doors, step.sensor) > 0;
  });
  if (last == plan.footsteps.rend()) return call.latest;
  return std::max(call.latest, last->time + absl::Floor(LongestVisit(call), absl::Seconds(1)));
}

bool IsOutFor(const CarePlanState& plan, const Occurrence& call, Spell outing) {
  return outing.start <= call.start && call.start < outing.end &&
         outing.start > plan.carer_left + 2 * kOnePassing;
}

CallSigns JudgeCall(const Home& home, const HomeState& known, const CarePlanState& plan,
                    Occurrence& call) {
  if (std::optional<std::string> away = SayAway(home.resident, {call.start, call.latest})) {
    call.verdict = v1::VERDICT_AWAY;
    call.evidence = *std::move(away);
    return {};
  }
  const CallScene scene(home, known, plan, call);
  if (const std::optional<Stopover>& visit = scene.stopover(); visit && visit->IsVisit()) {
    call.verdict = v1::VERDICT_MET;
    call.seen = visit->arrival.time;
    call.length = visit->departure - visit->arrival.time;
    call.evidence = scene.SayStopover(*visit, "with") + ".";
    return {.may_have_come = true, .door = visit->arrival.sensor};
  }
  if (call.had_outage) {
    Doubt{"The home could not be seen for some of the time."}.Settle(call);
    return {};
  }
  std::optional<Doubt> doubt = scene.Blindness();
  if (!doubt) doubt = scene.UnclearSigns();
  if (doubt) {
    doubt->Settle(call);
    return {.may_have_come = true};
  }
  if (scene.WasOut()) {
    Doubt{"The resident seems to have been out, so a carer may have rung in vain."}.Settle(call);
  } else {
    call.verdict = v1::VERDICT_MISSED;
    call.evidence = scene.SayNobodyCame();
  }
  return {};
}

}  // namespace hearth
