#include "server/storage/postgres/committer.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/repeat.h"
#include "base/status_macros.h"

namespace hearth::server {
namespace {

// Also the longest that an unsynced write waits.
constexpr std::chrono::milliseconds kRenewEvery(500);
constexpr absl::Duration kCommitAgainAfter = absl::Milliseconds(100);
// Writers wait beyond this, which keeps a commit short beside the lease.
constexpr size_t kMostBytesGathered = 4 << 20;

constexpr char kFreeLease[] = "UPDATE hearth.lease SET holder = NULL WHERE epoch = $1";

}  // namespace

Committer::Committer(const Clock& clock, Database& database, const Term& term,
                     std::function<absl::Status(int64_t)> on_commit)
    : clock_(clock),
      database_(database),
      epoch_(term.epoch),
      on_commit_(std::move(on_commit)),
      lapse_(absl::ToInt64Nanoseconds(term.start + Term::kLapsesAfter)),
      committed_(term.first_commit.commit),
      horizon_(term.horizon),
      thread_([this] { Run(); }),
      renewals_(Repeat("Renewing the lease", kRenewEvery, [this](const std::stop_token&) {
        const absl::MutexLock lock(&mutex_);
        is_renewal_due_ = true;
        return absl::OkStatus();
      })) {}

Committer::~Committer() {
  Hurry();
  {
    const absl::MutexLock lock(&mutex_);
    is_ending_ = true;
  }
  thread_.join();
}

absl::Status Committer::Add(const Batch& batch, const std::function<void()>& in_turn) {
  const auto has_room = [this] {
    mutex_.AssertHeld();
    return gathering_.bytes() < kMostBytesGathered || !failure_.ok();
  };
  const absl::MutexLock lock(&mutex_, absl::Condition(&has_room));
  RETURN_IF_ERROR(failure_);
  const size_t bytes_before = gathering_.bytes();
  for (const Batch::Change& change : batch.changes()) {
    if (!IsOwnKey(change.key)) gathering_.Add(change);
  }
  horizon_ = std::max(horizon_, clock_.Now());
  for (const Batch::Outdating& outdating : batch.outdatings()) {
    if (outdating.kept_from <= horizon_) gathering_.Add(outdating);
  }
  if (gathering_.bytes() > bytes_before) last_changed_ = committed_ + (under_way_ ? 2 : 1);
  in_turn();
  return absl::OkStatus();
}

absl::Status Committer::Sync() {
  const absl::MutexLock lock(&mutex_);
  const int64_t number = awaited_ = last_changed_;
  const auto is_settled = [&] {
    mutex_.AssertHeld();
    return committed_ >= number || !failure_.ok();
  };
  mutex_.Await(absl::Condition(&is_settled));
  return failure_;
}

absl::Status Committer::SyncIfWithin(const KeySpan& span) {
  {
    const absl::MutexLock lock(&mutex_);
    if (!gathering_.Touches(span) && !(under_way_ && under_way_->Touches(span))) return failure_;
  }
  return Sync();
}

int64_t Committer::last_commit() const {
  const absl::MutexLock lock(&mutex_);
  return committed_;
}

int64_t Committer::next_commit() const {
  const absl::MutexLock lock(&mutex_);
  return committed_ + (under_way_ ? 2 : 1);
}

absl::Status Committer::health() const {
  if (!has_failed_) return absl::OkStatus();
  const absl::MutexLock lock(&mutex_);
  return failure_;
}

bool Committer::HasLapsed() const { return Uptime() >= absl::Nanoseconds(lapse_.load()); }

absl::Status Committer::lease() const {
  RETURN_IF_ERROR(health());
  return HasLapsed() ? absl::UnavailableError("this node cannot reach the record")
                     : absl::OkStatus();
}

bool Committer::IsGivenUp() const { return has_failed_ || (is_hurried_ && HasLapsed()); }

absl::Status Committer::Fail(const absl::Status& why) {
  const absl::MutexLock lock(&mutex_);
  failure_.Update(
      absl::UnavailableError("this node cannot reach the record: " + std::string(why.message())));
  has_failed_ = true;
  return failure_;
}

absl::Status Committer::Deliver(const Commit& commit, int64_t number, absl::Time horizon) {
  const absl::Duration start = Uptime();
  for (bool is_first = true;; is_first = false) {
    const absl::Duration try_start = Uptime();
    absl::Status status = database_.Reconnect(connection_, [this] { return IsGivenUp(); });
    // While replicas answer, one may be about to become the primary. If nobody does, it is this
    // node that is cut off, and those who wait for it should go to another.
    const bool is_cut_off = !status.ok() && database_.last_welcome() < try_start;
    if (status.ok()) status = commit.Send(*connection_, epoch_, number, horizon);
    if (status.ok()) {
      if (!is_first) spdlog::info("The database commits again");
      // The others count from when they first saw this number, which may have been the first try.
      lapse_ = absl::ToInt64Nanoseconds(start + Term::kLapsesAfter);
      return status;
    }
    if (!absl::IsUnavailable(status) || IsGivenUp() || (is_cut_off && HasLapsed()) ||
        Uptime() - start > kLongestOutage) {
      return status;
    }
    if (is_first) spdlog::warn("A commit is tried again: {}", std::string(status.message()));
    absl::SleepFor(kCommitAgainAfter);
  }
}

void Committer::Run() {
  const auto is_due = [this] {
    mutex_.AssertHeld();
    return awaited_ > committed_ || gathering_.bytes() >= kMostBytesGathered || is_renewal_due_ ||
           is_ending_;
  };
  for (bool is_last = false; !is_last && !has_failed_;) {
    mutex_.LockWhen(absl::Condition(&is_due));
    is_renewal_due_ = false;
    is_last = is_ending_;
    const auto commit = under_way_ = std::make_shared<const Commit>(std::exchange(gathering_, {}));
    const int64_t number = committed_ + 1;
    const absl::Time horizon = horizon_ = std::max(horizon_, clock_.Now());
    mutex_.Unlock();

    absl::Status status = Deliver(*commit, number, horizon);
    if (status.ok()) status = on_commit_(number);
    if (!status.ok()) {
      Fail(status).IgnoreError();
      break;
    }
    const absl::MutexLock lock(&mutex_);
    committed_ = number;
    under_way_.reset();
  }
  // After a failure, a message may still be on its way out, so the lease must run its course.
  if (!has_failed_) connection_->Run(kFreeLease, {epoch_}).status().IgnoreError();
}

}  // namespace hearth::server
