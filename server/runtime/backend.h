// The parts that services are built on.
#pragma once

#include "server/alerts/alert_book.h"
#include "server/days/days.h"
#include "server/events/event_log.h"
#include "server/residents/residents.h"
#include "server/runtime/clock.h"
#include "server/store/store.h"

namespace prometheus {
class Registry;
}

namespace hearth::server {

struct Backend {
  const Clock& clock;
  Store& store;
  prometheus::Registry& metrics;
  Residents& residents;
  const EventLog& events;
  Days& days;
  AlertBook& alerts;
};

}  // namespace hearth::server
