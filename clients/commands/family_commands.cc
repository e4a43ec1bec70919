#include <fmt/format.h>

#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/commands/about_resident.h"
#include "clients/commands/commands.h"
#include "clients/commands/residents_view.h"
#include "hearth/v1/asking.pb.h"
#include "hearth/v1/family.pb.h"

namespace hearth::clients {
namespace {

absl::Status InviteRelative(const Invocation& invocation) {
  auto request = AboutResident<v1::InviteRelativeRequest>(invocation);
  ASSIGN_OR_RETURN(*request.mutable_contact(), IdOfContact(invocation));
  ASSIGN_OR_RETURN(const auto invited,
                   invocation.client->Call<v1::InviteRelativeResponse>(request));
  if (PrintedAsJson(invocation, invited)) return absl::OkStatus();
  fmt::print(stderr, "Give this link to {} alone. It works once, for 7 days.{}\n",
             Printable(invited.relative().name()),
             invited.link().starts_with('/') ? " Put the dashboard's address before it." : "");
  fmt::print("{}\n", invited.link());
  return absl::OkStatus();
}

absl::Status PrintRelatives(const Invocation& invocation,
                            const google::protobuf::Message& request) {
  ASSIGN_OR_RETURN(const auto all, invocation.client->Call<v1::ListRelativesResponse>(request));
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();
  if (all.relatives().empty()) {
    fmt::print("No relative can see the family's page.\n");
    return absl::OkStatus();
  }
  const auto utc = [](bool is_set, const google::protobuf::Timestamp& time) {
    return is_set ? FormatLocal(FromProto(time), absl::UTCTimeZone()) : "";
  };
  std::vector<std::vector<std::string>> rows;
  for (const v1::Relative& relative : all.relatives()) {
    const v1::MorningMessage& morning = relative.morning_message();
    rows.push_back(
        {relative.name(), utc(relative.has_accept_time(), relative.accept_time()),
         utc(relative.has_invitation_expire_time(), relative.invitation_expire_time()),
         relative.has_morning_message()
             ? EnumWord(v1::MorningWay_descriptor(), morning.way()) + " at " + morning.time()
             : ""});
  }
  PrintTable({"Contact", "Joined (UTC)", "Invited until (UTC)", "Morning message"}, rows);
  return absl::OkStatus();
}

absl::Status ListRelatives(const Invocation& invocation) {
  return PrintRelatives(invocation, AboutResident<v1::ListRelativesRequest>(invocation));
}

absl::Status RemoveRelative(const Invocation& invocation) {
  auto request = AboutResident<v1::RemoveRelativeRequest>(invocation);
  ASSIGN_OR_RETURN(*request.mutable_contact(), IdOfContact(invocation));
  return PrintRelatives(invocation, request);
}

absl::Status ShowFamilyView(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto view, invocation.client->Call<v1::FamilyView>(
                                        AboutResident<v1::PreviewFamilyViewRequest>(invocation)));
  if (PrintedAsJson(invocation, view)) return absl::OkStatus();
  PrintFields({{"Resident", view.name()},
               {"Now", view.headline() + ". " + view.detail()},
               {"But", view.caveat()},
               {"Where", view.whereabouts()},
               {"Team", view.team()}});
  const auto word = [](v1::Sighting sighting) {
    return sighting == v1::SIGHTING_UNSPECIFIED ? ""
                                                : EnumWord(v1::Sighting_descriptor(), sighting);
  };
  std::vector<std::vector<std::string>> rows;
  for (const v1::FamilyDay& day : view.days()) {
    rows.push_back({day.date(), day.rising_time(), word(day.breakfast()), word(day.lunch()),
                    word(day.evening_meal()), word(day.outing())});
  }
  if (rows.empty()) return absl::OkStatus();
  fmt::print("\n");
  PrintTable({"Date", "Up at", "Breakfast", "Lunch", "Evening meal", "Outing"}, rows);
  return absl::OkStatus();
}

absl::Status ListPlans(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto all, invocation.client->AllPages<v1::ListPlansResponse>(
                                       AboutResident<v1::ListPlansRequest>(invocation)));
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();
  if (all.plans().empty()) {
    fmt::print("No relative has told of a visit or a trip.\n");
    return absl::OkStatus();
  }
  std::vector<std::vector<std::string>> rows;
  for (const v1::ListedPlan& listed : all.plans()) {
    const v1::Plan& plan = listed.plan();
    const absl::TimeZone zone = ZoneNamed(listed.timezone());
    rows.push_back({listed.resident(), plan.id(), EnumWord(v1::PlanKind_descriptor(), plan.kind()),
                    FormatLocal(FromProto(plan.start_time()), zone),
                    FormatLocal(FromProto(plan.end_time()), zone),
                    EnumWord(v1::PlanState_descriptor(), plan.state()), plan.author(),
                    plan.note()});
  }
  PrintTable({"Resident", "Plan", "Kind", "From", "To", "State", "Told by", "Note"}, rows);
  return absl::OkStatus();
}

absl::Status DecidePlan(const Invocation& invocation, bool confirm) {
  auto request = AboutResident<v1::DecidePlanRequest>(invocation);
  request.set_plan(invocation.arguments.Text("PLAN"));
  request.set_confirm(confirm);
  ASSIGN_OR_RETURN(const auto plan, invocation.client->Call<v1::Plan>(request));
  if (PrintedAsJson(invocation, plan)) return absl::OkStatus();
  fmt::print("{}\n", !confirm ? "Marked as read. Nothing else has changed."
                     : plan.kind() == v1::PLAN_KIND_TRIP
                         ? "Recorded as away. The safety checks rest until the trip's end."
                         : "Recorded as visitors. The safety checks go on.");
  return absl::OkStatus();
}

absl::Status ListQuestions(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto all, invocation.client->Call<v1::ListQuestionsResponse>(
                                       AboutResident<v1::ListQuestionsRequest>(invocation)));
  if (PrintedAsJson(invocation, all)) return absl::OkStatus();
  fmt::print("{}\n", all.arrangement());
  for (const v1::Question& question : all.questions()) fmt::print("  {}\n", question.summary());
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> FamilyCommands() {
  const Option contact = {"CONTACT", "The contact's name"};
  const Option plan = {"PLAN", "The plan's id"};
  return {{"safety questions",
           "Show whether a resident is asked before an alert, and what they have answered",
           Needs::kServer,
           {kResidentArgument},
           ListQuestions},
          {"family invite",
           "Make a link to the family's page, for a contact to whom the resident has consented",
           Needs::kServer,
           {kResidentArgument, contact},
           InviteRelative},
          {"family list",
           "List the contacts who can see the family's page",
           Needs::kServer,
           {kResidentArgument},
           ListRelatives},
          {"family remove",
           "End a contact's access",
           Needs::kServer,
           {kResidentArgument, contact},
           RemoveRelative},
          {"family view",
           "Show what relatives see",
           Needs::kServer,
           {kResidentArgument},
           ShowFamilyView},
          {"family plans",
           "List the visits and trips that relatives have told of",
           Needs::kServer,
           {{.name = "RESIDENT", .help = "Only this resident's", .optional = true}},
           ListPlans},
          {"family confirm",
           "Record a visit or a trip as a life event",
           Needs::kServer,
           {kResidentArgument, plan},
           [](const Invocation& invocation) { return DecidePlan(invocation, true); }},
          {"family dismiss",
           "Mark a visit or a trip as read, and change nothing",
           Needs::kServer,
           {kResidentArgument, plan},
           [](const Invocation& invocation) { return DecidePlan(invocation, false); }}};
}

}  // namespace hearth::clients
