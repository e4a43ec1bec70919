// What each ten minutes of a day went on, and the typical day that follows from many.
#pragma once

#include <array>
#include <span>

#include "hearth/v1/assessment.pb.h"
#include "home/days/history.h"

namespace hearth::alerting {

struct Timeline {
  std::array<v1::Doing, kSlotsPerDay> doings = {};
  // In a care call, planned or seen, or with recorded visitors.
  SlotMask company;
  // Where stillness would have shown as well as movement.
  SlotMask seen;

  SlotMask SlotsOf(v1::Doing doing) const;
};

// `day` is an index into History::days. Unless the door is believed, an outing is only stillness.
Timeline TimelineOf(const History& lived, std::ptrdiff_t day, bool is_door_believed);

v1::AssessedDay DescribeDay(const Day& day, const Timeline& timeline);

google::protobuf::RepeatedPtrField<v1::TypicalShare> TypicalDay(std::span<const Timeline> days);

}  // namespace hearth::alerting
