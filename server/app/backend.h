// The parts that services are built on.
#pragma once

#include "base/clock.h"
#include "server/derived/days.h"
#include "server/records/alert_book.h"
#include "server/records/event_log.h"
#include "server/records/residents.h"
#include "server/storage/store.h"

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
