// What a carer is shown of a change. The scores that find it are weighted, and mean little to read.
#pragma once

#include <string>
#include <vector>

#include "alerting/behaviour/change.h"
#include "home/days/measures.h"

namespace hearth::alerting {

// One measure, or for a move of the whole day both of its ends.
std::vector<Measure> PlainMeasures(const History& history, const Change& change);

// Minutes of activity in one of History::rooms, on each day.
std::vector<double> MinutesInRoom(const History& history, size_t room, Hours hours);

// "at night", "by day" or "between 16:00 and 20:00".
std::string WhenOf(Hours hours);

}  // namespace hearth::alerting
