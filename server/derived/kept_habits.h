// What each home's safety checks learn in the morning. It is kept, so that a restart need not read
// anyone's history. Thread-safe.
#pragma once

#include <optional>

#include "alerting/watch/habits.h"
#include "server/derived/day_summaries.h"

namespace hearth::server {

// All that a watch starts from.
struct Morning {
  absl::CivilDay date;
  alerting::Habits habits;
  Interpreter interpreter;  // It has seen the events before Home::MorningOf(date).
};

class KeptHabits {
 public:
  KeptHabits(const Store& store, const Residents& residents, DaySummaries& summaries,
             KeptData& kept, const alerting::GeneralModels& general)
      : store_(store),
        residents_(residents),
        summaries_(summaries),
        kept_(kept),
        general_(general) {}

  // That of the latest morning by `now`, which is learned and kept if need be. This brings the
  // home's summaries up to date too, and writes nothing but derived data.
  absl::StatusOr<Morning> Learn(const HomePtr& home, absl::Time now);
  // The same or the one before, if either is kept.
  absl::StatusOr<std::optional<Morning>> Recall(const HomePtr& home, absl::Time now) const;
  // As if the home had first been heard two mornings ago.
  Morning Guess(const HomePtr& home, absl::Time now) const;

 private:
  absl::StatusOr<std::optional<Morning>> Find(const HomePtr& home, absl::CivilDay date) const;

  const Store& store_;
  const Residents& residents_;
  DaySummaries& summaries_;
  KeptData& kept_;
  const alerting::GeneralModels& general_;
};

}  // namespace hearth::server
