// Each resident's day summaries. One is computed when first asked for, and kept once its day is
// over. Thread-safe.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/clock.h"
#include "home/days/history.h"
#include "home/interpreter/interpreter.h"
#include "server/derived/kept_data.h"
#include "server/records/event_log.h"
#include "server/records/residents.h"

namespace hearth::server {

class DaySummaries {
 public:
  // The longest span that one call may ask for: ten years.
  static constexpr int kMostDays = 3660;

  DaySummaries(const Clock& clock, const Store& store, const Residents& residents,
               const EventLog& events, KeptData& kept)
      : clock_(clock), store_(store), residents_(residents), events_(events), kept_(kept) {}

  // The date of the resident's first event, if there is one.
  absl::StatusOr<std::optional<absl::CivilDay>> FirstDate(const Home& home) const;

  // `date`, unless nothing came in the baseline before it. Then the date of the next event, if any.
  absl::StatusOr<absl::CivilDay> PastLongSilence(const Home& home, absl::CivilDay date) const;

  // Reads a date from a request. Empty means the date of the resident's latest event, or today if
  // there is none.
  absl::StatusOr<absl::CivilDay> DateOrLatest(const HomePtr& home, std::string_view date) const;

  // These three leave out the days before the first event, so there may be none. Days have their
  // detail only where `depth` says so.
  //
  // The `count` days up to and including `last`, by all that is known now. A day is the same in
  // every span that holds it.
  absl::StatusOr<History> Lived(const HomePtr& home, absl::CivilDay last, int count);
  // The same days as they were known the morning after, made Comparable, to learn from.
  absl::StatusOr<History> AsOf(const HomePtr& home, absl::CivilDay last, int count = kBaselineDays,
                               Depth depth = Depth::kSummary);
  // What the daily evaluation of `date` learns from: nothing from its 06:00 on.
  absl::StatusOr<History> ForEvaluation(const HomePtr& home, absl::CivilDay date);
  // Gives the newest `count` days of such a history their detail.
  absl::Status AddDetail(History& history, int count);

  // An interpreter that has seen the events before `time`.
  absl::StatusOr<Interpreter> InterpreterAt(const HomePtr& home, absl::Time time) const;

  // Where the events that AsOf sees come to an end.
  absl::StatusOr<absl::Time> ObservedUntil(const Home& home, absl::CivilDay last) const;

 private:
  absl::Time KnownUntil(const Home& home, absl::CivilDay last) const;
  absl::StatusOr<History> Read(const HomePtr& home, absl::CivilDay last, int count,
                               absl::Time known_until, absl::Time observed_until,
                               Depth depth = Depth::kSummary);
  absl::Status Fill(const std::string& resident, absl::CivilDay first, absl::Time known_until,
                    Depth depth, std::span<SummarizedDay> days);
  absl::Status Summarize(const HomePtr& home, absl::CivilDay first, absl::Time known_until,
                         Depth depth, std::span<SummarizedDay> days, Batch& batch) const;
  // From the latest checkpoint that is not after `time`. Also gives the time to go on from.
  absl::StatusOr<std::pair<Interpreter, absl::Time>> Resume(const HomePtr& home,
                                                            absl::Time time) const;

  const Clock& clock_;
  const Store& store_;
  const Residents& residents_;
  const EventLog& events_;
  KeptData& kept_;
};

}  // namespace hearth::server
