// The daily measures, cut down to what a relative is shown: seen, not seen, or not known.
#pragma once

#include "hearth/v1/family.pb.h"
#include "home/days/history.h"

namespace hearth::alerting {

// The `count` days up to that of `now`, newest first, whether or not `week` holds them.
google::protobuf::RepeatedPtrField<v1::FamilyDay> FamilyWeek(const History& week, absl::Time now,
                                                             int count);

}  // namespace hearth::alerting
