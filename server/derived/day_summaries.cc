#include "server/derived/day_summaries.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/flat_bytes.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/days/comparable.h"
#include "home/days/summarize.h"
#include "server/derived/home_sight.h"

namespace hearth::server {
namespace {

constexpr absl::Duration kInstant = absl::Milliseconds(1);

// A day's summary starts from the checkpoint of two days before, and the two newest days are
// summarised again and again. Of older days, one a week is enough for a late event.
constexpr int kNewestCheckpoints = 3;
bool IsKeptForGood(absl::CivilDay date) { return absl::GetWeekday(date) == absl::Weekday::monday; }

// The interpreter as that date's summary left it. It lies beside the detail, and goes with it.
Key CheckpointKey(const std::string& resident, absl::CivilDay date) {
  return Key(Table::kDayDetail).Add(resident).Add(date).Add("checkpoint");
}

// The start of a key of a resident's days, as far as the date. Only a checkpoint's goes on.
std::string_view DatedPart(const Key& days, std::string_view key) {
  return key.substr(0, days.bytes().size() + sizeof(uint64_t));
}

// Fills in one part of those `days` that lack it, as far as it is kept. They start at `first`.
template <typename Part>
absl::Status LoadPart(const Store& store, const Key& prefix, absl::CivilDay first,
                      std::span<SummarizedDay> days,
                      std::shared_ptr<const Part> SummarizedDay::* part) {
  const auto gap = std::ranges::find_if(days, [&](const auto& day) { return !(day.*part); });
  if (gap == days.end()) return absl::OkStatus();
  const Key start = Key(prefix).Add(first + (gap - days.begin()));
  const uint64_t first_number = Key::LastNumber(start.bytes()) - (gap - days.begin());
  const auto load = [&](std::string_view key, std::string_view value) {
    if (key != DatedPart(prefix, key)) return true;
    const uint64_t index = Key::LastNumber(key) - first_number;
    if (index < days.size() && !(days[index].*part)) {
      auto read = std::make_shared<Part>();
      if (Unflatten(value, *read)) days[index].*part = std::move(read);
    }
    return index + 1 < days.size();
  };
  return store.Scan({prefix, start}, load);
}

// Summaries name sensors by their places, and one may have been added while they were read.
absl::StatusOr<std::shared_ptr<const Home>> WithAllSensors(const Residents& residents,
                                                           std::shared_ptr<const Home> home) {
  ASSIGN_OR_RETURN(HomePtr current, residents.Find(home->resident.id()));
  if (current->resident.sensors_size() > home->resident.sensors_size()) return current;
  return home;
}

absl::Status CheckLength(int days) {
  if (days >= 1 && days <= DaySummaries::kMostDays) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("a period is 1 to {} days long", DaySummaries::kMostDays));
}

}  // namespace

absl::Time DaySummaries::KnownUntil(const Home& home, absl::CivilDay last) const {
  return std::min(clock_.Now() + kInstant, home.MorningOf(last + 1));
}

// The time after the latest event is unknown, not quiet: an import may simply end there.
absl::StatusOr<absl::Time> DaySummaries::ObservedUntil(const Home& home,
                                                       absl::CivilDay last) const {
  ASSIGN_OR_RETURN(const auto latest, events_.Last(home.resident.id(), clock_.Now() + kInstant));
  return std::min(KnownUntil(home, last), latest ? latest->time + kInstant : absl::UnixEpoch());
}

absl::StatusOr<std::optional<absl::CivilDay>> DaySummaries::FirstDate(const Home& home) const {
  ASSIGN_OR_RETURN(const auto earliest, events_.First(home.resident.id()));
  return earliest ? std::optional(home.DateOf(earliest->time)) : std::nullopt;
}

absl::StatusOr<absl::CivilDay> DaySummaries::PastLongSilence(const Home& home,
                                                             absl::CivilDay date) const {
  const auto first = [&](std::span<const StoredEvent> some) {
    date = std::max(date, home.DateOf(some.front().time()));
    return false;
  };
  RETURN_IF_ERROR(events_.Visit(home.resident.id(), home.StartOf(date - kBaselineDays),
                                absl::InfiniteFuture(), first));
  return date;
}

