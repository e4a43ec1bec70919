#include "main/store.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "absl/strings/match.h"
#include "base/private_file.h"
#include "base/status_macros.h"
#include "main/local_server.h"
#include "server/app/data_folder.h"
#include "server/app/server.h"
#include "server/records/salvage.h"
#include "server/storage/postgres/move.h"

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
                   server::VerifyStore(data_dir / server::kStoreFolder, scratch.path()));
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
                   server::SalvageStore(data_dir / server::kStoreFolder, scratch.path(),
                                        to / server::kStoreFolder));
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
             (to / server::kAdminTokenFile).string());
  return absl::OkStatus();
}

absl::Status MoveToFolder(const std::filesystem::path& data_dir, const std::string& address) {
  ASSIGN_OR_RETURN(auto hosts, server::ParseDatabaseAddress(address));
  server::Database database(std::move(hosts));
  RETURN_IF_ERROR(MakePrivateFolder(data_dir));
  ASSIGN_OR_RETURN(const int64_t records,
                   server::MoveOutOfDatabase(database, data_dir / server::kStoreFolder));
  std::error_code ignored;
  std::filesystem::remove_all(data_dir / server::kDerivedFolder, ignored);
  fmt::print(
      "Copied and checked {} records. Start Hearth with --data-dir {}, and without --database.\n"
      "No erasure reaches the old copies, so then run `DROP SCHEMA hearth CASCADE` in the "
      "database, "
      "and delete the other nodes' data folders.\n",
      records, data_dir.string());
  return absl::OkStatus();
}

absl::Status RunMove(const clients::Invocation& invocation) {
  const std::filesystem::path data_dir = invocation.arguments.Text("--data-dir");
  const std::string database = invocation.arguments.Text("--database");
  umask(S_IRWXG | S_IRWXO);
  if (absl::EqualsIgnoreCase(invocation.arguments.Text("--to"), "folder")) {
    return MoveToFolder(data_dir, database);
  }
  ASSIGN_OR_RETURN(const std::filesystem::path left, MoveToDatabase(data_dir, database));
  fmt::print(
      "Start Hearth with --data-dir {} and --database.\n"
      "No erasure reaches the old copy, so then delete {}.\n",
      data_dir.string(), left.string());
  return absl::OkStatus();
}

}  // namespace

clients::Option DatabaseOption() {
  return {"--database",
          "PostgreSQL for the record, as \"host=db1,db2,db3 user=hearth passfile=FILE\""};
}

absl::StatusOr<std::filesystem::path> MoveToDatabase(const std::filesystem::path& data_dir,
                                                     const std::string& database) {
  ASSIGN_OR_RETURN(auto hosts, server::ParseDatabaseAddress(database));
  const std::filesystem::path folder = data_dir / server::kStoreFolder;
  std::filesystem::path left = folder.string() + ".moved";
  std::error_code error;
  if (!std::filesystem::exists(folder, error)) {
    return absl::NotFoundError("there is no store in " + data_dir.string());
  }
  if (std::filesystem::exists(left, error)) {
    return absl::AlreadyExistsError(left.string() + " is left from an earlier move; delete it");
  }
  {
    ASSIGN_OR_RETURN(const auto store, server::Store::Open(folder, {}));
    server::Database to(std::move(hosts));
    ASSIGN_OR_RETURN(const int64_t records, server::CopyToDatabase(*store, to));
    fmt::print("Copied and checked {} records.\n", records);
  }
  RETURN_IF_ERROR(MakePrivateFolder(data_dir / server::kDerivedFolder));
  std::filesystem::rename(folder, left, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot rename " + folder.string());
  return left;
}

std::vector<clients::Command> StoreCommands() {
  using clients::Needs;
  const clients::Option data_dir = {
      .name = "--data-dir", .help = "The data folder, which is not changed", .required = true};
  clients::Option database = DatabaseOption();
  database.required = true;
  return {
      {"store verify",
       "Read all of a stopped service's store, and say what is damaged",
       Needs::kNothing,
       {data_dir},
       RunVerify},
      {"store salvage",
       "Copy what can be read of a damaged store to a new data folder",
       Needs::kNothing,
       {data_dir, {.name = "--to", .help = "A folder without a store", .required = true}},
       RunSalvage},
      {"store move",
       "Move a stopped service's store into PostgreSQL, or back",
       Needs::kNothing,
       {{.name = "--data-dir", .help = "The data folder", .required = true},
        database,
        {.name = "--to", .help = "Which way", .choices = {"database", "folder"}, .required = true}},
       RunMove}};
}

}  // namespace hearth
