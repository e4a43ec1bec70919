#include "main/store.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/status_macros.h"
#include "main/local_server.h"
#include "server/app/server.h"
#include "server/records/salvage.h"

namespace hearth {
namespace {

void PrintDamage(const server::DamageReport& report) {
  for (const std::string& fault : report.faults) fmt::print("Fault: {}\n", fault);
  fmt::print("{}\n",
             report.losses.empty() ? "No record is lost." : "Lost, or perhaps out of date:");
  for (const std::string& loss : report.losses) fmt::print("  {}\n", loss);
}

absl::Status RunVerify(const clients::Invocation& invocation) {
  const std::filesystem::path data_dir = invocation.arguments.Text("--data-dir");
  ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Make());
  ASSIGN_OR_RETURN(const server::DamageReport report,
                   server::VerifyStore(data_dir / "store", scratch.path()));
  if (report.faults.empty()) {
    fmt::print("The store is whole.\n");
    return absl::OkStatus();
  }
  PrintDamage(report);
  std::fflush(stdout);
  return absl::DataLossError(fmt::format(
      "the store is damaged. Restore a backup, or copy what is left with `hearth store "
      "salvage --data-dir {} --to NEW_FOLDER`{}",
      data_dir.string(), report.tokens_in_doubt ? ", which will revoke every token" : ""));
}

absl::Status RunSalvage(const clients::Invocation& invocation) {
  const std::filesystem::path data_dir = invocation.arguments.Text("--data-dir");
  const std::filesystem::path to = invocation.arguments.Text("--to");
  umask(S_IRWXG | S_IRWXO);
  ASSIGN_OR_RETURN(const TemporaryFolder scratch, TemporaryFolder::Make());
  ASSIGN_OR_RETURN(const server::DamageReport report,
                   server::SalvageStore(data_dir / "store", scratch.path(), to / "store"));
  PrintDamage(report);
  if (report.tokens_in_doubt) {
    fmt::print(
        "A revocation may be lost, so every token is revoked. No hub is heard until it has a new "
        "one.\n");
  }
  if (report.relatives_in_doubt) {
    fmt::print("A withdrawal of consent may be lost, so any relatives must be invited again.\n");
  }
  const SystemClock clock;
  RETURN_IF_ERROR(server::Server::Open({.data_dir = to}, clock).status());
  fmt::print("Start Hearth with --data-dir {}. The administrator's token is in {}.\n", to.string(),
             (to / "admin.token").string());
  return absl::OkStatus();
}

}  // namespace

std::vector<clients::Command> StoreCommands() {
  using clients::Needs;
  const clients::Option data_dir = {
      .name = "--data-dir", .help = "The data folder, which is not changed", .required = true};
  return {{"store verify",
           "Read all of a stopped service's store, and say what is damaged",
           Needs::kNothing,
           {data_dir},
           RunVerify},
          {"store salvage",
           "Copy what can be read of a damaged store to a new data folder",
           Needs::kNothing,
           {data_dir, {.name = "--to", .help = "A folder without a store", .required = true}},
           RunSalvage}};
}

}  // namespace hearth
