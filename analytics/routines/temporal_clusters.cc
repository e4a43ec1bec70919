#include "analytics/routines/temporal_clusters.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "analytics/routines/kernel_density.h"

namespace hearth::analytics {
namespace {

// The paper's adjustment of Silverman's rule.
constexpr double kBandwidthFactor = 0.07;
// The rule assumes events spread over a day, where it gives 5 to 10 minutes. On a day with a single
// visit it would give seconds, and break that visit into crumbs.
constexpr double kMinBandwidthSeconds = 120;
// Shorter bursts are noise, as in the paper.
constexpr absl::Duration kMinClusterLength = absl::Seconds(60);

// The index of the first activation that belongs to the day starting at `midnight`.
size_t FirstOfDay(std::span<const absl::Time> times, absl::Time midnight) {
  size_t first = std::ranges::lower_bound(times, midnight) - times.begin();
  while (first > 0 && first < times.size() && times[first] < midnight + kMidnightOverrun &&
         times[first] - times[first - 1] < kMidnightPause) {
    ++first;
  }
  return first;
}

double SquaredDeviations(std::span<const double> values) {
  const double mean =
      std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum;
}

// std::partition_point, without the branch that it mispredicts at every other step. Not for an
// empty range.
template <typename Test>
size_t CountLeading(std::span<const double> values, Test test) {
  size_t first = 0;
  for (size_t size = values.size(); size > 1; size -= size / 2) {
    first += test(values[first + size / 2 - 1]) * (size / 2);
  }
  return first + test(values[first]);
}

double BandwidthFor(std::span<const double> seconds) {
  const auto count = static_cast<double>(seconds.size());
  const double deviation = std::sqrt(SquaredDeviations(seconds) / (count - 1));
  return std::max(kMinBandwidthSeconds, kBandwidthFactor * deviation * std::pow(count, -0.2));
}

}  // namespace

std::vector<TemporalCluster> FindTemporalClusters(std::span<const absl::Time> times,
                                                  absl::Time day_start, absl::Time day_end) {
  const size_t first = FirstOfDay(times, day_start);
  const size_t last = FirstOfDay(times, day_end);
  if (last < first + 2) return {};
  const int64_t origin = absl::ToUnixMillis(day_start);
  std::vector<double> seconds(last - first);
  for (size_t i = first; i < last; ++i) {
    seconds[i - first] = static_cast<double>(absl::ToUnixMillis(times[i]) - origin) / 1000;
  }

  std::vector<TemporalCluster> clusters;
  for (const PeakSpan& span : HalfProminenceSpans(seconds, BandwidthFor(seconds))) {
    const size_t begin = first + CountLeading(seconds, [&](double at) { return at < span.left; });
    const size_t end = first + CountLeading(seconds, [&](double at) { return at <= span.right; });
    if (end >= begin + 2 && times[end - 1] - times[begin] >= kMinClusterLength) {
      clusters.push_back({.begin = begin, .end = end});
    }
  }
  std::ranges::sort(clusters, {}, [](const auto& c) { return std::pair(c.begin, c.end); });
  clusters.erase(std::unique(clusters.begin(), clusters.end()), clusters.end());
  for (TemporalCluster& cluster : clusters) {
    const size_t count = cluster.end - cluster.begin;
    cluster.variance = SquaredDeviations(std::span(seconds).subspan(cluster.begin - first, count)) /
                       static_cast<double>(count);
  }
  return clusters;
}

}  // namespace hearth::analytics
