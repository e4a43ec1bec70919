#include <fmt/core.h>

#include <cstdio>

#include "absl/strings/match.h"
#include "base/private_file.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/cli/secrets.h"
#include "clients/commands/commands.h"
#include "hearth/v1/sign_in.pb.h"

namespace hearth::clients {
namespace {

constexpr char kAskForCode[] = "The code in your authenticator app: ";

// Two rows to a line, black on white whatever the terminal's colours.
void PrintQrCode(const google::protobuf::RepeatedPtrField<std::string>& rows) {
  constexpr const char* kBlocks[2][2] = {{" ", "▄"}, {"▀", "█"}};
  for (int y = 0; y < rows.size(); y += 2) {
    std::string line;
    for (size_t x = 0; x < rows[y].size(); ++x) {
      const auto is_dark = [&](int row) { return int{row < rows.size() && rows[row][x] == '#'}; };
      line += kBlocks[is_dark(y)][is_dark(y + 1)];
    }
    fmt::print("\x1b[30;107m{}\x1b[0m\n", line);
  }
}

absl::Status Enrol(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto caller, invocation.client->Call<v1::Token>(v1::GetCallerRequest()));
  v1::BeginEnrolmentRequest begin;
  if (caller.has_password()) begin.set_password(AskSecret("Your password: "));
  ASSIGN_OR_RETURN(const auto enrolment,
                   invocation.client->Call<v1::BeginEnrolmentResponse>(begin));
  if (!PrintedAsJson(invocation, enrolment)) {
    PrintQrCode(enrolment.qr_rows());
    fmt::print(
        "Scan this with an authenticator app, or type in {}\n"
        "Once you give its code, the token of {} works only together with a code.\n",
        enrolment.secret(), Printable(caller.name()));
  }
  std::fflush(stdout);
  v1::FinishEnrolmentRequest finish;
  finish.set_code(AskSecret(kAskForCode));
  RETURN_IF_ERROR(invocation.client->Call<v1::Session>(finish).status());
  fmt::print(stderr, "Your second factor is on. Go on with `hearth second-factor sign-in`.\n");
  return absl::OkStatus();
}

absl::Status StartSession(const Invocation& invocation) {
  const std::string output = invocation.arguments.Text("--output");
  const absl::StatusOr<std::string> before = ReadSmallFile(output);
  if (before.ok() && !before->empty() && !before->starts_with("session_")) {
    return absl::AlreadyExistsError(output + " holds something other than a session");
  }
  v1::StartSessionRequest request;
  request.set_code(AskSecret(kAskForCode));
  ASSIGN_OR_RETURN(v1::Session session, invocation.client->Call<v1::Session>(request));
  RETURN_IF_ERROR(WritePrivateFile(output, session.secret() + "\n"));
  session.clear_secret();
  if (!PrintedAsJson(invocation, session)) {
    fmt::print("Signed in until {} UTC, or two idle hours. Give commands --token-file {}\n",
               FormatLocal(FromProto(session.end_time()), absl::UTCTimeZone()), output);
  }
  return absl::OkStatus();
}

absl::Status ResetFactor(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto caller, invocation.client->Call<v1::Token>(v1::GetCallerRequest()));
  v1::ResetSecondFactorRequest request;
  request.set_name(invocation.arguments.Text("NAME"));
  if (request.name() == caller.name() && caller.has_second_factor()) {
    request.set_code(AskSecret(kAskForCode));
  }
  ASSIGN_OR_RETURN(const auto token, invocation.client->Call<v1::Token>(request));
  if (!PrintedAsJson(invocation, token)) {
    fmt::print("{} has no second factor now, and is signed out.\n", Printable(token.name()));
  }
  return absl::OkStatus();
}

absl::Status RequireFactor(const Invocation& invocation) {
  const std::string answer = invocation.arguments.Text("ANSWER");
  v1::SetSignInPolicyRequest request;
  request.mutable_policy()->set_requires_second_factor(absl::EqualsIgnoreCase(answer, "yes"));
  const Client& client = *invocation.client;
  ASSIGN_OR_RETURN(const v1::SignInPolicy policy,
                   answer.empty() ? client.Call<v1::SignInPolicy>(v1::GetSignInPolicyRequest())
                                  : client.Call<v1::SignInPolicy>(request));
  if (!PrintedAsJson(invocation, policy)) {
    fmt::print("A second factor is {}.\n",
               policy.requires_second_factor() ? "required of every person" : "not required");
  }
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> SecondFactorCommands() {
  return {{"second-factor enrol",
           "Set up an authenticator app for your own token",
           Needs::kServer,
           {},
           Enrol},
          {"second-factor sign-in",
           "Turn your token and a code into a session for other commands",
           Needs::kServer,
           {{.name = "--output",
             .help = "The file to keep it in, for its owner alone",
             .required = true}},
           StartSession},
          {"second-factor reset",
           "Remove a second factor, as when a phone is lost",
           Needs::kServer,
           {{"NAME", "Whose it is"}},
           ResetFactor},
          {"second-factor require",
           "Show or set whether every person needs one",
           Needs::kServer,
           {{.name = "ANSWER",
             .help = "Leave it out to show it",
             .choices = {"yes", "no"},
             .optional = true}},
           RequireFactor}};
}

}  // namespace hearth::clients
