// From spooled rows to events, once the zones and the order of day and month are known.
#pragma once

#include <functional>
#include <span>

#include "clients/import/plan.h"

namespace hearth::clients {

struct PlacedEvent {
  int64_t unix_millis;
  // As in Route.
  uint32_t resident;
  uint16_t sensor;
  uint8_t value;
  // As in SpooledRow.
  uint8_t battery;
  // Of a reading.
  float number;
};

using VisitEvents = std::function<absl::Status(std::span<const PlacedEvent>)>;

// Visits a file's events in pieces. Rows that turn out to be none are counted in `report`.
absl::Status PlaceEvents(const FileRows& file, std::span<const Route> routes, const RowSpool& spool,
                         absl::Time now, v1::ImportedFile& report, const VisitEvents& visit);

// Sets every field but the resident.
void FillEvent(const PlacedEvent& placed, const Plan& plan, v1::Event& event);

}  // namespace hearth::clients
