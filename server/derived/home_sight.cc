#include "server/derived/home_sight.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/flat_bytes.h"
#include "base/status_macros.h"

namespace hearth::server {

void StageOutages(const std::string& resident, absl::CivilDay date, const DaySummary& summary,
                  Batch& batch) {
  std::vector<Spell> outages;
  for (const BlindSpell& blind : summary.blind_spells) {
    if (blind.room.empty()) outages.push_back(blind.spell);
  }
  batch.Put(Key(Table::kOutages).Add(resident).Add(date), Flatten(outages));
}

absl::StatusOr<std::vector<SlotMask>> HomeSight::InView(const HomePtr& home, absl::CivilDay first,
                                                        absl::CivilDay last) {
  std::vector<SlotMask> in_view(last - first + 1);
  const absl::StatusOr<History> history = Read(home, first, last);
  if (absl::IsDataLoss(history.status()) || absl::IsNotFound(history.status())) return in_view;
  RETURN_IF_ERROR(history.status());
  for (const Day& day : history->days) {
    if (day.date <= last) in_view[day.date - first] = day.in_view;
  }
  return in_view;
}

// Of its days, only `in_view` holds. They start at `first` or later.
absl::StatusOr<History> HomeSight::Read(const HomePtr& home, absl::CivilDay first,
                                        absl::CivilDay last) {
  const std::string& id = home->resident.id();
  const absl::Time now = clock_.Now();
  const absl::Time heard_until = std::min(board_.Of(id).last_event, now) + absl::Milliseconds(1);
  if (heard_until < home->StartOf(first)) return History();
  const absl::CivilDay end =
      std::min({last + kHindsightDays, LastFinalDate(*home, now), home->DateOf(heard_until)});

  // Nearly every day is this one.
  const auto without_outage = std::make_shared<const DaySummary>();
  std::vector<SummarizedDay> days;
  const auto take = [&](std::string_view key, std::string_view value) {
    const absl::CivilDay date = Key::LastDate(key);
    std::vector<Spell> outages;
    if (date > end || !Unflatten(value, outages)) return false;
    std::shared_ptr<DaySummary> summary;
    if (!outages.empty()) summary = std::make_shared<DaySummary>();
    for (const Spell& spell : outages) summary->blind_spells.push_back({"", spell});
    days.push_back({summary ? std::move(summary) : without_outage});
    return date < end;
  };
  const Key kept = Key(Table::kOutages).Add(id);
  RETURN_IF_ERROR(store_.Scan({kept, Key(kept).Add(first)}, take));
  if (std::ssize(days) <= end - first) {
    // No day is kept from before the first event.
    ASSIGN_OR_RETURN(const auto first_date, summaries_.FirstDate(*home));
    first = std::max(first, first_date.value_or(end + 1));
    if (first > last) return History();
  }
  if (std::ssize(days) == end - first + 1) {
    return AssembleHistory(home, first, std::move(days), heard_until);
  }
  // This keeps those that are missing.
  return summaries_.Lived(home, last, static_cast<int>(last - first) + 1);
}

}  // namespace hearth::server
