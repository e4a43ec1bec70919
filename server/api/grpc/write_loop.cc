#include "server/api/grpc/write_loop.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "base/repeat.h"

namespace hearth::server {
namespace {

// A write may have to wait, as for a resident's record to be edited. If every thread has been held
// for this long, another is started.
constexpr std::chrono::milliseconds kLongestStandstill(25);
// Under load, requests are gathered for this long before a sync, which costs more CPU time than
// a small one does.
constexpr std::chrono::milliseconds kLongestGathering(2);
constexpr size_t kBytesWorthASync = 16 << 10;

}  // namespace

WriteLoop::WriteLoop(grpc::CompletionQueue& queue, std::function<absl::Status()> sync)
    : queue_(queue), sync_(std::move(sync)) {
  // More would only wake each other. One must be free to read while another waits for the disk.
  const unsigned count = std::max(std::thread::hardware_concurrency(), 2U);
  for (unsigned i = 0; i < count; ++i) {
    threads_.emplace_back([this] {
      while (TakeTurn()) {
      }
    });
  }
  watchdog_ = Repeat("Starting a thread", kLongestStandstill, [this](const std::stop_token&) {
    RelieveIfStuck();
    return absl::OkStatus();
  });
}

WriteLoop::~WriteLoop() {
  watchdog_ = {};
  queue_.Shutdown();
}

// Waits for something to do, and syncs once there is nothing more.
bool WriteLoop::TakeTurn() {
  void* step = nullptr;
  bool ok = false;
  ++free_threads_;
  if (!queue_.Next(&step, &ok)) return false;
  --free_threads_;
  const auto end = std::chrono::steady_clock::now() + kLongestGathering;
  do {
    has_moved_ = true;
    (*std::unique_ptr<Step>(static_cast<Step*>(step)))(ok);
  } while (std::chrono::steady_clock::now() < end &&
           queue_.AsyncNext(&step, &ok, gpr_inf_past(GPR_CLOCK_MONOTONIC)) ==
               grpc::CompletionQueue::GOT_EVENT);
  SyncAndAnswer();
  return true;
}

void WriteLoop::AfterSync(size_t bytes, Answer answer) {
  const absl::MutexLock lock(&mutex_);
  unsynced_.push_back(std::move(answer));
  unsynced_bytes_ += bytes;
}

// The thread that finds the disk idle syncs until nobody is waiting. The others go on reading.
void WriteLoop::SyncAndAnswer() {
  const absl::MutexLock lock(&mutex_);
  if (std::exchange(is_syncing_, true)) return;
  while (!unsynced_.empty()) {
    std::vector<Answer> group = std::exchange(unsynced_, {});
    unsynced_bytes_ = 0;
    mutex_.Unlock();
    const auto start = std::chrono::steady_clock::now();
    const absl::Status synced = sync_();
    mutex_.Lock();
    // A lone caller never comes during a sync, and so is never kept waiting.
    const bool is_trickle = !unsynced_.empty() && unsynced_bytes_ < kBytesWorthASync;
    mutex_.Unlock();
    for (Answer& answer : group) std::exchange(answer, nullptr)(synced);
    if (is_trickle) std::this_thread::sleep_until(start + kLongestGathering);
    mutex_.Lock();
  }
  is_syncing_ = false;
}

void WriteLoop::RelieveIfStuck() {
  relief_.remove_if([](const std::future<void>& thread) {
    return thread.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  if (has_moved_.exchange(false)) return;
  // A thread that is held may have gathered requests first.
  if (free_threads_ > 0) return SyncAndAnswer();
  relief_.push_back(std::async(std::launch::async, [this] {
    while (free_threads_ == 0 && TakeTurn()) {
    }
  }));
}

}  // namespace hearth::server
