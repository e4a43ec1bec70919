// Every reader of event files, from bytes to the report of a dry run.
#include <cstdint>

#include "base/times.h"
#include "clients/import/import_job.h"
#include "clients/import/stamp.h"
#include "tests/fuzz/require.h"

namespace hearth::clients {
namespace {

void FuzzFile(std::string_view bytes) {
  Arguments arguments;
  arguments.values["--timezone"] = {"Europe/London"};
  // The size picks the option, so that an input stays a file that `hearth import` can be given.
  constexpr const char* kOrders[] = {"", "", "", "dmy", "mdy", "ymd"};
  arguments.values["--date-order"] = {kOrders[bytes.size() % std::size(kOrders)]};
  const Input input = {.name = "ann.csv", .bytes = bytes, .max_bytes = 1 << 20};
  const auto job = ImportJob::Read({&input, 1}, arguments, nullptr, ImportJob::kLasting);
  if (!job.ok()) return Require(!job.status().message().empty(), "an error names its cause");

  const v1::ImportReport& report = job->report();
  Require(v1::ImportReport().ParseFromString(report.SerializeAsString()), "the report is UTF-8");
  int64_t events = 0;
  for (const v1::ImportedFile& file : report.files()) events += file.events();
  for (const v1::ImportedResident& resident : report.residents()) {
    events -= resident.events();
    Require(ResidentIdProblem(resident.id()).empty(), "the server would take the id");
    Require(resident.first_event_time().seconds() >= int64_t{kEarliestDay} * 86'400 &&
                FromProto(resident.last_event_time()) < absl::Now() + absl::Hours(1),
            "the server would take the times");
    for (const v1::ImportedSensor& entry : resident.sensors()) {
      const v1::Sensor& sensor = entry.sensor();
      Require(!sensor.name().empty() && NameProblem(sensor.name()).empty() &&
                  NameProblem(sensor.room()).empty(),
              "the server would take the names");
    }
  }
  Require(events == 0, "every event belongs to a resident");
}

}  // namespace
}  // namespace hearth::clients

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hearth::clients::FuzzFile({reinterpret_cast<const char*>(data), size});
  return 0;
}
