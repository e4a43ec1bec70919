#include "alerting/assessment/standing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "alerting/behaviour/cohorts/named_cohorts.h"
#include "analytics/statistics/moments.h"
#include "base/amounts.h"

namespace hearth::alerting {
namespace {

struct ComparedMeasure {
  std::string_view id;
  // Both are followed by "than most others".
  std::string_view lower;
  std::string_view higher;
};

constexpr auto kComparedMeasures = std::to_array<ComparedMeasure>({
    {"rising_time", "Gets up earlier", "Gets up later"},
    {"bed_time", "Goes to bed earlier", "Goes to bed later"},
    {"sleep", "Sleeps less", "Sleeps longer"},
    {"kitchen_use", "Uses the kitchen less", "Uses the kitchen more"},
    {"day_bathroom_visits", "Goes to the bathroom less often by day",
     "Goes to the bathroom more often by day"},
    {"night_bathroom_visits", "Goes to the bathroom less often at night",
     "Goes to the bathroom more often at night"},
    {"time_out", "Spends less time out", "Spends more time out"},
    {"overall_activity", "Moves about less by day", "Moves about more by day"},
});

constexpr int kMostMarksSaid = 2;

// How far from the others' median a figure must lie to be worth a sentence, however alike they are.
double LeastDifference(const v1::FleetStanding& standing) {
  if (standing.unit() == "clock") return 0.5;
  return standing.unit() == "minutes" ? 15 : 1;
}

bool AddIfUnusual(const v1::FleetStanding& standing, v1::AssessmentTopic& topic) {
  const auto say = [&](double value) { return SayAmount(value, standing.unit()); };
  const double nearest = std::clamp(standing.value(), standing.low(), standing.high());
  if (say(nearest) == say(standing.value()) ||
      std::abs(standing.value() - standing.median()) < LeastDifference(standing)) {
    return false;
  }
  const ComparedMeasure& words =
      *std::ranges::find(kComparedMeasures, standing.id(), &ComparedMeasure::id);
  AddFinding(
      fmt::format("{} than most others.", standing.value() < nearest ? words.lower : words.higher),
      fmt::format("Usually {}, against {} or {} for three quarters of {} others.",
                  say(standing.value()), say(nearest),
                  standing.unit() == "clock" ? (standing.value() < nearest ? "later" : "earlier")
                                             : (standing.value() < nearest ? "more" : "less"),
                  standing.others()),
      topic);
  return true;
}

void AddStandings(std::span<const v1::FleetStanding> standings, const Peers& peers,
                  v1::AssessmentTopic& topic) {
  if (standings.empty()) {
    const bool is_fleet_small = std::ssize(peers.days) < kFewestPeers;
    return AddUnknown(
        is_fleet_small ? "The fleet is too small to say where this resident stands."
                       : "Hearth cannot tell where this resident stands.",
        is_fleet_small
            ? fmt::format(
                  "It takes {} other residents who were seen on these dates, and there {}.",
                  kFewestPeers,
                  peers.days.size() == 1 ? "is 1" : fmt::format("are {}", peers.days.size()))
            : fmt::format("No measure was seen on enough days, both here and in {} other homes.",
                          kFewestPeers),
        topic);
  }
  std::vector<std::string> usual;
  for (const v1::FleetStanding& standing : standings) {
    if (!AddIfUnusual(standing, topic)) usual.push_back(absl::AsciiStrToLower(standing.label()));
  }
  if (usual.empty()) return;
  AddFinding(fmt::format("Is like the others in {}.", SayList(usual)),
             fmt::format("In or near the middle half of {} who were seen on the same dates.",
                         peers.are_sampled ? "a sample of the residents" : "the residents"),
             topic);
}

void AddCohort(const CohortPlace& place, v1::AssessmentTopic& topic) {
  const std::string_view by = place.model.name() == "night" ? "By night" : "Over the whole day";
  if (!place.member) {
    if (topic.findings().rbegin()->evidence() == place.why_not) return;
    return AddUnknown("Hearth cannot tell which cohort they are in.", place.why_not, topic);
  }
  const v1::CohortMember& member = *place.member;
  const v1::Cohort& cohort =
      *std::ranges::find(place.model.cohorts(), member.cohort(), &v1::Cohort::name);
  std::string evidence =
      fmt::format("It holds {} of {} residents, grouped by their movement in up to 12 weeks.",
                  cohort.residents(), place.model.residents());
  for (int i = 0; i < std::min(cohort.marks_size(), kMostMarksSaid); ++i) {
    const v1::CohortMark& mark = cohort.marks(i);
    const std::string_view unit = mark.unit() == "minutes" ? "minutes" : "movements";
    evidence +=
        fmt::format(" {}: {}, against {} for all.", mark.label(), FormatAmount(mark.value(), unit),
                    FormatAmount(mark.fleet_value(), unit));
  }
  AddFinding(
      fmt::format(
          "{}, {} the cohort “{}”{}.", by,
          member.outlier() ? "is unlike anyone else, and nearest to" : "is in", member.cohort(),
          !member.outlier() && member.margin() < kClearMargin ? ", though close to another" : ""),
      evidence, topic);
}

}  // namespace

v1::MedianDay MedianDayOf(const History& history) {
  v1::MedianDay day;
  for (Measure& measure : DailyMeasures(history)) {
    const Spread spread(std::move(measure));
    if (spread.IsKnown()) (*day.mutable_medians())[spread.measure.id] = spread.median;
  }
  return day;
}

std::vector<v1::FleetStanding> StandingsOf(const AssessedPeriod& period, const Peers& peers) {
  std::vector<v1::FleetStanding> standings;
  for (const ComparedMeasure& compared : kComparedMeasures) {
    const Spread& own = period[compared.id];
    std::vector<double> others;
    for (const v1::MedianDay& peer : peers.days) {
      const auto found = peer.medians().find(own.measure.id);
      if (found != peer.medians().end()) others.push_back(found->second);
    }
    if (!own.IsKnown() || std::ssize(others) < kFewestPeers) continue;
    v1::FleetStanding& standing = standings.emplace_back();
    standing.set_id(own.measure.id);
    standing.set_label(own.measure.label);
    standing.set_unit(own.measure.unit);
    standing.set_value(own.median);
    standing.set_low(analytics::QuantileOf(others, 0.25));
    standing.set_median(analytics::QuantileOf(others, 0.5));
    standing.set_high(analytics::QuantileOf(others, 0.75));
    standing.set_others(static_cast<int>(others.size()));
  }
  return standings;
}

v1::AssessmentTopic FleetTopic(std::span<const v1::FleetStanding> standings, const Peers& peers) {
  v1::AssessmentTopic topic = NewTopic("fleet", "Among other residents");
  AddStandings(standings, peers, topic);
  for (const CohortPlace& place : peers.cohorts) AddCohort(place, topic);
  return topic;
}

}  // namespace hearth::alerting
