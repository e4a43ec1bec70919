// Writes events and edits of a resident, each together with the deletion of what it outdates.
// Thread-safe.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "server/derived/kept_data.h"
#include "server/records/residents.h"

namespace hearth::server {

struct Arrival {
  HomePtr home;
  std::vector<StoredEvent> events;
};

class HomeWriter {
 public:
  HomeWriter(const Clock& clock, Store& store, Residents& residents, const EventLog& events,
             KeptData& kept)
      : clock_(clock), store_(store), residents_(residents), events_(events), kept_(kept) {}

  // Stores the events of distinct residents in one write, which the caller must sync, and leaves
  // only the new ones in each arrival, in order. `write`, if given, makes that write, and may add
  // what follows from the new events.
  absl::Status Append(std::vector<Arrival>& arrivals,
                      const std::function<absl::Status(Batch&)>& write = nullptr);

  // The time of the resident's last event before `end`, or the infinite past. What this reads is
  // what their next write would otherwise wait for.
  absl::StatusOr<absl::Time> LastHeard(const std::string& resident, absl::Time end);

  // Fails if Append would refuse the events as too many for their day. It writes nothing.
  absl::Status CheckLimits(const Arrival& arrival) const;

  // Gives stored events, which are in order, other times. Returns those that are new there.
  absl::StatusOr<Arrival> Move(const Arrival& stored, absl::Duration by);

  // Removes the events that `choose` returns, in order, together with what it adds to the batch. No
  // other write for the resident comes in between. Returns them.
  using Choose = std::function<absl::StatusOr<std::vector<StoredEvent>>(Batch&)>;
  absl::StatusOr<Arrival> Remove(const HomePtr& home, const Choose& choose);

  // Runs `edit` on a copy, then validates and stores it. Edits run one at a time.
  absl::StatusOr<HomePtr> Edit(std::string_view id, const ResidentEdit& edit);

 private:
  const Clock& clock_;
  Store& store_;
  Residents& residents_;
  const EventLog& events_;
  KeptData& kept_;
};

}  // namespace hearth::server
