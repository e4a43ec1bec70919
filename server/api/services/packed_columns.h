// The columns of a packed page of events, written straight in protobuf's wire format.
//
// Filling in the fields for protobuf to serialize makes a large read take 1.4 times the CPU time,
// which is more than the target of twice VictoriaMetrics leaves room for.
#pragma once

#include <span>
#include <string>

#include "server/records/stored_event.h"

namespace hearth::server {

// A serialized v1::ListEventsResponse with only the columns of `packed`. `hub` is the sensor index
// that stands for the hub.
std::string EncodeColumns(std::span<const StoredEvent> events, uint32_t hub);

}  // namespace hearth::server
