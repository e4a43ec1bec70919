// The loads that store.py, fleet.py, figures.py and fail_over.py put on a service.
#include <fmt/core.h>

#include "absl/synchronization/mutex.h"
#include "base/private_file.h"
#include "base/times.h"
#include "clients/cli/client.h"
#include "hearth/v1/resident.pb.h"
#include "tests/bench/service/figures.h"
#include "tests/bench/service/fleet.h"
#include "tests/bench/service/writers.h"
#include "tests/value_of.h"

namespace hearth::bench {
namespace {

// Each client is a home whose days fill as usual, with 500 events each. Prints events a second.
absl::Status WriteSingly(Writers writers, absl::Duration length) {
  const clients::Client client(writers.address, writers.token);
  for (int i = 0; i < writers.count; ++i) {
    v1::CreateResidentRequest request;
    request.mutable_resident()->set_id(std::to_string(i));
    request.mutable_resident()->set_timezone("UTC");
    request.mutable_resident()->add_sensors()->set_name("Kitchen");
    RETURN_IF_ERROR(client.Call<v1::Resident>(request).status());
  }
  std::vector<absl::Time> times(writers.count, absl::Now() - absl::Hours(24 * 365));
  std::optional<absl::Time> start;
  writers.fill = [&](int writer, v1::IngestEventsRequest& request) {
    if (!start) start = absl::Now();
    request.set_resident(std::to_string(writer));
    v1::Event& event = *request.add_events();
    event.set_sensor("Kitchen");
    *event.mutable_time() = ToProto(times[writer] += absl::Milliseconds(172'801));
  };
  writers.is_done = [&] { return absl::Now() > *start + length; };
  const size_t events = RunWriters(writers).size();
  fmt::print("{}\n",
             static_cast<double>(events) / absl::ToDoubleSeconds(absl::Now() - ValueOf(start)));
  return absl::OkStatus();
}

absl::Status Run(const std::vector<std::string>& words) {
  const std::string& mode = words.at(1);
  if (mode == "load") return LoadFleet(words.at(2), std::stoi(words.at(3)));
  if (mode == "figures") return TimeFigures(words.at(2), std::stoi(words.at(3)));
  if (mode == "last-day") return AddLastDay(words.at(2), std::stoi(words.at(3)));
  if (mode == "settle") return Settle(words.at(2));
  if (mode == "copy") return CopyHomes(words.at(2), std::stoi(words.at(3)), std::stoi(words.at(4)));
  if (mode == "serve") return ServeFleet(words.at(2), std::stoi(words.at(3)), words.at(4));
  ASSIGN_OR_RETURN(const std::string token, ReadSmallFile(words.at(3)));
  if (mode == "fill") {
    return FillFleet(words.at(2), token, std::stoi(words.at(4)), std::stoi(words.at(5)));
  }
  if (mode == "feed") {
    return FeedFleet(words.at(2), token, std::stoi(words.at(4)), std::stoll(words.at(5)),
                     std::stod(words.at(6)));
  }
  return WriteSingly({words.at(2), token, std::stoi(words.at(4)), mode == "streams"},
                     absl::Seconds(std::stoi(words.at(5))));
}

}  // namespace
}  // namespace hearth::bench

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): it ends the benchmark.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);  // As `hearth` does.
  const absl::Status status = hearth::bench::Run({argv, argv + argc});
  if (!status.ok()) fmt::print(stderr, "{}\n", status.ToString());
  return status.ok() ? 0 : 1;
}
