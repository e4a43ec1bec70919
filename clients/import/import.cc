#include "clients/import/import.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/times.h"
#include "clients/import/import_job.h"
#include "clients/import/report.h"

namespace hearth::clients {

std::vector<Option> FileOptions() {
  return {
      {"--home", "A TOML file with the resident's id and zone, and each sensor's room"},
      {"--timezone", "The homes' IANA zone, such as Europe/London"},
      {"--as-resident", "The id for a file that names no resident (default: the file's name)"},
      {.name = "--date-order",
       .help = "The order of day, month and year, where the file cannot settle it",
       .choices = {"dmy", "mdy", "ymd"}},
      {"--columns", "Which column is which, as in time=When,location=Where"},
      {"--encoding", "The encoding of text without a byte-order mark (default: UTF-8)"},
      {"--skip-unreadable", "Accept a file however many of its rows are unreadable", Option::kFlag},
  };
}

absl::StatusOr<Imported> ImportFiles(const Client& client, std::span<const std::string> paths,
                                     const Arguments& arguments) {
  ASSIGN_OR_RETURN(ImportJob job,
                   ImportJob::Read(InputsAt(paths), arguments, &client, ImportJob::kTemporary));
  PrintReading(job.report(), stderr);
  RETURN_IF_ERROR(job.Store(client));
  if (job.report().repeated() > 0) {
    fmt::print(stderr, "Passed over {}: rows with the same time, sensor and value count once.\n",
               Counted(job.report().repeated(), "repeat"));
  }
  Imported imported;
  for (const v1::ImportedResident& resident : job.report().residents()) {
    if (resident.events() == 0) continue;
    imported.last_event =
        std::max(imported.last_event, std::optional(FromProto(resident.last_event_time())));
  }
  return imported;
}

absl::StatusOr<v1::ImportReport> ImportUpload(const Client& client, std::string_view name,
                                              std::string_view bytes, const Arguments& arguments) {
  if (arguments.Has("--home")) return absl::InvalidArgumentError("an upload takes no --home file");
  // About 25 million rows. The command line has no such limit.
  constexpr int64_t kMaxUnpacked = 1 << 30;
  const Input input = {
      .name = name.empty() ? "upload" : TidyName(name), .bytes = bytes, .max_bytes = kMaxUnpacked};
  ASSIGN_OR_RETURN(ImportJob job,
                   ImportJob::Read({&input, 1}, arguments, &client, ImportJob::kLasting));
  if (!arguments.Has("--dry-run")) RETURN_IF_ERROR(job.Store(client));
  return job.report();
}

}  // namespace hearth::clients
