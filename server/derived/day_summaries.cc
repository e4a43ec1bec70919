#include "server/derived/day_summaries.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/status_macros.h"
#include "base/times.h"
#include "home/days/comparable.h"
#include "home/days/summarize.h"

namespace hearth::server {
namespace {

constexpr size_t kParsedBytesPerByte = 4;
constexpr absl::Duration kInstant = absl::Milliseconds(1);

// A day's summary starts from the checkpoint of two days before, and the two newest days are
// summarised again and again. Of older days, one a week is enough for a late event.
constexpr int kNewestCheckpoints = 3;
bool IsKeptForGood(absl::CivilDay date) { return absl::GetWeekday(date) == absl::Weekday::monday; }

// The interpreter as that date's summary left it. It lies beside the summary, and goes with it.
Key CheckpointKey(const std::string& resident, absl::CivilDay date) {
  return Key(Table::kDay).Add(resident).Add(date).Add("checkpoint");
}

// The date of a summary's or a checkpoint's key, and whether it is a checkpoint's.
std::pair<absl::CivilDay, bool> ReadDayKey(const Key& days, std::string_view key) {
  const size_t size = days.bytes().size() + sizeof(uint64_t);
  return {Key::LastDate(key.substr(0, size)), key.size() > size};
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

absl::StatusOr<History> DaySummaries::AsOf(const HomePtr& home, absl::CivilDay last, int count) {
  RETURN_IF_ERROR(CheckLength(count));
  ASSIGN_OR_RETURN(const absl::Time observed_until, ObservedUntil(*home, last));
  ASSIGN_OR_RETURN(History history,
                   Read(home, last, count, KnownUntil(*home, last), observed_until));
  return Comparable(std::move(history));
}

absl::StatusOr<History> DaySummaries::ForEvaluation(const HomePtr& home, absl::CivilDay date) {
  const absl::Time morning = home->MorningOf(date);
  ASSIGN_OR_RETURN(History history, Read(home, date, kEvaluatedDays, morning, morning));
  return Comparable(std::move(history));
}

absl::StatusOr<std::pair<Interpreter, absl::Time>> DaySummaries::Resume(const HomePtr& home,
                                                                        absl::Time time) const {
  std::pair<Interpreter, absl::Time> resumed = {Interpreter(home), absl::UnixEpoch()};
  const Key days = Key(Table::kDay).Add(home->resident.id());
  const auto take = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
    const auto [date, is_checkpoint] = ReadDayKey(days, key);
    std::optional<Interpreter> found =
        is_checkpoint ? Interpreter::Resume(home, value) : std::nullopt;
    if (!found) return true;
    resumed = {*std::move(found), home->MorningOf(date + 1)};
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
                                           absl::Time known_until, absl::Time observed_until) {
  const std::string& id = home->resident.id();
  ASSIGN_OR_RETURN(const auto earliest, events_.First(id));
  const absl::CivilDay first = earliest && earliest->time < known_until
                                   ? std::max(last - (count - 1), home->DateOf(earliest->time))
                                   : last + 1;
  std::vector<SummaryPtr> summaries(std::max<int64_t>(last - first + 1, 0));
  RETURN_IF_ERROR(Fill(id, first, known_until, summaries));
  return AssembleHistory(home, first, std::move(summaries), observed_until);
}

absl::Status DaySummaries::Fill(const std::string& resident, absl::CivilDay first,
                                absl::Time known_until, std::span<SummaryPtr> summaries) {
  const uint64_t generation = kept_.Generation(resident);
  ASSIGN_OR_RETURN(const HomePtr home, residents_.Find(resident));
  const std::span<SummaryPtr> finals = summaries.first(
      std::clamp<int64_t>(LastFinalDate(*home, known_until) - first + 1, 0, std::ssize(summaries)));
  const auto first_gap = [&](size_t from) -> size_t {
    return std::ranges::find(summaries.subspan(from), nullptr) - summaries.begin();
  };

  kept_.cache().Get(resident, first, finals);
  const size_t uncached = std::min(first_gap(0), finals.size());
  const Key days = Key(Table::kDay).Add(resident);
  if (uncached < finals.size()) {
    const auto load = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
      const auto [date, is_checkpoint] = ReadDayKey(days, key);
      const size_t index = date - first;
      if (index >= finals.size() || is_checkpoint || finals[index]) return index < finals.size();
      // A summary has hundreds of small parts, which an arena makes and frees at once.
      google::protobuf::ArenaOptions sizes;
      sizes.start_block_size = kParsedBytesPerByte * value.size();
      const auto arena = std::make_shared<google::protobuf::Arena>(sizes);
      auto* summary = google::protobuf::Arena::CreateMessage<v1::DaySummary>(arena.get());
      RETURN_IF_ERROR(ParseStored(value, *summary));
      finals[index] = SummaryPtr(arena, summary);
      return true;
    };
    RETURN_IF_ERROR(store_.Scan({days, Key(days).Add(first + uncached)}, load));
  }

  Batch batch;
  const absl::CivilDay last_final = first + (std::ssize(finals) - 1);
  const auto end_day = [&](Summarizer& summarizer) {
    const absl::CivilDay date = summarizer.date();
    const SummaryPtr& summary = summaries[date - first] =
        std::make_shared<v1::DaySummary>(summarizer.EndDay(known_until));
    if (date > last_final) return;
    batch.Put(Key(days).Add(date), *summary);
    const bool is_newest = date > last_final - kNewestCheckpoints;
    if (is_newest || IsKeptForGood(date)) {
      batch.Put(CheckpointKey(resident, date), summarizer.interpreter().Checkpoint());
    }
    if (is_newest && !IsKeptForGood(date - kNewestCheckpoints)) {
      batch.Delete(CheckpointKey(resident, date - kNewestCheckpoints));
    }
  };
  for (size_t gap = first_gap(uncached); gap < summaries.size(); gap = first_gap(gap)) {
    const absl::CivilDay from = first + static_cast<int64_t>(gap);
    const absl::CivilDay past =
        first +
        (std::ranges::find_if(summaries.subspan(gap), [](auto& s) { return s != nullptr; }) -
         summaries.begin());
    ASSIGN_OR_RETURN(auto resumed, Resume(home, home->StartOf(from) - kSummaryLead));
    Summarizer summarizer(std::move(resumed.first), from);
    const absl::Time end = std::min(home->MorningOf(past), known_until);
    RETURN_IF_ERROR(events_.Visit(resident, resumed.second, end, [&](auto some) {
      for (const StoredEvent& event : some) {
        while (event.time() >= summarizer.reading_end()) end_day(summarizer);
        summarizer.Observe(event.ForDetectors());
      }
      return true;
    }));
    while (summarizer.date() < past) end_day(summarizer);
  }
  kept_.Keep(resident, generation, last_final, batch, finals.subspan(uncached));
  return absl::OkStatus();
}

}  // namespace hearth::server
