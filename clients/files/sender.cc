#include "clients/files/sender.h"

#include <algorithm>

namespace hearth::clients {
namespace {

// Events wait to be sorted by resident, so that the server writes a home's day once, and not once
// for each batch of a file that interleaves many homes.
constexpr size_t kSortedAtOnce = 2 << 20;
// Large enough to spread the cost of a synced write, and small enough to stay in the cache.
constexpr int kBatchEvents = 20'000;
// With this many, a batch ends where its resident's events do.
constexpr int kEnoughEvents = 2000;
// Under gRPC's usual limit of 4 MB.
constexpr size_t kBatchBytes = 3 << 20;
constexpr size_t kBytesBesideNames = 32;

}  // namespace

absl::Status EventSender::Add(std::span<const PlacedEvent> events) {
  if (waiting_.size() + events.size() > kSortedAtOnce) RETURN_IF_ERROR(Flush());
  waiting_.insert(waiting_.end(), events.begin(), events.end());
  return absl::OkStatus();
}

absl::Status EventSender::Finish() {
  absl::Status status = Flush();
  for (Call& call : calls_) status.Update(Wait(call));
  return status;
}

absl::Status EventSender::Flush() {
  if (!std::ranges::is_sorted(waiting_, {}, &PlacedEvent::resident)) {
    std::ranges::stable_sort(waiting_, {}, &PlacedEvent::resident);
  }
  for (std::span<const PlacedEvent> rest = waiting_; !rest.empty();) {
    Call& call = calls_[sent_++ % calls_.size()];
    RETURN_IF_ERROR(Wait(call));
    Fill(rest, call.request);
    call.reply = std::async(std::launch::async, [&client = client_, &request = call.request] {
      return client.Call<v1::IngestEventsResponse>(request);
    });
  }
  waiting_.clear();
  return absl::OkStatus();
}

absl::Status EventSender::Wait(Call& call) {
  if (!call.reply.valid()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const v1::IngestEventsResponse reply, call.reply.get());
  stored_ += reply.stored();
  repeated_ += reply.repeated();
  return absl::OkStatus();
}

void EventSender::Fill(std::span<const PlacedEvent>& events,
                       v1::IngestEventsRequest& request) const {
  const uint32_t first = events.front().resident;
  request.set_resident(plan_.residents[first].report.id());
  request.set_history(true);
  int count = 0;
  size_t bytes = 0;
  uint32_t resident = first;
  for (const PlacedEvent& placed : events) {
    const bool is_next_home = std::exchange(resident, placed.resident) != placed.resident;
    if (count == kBatchEvents || bytes > kBatchBytes || (is_next_home && count >= kEnoughEvents))
      break;
    v1::Event& event =
        count < request.events_size() ? *request.mutable_events(count) : *request.add_events();
    ++count;
    FillEvent(placed, plan_, event);
    if (resident == first) {
      event.clear_resident();
    } else {
      event.set_resident(plan_.residents[resident].report.id());
    }
    bytes += event.sensor().size() + event.resident().size() + kBytesBesideNames;
  }
  while (request.events_size() > count) request.mutable_events()->RemoveLast();
  events = events.subspan(count);
}

}  // namespace hearth::clients
