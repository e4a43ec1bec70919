#include "server/engine/family/plans.h"

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "alerting/family/plan_letters.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

constexpr int kMostPlansOfRelative = 10;
constexpr size_t kLongestPlanNote = 500;
constexpr int kMostDaysOfPlan = 60;
constexpr absl::Duration kFurthestPlan = absl::Hours(366 * 24);

absl::Status CheckPlan(const v1::Plan& plan, absl::Time now) {
  if (plan.kind() != v1::PLAN_KIND_VISIT && plan.kind() != v1::PLAN_KIND_TRIP) {
    return absl::InvalidArgumentError("say whether it is a visit or a trip");
  }
  const absl::Time start = FromProto(plan.start_time());
  const absl::Time end = FromProto(plan.end_time());
  if (!plan.has_start_time() || end <= start) {
    return absl::InvalidArgumentError("give a start, and an end that comes after it");
  }
  if (end <= now) return absl::InvalidArgumentError("that is over already; check the dates");
  if (start - now > kFurthestPlan || end - start > kMostDaysOfPlan * absl::Hours(24)) {
    return absl::InvalidArgumentError(fmt::format(
        "it must start within a year and last at most {} days; otherwise, ring the care team",
        kMostDaysOfPlan));
  }
  return CheckName("the note", plan.note(), kLongestPlanNote);
}

absl::Status UnknownPlan() {
  return absl::NotFoundError("that visit or trip is over, or has been taken back");
}

v1::LifeEventKind LifeEventKindOf(const v1::Plan& plan) {
  return plan.kind() == v1::PLAN_KIND_TRIP ? v1::LIFE_EVENT_KIND_AWAY
                                           : v1::LIFE_EVENT_KIND_VISITORS;
}

// With an end, so that the checks come back by themselves.
v1::LifeEvent LifeEventOf(const v1::Plan& plan, const std::string& author, absl::Time now) {
  v1::LifeEvent event;
  event.set_id(plan.id());
  event.set_kind(LifeEventKindOf(plan));
  *event.mutable_start_time() = plan.start_time();
  *event.mutable_end_time() = plan.end_time();
  event.set_note(
      fmt::format("Told by {}{}{}", plan.author(), plan.note().empty() ? "" : ": ", plan.note()));
  event.set_author(author);
  *event.mutable_record_time() = ToProto(now);
  return event;
}

// Leaves alone one that the team has since made into something else, such as a stay in hospital.
void EndLifeEventOf(const v1::Plan& plan, absl::Time now, v1::Resident& resident) {
  auto& events = *resident.mutable_life_events();
  const auto event = std::ranges::find(events, plan.id(), &v1::LifeEvent::id);
  if (event == events.end() || event->kind() != LifeEventKindOf(plan)) return;
  if (FromProto(event->start_time()) >= now) {
    events.erase(event);
  } else if (!event->has_end_time() || FromProto(event->end_time()) > now) {
    *event->mutable_end_time() = ToProto(now);
  }
}

}  // namespace

absl::Status Plans::Tell(const v1::Token& relative, const v1::Plan& told) {
  RETURN_IF_ERROR(CheckPlan(told, clock_.Now()));
  ASSIGN_OR_RETURN(const HomePtr home, residents_.Find(relative.resident()));
  std::vector<v1::Letter> letters;
  const auto add = [&](v1::Family& family, const v1::Details&) {
    const v1::StoredRelative* teller = FindRelative(family, relative.contact());
    if (teller == nullptr) return FamilyAccessEnded();
    if (std::ranges::count(family.plans(), relative.contact(), &v1::Plan::contact) >=
        kMostPlansOfRelative) {
      return absl::FailedPreconditionError(fmt::format(
          "you have told of {} visits and trips already; take one back", kMostPlansOfRelative));
    }
    v1::Plan& plan = *family.add_plans();
    plan.set_id(fmt::format("p{:08x}", randombytes_random()));
    plan.set_kind(told.kind());
    *plan.mutable_start_time() = ToProto(FromProto(told.start_time()));
    *plan.mutable_end_time() = ToProto(FromProto(told.end_time()));
    plan.set_note(told.note());
    plan.set_state(v1::PLAN_STATE_WAITING);
    plan.set_contact(relative.contact());
    plan.set_author(teller->relative().name());
    letters =
        alerting::LettersAboutPlan(*outbox_.config(), *staff_.Now(), home, plan, clock_.Now());
    std::ranges::stable_sort(*family.mutable_plans(), {},
                             [](const v1::Plan& each) { return FromProto(each.start_time()); });
    return absl::OkStatus();
  };
  const auto post = [&](Batch& batch) { return outbox_.Post(letters, std::move(batch)); };
  return families_.Edit(relative.resident(), add, post).status();
}

absl::StatusOr<v1::Plan> Plans::Find(const std::string& resident, const std::string& id) const {
  ASSIGN_OR_RETURN(const v1::Family family, families_.Get(resident));
  const auto plan = std::ranges::find(family.plans(), id, &v1::Plan::id);
  if (plan == family.plans().end()) return UnknownPlan();
  return *plan;
}

absl::Status Plans::Cancel(const v1::Token& relative, const std::string& id) {
  const absl::MutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(const v1::Plan plan, Find(relative.resident(), id));
  if (plan.contact() != relative.contact()) return UnknownPlan();
  const auto end_event = [&](v1::Resident& resident) {
    EndLifeEventOf(plan, clock_.Now(), resident);
    return absl::OkStatus();
  };
  if (plan.state() == v1::PLAN_STATE_CONFIRMED) {
    RETURN_IF_ERROR(writer_.Edit(relative.resident(), end_event).status());
  }
  const auto drop = [&](v1::Family& family, const v1::Details&) {
    const auto dropped = std::ranges::remove(*family.mutable_plans(), id, &v1::Plan::id);
    family.mutable_plans()->erase(dropped.begin(), dropped.end());
    return absl::OkStatus();
  };
  return families_.Edit(relative.resident(), drop).status();
}

absl::StatusOr<v1::Plan> Plans::Decide(const std::string& author,
                                       const v1::DecidePlanRequest& request) {
  const absl::MutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(v1::Plan plan, Find(request.resident(), request.plan()));
  if (plan.state() != v1::PLAN_STATE_WAITING) {
    return absl::AbortedError("someone has dealt with that visit or trip already");
  }
  plan.set_state(request.confirm() ? v1::PLAN_STATE_CONFIRMED : v1::PLAN_STATE_READ);
  const auto record = [&](v1::Resident& resident) {
    // It is there already, if a crash came between this write and the plan's.
    if (std::ranges::count(resident.life_events(), plan.id(), &v1::LifeEvent::id) == 0) {
      *resident.add_life_events() = LifeEventOf(plan, author, clock_.Now());
    }
    return absl::OkStatus();
  };
  if (request.confirm()) RETURN_IF_ERROR(writer_.Edit(request.resident(), record).status());
  const auto mark = [&](v1::Family& family, const v1::Details&) {
    std::ranges::replace(*family.mutable_plans(), plan.id(), plan, &v1::Plan::id);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(families_.Edit(request.resident(), mark).status());
  return plan;
}

}  // namespace hearth::server
