// The days that are assessed, and the words in which every topic speaks of them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "alerting/assessment/timeline.h"
#include "home/days/measures.h"

namespace hearth::alerting {

// Fewer days say nothing of what is usual. Most of a week is enough.
inline constexpr int kFewestAssessedDays = 4;

// A daily measure over the days on which it was seen.
struct Spread {
  explicit Spread(Measure of);

  bool IsKnown() const { return seen >= kFewestAssessedDays; }
  // The number of days with at least this value.
  int CountFrom(double least) const;
  std::string Say(double value) const;

  Measure measure;
  int seen = 0;
  double median = 0;
  // The range that holds 8 days in 10.
  double low = 0;
  double high = 0;
};

class AssessedPeriod {
 public:
  // `lived` has days, and must outlive it.
  explicit AssessedPeriod(const History& lived);

  const History& lived() const { return lived_; }
  int days() const { return static_cast<int>(timelines_.size()); }
  std::span<const Timeline> timelines() const { return timelines_; }
  // By the id of one of EveryDailyMeasure.
  const Spread& operator[](std::string_view id) const;

  // "Most nights 06:50 to 08:20." `noun` is "day" or "night".
  static std::string SayRange(const Spread& spread, std::string_view noun);
  // "Seen on 26 of the 28 nights."
  std::string SaySeen(const Spread& spread, std::string_view noun) const;
  // "4 Jun, 7 Jun to 9 Jun and 12 Jun", from indexes of days in order.
  std::string SayDates(std::span<const int> days) const;

  // Adds `sentence`, or if the spread is not known, that Hearth cannot tell `what`, and why.
  void Report(const Spread& spread, std::string_view what, std::string_view noun,
              const std::string& sentence, const std::string& evidence,
              v1::AssessmentTopic& topic) const;
  // Adds the series of those that were seen at all.
  void Chart(std::initializer_list<std::string_view> ids, v1::AssessmentTopic& topic) const;

 private:
  std::string WhyUnknown(const Spread& spread, std::string_view noun) const;

  const History& lived_;
  const bool is_door_believed_;
  std::vector<Timeline> timelines_;
  std::vector<Spread> spreads_;
};

v1::AssessmentTopic NewTopic(const std::string& id, const std::string& title);
void AddFinding(const std::string& sentence, const std::string& evidence,
                v1::AssessmentTopic& topic);
// For a sentence which says that Hearth cannot tell.
void AddUnknown(const std::string& sentence, const std::string& evidence,
                v1::AssessmentTopic& topic);

// As FormatAmount, with many minutes as hours and minutes.
std::string SayAmount(double value, std::string_view unit);
// "a, b and c"
std::string SayList(std::span<const std::string> items);

}  // namespace hearth::alerting
