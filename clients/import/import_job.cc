#include "clients/import/import_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <random>

#include "absl/time/clock.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/import/clashes.h"
#include "clients/import/formats.h"
#include "clients/import/home_file.h"
#include "clients/import/home_plan.h"
#include "clients/import/report.h"
#include "clients/import/sender.h"
#include "home/devices/witnesses.h"

namespace hearth::clients {
namespace {

constexpr int kFirstEventsShown = 10;
// Real logs have a few garbled rows. More than one in ten means that the file is being misread.
constexpr int64_t kEventsPerUnreadableRow = 9;
// With one event for each of so many residents, the column must be the events' own id.
constexpr int kImplausibleResidents = 20;
// Bounds memory: ten years of daily files for 25 homes.
constexpr size_t kMaxFiles = 100'000;
constexpr size_t kMaxChannelsOfImport = 1'000'000;

absl::StatusOr<ReadOptions> ReadOptionsOf(const Arguments& arguments) {
  const std::map<std::string, DateOrder> orders = {{"", DateOrder::kAny},
                                                   {"dmy", DateOrder::kDayFirst},
                                                   {"mdy", DateOrder::kMonthFirst},
                                                   {"ymd", DateOrder::kYearFirst}};
  const auto order = orders.find(FoldName(arguments.Text("--date-order")));
  if (order == orders.end()) return absl::InvalidArgumentError("--date-order is dmy, mdy or ymd");
  const std::string into = arguments.Text("--into");
  if (!into.empty() && !arguments.Text("--as-resident").empty()) {
    return absl::InvalidArgumentError("give --into or --as-resident, not both");
  }
  ReadOptions options = {
      .resident = into.empty() ? TidyName(arguments.Text("--as-resident")) : into,
      .date_order = order->second};
  if (const std::string why = ResidentIdProblem(options.resident);
      !options.resident.empty() && !why.empty()) {
    return absl::InvalidArgumentError((into.empty() ? "--as-resident: " : "--into: ") + why);
  }
  ASSIGN_OR_RETURN(options.columns, ParseNamedColumns(arguments.Text("--columns")));
  return options;
}

// Says where files of the same name, in different folders, became one resident.
void NoteSharedNames(std::span<const FileRows> files, v1::ImportReport& report) {
  std::map<std::string, std::filesystem::path> first;
  for (const FileRows& file : files) {
    if (!file.resident_from_name) continue;
    const std::filesystem::path path = file.report.name();
    const auto& [id, other] = *first.emplace(ResidentOfFileName(path), path).first;
    if (other.parent_path() == path.parent_path()) continue;
    report.add_notes(fmt::format("{} and {} were both read as resident {}.", other.string(),
                                 path.string(), Excerpt(id)));
  }
}

// An activation is a sensor's that shows the resident. An alarm, or a hub's plug, only has events.
void KeepOnlyActivationsOfPeople(std::span<PlannedSensor> sensors) {
  v1::Resident resident;
  for (const PlannedSensor& planned : sensors) *resident.add_sensors() = planned.sensor;
  const std::vector<Witness> witnesses = WitnessesOf(resident);
  for (size_t i = 0; i < sensors.size(); ++i) {
    const v1::Sensor& sensor = sensors[i].sensor;
    const bool is_plug =
        sensor.kind() == v1::SENSOR_KIND_APPLIANCE && sensor.kind_origin() == v1::ORIGIN_HUB;
    if (witnesses[i].shows == Shows::kNothing || is_plug) sensors[i].activations = 0;
  }
}

v1::ImportLabel LabelOf(std::span<const Input> inputs) {
  constexpr size_t kLongestName = 150;
  std::random_device random;
  v1::ImportLabel label;
  label.set_id(fmt::format("{:08x}", random()));
  const std::string name = TidyName(std::filesystem::path(inputs[0].name).filename().string());
  label.set_name(name.size() > kLongestName ? Excerpt(name) : name);
  if (inputs.size() > 1) *label.mutable_name() += fmt::format(" and {} more", inputs.size() - 1);
  return label;
}

absl::Status NoteClashes(const Client& client, const ClashFinder& finder,
                         v1::ImportedResident& resident, v1::ImportReport& report) {
  ASSIGN_OR_RETURN(const absl::TimeZone zone, LoadZone(resident.timezone()));
  ASSIGN_OR_RETURN(const std::vector<absl::CivilDay> dates,
                   finder.Find(client, resident.id(), zone));
  if (dates.empty()) return absl::OkStatus();
  for (const absl::CivilDay date : dates) resident.add_clashing_dates(FormatDate(date));
  report.add_notes(fmt::format(
      "Warning: {} already has other events for the same hours on {}, from {} to {}. The file may "
      "be another home's, or its time zone may differ from an earlier import's. If so, undo the "
      "wrong import.",
      SayResident(resident), Counted(std::ssize(dates), "day"), FormatDate(dates.front()),
      FormatDate(dates.back())));
  // Only the first few notes are printed.
  std::rotate(report.mutable_notes()->begin(), report.mutable_notes()->end() - 1,
              report.mutable_notes()->end());
  return absl::OkStatus();
}

}  // namespace

std::vector<Input> InputsAt(std::span<const std::string> paths) {
  std::vector<Input> inputs;
  for (const std::string& path : paths) inputs.push_back({.name = path});
  return inputs;
}

absl::StatusOr<ImportJob> ImportJob::Read(std::span<const Input> inputs, const Arguments& arguments,
                                          const Client* client, Destination destination) {
  ASSIGN_OR_RETURN(ReadOptions options, ReadOptionsOf(arguments));
  PlanOptions plan_options = {
      .client = client, .timezone = arguments.Text("--timezone"), .into = arguments.Text("--into")};
  if (!plan_options.timezone.empty()) RETURN_IF_ERROR(LoadZone(plan_options.timezone).status());
  if (arguments.Has("--home")) {
    ASSIGN_OR_RETURN(plan_options.home, ReadHomeFile({.name = arguments.Text("--home")}));
    if (!options.resident.empty()) plan_options.home->set_id(options.resident);
    options.resident = plan_options.home->id();
  }
  if (inputs.empty() && (!plan_options.home || options.resident.empty())) {
    return absl::InvalidArgumentError(
        "name a FILE, or - for standard input, or only a --home file that has a resident's id");
  }
  ImportJob job;
  RETURN_IF_ERROR(job.ReadInputs(inputs, arguments, options));
  ASSIGN_OR_RETURN(job.plan_, MakePlan(job.files_, plan_options));
  RETURN_IF_ERROR(job.Survey(destination == kLasting ? client : nullptr));
  if (destination == kLasting && !inputs.empty()) job.label_ = LabelOf(inputs);
  job.report_.set_dry_run(true);
  job.report_.set_refusal(job.Refusal(arguments, destination));
  return job;
}

absl::Status ImportJob::ReadInputs(std::span<const Input> inputs, const Arguments& arguments,
                                   const ReadOptions& options) {
  ProgressBar bar("Reading");
  size_t channels = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    Input input = inputs[i];
    if (!arguments.Text("--encoding").empty()) input.encoding = arguments.Text("--encoding");
    input.progress = [&](double share) {
      bar.Set((static_cast<double>(i) + share) / static_cast<double>(inputs.size()));
    };
    const size_t files_before = files_.size();
    absl::Status unknown;
    RETURN_IF_ERROR(ForEachText(input, [&](Lines& lines) {
      absl::StatusOr<FileRows> file = ReadRows(lines, options, spool_);
      if (file.ok()) {
        channels += files_.emplace_back(*std::move(file)).channels.size();
      } else if (lines.in_archive() && absl::IsNotFound(file.status())) {
        // Archives hold other things beside events, such as a README.
        unknown = file.status();
        report_.add_notes(
            fmt::format("Left out {}: it is in no known format.", TidyName(lines.name())));
      } else {
        return absl::InvalidArgumentError(file.status().message());
      }
      if (files_.size() + report_.notes_size() <= kMaxFiles && channels <= kMaxChannelsOfImport)
        return absl::OkStatus();
      return absl::InvalidArgumentError(
          fmt::format("more than {} files or {} sensors at once; import them in parts", kMaxFiles,
                      kMaxChannelsOfImport));
    }));
    if (files_.size() == files_before) return absl::InvalidArgumentError(unknown.message());
  }
  return absl::OkStatus();
}

