// Summaries and histories of made-up events.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "home/days/comparable.h"
#include "home/days/summarize.h"

namespace hearth {

// Of the dates from `first` to that of `now`, from the events before `now`, which are in order.
inline History HistoryOf(const std::shared_ptr<const Home>& home, absl::CivilDay first,
                         std::span<const Event> events, absl::Time now) {
  Summarizer days(Interpreter(home), first);
  std::vector<SummarizedDay> summaries;
  const auto end_day = [&] { summaries.push_back(days.EndDay(now)); };
  for (const Event& event : events) {
    if (event.time >= now) break;
    while (event.time >= days.reading_end()) end_day();
    days.Observe(event);
  }
  while (days.date() <= home->DateOf(now)) end_day();
  return Comparable(AssembleHistory(home, first, std::move(summaries), now));
}

}  // namespace hearth
