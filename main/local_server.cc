#include "main/local_server.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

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
    return server_->Run(
        {replay.until, replay.detectors_off, replay.progress, replay.safety_models, replay.answers},
        clock_);
  }

 private:
  TemporaryFolder folder_;
  SimulatedClock clock_;
  std::unique_ptr<server::Server> server_;
};

// The whole life of a child. What stops its parent, by signal, group or name, must not stop it.
[[noreturn]] void RemoveWhenClosed(int pipe, const std::string& folder) {
  for (const int signal : {SIGHUP, SIGINT, SIGTERM}) std::signal(signal, SIG_IGN);
  setsid();
  prctl(PR_SET_NAME, "remove-folder");
  dup2(pipe, STDIN_FILENO);
  close_range(STDERR_FILENO + 1, ~0U, 0);
  for (char byte = 0; read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;) {
  }
  std::error_code error;
  std::filesystem::remove_all(folder, error);
  _exit(0);
}

}  // namespace

absl::StatusOr<TemporaryFolder> TemporaryFolder::Make() {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "hearth-XXXXXX";
  if (error || mkdtemp(path.data()) == nullptr) {
    return absl::ErrnoToStatus(error ? error.value() : errno, "cannot make a temporary folder");
  }
  // It will hold people's movements, so even a killed process must not leave it behind.
  int ends[2] = {-1, -1};
  const pid_t remover = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (remover == 0) {
    close(ends[1]);
    RemoveWhenClosed(ends[0], path);
  }
  const int failure = errno;
  close(ends[0]);
  if (remover > 0) return TemporaryFolder(path, remover, ends[1]);
  close(ends[1]);
  rmdir(path.c_str());
  return absl::ErrnoToStatus(failure, "cannot start a process");
}

TemporaryFolder::~TemporaryFolder() {
  if (remover_ == 0) return;
  close(pipe_);
  waitpid(remover_, nullptr, 0);
}

absl::StatusOr<std::unique_ptr<clients::LocalService>> StartLocalServer() {
  ASSIGN_OR_RETURN(TemporaryFolder folder, TemporaryFolder::Make());
  auto local = std::make_unique<LocalServer>(std::move(folder));
  RETURN_IF_ERROR(local->Open());
  return local;
}

}  // namespace hearth