absl::StatusOr<absl::CivilDay> DaySummaries::DateOrLatest(const HomePtr& home,
                                                          std::string_view date) const {
  if (!date.empty()) return ParseDate(date);
  const absl::Time now = clock_.Now();
  ASSIGN_OR_RETURN(const auto latest, events_.Last(home->resident.id(), now + kInstant));
  return home->DateOf(latest ? latest->time : now);
}

absl::StatusOr<History> DaySummaries::Lived(const HomePtr& home, absl::CivilDay last, int count) {
  RETURN_IF_ERROR(CheckLength(count));
  const absl::CivilDay settled = last + 1 + kHindsightDays;
  ASSIGN_OR_RETURN(const absl::Time observed_until, ObservedUntil(*home, settled));
  const absl::CivilDay end = std::clamp(home->DateOf(observed_until), last, settled);
  ASSIGN_OR_RETURN(History history, Read(home, end, static_cast<int>(end - last) + count + 1,
                                         KnownUntil(*home, end), observed_until));
  Narrow(last + 1 - count, last, history);
  return history;
}

absl::StatusOr<History> DaySummaries::AsOf(const HomePtr& home, absl::CivilDay last, int count,
                                           Depth depth) {
  RETURN_IF_ERROR(CheckLength(count));
  ASSIGN_OR_RETURN(const absl::Time observed_until, ObservedUntil(*home, last));
  ASSIGN_OR_RETURN(History history,
                   Read(home, last, count, KnownUntil(*home, last), observed_until, depth));
  return Comparable(std::move(history));
}

absl::StatusOr<History> DaySummaries::ForEvaluation(const HomePtr& home, absl::CivilDay date) {
  const absl::Time morning = home->MorningOf(date);
  ASSIGN_OR_RETURN(History history, Read(home, date, kEvaluatedDays, morning, morning));
  return Comparable(std::move(history));
}

absl::Status DaySummaries::AddDetail(History& history, int count) {
  const auto days = std::span(history.days).last(std::min<size_t>(history.days.size(), count));
  if (std::ranges::all_of(days, [](const Day& day) { return day.detail != nullptr; })) {
    return absl::OkStatus();
  }
  std::vector<SummarizedDay> read(days.size());
  read.back() = {days.back().summary, days.back().detail};  // Today's is never kept.
  const std::string id = history.home->resident.id();
  RETURN_IF_ERROR(Fill(id, days.front().date, history.now, Depth::kDetail, read));
  for (size_t i = 0; i < days.size(); ++i) days[i].detail = std::move(read[i].detail);
  ASSIGN_OR_RETURN(history.home, WithAllSensors(residents_, history.home));
  return absl::OkStatus();
}

absl::StatusOr<std::pair<Interpreter, absl::Time>> DaySummaries::Resume(const HomePtr& home,
                                                                        absl::Time time) const {
  std::pair<Interpreter, absl::Time> resumed = {Interpreter(home), absl::UnixEpoch()};
  const Key days = Key(Table::kDayDetail).Add(home->resident.id());
  const auto take = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    const std::string_view dated = DatedPart(days, key);
    std::optional<Interpreter> found =
        key != dated ? Interpreter::Resume(home, value) : std::nullopt;
    if (!found) return true;
    resumed = {*std::move(found), home->MorningOf(Key::LastDate(dated) + 1)};
    return false;
  };
  const Key latest = CheckpointKey(home->resident.id(), LastFinalDate(*home, time));
  RETURN_IF_ERROR(store_.Scan({days, latest, /*backwards=*/true}, take));
  return resumed;
}

absl::StatusOr<Interpreter> DaySummaries::InterpreterAt(const HomePtr& home,
                                                        absl::Time time) const {
  // Its events name sensors that only the record knows.
  if (home->is_damaged) return residents_.Find(home->resident.id()).status();
  ASSIGN_OR_RETURN(auto resumed, Resume(home, time));
  if (resumed.second == time) return std::move(resumed.first);
  RETURN_IF_ERROR(events_.Visit(home->resident.id(), resumed.second, time, [&](auto some) {
    for (const StoredEvent& event : some) resumed.first.Observe(event.ForDetectors());
    return true;
  }));
  return std::move(resumed.first);
}

