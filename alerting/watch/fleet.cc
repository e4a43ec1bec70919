// Many homes that fall silent together are one outage, and not many emergencies. An alert about the
// fleet stands for exactly the homes that it lists, each until it is heard again.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "alerting/watch/check.h"
#include "alerting/watch/home_watch.h"
#include "alerting/watch/silence.h"
#include "alerting/wording/phrases.h"
#include "base/times.h"

namespace hearth::alerting {
namespace {

using Outages = std::unordered_map<std::string, Spell>;

constexpr size_t kFewestHomesOfOutage = 3;
constexpr absl::Duration kShortestFleetOutage = absl::Minutes(15);
// When all homes are silent: how many of their silences would usually have ended by now. Chance
// alone reaches the first about once in 160,000 tries, and the second once in 20.
constexpr double kEndingsMissedInOutage = 12;
constexpr double kEndingsMissedInDoubt = 3;
// Homes that keep one timetable, as in a sheltered scheme, are no independent witnesses. So more is
// asked of more homes, up to a number that no such scheme has.
constexpr double kEndingsMissedPerHome = 0.75;
constexpr size_t kMostHomesOfTimetable = 80;
// No home's own alert waits longer than this for the doubt to clear.
constexpr absl::Duration kLongestDoubt = absl::Hours(2);
// When only some are: the shares of homes that are suspect at a bad moment of an ordinary day.
constexpr double kUsualShareWithoutPulse = 0.03;
constexpr double kUsualShareWithPulse = 0.002;
constexpr double kEndingsMissedBySuspect = 1.5;
// A home that has been silent for longer is not evidence of a new outage.
constexpr absl::Duration kOldestSuspect = absl::Hours(24);

// Once this share of its homes is back, an outage is over, and a home that stays silent has a fault
// of its own. Unless they are more than anyone could ring: then one alert still serves better.
constexpr double kShareBackAfterOutage = 0.25;
constexpr size_t kMostHomesLeftToThemselves = 50;
constexpr absl::Duration kSoonestFleetReminder = absl::Hours(1);

// More than chance would give, of `homes` that each have the chance `share`.
double Many(size_t homes, double share) {
  const double expected = share * static_cast<double>(homes);
  return expected + 4 * std::sqrt(expected) + 2;
}

bool HasPulse(const HomeWatch& home) { return home.contact().HasPulse(); }

// A home from which something is expected, and which no alert stands for yet.
struct Awaited {
  // Whether the home had come near to an alert of its own by `time`.
  bool IsSuspectAt(absl::Time time) const {
    return HasPulse(*home) ? time - since >= kSuspectShare * home->contact().offline_after
                           : time - since >= kShortestSuspectSilence &&
                                 Silence(*home->state(), time).IsSuspectAt(time);
  }
  // The same at little cost, and also true of some that are not.
  bool MayBeSuspectAt(absl::Time time) const {
    return HasPulse(*home)
               ? IsSuspectAt(time)
               : time - since >= kShortestSuspectSilence &&
                     time - since >= kSuspectShare * Silence(*home->state(), time).Limit();
  }
  // A long night or a day out is not, however many homes have one at once.
  bool IsEvidenceOfOutage(absl::Time now) const {
    return now - since < kOldestSuspect &&
           (HasPulse(*home) ||
            Silence(*home->state(), now).EndingsMissed(since, now) >= kEndingsMissedBySuspect) &&
           IsSuspectAt(now);
  }

