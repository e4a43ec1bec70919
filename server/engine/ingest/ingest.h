// A batch's way into the store: checked, its sensors registered, written, and announced.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "hearth/v1/event.pb.h"
#include "server/api/calls/api.h"
#include "server/app/backend.h"

namespace prometheus {
class Counter;
}

namespace hearth::server {

struct HomeBatch;

// Thread-safe.
class Ingest {
 public:
  // Hears of each resident's new events once they are on disk.
  using Announce = std::function<void(const Days::Arrival&)>;

  Ingest(Backend& backend, Announce announce);

  // Repeats wait for a sync too, since their first writer may still be waiting for one.
  absl::StatusOr<Reply> Write(const Caller& caller, const v1::IngestEventsRequest& request);

 private:
  struct Written {
    int events = 0;
    std::vector<Days::Arrival> arrivals;
  };

  absl::StatusOr<std::unique_ptr<google::protobuf::Message>> Confirm(const Written& written,
                                                                     const absl::Status& synced);
  absl::Status Reject(std::string_view reason, int events, absl::Status why) const;
  absl::Status Register(HomeBatch& batch) const;
  absl::Status StartMonitoring(const Home& home) const;

  Backend& backend_;
  Announce announce_;
  prometheus::Counter& stored_;
  prometheus::Counter& repeated_;
  std::map<std::string_view, prometheus::Counter*> rejected_;
};

}  // namespace hearth::server
