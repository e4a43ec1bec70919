#include "server/derived/summary_cache.h"

#include <algorithm>

#include "home/days/history.h"

namespace hearth::server {
namespace {

// A caseload and a little more. At about 6 KB a day with its detail, the cache stays below 80 MB.
constexpr size_t kCachedResidents = 64;
constexpr size_t kCachedDays = kEvaluatedDays + 7;

}  // namespace

SummaryCache::Entry& SummaryCache::Touch(const std::string& resident) {
  const auto found = std::ranges::find(entries_, resident, &Entry::resident);
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
  } else {
    entries_.push_front({resident});
    if (entries_.size() > kCachedResidents) entries_.pop_back();
  }
  return entries_.front();
}

void SummaryCache::Get(const std::string& resident, absl::CivilDay first,
                       std::span<SummarizedDay> summaries) {
  const absl::CivilDay past = first + std::ssize(summaries);
  const absl::MutexLock lock(&mutex_);
  auto& [id, reads, days] = Touch(resident);
  ++reads;
  for (auto it = days.lower_bound(first); it != days.end() && it->first < past; ++it) {
    summaries[it->first - first] = it->second;
  }
}

void SummaryCache::Put(const std::string& resident, absl::CivilDay first,
                       std::span<const SummarizedDay> summaries) {
  const absl::MutexLock lock(&mutex_);
  auto& [id, reads, days] = Touch(resident);
  if (reads < 2) return;
  for (const SummarizedDay& summary : summaries) days[first++] = summary;
  while (days.size() > kCachedDays) days.erase(days.begin());
}

void SummaryCache::Forget(const std::string& resident) {
  const absl::MutexLock lock(&mutex_);
  entries_.remove_if([&](const Entry& entry) { return entry.resident == resident; });
}

}  // namespace hearth::server