  const HomeWatch* home;
  absl::Time since;
};

struct Outage {
  absl::Time began;
  std::vector<Awaited> homes;
  double strength;
  double endings_missed = 0;
};

// The homes that fell silent by `latest`, less those whose silence was suspect when it `began`.
std::vector<Awaited> HiddenHomes(std::span<const Awaited> homes, absl::Time began,
                                 absl::Time latest) {
  std::vector<Awaited> hidden;
  for (const Awaited& home : homes) {
    if (home.since <= latest && !home.IsSuspectAt(began)) hidden.push_back(home);
  }
  return hidden;
}

// Nothing at all has been heard since `began`. The strength may be under 1.
Outage WeighTotalSilence(std::span<const Awaited> homes, absl::Time began, absl::Time now) {
  Outage outage{.began = began, .homes = HiddenHomes(homes, began, began), .strength = 0};
  if (outage.homes.size() < kFewestHomesOfOutage) return outage;
  for (const Awaited& home : outage.homes) {
    if (!HasPulse(*home.home)) {
      outage.endings_missed += Silence(*home.home->state(), now).EndingsMissed(began, now);
    } else if (now - home.since >= kOldestSuspect) {
      // Homes with a pulse are weighed on their own, unless Hearth itself was away for that long.
      outage.endings_missed += kEndingsMissedInOutage;
    }
  }
  const auto witnesses = static_cast<double>(std::min(outage.homes.size(), kMostHomesOfTimetable));
  outage.strength =
      outage.endings_missed / std::max(kEndingsMissedInOutage, kEndingsMissedPerHome * witnesses);
  return outage;
}

// Looks among the homes with a pulse, or among those without, for too many that are suspect.
std::optional<Outage> FindPartialOutage(std::span<const Awaited> homes, bool with_pulse,
                                        size_t fleet_size, absl::Time last_heard, absl::Time now) {
  const double many = Many(fleet_size, with_pulse ? kUsualShareWithPulse : kUsualShareWithoutPulse);
  std::vector<Awaited> suspects;
  for (const Awaited& home : homes) {
    if (HasPulse(*home.home) == with_pulse && home.MayBeSuspectAt(now)) suspects.push_back(home);
  }
  if (static_cast<double>(suspects.size()) < many) return std::nullopt;
  std::erase_if(suspects, [&](const Awaited& home) { return !home.IsEvidenceOfOutage(now); });
  if (static_cast<double>(suspects.size()) < many) return std::nullopt;

  // Most of the suspects were last heard just before the outage began.
  const auto late = suspects.begin() + std::ssize(suspects) * 3 / 4;
  std::ranges::nth_element(suspects, late, {}, &Awaited::since);
  const absl::Time began = late->since;
  const double strength = static_cast<double>(HiddenHomes(suspects, began, now).size()) / many;
  if (strength < 1) return std::nullopt;

  // Homes that were heard a little later than any suspect have not had the time to become one.
  absl::Time latest = std::ranges::max(suspects, {}, &Awaited::since).since;
  latest += (now - latest) / 2;
  Outage outage{began, HiddenHomes(homes, began, latest), strength};
  if (last_heard > latest) {
    std::erase_if(outage.homes,
                  [&](const Awaited& home) { return HasPulse(*home.home) != with_pulse; });
  }
  return outage;
}

Finding DescribeOutage(const Outage& outage, size_t fleet_size) {
  const auto count = static_cast<double>(outage.homes.size());
  Finding finding{
      .category = v1::ALERT_CATEGORY_EQUIPMENT,
      .kind = "FLEET_SILENT",
      .subject = absl::FormatTime(absl::RFC3339_sec, outage.began, absl::UTCTimeZone()),
      .severity = v1::ALERT_SEVERITY_URGENT,
      .summary = fmt::format(
          "{} of {} homes fell silent together at {} ({}). This is probably an "
          "outage. Nobody is watching over these residents: reach them in another way.",
          outage.homes.size(), fleet_size, SayTime(outage.homes[0].home->home(), outage.began),
          outage.homes[0].home->home().zone.name()),
      .evidence = {EvidenceOf({.measure = "Homes that fell silent together",
                               .unit = "homes",
                               .value = count,
                               .limit = count / outage.strength})}};
  finding.evidence[0].set_detector("fleet_silent");
  for (const Awaited& home : outage.homes) finding.homes.push_back(home.home->home().resident.id());
  return finding;
}

// Ends an alert whose homes are coming back, or tells of it again when it has lasted twice as long.
std::optional<EpisodeStep> ReviewOutage(const v1::Alert& alert, size_t silent, absl::Time now) {
  const auto listed = static_cast<size_t>(alert.homes_size());
  if (silent <= kMostHomesLeftToThemselves &&
      static_cast<double>(listed - silent) >= kShareBackAfterOutage * static_cast<double>(listed)) {
    return EpisodeStep{
        v1::ALERT_ENTRY_KIND_ENDED,
        alert.id(),
        {.summary = silent == 0 ? "The homes are heard again."
                                : fmt::format("The homes are heard again, but for {}. Each that "
                                              "stays silent gets its own alert.",
                                              silent)}};
  }
  absl::Time told = RaisedAt(alert);
  for (const v1::AlertEntry& entry : alert.history()) {
    if (entry.kind() == v1::ALERT_ENTRY_KIND_WORSENED) told = FromProto(entry.time());
  }
  if (now - told < std::max(kSoonestFleetReminder, told - RaisedAt(alert))) return std::nullopt;
  return EpisodeStep{
      v1::ALERT_ENTRY_KIND_WORSENED,
      alert.id(),
      {.severity = alert.severity(),
       .summary = fmt::format("{} of the {} homes are still silent, {} after the alert. Nobody is "
                              "watching over these residents: reach them in another way.",
                              silent, listed, SayLength(now - RaisedAt(alert)))}};
}

// Reviews the alerts that last, and returns each listed home's latest outage.
Outages ReviewOutages(std::span<const HomeWatch* const> homes, std::span<const v1::Alert> alerts,
                      absl::Time now, std::vector<EpisodeStep>& steps) {
  Outages outages;
  if (alerts.empty()) return outages;
  std::unordered_map<std::string_view, absl::Time> last_heard(homes.size());
  for (const HomeWatch* watch : homes) {
    last_heard[watch->home().resident.id()] = watch->contact().last_heard;
  }
  for (const v1::Alert& alert : alerts) {
    Spell spell = {RaisedAt(alert), absl::InfiniteFuture()};
    if (alert.has_ended_at()) {
      spell.end = FromProto(alert.ended_at());
    } else {
      const auto is_silent = [&](const std::string& id) {
        const auto found = last_heard.find(id);
        return found != last_heard.end() && found->second < spell.start;
      };
      if (auto step = ReviewOutage(alert, std::ranges::count_if(alert.homes(), is_silent), now)) {
        if (step->kind == v1::ALERT_ENTRY_KIND_ENDED) spell.end = now;
        steps.push_back(*std::move(step));
      }
    }
    for (const std::string& id : alert.homes()) outages[id] = spell;
  }
  return outages;
}

}  // namespace

FleetCheck CheckFleet(absl::Time now, std::span<const HomeWatch* const> homes,
                      std::span<const v1::Alert> alerts) {
  FleetCheck result;
  Outages outages = ReviewOutages(homes, alerts, now, result.steps);

  std::vector<Awaited> awaited;
  awaited.reserve(homes.size());
  absl::Time last_heard = absl::InfinitePast();
  size_t with_pulse = 0;
  for (const HomeWatch* watch : homes) {
    const HomeWatch& home = *watch;
    with_pulse += HasPulse(home) ? 1 : 0;
    const absl::Time since =
        std::max(home.contact().last_heard, ExpectedSince(home.home(), home.contact(), now));
    last_heard = std::max(last_heard, since);
    if (since == absl::InfinitePast() || (!HasPulse(home) && AbsenceAt(home.home().resident, now)))
      continue;
    // A home that has not been heard since one outage is not part of the next.
    const auto listed = outages.empty() ? outages.end() : outages.find(home.home().resident.id());
    if (listed == outages.end() || home.contact().last_heard >= listed->second.start) {
      awaited.push_back({&home, since});
    }
  }

  std::optional<Outage> outage;
  const bool heard_since_alerts = std::ranges::all_of(
      alerts, [&](const v1::Alert& alert) { return last_heard >= RaisedAt(alert); });
  if (heard_since_alerts && now - last_heard >= kShortestFleetOutage) {
    Outage total = WeighTotalSilence(awaited, last_heard, now);
    if (total.strength >= 1) {
      outage = std::move(total);
    } else if (total.endings_missed >= kEndingsMissedInDoubt && now - last_heard < kLongestDoubt) {
      result.view.in_doubt_since = last_heard;
    }
  }
  if (!outage) outage = FindPartialOutage(awaited, true, with_pulse, last_heard, now);
  if (!outage)
    outage = FindPartialOutage(awaited, false, homes.size() - with_pulse, last_heard, now);

  if (outage) {
    result.steps.push_back({.finding = DescribeOutage(*outage, homes.size())});
    for (const std::string& id : result.steps.back().finding.homes)
      outages[id] = {now, absl::InfiniteFuture()};
  }
  if (!outages.empty()) result.view.outages = std::make_shared<const Outages>(std::move(outages));
  return result;
}

}  // namespace hearth::alerting
