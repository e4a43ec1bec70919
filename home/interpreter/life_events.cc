#include "home/interpreter/life_events.h"

#include "base/times.h"

namespace hearth {
namespace {

const v1::LifeEvent* LifeEventAt(const v1::Resident& resident, v1::LifeEventKind kind,
                                 absl::Time time) {
  for (const v1::LifeEvent& event : resident.life_events()) {
    if (event.kind() == kind && FromProto(event.start_time()) <= time &&
        (!event.has_end_time() || time < FromProto(event.end_time()))) {
      return &event;
    }
  }
  return nullptr;
}

}  // namespace

const v1::LifeEvent* AbsenceAt(const v1::Resident& resident, absl::Time time) {
  const v1::LifeEvent* hospital = LifeEventAt(resident, v1::LIFE_EVENT_KIND_HOSPITAL, time);
  return hospital != nullptr ? hospital : LifeEventAt(resident, v1::LIFE_EVENT_KIND_AWAY, time);
}

std::string CaveatAt(const v1::Resident& resident, absl::Time time) {
  const auto has = [&](v1::LifeEventKind kind) {
    return LifeEventAt(resident, kind, time) != nullptr;
  };
  const char* other = has(v1::LIFE_EVENT_KIND_SECOND_OCCUPANT) ? "Someone else lives here"
                      : has(v1::LIFE_EVENT_KIND_PET)           ? "A pet lives here"
                      : has(v1::LIFE_EVENT_KIND_VISITORS)      ? "Visitors are here"
                                                               : nullptr;
  if (other == nullptr) return "";
  return std::string(other) +
         ", so movement may not be the resident's own: a silence can be missed, and a change may "
         "not be theirs.";
}

}  // namespace hearth
