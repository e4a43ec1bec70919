// Checks a batch of events, in either form, and sorts them by resident.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hearth/v1/access.pb.h"
#include "hearth/v1/event.pb.h"
#include "server/derived/home_writer.h"

namespace hearth::server {

// One resident's share of a batch. Sensors that the home does not have yet are numbered on from its
// own, in the order of `new_sensors`.
struct HomeBatch {
  Arrival arrival;
  std::vector<std::string_view> new_sensors;
  // Those that say something new.
  std::vector<const v1::DescribedSensor*> described;
};

int CountEvents(const v1::IngestEventsRequest& request);

// For one batch, which outlives it.
class BatchReader {
 public:
  BatchReader(const v1::Token& caller, const Residents& residents, absl::Time now);

  absl::StatusOr<std::vector<HomeBatch>> Read(const v1::IngestEventsRequest& request);
  // Read lets through times that a wrong clock may explain. Call this once they are corrected.
  absl::Status CheckTimes(std::span<const HomeBatch> batches) const;
  // After a failure of Read, its label in the metrics.
  const char* reason() const { return reason_; }

 private:
  absl::Status Add(const v1::Event& event);
  absl::Status Add(const v1::PackedEvents& packed);
  absl::Status Add(const v1::DescribedSensor& sensor);
  absl::Status AddReading(int64_t millis, uint32_t sensor, double number, HomeBatch& batch);
  absl::StatusOr<HomeBatch*> BatchOf(std::string_view resident);
  absl::StatusOr<uint32_t> NumberOf(const std::string& sensor, HomeBatch& batch);
  bool IsPossibleTime(int64_t millis) const;
  void NoteTime(int64_t millis);
  static bool IsPossible(int64_t millis, int value, bool is_hub, int battery_percent);
  absl::Status WhyImpossible(absl::Time time, int value, bool is_hub);
  absl::Status Refuse(const char* reason, const absl::Status& why);

  const v1::Token& caller_;
  const Residents& residents_;
  const int64_t latest_millis_;
  std::string_view usual_resident_;
  std::vector<HomeBatch> batches_;
  absl::flat_hash_map<std::string_view, size_t> places_;
  std::vector<uint32_t> numbers_;  // Of the names of the packed events being read.
  // For the error: what is being read, and how many of those came before.
  const char* reading_ = "event";
  int accepted_ = 0;
  const char* reason_ = "";
  absl::Status first_untimely_;
};

}  // namespace hearth::server
