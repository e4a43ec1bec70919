#include "clients/simulator/demo_family.h"

#include "base/clock.h"
#include "base/times.h"
#include "clients/simulator/demo_fleet.h"
#include "hearth/v1/family.pb.h"
#include "hearth/v1/people.pb.h"

namespace hearth::clients {
namespace {

v1::TellOfPlanRequest DemoPlan(v1::PlanKind kind, absl::Time start, absl::Duration length,
                               const char* note) {
  v1::TellOfPlanRequest request;
  v1::Plan& plan = *request.mutable_plan();
  plan.set_kind(kind);
  *plan.mutable_start_time() = ToProto(start);
  *plan.mutable_end_time() = ToProto(start + length);
  plan.set_note(note);
  return request;
}

}  // namespace

absl::StatusOr<std::string> JoinDemoFamily(const std::shared_ptr<grpc::Channel>& channel,
                                           const std::string& admin_token, absl::Time now) {
  const Client team(channel, admin_token);
  v1::GetDetailsRequest whose;
  whose.set_resident(DemoFamilysResident());
  ASSIGN_OR_RETURN(const auto details, team.Call<v1::Details>(whose));
  if (details.contacts().empty()) return absl::InternalError("the demo has no contact to invite");
  v1::InviteRelativeRequest invite;
  invite.set_resident(whose.resident());
  invite.set_contact(details.contacts(0).id());
  ASSIGN_OR_RETURN(const auto invited, team.Call<v1::InviteRelativeResponse>(invite));
  ASSIGN_OR_RETURN(const auto accepted,
                   Client(channel, invited.invitation())
                       .Call<v1::AcceptInvitationResponse>(v1::AcceptInvitationRequest()));

  const Client relative(channel, accepted.key());
  const absl::Duration day = absl::Hours(24);
  const absl::Time noon = FloorTo(now, day) + absl::Hours(12);
  ASSIGN_OR_RETURN(const auto page, relative.Call<v1::FamilyPage>(
                                        DemoPlan(v1::PLAN_KIND_VISIT, noon + 2 * day,
                                                 absl::Hours(3), "Coming for lunch (simulated)")));
  v1::DecidePlanRequest confirm;
  confirm.set_resident(whose.resident());
  confirm.set_plan(page.plans(0).id());
  confirm.set_confirm(true);
  RETURN_IF_ERROR(team.Call<v1::Plan>(confirm).status());
  RETURN_IF_ERROR(relative
                      .Call<v1::FamilyPage>(DemoPlan(v1::PLAN_KIND_TRIP, noon + 9 * day, 3 * day,
                                                     "Staying with us (simulated)"))
                      .status());
  return accepted.key();
}

}  // namespace hearth::clients
