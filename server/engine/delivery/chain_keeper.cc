#include "server/engine/delivery/chain_keeper.h"

#include <utility>

#include "alerting/routing/chain.h"
#include "base/status_macros.h"
#include "server/records/stored_messages.h"

namespace hearth::server {
namespace {

// How late a step may be. Each look reads the messages of every alert that waits.
constexpr absl::Duration kLookEvery = absl::Seconds(15);

}  // namespace

absl::Status ChainKeeper::TakeDueSteps() {
  const std::set<std::string> touched = std::exchange(touched_, {});
  const bool looks_at_all = absl::AbsDuration(clock_.Now() - last_look_) >= kLookEvery;
  if (looks_at_all) last_look_ = clock_.Now();
  if (!looks_at_all && touched.empty()) return absl::OkStatus();
  std::vector<std::string> waiting;
  alerts_.VisitCurrent([&](const AlertBook::Brief& brief) {
    if (brief.WaitsForSomeone()) waiting.push_back(std::to_string(brief.number));
  });
  absl::Status status;
  for (const std::string& alert : waiting) {
    if (looks_at_all || touched.contains(alert)) status.Update(TakeStep(alert));
  }
  return status;
}

absl::Status ChainKeeper::TakeStep(const std::string& alert) {
  absl::StatusOr<alerting::Case> about = queue_.Read(alert);
  if (absl::IsNotFound(about.status())) return absl::OkStatus();  // Just erased.
  RETURN_IF_ERROR(about.status());
  ASSIGN_OR_RETURN(const auto sent, queue_.MessagesOf(alert));
  const auto step = alerting::PlanStep(config_, *std::move(about), sent, clock_.Now());
  if (step.empty()) return absl::OkStatus();
  // A server that comes back after an hour must not ring each person once for every round.
  for (auto& [id, queued] : queue_.by_alert()[alert]) {
    const v1::OutboxMessage& old = queued.message;
    if (old.round() > 0 && old.round() < step[0].round() && IsUnsent(old)) queue_.Cancel(queued);
  }
  for (const v1::OutboxMessage& message : step) queue_.Add(message);
  return absl::OkStatus();
}

}  // namespace hearth::server
