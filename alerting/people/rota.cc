#include "alerting/people/rota.h"

#include <algorithm>
#include <set>

#include "base/times.h"

namespace hearth::alerting {
namespace {

// One shift on one date.
struct Stint {
  absl::Time start;
  absl::Time end;
  const std::string* staff;
};

// Those that touch the time from `from` to `to`, in the order of the team's shifts.
std::vector<Stint> StintsOf(const v1::Team& team, absl::Time from, absl::Time to) {
  const absl::TimeZone zone = LoadZone(team.timezone()).value_or(absl::UTCTimeZone());
  const auto at = [&](absl::CivilDay day, absl::Duration clock) {
    return absl::FromCivil(absl::CivilSecond(day) + absl::ToInt64Seconds(clock), zone);
  };
  const absl::CivilDay first = absl::ToCivilDay(from, zone) - 1;
  const absl::CivilDay last = absl::ToCivilDay(to, zone) + 1;
  std::vector<Stint> stints;
  for (const v1::Shift& shift : team.shifts()) {
    const absl::StatusOr<absl::Duration> start = ParseClockTime(shift.start());
    const absl::StatusOr<absl::Duration> end = ParseClockTime(shift.end());
    if (!start.ok() || !end.ok()) continue;
    for (absl::CivilDay day = first; day <= last; ++day) {
      const int weekday = static_cast<int>(absl::GetWeekday(day)) + 1;
      if (!shift.weekdays().empty() && std::ranges::count(shift.weekdays(), weekday) == 0) continue;
      const Stint stint = {at(day, *start), at(*end > *start ? day : day + 1, *end),
                           &shift.staff()};
      if (stint.end > from && stint.start <= to) stints.push_back(stint);
    }
  }
  return stints;
}

bool IsInForce(const v1::RotaException& exception, absl::Time time) {
  return FromProto(exception.start_time()) <= time && time < FromProto(exception.end_time());
}

void AddOnce(const std::string& name, std::vector<std::string>& names) {
  if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
}

std::vector<std::string> StaffAt(const v1::Team& team, const std::vector<Stint>& stints,
                                 absl::Time time) {
  std::vector<std::string> staff;
  for (const Stint& stint : stints) {
    if (stint.start <= time && time < stint.end) AddOnce(*stint.staff, staff);
  }
  for (const v1::RotaException& exception : team.exceptions()) {
    if (!IsInForce(exception, time)) continue;
    if (exception.off().empty() || std::erase(staff, exception.off()) > 0) {
      AddOnce(exception.on(), staff);
    }
  }
  return staff;
}

void AddSpells(const v1::Team& team, absl::Time from, absl::Time to,
               std::vector<RotaSpell>& spells) {
  const std::vector<Stint> stints = StintsOf(team, from, to);
  std::set<absl::Time> cuts = {from};
  for (const Stint& stint : stints) cuts.insert({stint.start, stint.end});
  for (const v1::RotaException& exception : team.exceptions()) {
    cuts.insert({FromProto(exception.start_time()), FromProto(exception.end_time())});
  }
  for (const absl::Time cut : cuts) {
    if (cut < from || cut >= to) continue;
    std::vector<std::string> staff = StaffAt(team, stints, cut);
    if (!spells.empty()) {
      if (std::ranges::is_permutation(spells.back().staff, staff)) continue;
      spells.back().end = cut;
    }
    spells.push_back({cut, to, std::move(staff)});
  }
  spells.back().end = to;
}

}  // namespace

std::vector<RotaSpell> SpellsOf(const v1::Team& team, absl::Time from, absl::Time to) {
  // A day at a time, so that the cost grows in step with the days.
  constexpr absl::Duration kStep = absl::Hours(24);
  std::vector<RotaSpell> spells;
  for (; from < to; from += kStep) AddSpells(team, from, std::min(from + kStep, to), spells);
  return spells;
}

std::vector<RotaSpell> GapsAhead(const v1::Team& team, absl::Time now) {
  if (!HasRota(team)) return {};
  std::vector<RotaSpell> spells = SpellsOf(team, now, now + kRotaNotice);
  std::erase_if(spells, [](const RotaSpell& spell) { return !spell.staff.empty(); });
  return spells;
}

std::vector<std::string> OnDuty(const v1::Team& team, absl::Time time) {
  return StaffAt(team, StintsOf(team, time, time), time);
}

std::vector<std::string> NextUp(const v1::Team& team, absl::Time time) {
  std::vector<std::string> staff;
  for (const std::string& backup : team.backups()) AddOnce(backup, staff);
  AddOnce(team.manager(), staff);
  for (const v1::RotaException& exception : team.exceptions()) {
    if (IsInForce(exception, time)) std::erase(staff, exception.off());
  }
  return staff;
}

}  // namespace hearth::alerting