absl::Status ImportJob::Survey(const Client* client) {
  std::vector<ClashFinder> clashes(plan_.residents.size());
  std::vector<std::pair<int64_t, int64_t>> spans(plan_.residents.size(), {INT64_MAX, INT64_MIN});
  for (size_t i = 0; i < files_.size(); ++i) {
    v1::ImportedFile& file = *report_.add_files() = files_[i].report;
    for (const std::string& note : files_[i].notes) report_.add_notes(note);
    const auto count = [&](std::span<const PlacedEvent> events) {
      file.set_events(file.events() + std::ssize(events));
      for (const PlacedEvent& event : events) {
        PlannedResident& resident = plan_.residents[event.resident];
        resident.report.set_events(resident.report.events() + 1);
        auto& [first, last] = spans[event.resident];
        first = std::min(first, event.unix_millis);
        last = std::max(last, event.unix_millis);
        if (client != nullptr && !resident.report.is_new())
          clashes[event.resident].Add(event.unix_millis);
        if (event.sensor != Route::kHub) {
          PlannedSensor& sensor = resident.sensors[event.sensor];
          ++sensor.events;
          const auto start =
              sensor.sensor.inverted() ? v1::EVENT_VALUE_INACTIVE : v1::EVENT_VALUE_ACTIVE;
          sensor.activations += event.value == start ? 1 : 0;
        }
        if (report_.first_events_size() < kFirstEventsShown) {
          v1::Event& shown = *report_.add_first_events();
          FillEvent(event, plan_, shown);
          shown.set_resident(resident.report.id());
        }
      }
      return absl::OkStatus();
    };
    RETURN_IF_ERROR(PlaceEvents(files_[i], plan_.routes[i], spool_, now_, file, count));
    std::ranges::sort(file.mutable_unreadable()->begin(), file.mutable_unreadable()->end(), {},
                      &v1::UnreadableRow::line);
  }
  for (size_t i = 0; i < plan_.residents.size(); ++i) {
    PlannedResident& planned = plan_.residents[i];
    KeepOnlyActivationsOfPeople(planned.sensors);
    if (planned.report.events() == 0 && !planned.in_home_file) continue;
    v1::ImportedResident& resident = *report_.add_residents() = planned.report;
    if (resident.events() > 0) {
      *resident.mutable_first_event_time() = ToProto(absl::FromUnixMillis(spans[i].first));
      *resident.mutable_last_event_time() = ToProto(absl::FromUnixMillis(spans[i].second));
    }
    if (client != nullptr) RETURN_IF_ERROR(NoteClashes(*client, clashes[i], resident, report_));
    std::map<std::string_view, const PlannedSensor*> by_name;
    for (const PlannedSensor& sensor : planned.sensors) {
      if (sensor.events > 0 || sensor.in_home_file) by_name[sensor.sensor.name()] = &sensor;
    }
    for (const auto& [name, sensor] : by_name) {
      v1::ImportedSensor& entry = *resident.add_sensors();
      *entry.mutable_sensor() = sensor->sensor;
      entry.set_activations(sensor->activations);
      resident.set_activations(resident.activations() + sensor->activations);
    }
  }
  for (const std::string& note : plan_.notes) report_.add_notes(note);
  NoteSharedNames(files_, report_);
  return absl::OkStatus();
}

