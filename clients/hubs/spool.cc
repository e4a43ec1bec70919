#include "clients/hubs/spool.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <span>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "clients/hubs/hub.h"
#include "proto/json.h"
#include "proto/private_file.h"

namespace hearth::clients {
namespace {

namespace fs = std::filesystem;

constexpr size_t kForwardedAtOnce = 1000;

absl::Status FileError(std::string_view verb, const fs::path& path, int error = errno) {
  return absl::ErrnoToStatus(error, fmt::format("cannot {} {}", verb, path.string()));
}

// Some files, and the events in them as JSON.
struct HeldBatch {
  std::vector<fs::path> files;
  std::vector<std::string> lines;
};

absl::Status ReadHeld(const fs::path& file, HeldBatch& batch) {
  ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(file));
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    batch.lines.emplace_back(line);
  }
  batch.files.push_back(file);
  return absl::OkStatus();
}

absl::Status SendLines(const Client& client, const std::string& resident,
                       std::span<const std::string> lines) {
  v1::IngestEventsRequest batch;
  batch.set_resident(resident);
  for (const std::string& line : lines) RETURN_IF_ERROR(FromJson(line, *batch.add_events()));
  return client.Call<v1::IngestEventsResponse>(batch).status();
}

// The server takes all of a batch or none, so a refused batch is halved until the event is found.
// Any other error (no server, a revoked token, an unknown resident) is no fault of the event's.
absl::StatusOr<int> SendOrSetAside(const Client& client, const std::string& resident,
                                   std::span<const std::string> lines, std::string& refused) {
  const absl::Status sent = SendLines(client, resident, lines);
  if (sent.ok()) return lines.size();
  if (!absl::IsInvalidArgument(sent)) return sent;
  if (const size_t half = lines.size() / 2; half > 0) {
    ASSIGN_OR_RETURN(const int early, SendOrSetAside(client, resident, lines.first(half), refused));
    ASSIGN_OR_RETURN(const int late,
                     SendOrSetAside(client, resident, lines.subspan(half), refused));
    return early + late;
  }
  refused += lines.front() + "\n";
  Say("An event was refused, and is kept in refused/: " + std::string(sent.message()));
  return 0;
}

// What was sensed without consent must not be kept, and sent on the day that consent returns.
bool LacksConsent(const absl::Status& status) {
  return absl::IsFailedPrecondition(status) && absl::StrContains(status.message(), "consent");
}

absl::StatusOr<int> ForwardBatch(const Client& client, const std::string& resident,
                                 const HeldBatch& batch, const fs::path& refused_folder) {
  std::string refused;
  absl::StatusOr<int> taken =
      batch.lines.empty() ? 0 : SendOrSetAside(client, resident, batch.lines, refused);
  if (!taken.ok() && !LacksConsent(taken.status())) return taken;
  if (!refused.empty()) {
    RETURN_IF_ERROR(WritePrivateFile(refused_folder / batch.files.front().filename(), refused));
  }
  for (const fs::path& file : batch.files) {
    if (unlink(file.c_str()) != 0) return FileError("remove", file);
  }
  return taken;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Spool>> Spool::Open(const fs::path& folder) {
  for (const fs::path& part : {folder, folder / "held", folder / "refused"}) {
    RETURN_IF_ERROR(MakePrivateFolder(part));
  }
  std::unique_ptr<Spool> spool(
      new Spool(folder, open((folder / "held").c_str(), O_RDONLY | O_CLOEXEC)));
  if (spool->lock_ < 0) return FileError("read", folder);
  if (flock(spool->lock_, LOCK_EX | LOCK_NB) != 0) {
    return absl::FailedPreconditionError(folder.string() + " is in use by another bridge");
  }
  return spool;
}

Spool::~Spool() { close(lock_); }

absl::Status Spool::Hold(std::span<const v1::Event> events) {
  if (events.empty()) return absl::OkStatus();
  std::string lines;
  for (const v1::Event& event : events) lines += ToJson(event) + "\n";
  last_number_ = std::max(last_number_ + 1, absl::ToUnixNanos(absl::Now()));
  return WritePrivateFile(folder_ / "held" / fmt::format("{:020}.jsonl", last_number_), lines);
}

absl::StatusOr<int> Spool::Forward(const Client& client, const std::string& resident) {
  std::error_code error;
  std::vector<fs::path> files;
  for (fs::directory_iterator file(folder_ / "held", error), end; file != end;
       file.increment(error)) {
    if (file->path().extension() == ".jsonl") files.push_back(file->path());
  }
  if (error) return FileError("read", folder_ / "held", error.value());
  std::ranges::sort(files, {}, &fs::path::native);

  int taken = 0;
  absl::Status consent;
  for (auto file = files.begin(); file != files.end();) {
    HeldBatch batch;
    for (; file != files.end() && batch.lines.size() < kForwardedAtOnce; ++file) {
      RETURN_IF_ERROR(ReadHeld(*file, batch));
    }
    const absl::StatusOr<int> more = ForwardBatch(client, resident, batch, folder_ / "refused");
    if (!more.ok() && !LacksConsent(more.status())) return more.status();
    consent.Update(more.status());
    taken += more.value_or(0);
  }
  RETURN_IF_ERROR(consent);
  return taken;
}

std::set<std::string> Spool::LoadActive() const {
  std::set<std::string> sensors;
  std::ifstream file(folder_ / "active");
  for (std::string line; std::getline(file, line);) sensors.insert(line);
  return sensors;
}

absl::Status Spool::SaveActive(const std::set<std::string>& sensors) {
  std::string lines;
  for (const std::string& sensor : sensors) lines += sensor + "\n";
  return WritePrivateFile(folder_ / "active", lines);
}

}  // namespace hearth::clients
