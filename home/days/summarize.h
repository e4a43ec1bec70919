// From what the interpreter makes of a home's events to a summary of each day.
//
//   Summarizer days(Interpreter(home), first);
//   for (const Event& event : events) {
//     while (event.time >= days.reading_end()) summaries.push_back(days.EndDay());
//     days.Observe(event);
//   }
#pragma once

#include "home/days/summary.h"
#include "home/interpreter/interpreter.h"

namespace hearth {

// A summary takes in this long before its day starts, and runs until Home::MorningOf the next day.
// That holds its night, and activity across either midnight.
inline constexpr absl::Duration kSummaryLead = absl::Hours(6);

// Not thread-safe.
class Summarizer {
 public:
  // The interpreter has seen every event up to some time before the lead of `first`, and no more.
  Summarizer(Interpreter interpreter, absl::CivilDay first);

  // The date that EndDay summarises, and the time before which it needs every event.
  absl::CivilDay date() const { return date_; }
  absl::Time reading_end() const { return reading_end_; }

  // Takes the events that follow, in time order.
  void Observe(const Event& event) {
    interpreter_.Observe(event, event.time >= reading_start_ ? &journal_ : nullptr);
  }
  // Moves on to the next date. Nothing from `known_until` on has been observed.
  SummarizedDay EndDay(absl::Time known_until = absl::InfiniteFuture(),
                       Depth depth = Depth::kDetail);

  const Interpreter& interpreter() const { return interpreter_; }

 private:
  void StartDay(absl::CivilDay date);

  Interpreter interpreter_;
  Journal journal_;
  absl::CivilDay date_;
  absl::Time reading_start_;
  absl::Time reading_end_;
};

}  // namespace hearth