absl::StatusOr<History> DaySummaries::Read(const HomePtr& home, absl::CivilDay last, int count,
                                           absl::Time known_until, absl::Time observed_until,
                                           Depth depth) {
  const std::string& id = home->resident.id();
  ASSIGN_OR_RETURN(const auto earliest, events_.First(id));
  const absl::CivilDay first = earliest && earliest->time < known_until
                                   ? std::max(last - (count - 1), home->DateOf(earliest->time))
                                   : last + 1;
  std::vector<SummarizedDay> days(std::max<int64_t>(last - first + 1, 0));
  RETURN_IF_ERROR(Fill(id, first, known_until, depth, days));
  ASSIGN_OR_RETURN(auto whole, WithAllSensors(residents_, home));
  return AssembleHistory(std::move(whole), first, std::move(days), observed_until);
}

absl::Status DaySummaries::Fill(const std::string& resident, absl::CivilDay first,
                                absl::Time known_until, Depth depth,
                                std::span<SummarizedDay> days) {
  const uint64_t generation = kept_.Generation(resident);
  ASSIGN_OR_RETURN(const HomePtr home, residents_.Find(resident));
  const std::span<SummarizedDay> finals = days.first(
      std::clamp<int64_t>(LastFinalDate(*home, known_until) - first + 1, 0, std::ssize(days)));
  const auto is_there = [&](const SummarizedDay& day) {
    return day.summary && (day.detail || depth == Depth::kSummary);
  };

  kept_.cache().Get(resident, first, finals);
  const auto uncached = std::ranges::find_if_not(finals, is_there);
  RETURN_IF_ERROR(
      LoadPart(store_, Key(Table::kDay).Add(resident), first, finals, &SummarizedDay::summary));
  if (depth == Depth::kDetail) {
    RETURN_IF_ERROR(LoadPart(store_, Key(Table::kDayDetail).Add(resident), first, finals,
                             &SummarizedDay::detail));
  }
  Batch batch;
  for (auto gap = days.begin();
       (gap = std::find_if_not(gap, days.end(), is_there)) != days.end();) {
    RETURN_IF_ERROR(Summarize(home, first + (gap - days.begin()), known_until, depth,
                              {gap, std::find_if(gap, days.end(), is_there)}, batch));
  }
  kept_.Keep(resident, generation, first + (std::ssize(finals) - 1), batch,
             std::span(uncached, finals.end()));
  return absl::OkStatus();
}

// Makes `days`, which start at `first`, from the events, and adds those that are over to `batch`.
absl::Status DaySummaries::Summarize(const HomePtr& home, absl::CivilDay first,
                                     absl::Time known_until, Depth depth,
                                     std::span<SummarizedDay> days, Batch& batch) const {
  const std::string& resident = home->resident.id();
  const absl::CivilDay past = first + std::ssize(days);
  const absl::CivilDay last_final = LastFinalDate(*home, known_until);
  ASSIGN_OR_RETURN(auto resumed, Resume(home, home->StartOf(first) - kSummaryLead));
  Summarizer summarizer(std::move(resumed.first), first);
  // Habits and maps will soon want the detail of the baseline. Older detail is seldom read, and
  // would be a third of all that is kept.
  const absl::CivilDay first_detailed = home->DateOf(clock_.Now()) - kBaselineDays;
  const auto end_day = [&] {
    const absl::CivilDay date = summarizer.date();
    const SummarizedDay& day = days[date - first] =
        summarizer.EndDay(known_until, date >= first_detailed ? Depth::kDetail : depth);
    if (date > last_final) return;
    batch.Put(Key(Table::kDay).Add(resident).Add(date), Flatten(*day.summary));
    if (day.detail) batch.Put(Key(Table::kDayDetail).Add(resident).Add(date), Flatten(*day.detail));
    StageOutages(resident, date, *day.summary, batch);
    const bool is_newest = date > last_final - kNewestCheckpoints;
    if (is_newest || IsKeptForGood(date)) {
      batch.Put(CheckpointKey(resident, date), summarizer.interpreter().Checkpoint());
    }
    if (is_newest && !IsKeptForGood(date - kNewestCheckpoints)) {
      batch.Delete(CheckpointKey(resident, date - kNewestCheckpoints));
    }
  };
  const absl::Time end = std::min(home->MorningOf(past), known_until);
  RETURN_IF_ERROR(events_.Visit(resident, resumed.second, end, [&](auto some) {
    for (const StoredEvent& stored : some) {
      const Event event = stored.ForDetectors();
      while (event.time >= summarizer.reading_end()) end_day();
      summarizer.Observe(event);
    }
    return true;
  }));
  while (summarizer.date() < past) end_day();
  return absl::OkStatus();
}

}  // namespace hearth::server