std::string ImportJob::Refusal(const Arguments& arguments, Destination destination) const {
  int64_t events = 0;
  for (const v1::ImportedFile& file : report_.files()) {
    events += file.events();
    int64_t understood = file.events();
    for (const v1::SkippedRows& rows : file.skipped()) understood += rows.count();
    if (file.unreadable_count() * kEventsPerUnreadableRow > understood &&
        !arguments.Has("--skip-unreadable")) {
      return fmt::format(
          "{}: line {}: {}. With {}, the file may be misread; correct it, or give "
          "--skip-unreadable to read the rest",
          file.name(), file.unreadable(0).line(), file.unreadable(0).reason(),
          Counted(file.unreadable_count(), "unreadable row"));
    }
  }
  if (events == 0 && !files_.empty()) {
    return files_.size() == 1 ? report_.files(0).name() + " holds no events"
                              : "the files hold no events";
  }
  if (events > kImplausibleResidents && events == report_.residents_size() &&
      !arguments.Has("--columns")) {
    return "every row names another resident; name the residents' column with --columns "
           "resident=NAME, or none with --columns resident=";
  }
  if (const std::string id = TidyName(arguments.Text("--as-resident"));
      !id.empty() && std::ranges::none_of(report_.residents(), [&](const auto& resident) {
        return FoldName(resident.id()) == FoldName(id);
      })) {
    return fmt::format(
        "the file names its own residents, and {} is not one; to put all of it under "
        "that id, add --columns resident=",
        Excerpt(id));
  }
  if (destination == kTemporary) return "";
  for (const FileRows& file : files_) {
    if (file.resident_from_name && file.report.name() == "standard input") {
      return "standard input names no resident; give the id with --as-resident or --home";
    }
  }
  for (const v1::ImportedResident& resident : report_.residents()) {
    if (resident.timezone_source() != v1::TIMEZONE_SOURCE_ASSUMED) continue;
    return fmt::format(
        "the time zone of new resident {} is not known; give it, as in --timezone Europe/London",
        Excerpt(resident.id()));
  }
  return "";
}

