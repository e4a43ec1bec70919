#include "home/days/scope.h"

namespace hearth {

v1::MeasureScope ToProto(const Scope& scope) {
  v1::MeasureScope message;
  message.set_quantity(scope.quantity);
  message.set_room(scope.room);
  message.set_first_hour(scope.hours.first);
  message.set_end_hour(scope.hours.end);
  message.set_sensor(scope.sensor);
  if (scope.weekday) message.set_weekday(static_cast<int>(*scope.weekday) + 1);
  return message;
}

Scope FromProto(const v1::MeasureScope& scope) {
  Scope read{
      scope.quantity(), scope.room(), {scope.first_hour(), scope.end_hour()}, scope.sensor()};
  if (scope.weekday() != 0) read.weekday = static_cast<absl::Weekday>(scope.weekday() - 1);
  return read;
}

}  // namespace hearth
