#include "main/local_server.h"

#include <unistd.h>

#include "server/app/server.h"

namespace hearth {
namespace {

// Until the replay the clock shows the real time, against which imported times are checked.
class LocalServer : public clients::LocalService {
 public:
  explicit LocalServer(TemporaryFolder folder) : folder_(std::move(folder)), clock_(absl::Now()) {}

  absl::Status Open() {
    ASSIGN_OR_RETURN(server_,
                     server::Server::Open({.data_dir = folder_.path(), .temporary = true}, clock_));
    return absl::OkStatus();
  }

  clients::Client client() const override { return {server_->Channel(), server_->admin_token()}; }

  absl::Status Run(const Replay& replay) override {
    return server_->Run({replay.until, replay.detectors_off, replay.progress}, clock_);
  }

 private:
  TemporaryFolder folder_;
  SimulatedClock clock_;
  std::unique_ptr<server::Server> server_;
};

}  // namespace

absl::StatusOr<TemporaryFolder> TemporaryFolder::Make() {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "hearth-XXXXXX";
  if (error || mkdtemp(path.data()) == nullptr) {
    return absl::ErrnoToStatus(error ? error.value() : errno, "cannot make a temporary folder");
  }
  // It will hold people's movements, so even a killed process must not leave it behind: a child
  // waits for this pipe to close, and removes it.
  FILE* remover = popen(R"(trap '' HUP INT TERM; folder=$(cat); rm -rf -- "$folder")", "we");
  if (remover == nullptr) {
    absl::Status failure = absl::ErrnoToStatus(errno, "cannot start a shell");
    rmdir(path.c_str());
    return failure;
  }
  std::fputs(path.c_str(), remover);
  std::fflush(remover);
  return TemporaryFolder(path, remover);
}

absl::StatusOr<std::unique_ptr<clients::LocalService>> StartLocalServer() {
  ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Make());
  auto local = std::make_unique<LocalServer>(std::move(folder));
  RETURN_IF_ERROR(local->Open());
  return local;
}

}  // namespace hearth