absl::Status ImportJob::Store(const Client& client) {
  if (!report_.refusal().empty())
    return absl::InvalidArgumentError(report_.refusal() + ". Nothing was stored");
  RETURN_IF_ERROR(ApplyPlan(plan_, client));
  for (const v1::ImportedResident& found : report_.residents()) {
    const absl::Time from = found.events() > 0 ? FromProto(found.first_event_time()) : absl::Now();
    if (plan_.home.id().empty() || plan_.home.id() == found.id()) {
      RETURN_IF_ERROR(ApplyHomePlan(client, found.id(), plan_.home, from));
    }
  }
  ProgressBar bar("Storing");
  EventSender sender(client, plan_, label_);
  const auto send = [&](std::span<const PlacedEvent> events) {
    bar.Set(static_cast<double>(sender.stored() + sender.repeated()) /
            std::max(static_cast<double>(spool_.size()), 1.0));
    return sender.Add(events);
  };
  absl::Status status;
  for (size_t i = 0; i < files_.size() && status.ok(); ++i) {
    v1::ImportedFile counted_already;
    status = PlaceEvents(files_[i], plan_.routes[i], spool_, now_, counted_already, send);
  }
  if (status.ok()) status = sender.Finish();
  if (!status.ok()) {
    return {status.code(), fmt::format("{}. The import stopped partway; it is safe to run again, "
                                       "since nothing is stored twice",
                                       std::string(status.message()))};
  }
  report_.set_dry_run(false);
  if (label_) report_.set_import_id(label_->id());
  report_.set_stored(sender.stored());
  report_.set_repeated(sender.repeated());
  return absl::OkStatus();
}

}  // namespace hearth::clients
