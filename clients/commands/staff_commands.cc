#include <fmt/core.h>

#include "base/spelling.h"
#include "clients/cli/output.h"
#include "clients/cli/secrets.h"
#include "clients/commands/commands.h"
#include "clients/commands/given_options.h"
#include "hearth/v1/people.pb.h"

namespace hearth::clients {
namespace {

void PrintStaff(const google::protobuf::RepeatedPtrField<v1::StaffMember>& staff) {
  std::vector<std::vector<std::string>> rows;
  for (const v1::StaffMember& member : staff) {
    rows.push_back({member.name(), Listed(member.teams()), member.mobile(), member.email(),
                    member.has_ntfy_topic() ? "yes" : ""});
  }
  PrintTable({"Name", "Teams", "Mobile", "Email", "ntfy"}, rows);
}

absl::Status ListStaff(const Invocation& invocation) {
  v1::ListStaffRequest request;
  request.set_team(invocation.arguments.Text("--team"));
  ASSIGN_OR_RETURN(const auto all, invocation.client->AllPages<v1::ListStaffResponse>(request));
  if (!PrintedAsJson(invocation, all)) PrintStaff(all.staff());
  return absl::OkStatus();
}

absl::Status SetMember(const Invocation& invocation, bool is_new) {
  const Arguments& arguments = invocation.arguments;
  v1::SetStaffMemberRequest request;
  v1::StaffMember& member = *request.mutable_member();
  member.set_name(arguments.Text("NAME"));
  if (is_new) {
    member.set_etag("0");
  } else {
    // Or a slip in the name would add someone.
    ASSIGN_OR_RETURN(const auto all,
                     invocation.client->AllPages<v1::ListStaffResponse>(v1::ListStaffRequest()));
    for (const v1::StaffMember& known : all.staff()) {
      if (NameKey(known.name()) == NameKey(member.name())) member.set_etag(known.etag());
    }
    if (member.etag().empty()) {
      return absl::NotFoundError(fmt::format("\"{}\" is not on the staff", member.name()));
    }
  }
  google::protobuf::FieldMask& mask = *request.mutable_update_mask();
  if (TakeOption(arguments, "--team", member.mutable_teams())) mask.add_paths("teams");
  if (TakeOption(arguments, "--mobile", member.mutable_mobile())) mask.add_paths("mobile");
  if (TakeOption(arguments, "--email", member.mutable_email())) mask.add_paths("email");
  if (arguments.Has("--ntfy")) {
    member.set_ntfy_topic(AskSecret("Their ntfy topic, or nothing to remove it: "));
    mask.add_paths("ntfy_topic");
  }
  v1::ListStaffResponse set;
  ASSIGN_OR_RETURN(*set.add_staff(), invocation.client->Call<v1::StaffMember>(request));
  if (!PrintedAsJson(invocation, set.staff(0))) PrintStaff(set.staff());
  return absl::OkStatus();
}

absl::Status RemoveMember(const Invocation& invocation) {
  v1::DeleteStaffMemberRequest request;
  request.set_name(invocation.arguments.Text("NAME"));
  ASSIGN_OR_RETURN(const auto gone, invocation.client->Call<v1::StaffMember>(request));
  if (!PrintedAsJson(invocation, gone)) {
    fmt::print("Removed {}. Any token of theirs works until it is revoked.\n",
               Printable(gone.name()));
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> StaffCommands() {
  const Option name = {"NAME", "Their name; if they sign in, their token's"};
  const std::vector<Option> options = {
      name,
      {"--team", "Their teams", Option::kList},
      {"--mobile", "For texts and calls"},
      {"--email", "Their email address"},
      {"--ntfy", "Set their ntfy topic, from the keyboard or standard input", Option::kFlag}};
  return {
      {"staff list",
       "List staff and their ways of being reached",
       Needs::kServer,
       {{"--team", "Only this team's"}},
       ListStaff},
      {"staff add", "Add a member of staff", Needs::kServer, options,
       [](const Invocation& invocation) { return SetMember(invocation, /*is_new=*/true); }},
      {"staff set", "Change a member of staff", Needs::kServer, options,
       [](const Invocation& invocation) { return SetMember(invocation, /*is_new=*/false); }},
      {"staff remove", "Remove a member of staff", Needs::kServer, {name}, RemoveMember},
  };
}

}  // namespace hearth::clients
