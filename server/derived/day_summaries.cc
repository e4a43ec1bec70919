#include "server/derived/day_summaries.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/status_macros.h"
#include "base/times.h"
#include "home/days/summarize.h"

namespace hearth::server {
namespace {

// Events are read for this many days at a time, which bounds memory.
constexpr int kDaysPerRead = 32;
constexpr size_t kParsedBytesPerByte = 4;
constexpr absl::Duration kInstant = absl::Milliseconds(1);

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

absl::StatusOr<absl::CivilDay> DaySummaries::DateOrLatest(const HomePtr& home,
                                                          std::string_view date) const {
  if (!date.empty()) return ParseDate(date);
  const absl::Time now = clock_.Now();
  ASSIGN_OR_RETURN(const auto latest, events_.Last(home->resident.id(), now + kInstant));
  return home->DateOf(latest ? latest->time : now);
}

absl::StatusOr<History> DaySummaries::AsOf(const HomePtr& home, absl::CivilDay last, int count) {
  if (count < 1 || count > kMostDays) {
    return absl::InvalidArgumentError(fmt::format("a period is 1 to {} days long", kMostDays));
  }
  ASSIGN_OR_RETURN(const absl::Time observed_until, ObservedUntil(*home, last));
  return Read(home, last, count, KnownUntil(*home, last), observed_until);
}

absl::StatusOr<History> DaySummaries::ForEvaluation(const HomePtr& home, absl::CivilDay date) {
  const absl::Time morning = home->MorningOf(date);
  return Read(home, date, kEvaluatedDays, morning, morning);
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
  ASSIGN_OR_RETURN(HomePtr home, residents_.Find(resident));
  const std::span<SummaryPtr> finals = summaries.first(
      std::clamp<int64_t>(LastFinalDate(*home, known_until) - first + 1, 0, summaries.size()));
  const auto first_gap = [&](size_t from) -> size_t {
    return std::find(summaries.begin() + from, summaries.end(), nullptr) - summaries.begin();
  };

  kept_.cache().Get(resident, first, finals);
  const size_t uncached = std::min(first_gap(0), finals.size());
  const Key days = Key(Table::kDay).Add(resident);
  if (uncached < finals.size()) {
    const auto load = [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
      const size_t index = Key::LastDate(key) - first;
      if (index >= finals.size() || finals[index]) return index < finals.size();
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
  const auto start_of = [&](size_t i) { return home->StartOf(first + i) - kSummaryLead; };
  const auto end_of = [&](size_t i) {
    return std::min(home->MorningOf(first + i + 1), known_until);
  };
  for (size_t i = first_gap(uncached); i < summaries.size(); i = first_gap(i)) {
    size_t past = i + 1;
    while (past < summaries.size() && past < i + kDaysPerRead && !summaries[past]) ++past;
    ASSIGN_OR_RETURN(const std::vector<Event> events,
                     events_.Read(resident, start_of(i), end_of(past - 1)));
    // Looked up after the events, so that it knows all their sensors.
    ASSIGN_OR_RETURN(home, residents_.Find(resident));
    for (; i < past; ++i) {
      const auto from = std::ranges::lower_bound(events, start_of(i), {}, &Event::time);
      const auto to = std::ranges::lower_bound(from, events.end(), end_of(i), {}, &Event::time);
      summaries[i] = std::make_shared<v1::DaySummary>(Summarize(*home, first + i, {from, to}));
      if (i < finals.size()) batch.Put(Key(days).Add(first + i), *summaries[i]);
    }
  }

  kept_.Keep(resident, generation, first + (std::ssize(finals) - 1), batch,
             finals.subspan(uncached));
  return absl::OkStatus();
}

}  // namespace hearth::server
