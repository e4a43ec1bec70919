#include "server/api/access/quotas.h"

#include <fmt/core.h>

#include <algorithm>

namespace hearth::server {
namespace {

struct Quota {
  int requests_per_second;
  int open;
};

// An administrator's token may be the gateway of a whole fleet.
Quota QuotaOf(v1::Role role) {
  return role == v1::ROLE_ADMINISTRATOR ? Quota{100'000, 2048}
         : role == v1::ROLE_DEVICE      ? Quota{200, 8}
         : role == v1::ROLE_RELATIVE    ? Quota{10, 8}
                                        : Quota{500, 64};
}

// So many seconds' requests may come at once.
constexpr std::chrono::seconds kBurst(10);
// Each open call holds buffers, and most a thread. Administrators can always get in.
constexpr int kMostOpen = 4096;

}  // namespace

absl::Status Quotas::Spend(const v1::Token& caller) {
  const int rate = QuotaOf(caller.role()).requests_per_second;
  const auto now = std::chrono::steady_clock::now();
  const absl::MutexLock lock(&mutex_);
  auto& paid_off = uses_[caller.name()].paid_off;
  if (paid_off > now + kBurst) {
    return absl::ResourceExhaustedError(
        fmt::format("this token may make {} requests a second; wait, or send batches", rate));
  }
  paid_off = std::max(paid_off, now) + std::chrono::nanoseconds(std::chrono::seconds(1)) / rate;
  return absl::OkStatus();
}

absl::Status Quotas::Enter(const v1::Token& caller) {
  const int most = QuotaOf(caller.role()).open;
  const absl::MutexLock lock(&mutex_);
  int& open = uses_[caller.name()].open;
  if (open >= most) {
    return absl::ResourceExhaustedError(
        fmt::format("this token has {} calls and streams open, which is its limit", most));
  }
  if (open_ >= kMostOpen && caller.role() != v1::ROLE_ADMINISTRATOR) {
    return absl::ResourceExhaustedError(
        fmt::format("the server has {} calls and streams open, which is its limit", kMostOpen));
  }
  ++open;
  ++open_;
  return absl::OkStatus();
}

void Quotas::Leave(const v1::Token& caller) {
  const absl::MutexLock lock(&mutex_);
  --uses_[caller.name()].open;
  --open_;
}

}  // namespace hearth::server
