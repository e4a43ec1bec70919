// A day's summary as the API gives it.
#pragma once

#include "hearth/v1/day.pb.h"
#include "home/days/history.h"

namespace hearth {

// The day has its detail.
v1::DaySummary SummaryMessage(const History& history, const Day& day);

void WriteClusters(const Home& home, const RoomClusters& found,
                   google::protobuf::RepeatedPtrField<std::string>& sensors,
                   google::protobuf::RepeatedPtrField<v1::TemporalCluster>& clusters);

}  // namespace hearth
