#include "alerting/behaviour/span_sums.h"

#include <algorithm>
#include <array>

namespace hearth::alerting {
namespace {

using analytics::kLanes;

constexpr float kShareSeen = 0.66F;

// The last span fills any lanes that are left over.
Hours SpanInLane(std::span<const Hours> spans, size_t block, size_t lane) {
  return spans[std::min(block * kLanes + lane, spans.size() - 1)];
}

}  // namespace

SpanSums::SpanSums(const SignalGroup& group, std::span<const Hours> spans, int first)
    : spans_(spans),
      first_(first),
      days_(group.seen.size() / 24 - 1 - first),
      seen_(Sum(group.seen)),
      context_(Sum(group.context)) {
  for (size_t block = 0; block < seen_.size() / days_; ++block) {
    analytics::Lanes enough;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      enough[lane] = kShareSeen * static_cast<float>(SpanInLane(spans, block, lane).Length());
    }
    for (analytics::Lanes& hours : std::span(seen_).subspan(block * days_, days_)) {
      for (size_t lane = 0; lane < kLanes; ++lane)
        hours[lane] = hours[lane] >= enough[lane] ? 1 : 0;
    }
  }
}

SpanSums::Sums SpanSums::Sum(const Hourly& hourly) const {
  const size_t blocks = (spans_.size() + kLanes - 1) / kLanes;
  Sums sums(blocks * days_);
  if (hourly.empty()) return sums;
  // Running sums begin a day early, so that a span may start before the first midnight.
  std::vector<float> running(24 + hourly.size() + 1);
  float before = 0;
  for (size_t day = 24 * (std::max<size_t>(first_, 1) - 1); day < hourly.size(); day += 24) {
    // Each date is summed from zero, so that the processor need not wait for the one before.
    float since = 0;
    for (size_t hour = day; hour < day + 24; ++hour) {
      since += hourly[hour];
      running[24 + hour + 1] = before + since;
    }
    before += since;
  }
  for (size_t block = 0; block < blocks; ++block) {
    std::array<int, kLanes> starts;
    std::array<int, kLanes> ends;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const Hours span = SpanInLane(spans_, block, lane);
      ends[lane] = 24 + span.end + (span.end <= kNightEndHour ? 24 : 0);
      starts[lane] = ends[lane] - span.Length();
    }
    for (size_t day = 0; day < days_; ++day) {
      const float* const to = &running[24 * (first_ + day)];
      const auto in = [&](size_t lane) { return to[ends[lane]] - to[starts[lane]]; };
      sums[block * days_ + day] = {in(0), in(1), in(2), in(3)};
    }
  }
  return sums;
}

std::vector<SpanShift> SpanSums::Measure(const Signal& signal, int baseline_first,
                                         std::span<const analytics::Window> windows,
                                         int fewest_baseline_days) const {
  Sums amounts = Sum(signal.amounts);
  Sums seen_in_use = signal.per.empty() ? Sums() : Sum(signal.per);
  for (size_t at = 0; at < seen_in_use.size(); ++at) {
    const analytics::Lanes per = seen_in_use[at];
    analytics::Lanes seen = seen_[at];
    analytics::Lanes each = amounts[at];
    for (size_t lane = 0; lane < kLanes; ++lane) {
      each[lane] /= std::max(per[lane], 0.5F);
      seen[lane] = per[lane] > 0.5F ? seen[lane] : 0;
    }
    amounts[at] = each;
    seen_in_use[at] = seen;
  }
  std::vector<SpanShift> shifts(windows.size() * spans_.size());
  for (size_t block = 0; block < amounts.size() / days_; ++block) {
    const auto of = [&](const Sums& all) { return std::span(all).subspan(block * days_, days_); };
    const std::vector<analytics::LaneShifts> measured =
        MeasureShifts({of(signal.per.empty() ? seen_ : seen_in_use), of(amounts), of(context_)},
                      signal.steadying, baseline_first, windows, fewest_baseline_days);
    const size_t lanes = std::min(kLanes, spans_.size() - block * kLanes);
    for (size_t window = 0; window < windows.size(); ++window) {
      const auto& [errors, usual, recent] = measured[window];
      for (size_t lane = 0; lane < lanes; ++lane) {
        shifts[window * spans_.size() + block * kLanes + lane] = {errors[lane], usual[lane],
                                                                  recent[lane]};
      }
    }
  }
  return shifts;
}

}  // namespace hearth::alerting
