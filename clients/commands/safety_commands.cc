#include <fmt/format.h>

#include "base/json.h"
#include "clients/cli/output.h"
#include "clients/commands/commands.h"
#include "clients/commands/residents_view.h"
#include "hearth/v1/safety.pb.h"

namespace hearth::clients {
namespace {

absl::Status PreviewSensitivity(const Invocation& invocation) {
  v1::PreviewSensitivityRequest request;
  request.set_resident(invocation.arguments.Text("RESIDENT"));
  ASSIGN_OR_RETURN(const auto preview,
                   invocation.client->Call<v1::PreviewSensitivityResponse>(request));
  if (PrintedAsJson(invocation, preview)) return absl::OkStatus();
  if (preview.effects().empty()) {
    fmt::print("There has been too little movement in this home to say.\n");
    return absl::OkStatus();
  }
  std::vector<std::vector<std::string>> rows;
  for (const v1::SensitivityEffect& effect : preview.effects()) {
    rows.push_back(
        {EnumWord(v1::Sensitivity_descriptor(), effect.sensitivity()), effect.summary()});
  }
  PrintTable({"Sensitivity", "Would have meant"}, rows);
  return absl::OkStatus();
}

absl::Status FitSafetyModel(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const auto model,
                   invocation.client->Call<v1::SafetyModel>(v1::FitSafetyModelRequest()));
  fmt::print("{}\n", ToJson(model, /*indented=*/true));
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> SafetyCommands() {
  return {{"safety preview",
           "Show what each sensitivity would have meant for a home's urgent alerts",
           Needs::kServerOrFiles,
           {kResidentArgument},
           PreviewSensitivity},
          {"safety fit",
           "Work out what is usual for homes in general, as JSON for --safety-model",
           Needs::kServerOrFiles,
           {},
           FitSafetyModel}};
}

}  // namespace hearth::clients
