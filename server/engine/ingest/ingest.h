// A batch's way from the wire to the disk, and on to the checks.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "hearth/v1/access.pb.h"
#include "hearth/v1/event.pb.h"
#include "server/derived/status_board.h"
#include "server/engine/ingest/hub_clocks.h"
#include "server/engine/monitor/safety_rounds.h"
#include "server/records/import_log.h"

namespace prometheus {
class Counter;
class Registry;
}  // namespace prometheus

namespace hearth::server {

class BatchReader;
struct HomeBatch;

// Thread-safe.
class Ingest {
 public:
  // Gives an IngestEventsResponse. Call it once, with the outcome of a sync that began after Write.
  using AfterSync = std::function<absl::StatusOr<std::unique_ptr<google::protobuf::Message>>(
      const absl::Status& synced)>;

  Ingest(ClockJumps& clock, const Residents& residents, const ImportLog& imports,
         HomeWriter& writer, AlertDesk& desk, StatusBoard& board, SafetyRounds& rounds,
         prometheus::Registry& metrics);

  // Leaves the sync to the caller, so that many batches can share one. Repeats wait for it too,
  // since their first writer may still be waiting.
  absl::StatusOr<AfterSync> Write(const v1::Token& caller, const v1::IngestEventsRequest& request);

  // Takes an import's events out of a resident's history, and returns them.
  absl::StatusOr<Arrival> Undo(const std::string& resident, const std::string& import_id);

 private:
  absl::Status StageImport(const v1::Token& caller, const v1::ImportLabel& label, absl::Time now,
                           std::vector<Arrival> sent, std::span<const Arrival> added,
                           Batch& batch) const;
  absl::Status Reject(std::string_view reason, int events, absl::Status why) const;
  absl::Status SettleTimes(const v1::Token& caller, const v1::IngestEventsRequest& request,
                           const ClockReading& clock, const BatchReader& reader,
                           std::span<HomeBatch> batches);
  absl::Status Register(HomeBatch& batch) const;
  absl::Status StartMonitoring(const Home& home) const;

  ClockJumps& clock_;
  const Residents& residents_;
  const ImportLog& imports_;
  HomeWriter& writer_;
  AlertDesk& desk_;
  StatusBoard& board_;
  SafetyRounds& rounds_;
  HubClocks hub_clocks_;
  prometheus::Counter& stored_;
  prometheus::Counter& repeated_;
  std::map<std::string_view, prometheus::Counter*> rejected_;
};

}  // namespace hearth::server
