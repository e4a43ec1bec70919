#include "main/backup.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "main/local_server.h"
#include "server/app/server.h"
#include "server/records/alert_book.h"
#include "server/records/event_log.h"
#include "server/records/residents.h"
#include "server/storage/backup.h"

namespace hearth {
namespace {

absl::Status MakeBackup(const clients::Invocation& invocation) {
  const std::filesystem::path path = invocation.arguments.Text("FILE");
  RETURN_IF_ERROR(server::WriteBackupFile(path, [&](const server::BackupSink& write) {
    v1::BackupPart part;
    return invocation.client->Watch(v1::DownloadBackupRequest(), part, [&] { return write(part); });
  }));
  fmt::print(stderr, "Wrote {} ({} bytes).\n", path.string(), std::filesystem::file_size(path));
  return absl::OkStatus();
}

// Opens the restored store as the service would, and reads every event in it.
absl::StatusOr<std::string> RestoreAndRead(const std::filesystem::path& file,
                                           const std::filesystem::path& data_dir) {
  umask(S_IRWXG | S_IRWXO);
  RETURN_IF_ERROR(server::RestoreBackup(file, data_dir / "store"));
  const SystemClock clock;
  ASSIGN_OR_RETURN(const auto server, server::Server::Open({.data_dir = data_dir}, clock));
  const server::EventLog log(server->store());
  const std::vector<server::HomePtr> homes = server->residents().List();
  size_t events = 0;
  for (const server::HomePtr& home : homes) {
    RETURN_IF_ERROR(log.Visit(home->resident.id(), absl::UnixEpoch(), absl::InfiniteFuture(),
                              [&](auto some) { return (events += some.size()) > 0; }));
  }
  size_t alerts = 0;
  server->alerts().VisitBriefs([&](const auto&) { return ++alerts > 0; });
  return fmt::format("{} residents, {} events, {} alerts", homes.size(), events, alerts);
}

absl::Status VerifyBackup(const clients::Invocation& invocation) {
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make());
  ASSIGN_OR_RETURN(const std::string content,
                   RestoreAndRead(invocation.arguments.Text("FILE"), folder.path()));
  fmt::print("The backup is whole: {}.\n", content);
  return absl::OkStatus();
}

absl::Status RestoreFromBackup(const clients::Invocation& invocation) {
  const std::filesystem::path data_dir = invocation.arguments.Text("--data-dir");
  ASSIGN_OR_RETURN(const std::string content,
                   RestoreAndRead(invocation.arguments.Text("FILE"), data_dir));
  fmt::print("Restored {}. The administrator's token is in {}.\n", content,
             (data_dir / "admin.token").string());
  return absl::OkStatus();
}

}  // namespace

std::vector<clients::Command> BackupCommands() {
  using clients::Needs;
  const clients::Option file = {"FILE", "The backup"};
  return {{"backup make",
           "Back up a running service to a new file",
           Needs::kServer,
           {file},
           MakeBackup},
          {"backup verify",
           "Restore a backup to a temporary folder, and read it all",
           Needs::kNothing,
           {file},
           VerifyBackup},
          {"backup restore",
           "Make a data folder from a backup",
           Needs::kNothing,
           {file, {.name = "--data-dir", .help = "A folder without a store", .required = true}},
           RestoreFromBackup}};
}

}  // namespace hearth
