#include "server/api/grpc/write_loop.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/guarded.h"
#include "base/repeat.h"
#include "server/api/grpc/grpc_wire.h"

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

// One call or stream. It waits for one thing at a time, so only one thread is ever in it, and it
// deletes itself at the end.
class WriteLoop::Call {
 public:
  Call(WriteLoop& loop, const Method& method) : loop_(loop), method_(method) {
    ++loop_.open_calls_;
    method_.accept(context_, stream_, *loop_.queue_, this);
  }

  // Goes on once gRPC has done what was asked of it, or has failed to.
  void Proceed(bool ok) { (this->*next_)(ok); }

  void Answer(const absl::Status& synced) {
    const absl::Status status = Guarded([&] {
      ASSIGN_OR_RETURN(const auto response, std::exchange(reply_, nullptr)(synced));
      bytes_ = Serialize(*response);
      return absl::OkStatus();
    });
    if (!status.ok()) return Finish(status);
    if (method_.descriptor.client_streaming()) {
      next_ = &Call::Read;
      return stream_.Write(bytes_, this);
    }
    next_ = &Call::Delete;
    stream_.WriteAndFinish(bytes_, {}, ToGrpc(call_->End(status)), this);
  }

 private:
  void Begin(bool ok) {
    if (!ok) return Delete(ok);
    new Call(loop_, method_);
    call_.emplace(loop_.api_, method_.descriptor, TokenOf(context_));
    call_->admission().ok() ? Read(ok) : Finish(call_->admission());
  }

  void Read(bool ok) {
    if (!ok) return Finish(absl::CancelledError());
    bytes_.Clear();
    next_ = &Call::Store;
    stream_.Read(&bytes_, this);
  }

  void Store(bool ok) {
    if (!ok && method_.descriptor.client_streaming()) return Finish(absl::OkStatus());
    const size_t size = bytes_.Length();
    const absl::Status status = Guarded([&] {
      google::protobuf::Arena arena;
      google::protobuf::Message& request = NewRequest(method_.descriptor, arena);
      RETURN_IF_ERROR(Deserialize(bytes_, request));
      ASSIGN_OR_RETURN(reply_, call_->Write(request));
      return absl::OkStatus();
    });
    status.ok() ? loop_.Gather(*this, size) : Finish(status);
  }

  void Finish(const absl::Status& outcome) {
    next_ = &Call::Delete;
    stream_.Finish(ToGrpc(call_->End(outcome)), this);
  }

  void Delete(bool) {
    std::atomic<int>& open_calls = loop_.open_calls_;
    delete this;
    if (--open_calls == 0) open_calls.notify_all();
  }

  WriteLoop& loop_;
  const Method& method_;
  grpc::ServerContext context_;
  Stream stream_{&context_};
  void (Call::*next_)(bool ok) = &Call::Begin;
  std::optional<Api::OpenCall> call_;
  grpc::ByteBuffer bytes_;
  Reply reply_;
};

WriteLoop::WriteLoop(const Api& api, std::unique_ptr<grpc::ServerCompletionQueue> queue,
                     std::vector<Method> methods)
    : api_(api), queue_(std::move(queue)), methods_(std::move(methods)) {
  for (const Method& method : methods_) new Call(*this, method);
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
  for (int open = open_calls_; open > 0; open = open_calls_) open_calls_.wait(open);
  watchdog_ = {};
  queue_->Shutdown();
}

// Waits for something to do, and syncs once there is nothing more.
bool WriteLoop::TakeTurn() {
  void* call = nullptr;
  bool ok = false;
  ++free_threads_;
  if (!queue_->Next(&call, &ok)) return false;
  --free_threads_;
  const auto end = std::chrono::steady_clock::now() + kLongestGathering;
  do {
    has_moved_ = true;
    static_cast<Call*>(call)->Proceed(ok);
  } while (std::chrono::steady_clock::now() < end &&
           queue_->AsyncNext(&call, &ok, gpr_inf_past(GPR_CLOCK_MONOTONIC)) ==
               grpc::CompletionQueue::GOT_EVENT);
  SyncAndAnswer();
  return true;
}

void WriteLoop::Gather(Call& call, size_t bytes) {
  const std::lock_guard lock(mutex_);
  unsynced_.push_back(&call);
  unsynced_bytes_ += bytes;
}

// The thread that finds the disk idle syncs until nobody is waiting. The others go on reading.
void WriteLoop::SyncAndAnswer() {
  std::unique_lock lock(mutex_);
  if (std::exchange(is_syncing_, true)) return;
  while (!unsynced_.empty()) {
    const std::vector<Call*> group = std::exchange(unsynced_, {});
    unsynced_bytes_ = 0;
    lock.unlock();
    const auto start = std::chrono::steady_clock::now();
    const absl::Status synced = api_.Sync();
    lock.lock();
    // A lone caller never comes during a sync, and so is never kept waiting.
    const bool is_trickle = !unsynced_.empty() && unsynced_bytes_ < kBytesWorthASync;
    lock.unlock();
    for (Call* member : group) member->Answer(synced);
    if (is_trickle) std::this_thread::sleep_until(start + kLongestGathering);
    lock.lock();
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
