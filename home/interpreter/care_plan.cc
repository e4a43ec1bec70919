#include "home/interpreter/care_plan.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "base/clock.h"
#include "base/times.h"
#include "home/interpreter/call_signs.h"
#include "home/interpreter/daily_times.h"
#include "home/interpreter/expectations.h"
#include "home/interpreter/life_events.h"

namespace hearth {
namespace {

// A carer this early or late is still making that call. After that, somebody should be told.
constexpr absl::Duration kEarliestCarer = absl::Minutes(45);
constexpr absl::Duration kLatestCarer = absl::Hours(1);
// Daily times without a planned length may be a window to come in. So the carer is awaited until a
// little after their end, unless they are so long that they can only be a stay.
constexpr absl::Duration kLongestWindow = absl::Hours(2);
constexpr absl::Duration kPastWindow = absl::Minutes(30);
// One an hour. It bounds the work.
constexpr size_t kMostCallsOnDate = 24;
// A day's summary is written the next morning, and holds the calls of the day before too.
constexpr absl::Duration kPlanMemory = absl::Hours(48);
// Nobody reads what began earlier in a silence: each day's summary has said it already.
constexpr absl::Duration kLongestCatchUp = absl::Hours(72);
// Where an outage shows this soon, a verdict waits to see that there is none.
constexpr absl::Duration kLongestWaitForHub = absl::Hours(1);

// The hours of a call or an expectation that start on `date`, if it is one of its weekdays.
template <typename Regular>
std::optional<Occurrence> OccurrenceOn(const Home& home, const Regular& regular,
                                       absl::CivilDay date) {
  const int weekday = static_cast<int>(absl::GetWeekday(date)) + 1;
  if (!regular.weekdays().empty() && std::ranges::count(regular.weekdays(), weekday) == 0) {
    return std::nullopt;
  }
  const std::optional<DailyTimes> times =
      ReadDailyTimes(regular.daily_start(), regular.daily_end());
  if (!times) return std::nullopt;
  const auto at = [&](absl::Duration clock) {
    return absl::FromCivil(absl::CivilSecond(date) + absl::ToInt64Seconds(clock), home.zone);
  };
  return Occurrence{.id = regular.id(),
                    .start = at(times->start),
                    .end = at(times->start + times->length),
                    .planned_length = times->length};
}

void AddCallsOn(const Home& home, absl::CivilDay date, std::vector<Occurrence>& calls) {
  const size_t most = calls.size() + kMostCallsOnDate;
  for (const v1::LifeEvent& event : home.resident.life_events()) {
    if (event.kind() != v1::LIFE_EVENT_KIND_CARE_CALL || calls.size() == most) continue;
    std::optional<Occurrence> call = OccurrenceOn(home, event, date);
    const Spell holds = SpellOf(event);
    if (!call || call->start < holds.start || call->start >= holds.end) continue;
    call->is_call = true;
    if (event.has_planned_length()) call->planned_length = FromProto(event.planned_length());
    call->earliest = call->start - kEarliestCarer;
    call->latest = LastDueArrival(*call) + kLatestCarer;
    if (!event.has_planned_length()) {
      call->latest =
          std::max(call->latest, std::min(call->end, call->start + kLongestWindow) + kPastWindow);
    }
    calls.push_back(*std::move(call));
  }
}

// An arrival between two calls belongs to the nearer. Calls that overlap may be one visit.
void ShareTimeBetween(std::span<Occurrence> calls) {
  for (Occurrence& first : calls) {
    for (Occurrence& second : calls) {
      if (first.end > second.start || first.start >= second.start) continue;
      const absl::Time due = LastDueArrival(first);
      const absl::Time halfway = due + absl::Floor((second.start - due) / 2, absl::Seconds(1));
      first.latest = std::min(first.latest, halfway);
      second.earliest = std::max(second.earliest, halfway);
    }
  }
}

void AddExpectationsOn(const Home& home, absl::CivilDay date, std::vector<Occurrence>& all) {
  for (const v1::Expectation& expectation : home.resident.expectations()) {
    std::optional<Occurrence> one = OccurrenceOn(home, expectation, date);
    const absl::Time holds = FloorTo(FromProto(expectation.start_time()), absl::Seconds(1));
    // The clocks may skip all of its hours.
    if (!one || one->end <= std::max(holds, one->start)) continue;
    // Nothing is held against what was done before the rule, but it may have met it.
    if (expectation.should_not()) one->start = std::max(one->start, holds);
    one->earliest = one->start;
    one->latest = one->end;
    all.push_back(*std::move(one));
  }
}

absl::Time Beginning(const Occurrence& one) {
  return one.is_call ? one.earliest - kAroundCall : one.start;
}

bool HasPlanAfter(const v1::Resident& resident, absl::Time time) {
  return !resident.expectations().empty() ||
         std::ranges::any_of(resident.life_events(), [&](const v1::LifeEvent& event) {
           return event.kind() == v1::LIFE_EVENT_KIND_CARE_CALL && SpellOf(event).end > time;
         });
}

bool IsOpen(const Occurrence& one) { return one.verdict == v1::VERDICT_PENDING; }
bool IsOpenCall(const Occurrence& one) { return one.is_call && IsOpen(one); }

void NoteStanding(const Occurrence& settled, CarePlanState& plan) {
  if (settled.verdict != v1::VERDICT_MET && settled.verdict != v1::VERDICT_MISSED) return;
  auto standing = std::ranges::find_if(plan.standings, [&](const PlanStanding& each) {
    return settled.is_call ? each.latest.is_call : each.latest.id == settled.id;
  });
  if (standing == plan.standings.end()) standing = plan.standings.emplace(standing);
  standing->latest = settled;
  standing->missed_in_a_row =
      settled.verdict == v1::VERDICT_MISSED ? standing->missed_in_a_row + 1 : 0;
}

void SettleCall(const Home& home, const HomeState& known, absl::Time due, Occurrence& call,
                CarePlanState& plan) {
  call.decided = due;
  const CallSigns signs = JudgeCall(home, known, plan, call);
  plan.attended_today |= signs.may_have_come;
  plan.missed_today |= call.verdict == v1::VERDICT_MISSED;
  if (call.verdict != v1::VERDICT_MET) return;
  plan.carer_left = call.seen + call.length;
  plan.carers_door = signs.door;
}

// Its carer's leaving must not be taken for the next one's coming.
bool AwaitsEarlierCall(const CarePlanState& plan, const Occurrence& call) {
  return std::ranges::any_of(plan.recent, [&](const Occurrence& other) {
    return IsOpenCall(other) && other.end <= call.start && other.start < call.start;
  });
}

}  // namespace

absl::Time BeginOccurrences(const Home& home, Spell passage, CarePlanState& plan) {
  const absl::Time from = passage.start == absl::InfinitePast()
                              ? passage.end
                              : std::max(passage.start, passage.end - kLongestCatchUp);
  if (!HasPlanAfter(home.resident, from)) return absl::InfiniteFuture();
  std::vector<Occurrence> all;
  const absl::CivilDay first = home.DateOf(from) - 1;
  const absl::CivilDay last = home.DateOf(passage.end) + 1;
  for (absl::CivilDay date = first; date <= last + 1; ++date) AddCallsOn(home, date, all);
  ShareTimeBetween(all);
  for (absl::CivilDay date = first; date <= last; ++date) AddExpectationsOn(home, date, all);

  absl::Time next = home.StartOf(last);
  for (const Occurrence& one : all) {
    if (Beginning(one) > passage.end) {
      next = std::min(next, Beginning(one));
    } else if (Beginning(one) > from) {
      Update(plan.recent, one);
    }
  }
  return next;
}

void PassTime(const Home& home, const HomeState& known, Passage passage, CarePlanState& plan) {
  const auto [from, now] = passage.spell;
  std::erase_if(plan.recent, [&, now = now](const Occurrence& one) {
    return IsOpen(one) ? !one.is_call && FindExpectation(home.resident, one.id) == nullptr
                       : now - one.decided > kPlanMemory;
  });
  const Contact& contact = known.contact;
  const auto is_over = [&, now = now](absl::Time due) {
    return now >= due && (contact.last_heard >= due || passage.is_outage ||
                          contact.offline_after > kLongestWaitForHub);
  };
  for (Occurrence& one : plan.recent) {
    if (!IsOpen(one)) continue;
    const absl::Time due = one.is_call ? TimeToJudgeCall(known, plan, one) : one.end;
    one.had_outage |= passage.is_outage && from < due && now > one.earliest;
    if (!one.is_call) {
      if (!passage.is_outage) LookAtWhatIsOn(home, known, passage.spell, one);
      if (IsOpen(one) && is_over(due)) JudgeUnused(home, known, one);
    } else if (is_over(due) && !AwaitsEarlierCall(plan, one)) {
      SettleCall(home, known, due, one, plan);
    }
    NoteStanding(one, plan);
  }
  if (std::ranges::none_of(plan.recent, IsOpenCall)) {
    plan.footsteps.clear();
  } else if (!plan.footsteps.empty() && now - plan.footsteps.front().time > kPlanMemory) {
    // Calls may follow one another around the clock.
    std::erase_if(plan.footsteps, [now = now](const Footstep& step) {
      return now - step.time > 0.9 * kPlanMemory;
    });
  }
}

void NoteSensorHeard(const Home& home, int sensor, HomeState& known) {
  for (Occurrence& one : known.plan.recent) {
    if (!one.is_call && known.contact.last_heard < one.end) LookForFault(home, known, sensor, one);
  }
}

void NoteFootstep(const Home& home, Footstep step, bool is_movement, HomeState& known) {
  CarePlanState& plan = known.plan;
  bool is_in_call = false;
  for (Occurrence& one : plan.recent) {
    if (one.is_call) {
      is_in_call |= one.earliest <= step.time && step.time <= one.latest + one.planned_length;
    } else if (is_movement && IsOpen(one)) {
      JudgeUse(home, step, one);
      NoteStanding(one, plan);
    }
  }
  if (is_in_call && is_movement) ++known.sensors[step.sensor].usage.movements_in_calls_today;
  if (std::ranges::none_of(plan.recent, IsOpenCall)) return;
  const absl::Time minute = FloorTo(step.time, absl::Minutes(1));
  for (auto it = plan.footsteps.rbegin(); it != plan.footsteps.rend() && it->time >= minute; ++it) {
    if (it->sensor == step.sensor) return;
  }
  plan.footsteps.push_back(step);
}

void NoteOuting(Spell outing, CarePlanState& plan) {
  for (Occurrence& one : plan.recent) {
    if (IsOpenCall(one)) one.was_out |= IsOutFor(plan, one, outing);
  }
}

CarePlanState PlanAsOf(const Home& home, const HomeState& known, absl::Time now, bool in_outage) {
  CarePlanState plan = known.plan;
  const Spell silence = {known.contact.last_heard, std::max(now, known.contact.last_heard)};
  BeginOccurrences(home, silence, plan);
  PassTime(home, known, {silence, in_outage}, plan);
  for (Occurrence& one : plan.recent) {
    if (!IsOpenCall(one) || AwaitsEarlierCall(plan, one)) continue;
    Occurrence so_far = one;
    so_far.decided = silence.end;
    JudgeCall(home, known, plan, so_far);
    if (so_far.verdict == v1::VERDICT_MET) one = so_far;
  }
  return plan;
}

void Update(std::vector<Occurrence>& record, const Occurrence& news) {
  const auto order = [](const Occurrence& one) { return std::tie(one.start, one.id); };
  const auto place = std::ranges::lower_bound(record, order(news), {}, order);
  if (place != record.end() && order(*place) == order(news)) {
    *place = news;
  } else {
    record.insert(place, news);
  }
}

void ApplyHindsight(std::span<Occurrence> record) {
  const Occurrence* fault = nullptr;
  for (auto one = record.rbegin(); one != record.rend(); ++one) {
    if (one->unseen_since < absl::InfiniteFuture()) {
      fault = &*one;
    } else if (fault != nullptr && one->latest > fault->unseen_since &&
               one->seen == absl::InfinitePast() &&
               (one->verdict == v1::VERDICT_MET || one->verdict == v1::VERDICT_MISSED)) {
      one->verdict = v1::VERDICT_CANNOT_TELL;
      one->evidence = fault->evidence;
    }
  }
}

}  // namespace hearth
