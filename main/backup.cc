#include "main/backup.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "absl/cleanup/cleanup.h"
#include "base/private_file.h"
#include "main/local_server.h"
#include "main/store.h"
#include "server/app/data_folder.h"
#include "server/app/server.h"
#include "server/app/start_up.h"
#include "server/records/alert_book.h"
#include "server/records/event_log.h"
#include "server/records/residents.h"
#include "server/storage/backup.h"
#include "server/storage/postgres/address.h"

namespace hearth {
namespace {

constexpr char kStandardStream[] = "-";

absl::Status MakeBackup(const clients::Invocation& invocation) {
  const std::filesystem::path path = invocation.arguments.Text("FILE");
  const auto download = [&](const server::BackupSink& write) {
    v1::BackupPart part;
    return invocation.client->Watch(v1::DownloadBackupRequest(), part, [&] { return write(part); });
  };
  if (path == kStandardStream) {
    if (isatty(STDOUT_FILENO) != 0) {
      return absl::InvalidArgumentError("a backup is not text; send it to a pipe, or name a file");
    }
    return server::WriteBackup(STDOUT_FILENO, "standard output", download);
  }
  RETURN_IF_ERROR(server::WriteBackupFile(path, download));
  fmt::print(stderr, "Wrote {} ({} bytes).\n", path.string(), std::filesystem::file_size(path));
  return absl::OkStatus();
}

// Opens the restored store as the service would, and reads every event in it.
absl::StatusOr<std::string> RestoreAndRead(const std::filesystem::path& file,
                                           const std::filesystem::path& data_dir) {
  umask(S_IRWXG | S_IRWXO);
  const std::filesystem::path folder = data_dir / server::kStoreFolder;
  RETURN_IF_ERROR(file == kStandardStream
                      ? server::RestoreBackup(STDIN_FILENO, "standard input", folder)
                      : server::RestoreBackup(file, folder));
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

// By way of a store in the data folder, which is checked before the database is touched.
absl::StatusOr<std::string> RestoreToDatabase(const std::filesystem::path& file,
                                              const std::filesystem::path& data_dir,
                                              const std::string& database) {
  RETURN_IF_ERROR(server::ParseDatabaseAddress(database).status());
  RETURN_IF_ERROR(server::PrepareDataFolder({.data_dir = data_dir}, /*has_database=*/true));
  const std::filesystem::path draft = data_dir / "restoring";
  const std::filesystem::path token = data_dir / server::kAdminTokenFile;
  std::error_code ignored;
  std::filesystem::remove_all(draft, ignored);
  const absl::Cleanup remove_draft = [&] { std::filesystem::remove_all(draft, ignored); };
  RETURN_IF_ERROR(MakePrivateFolder(draft));
  // It stays the administrator's token if the backup knows it.
  std::filesystem::copy(token, draft, ignored);
  ASSIGN_OR_RETURN(std::string content, RestoreAndRead(file, draft));
  RETURN_IF_ERROR(MoveToDatabase(draft, database).status());
  ASSIGN_OR_RETURN(const std::string secret, ReadSmallFile(draft / server::kAdminTokenFile));
  RETURN_IF_ERROR(WritePrivateFile(token, secret + "\n"));
  RETURN_IF_ERROR(MakePrivateFolder(data_dir / server::kDerivedFolder));
  return content;
}

absl::Status RestoreFromBackup(const clients::Invocation& invocation) {
  const clients::Arguments& arguments = invocation.arguments;
  const std::filesystem::path file = arguments.Text("FILE");
  const std::filesystem::path data_dir = arguments.Text("--data-dir");
  ASSIGN_OR_RETURN(const std::string content,
                   arguments.Has("--database")
                       ? RestoreToDatabase(file, data_dir, arguments.Text("--database"))
                       : RestoreAndRead(file, data_dir));
  fmt::print("Restored {}. The administrator's token is in {}.\n", content,
             (data_dir / server::kAdminTokenFile).string());
  return absl::OkStatus();
}

}  // namespace

std::vector<clients::Command> BackupCommands() {
  using clients::Needs;
  const clients::Option file = {"FILE", "The backup, or - for a pipe"};
  return {{"backup make",
           "Back up a running service to a new file, or to standard output",
           Needs::kServer,
           {file},
           MakeBackup},
          {"backup verify",
           "Restore a backup to a temporary folder, and read it all",
           Needs::kNothing,
           {file},
           VerifyBackup},
          {"backup restore",
           "Make a data folder from a backup, or fill an unused database",
           Needs::kNothing,
           {file,
            {.name = "--data-dir", .help = "A folder without a store", .required = true},
            DatabaseOption()},
           RestoreFromBackup}};
}

}  // namespace hearth
