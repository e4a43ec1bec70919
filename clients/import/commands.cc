#include "clients/import/commands.h"

#include <fmt/format.h>

#include "clients/cli/output.h"
#include "clients/import/export.h"
#include "clients/import/home_file.h"
#include "clients/import/import.h"
#include "clients/import/import_job.h"
#include "clients/import/report.h"

namespace hearth::clients {
namespace {

// A script must be able to tell that rows were left behind, unless it has said that it knows.
absl::Status CheckAllRowsRead(const v1::ImportReport& report, const Arguments& arguments) {
  int64_t unreadable = 0;
  for (const v1::ImportedFile& file : report.files()) unreadable += file.unreadable_count();
  if (unreadable == 0 || arguments.Has("--skip-unreadable")) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("{} could not be read{}; correct the file and import it again, or accept that "
                  "with --skip-unreadable",
                  Counted(unreadable, "row"), report.dry_run() ? "" : ", and the rest was stored"));
}

absl::Status RunDryImport(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  // With a token, the server is asked for its residents' zones and rooms. Without, it is not
  // needed.
  const absl::StatusOr<Client> client = Connect(arguments);
  ASSIGN_OR_RETURN(const ImportJob job,
                   ImportJob::Read(InputsAt(arguments.List("FILE")), arguments,
                                   client.ok() ? &*client : nullptr, ImportJob::kLasting));
  const v1::ImportReport& report = job.report();
  if (!PrintedAsJson(invocation, report)) {
    PrintDryRun(report);
    if (!report.refusal().empty())
      fmt::print("The import would stop: {}.\n", Printable(report.refusal()));
    fmt::print("This was a dry run: nothing was stored.\n");
  }
  return CheckAllRowsRead(report, arguments);
}

absl::Status RunImport(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.Has("--dry-run")) return RunDryImport(invocation);
  ASSIGN_OR_RETURN(const Client client, Connect(arguments));
  ASSIGN_OR_RETURN(ImportJob job, ImportJob::Read(InputsAt(arguments.List("FILE")), arguments,
                                                  &client, ImportJob::kLasting));
  const v1::ImportReport& report = job.report();
  PrintReading(report, stderr);
  RETURN_IF_ERROR(job.Store(client));
  if (!PrintedAsJson(invocation, report)) PrintStored(report);
  return CheckAllRowsRead(report, arguments);
}

absl::Status RunExport(const Invocation& invocation) {
  return ExportEvents(*invocation.client, invocation.arguments.Text("RESIDENT"),
                      invocation.arguments.Has("--json"), stdout);
}

absl::Status DraftHome(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const ImportJob job,
                   ImportJob::Read(InputsAt(invocation.arguments.List("FILE")),
                                   invocation.arguments, nullptr, ImportJob::kTemporary));
  const v1::ImportReport& report = job.report();
  if (!report.refusal().empty()) return absl::InvalidArgumentError(report.refusal());
  if (report.residents_size() != 1) {
    return absl::InvalidArgumentError(
        fmt::format("a home file describes one resident, and these files hold {}; import them, "
                    "then use `hearth home show RESIDENT`",
                    report.residents_size()));
  }
  const v1::ImportedResident& found = report.residents(0);
  v1::Resident home;
  home.set_id(found.id());
  if (found.timezone_source() != v1::TIMEZONE_SOURCE_ASSUMED) home.set_timezone(found.timezone());
  for (const v1::ImportedSensor& entry : found.sensors()) *home.add_sensors() = entry.sensor();
  fmt::print("{}", FormatHomeFile(home));
  return absl::OkStatus();
}

absl::Status ShowHome(const Invocation& invocation) {
  v1::GetResidentRequest request;
  request.set_resident(invocation.arguments.Text("RESIDENT"));
  ASSIGN_OR_RETURN(const auto resident, invocation.client->Call<v1::Resident>(request));
  if (!PrintedAsJson(invocation, resident)) fmt::print("{}", FormatHomeFile(resident));
  return absl::OkStatus();
}

std::vector<Option> AfterFiles(bool optional, std::initializer_list<std::vector<Option>> lists) {
  std::vector<Option> options = {{.name = "FILE",
                                  .help = "Files of events, compressed or not; - is standard input",
                                  .kind = Option::kList,
                                  .optional = optional}};
  for (const std::vector<Option>& list : lists)
    options.insert(options.end(), list.begin(), list.end());
  return options;
}

}  // namespace

std::vector<Command> FileCommands() {
  const std::vector<Option> import_options = {
      {"--into", "The stored resident whose file it is, whatever id the file gives them"},
      {"--dry-run", "Show how the files would be read, and store nothing; needs no server",
       Option::kFlag},
      {"--json", "Print the report as JSON", Option::kFlag}};
  const Option resident = {"RESIDENT", "The resident's id"};
  return {
      {.name = "import",
       .help = "Store the events in files, or only the rooms in a --home file",
       .needs = Needs::kNothing,
       .options = AfterFiles(/*optional=*/true, {FileOptions(), import_options, ServerOptions()}),
       .run = RunImport},
      {.name = "export",
       .help = "Print a resident's events as CSV",
       .options = {resident},
       .run = RunExport},
      {.name = "home draft",
       .help = "Print a --home file to fill in, with the sensors that files name",
       .needs = Needs::kNothing,
       .options = AfterFiles(/*optional=*/false, {FileOptions()}),
       .run = DraftHome},
      {.name = "home show",
       .help = "Print a stored resident's --home file",
       .options = {resident},
       .run = ShowHome},
  };
}

}  // namespace hearth::clients
