#include "clients/bridge/spool.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <vector>

#include "absl/strings/match.h"
#include "absl/time/clock.h"
#include "base/json.h"
#include "base/private_file.h"
#include "base/times.h"
#include "clients/bridge/hub.h"

namespace hearth::clients {
namespace {

namespace fs = std::filesystem;

constexpr int kForwardedAtOnce = 1000;
// It sorts before any number.
constexpr std::string_view kUrgentPrefix = "0-";

bool IsUrgentFile(const fs::path& file) {
  return file.filename().native().starts_with(kUrgentPrefix);
}

absl::Status FileError(std::string_view verb, const fs::path& path, int error = errno) {
  return absl::ErrnoToStatus(error, fmt::format("cannot {} {}", verb, path.string()));
}

struct HeldBatch {
  std::vector<fs::path> files;
  v1::IngestEventsRequest request;
};

absl::Status ReadHeld(const fs::path& file, const fs::path& refused_folder, HeldBatch& batch) {
  std::ifstream bytes(file, std::ios::binary);
  if (!bytes) return FileError("read", file);
  if (v1::IngestEventsRequest held; held.ParseFromIstream(&bytes)) {
    // Each file describes its own sensors, and the latest word on each is enough.
    std::set<std::string> described;
    for (const v1::DescribedSensor& sensor : held.sensors()) described.insert(sensor.name());
    auto& sensors = *batch.request.mutable_sensors();
    const auto is_outdated = [&](const auto& sensor) { return described.contains(sensor.name()); };
    sensors.erase(std::remove_if(sensors.begin(), sensors.end(), is_outdated), sensors.end());
    batch.request.MergeFrom(held);
    batch.files.push_back(file);
    return absl::OkStatus();
  }
  const fs::path kept = refused_folder / file.filename();
  if (std::rename(file.c_str(), kept.c_str()) != 0) return FileError("write", kept);
  Say("A file of events is damaged, and is kept as " + kept.string());
  return absl::OkStatus();
}

// The server takes all of a batch or none, so a refused batch is halved until the fault is found.
// Any other error (no server, a revoked token, clocks that disagree) is no fault of the event's.
absl::StatusOr<int> SendOrSetAside(const Client& client, const Clock& clock,
                                   v1::IngestEventsRequest request,
                                   v1::IngestEventsRequest& refused) {
  const int count = request.events_size();
  const int described = request.sensors_size();
  if (count + described == 0) return 0;
  v1::IngestEventsResponse response;
  absl::Status sent =
      client.Call(request, response, [&] { *request.mutable_send_time() = ToProto(clock.Now()); });
  if (sent.ok()) return count;
  if (!absl::IsInvalidArgument(sent)) return sent;
  if (count + described == 1) {
    refused.mutable_events()->MergeFrom(request.events());
    Say(count == 1 ? fmt::format("Kept in refused/, {}: {}", ToJson(request.events(0)),
                                 std::string(sent.message()))
                   : fmt::format("The server refused the description of {}: {}",
                                 request.sensors(0).name(), std::string(sent.message())));
    return 0;
  }
  // Descriptions go before events, and apart, so that a refused one holds none back.
  std::array<v1::IngestEventsRequest, 2> halves = {request, request};
  const int first_described = count > 0 ? described : described / 2;
  const int first_events = described > 0 ? 0 : count / 2;
  halves[0].mutable_sensors()->DeleteSubrange(first_described, described - first_described);
  halves[0].mutable_events()->DeleteSubrange(first_events, count - first_events);
  halves[1].mutable_sensors()->DeleteSubrange(0, first_described);
  halves[1].mutable_events()->DeleteSubrange(0, first_events);
  int taken = 0;
  for (v1::IngestEventsRequest& half : halves) {
    ASSIGN_OR_RETURN(const int more, SendOrSetAside(client, clock, std::move(half), refused));
    taken += more;
  }
  return taken;
}

// What was sensed without consent must not be kept, and sent on the day that consent returns.
bool LacksConsent(const absl::Status& status) {
  return absl::IsFailedPrecondition(status) && absl::StrContains(status.message(), "consent");
}

absl::StatusOr<int> ForwardBatch(const Client& client, const Clock& clock, const HeldBatch& batch,
                                 const fs::path& refused_folder) {
  v1::IngestEventsRequest refused;
  absl::StatusOr<int> taken = SendOrSetAside(client, clock, batch.request, refused);
  if (!taken.ok() && !LacksConsent(taken.status())) return taken;
  if (!refused.events().empty()) {
    RETURN_IF_ERROR(WritePrivateFile(refused_folder / batch.files.front().filename(),
                                     refused.SerializeAsString()));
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

absl::Status Spool::Hold(const v1::IngestEventsRequest& batch, bool urgent) {
  last_number_ = std::max(last_number_ + 1, absl::ToUnixNanos(absl::Now()));
  const std::string name = fmt::format("{}{:020}.pb", urgent ? kUrgentPrefix : "", last_number_);
  RETURN_IF_ERROR(WritePrivateFile(folder_ / "held" / name, batch.SerializeAsString()));
  if (urgent) urgent_came_.Ring();
  return absl::OkStatus();
}

void Spool::AwaitUrgent(absl::Duration wait) { holds_urgent_ |= urgent_came_.Hear(wait); }

absl::StatusOr<std::vector<fs::path>> Spool::ListHeld() const {
  std::error_code error;
  std::vector<fs::path> files;
  for (fs::directory_iterator file(folder_ / "held", error), end; file != end;
       file.increment(error)) {
    if (file->path().extension() == ".pb") files.push_back(file->path());
  }
  if (error) return FileError("read", folder_ / "held", error.value());
  std::ranges::sort(files, {}, &fs::path::native);
  return files;
}

absl::StatusOr<int> Spool::Forward(const Client& client, const std::string& resident,
                                   const Clock& clock) {
  std::vector<fs::path> files;
  auto file = files.end();
  int taken = 0;
  absl::Status consent;
  for (bool is_first = true;; is_first = false) {
    // An alarm that comes meanwhile overtakes the rest of a backlog.
    if (urgent_came_.Hear() || is_first) {
      ASSIGN_OR_RETURN(files, ListHeld());
      file = files.begin();
    }
    holds_urgent_ = file != files.end() && IsUrgentFile(*file);
    if (file == files.end()) break;
    HeldBatch batch;
    for (; file != files.end() && IsUrgentFile(*file) == holds_urgent_ &&
           batch.request.events_size() < kForwardedAtOnce;
         ++file) {
      RETURN_IF_ERROR(ReadHeld(*file, folder_ / "refused", batch));
    }
    batch.request.set_resident(resident);
    const absl::StatusOr<int> more = ForwardBatch(client, clock, batch, folder_ / "refused");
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
