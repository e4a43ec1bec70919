#include "server/api/exports/export_service.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "hearth/v1/export.pb.h"
#include "server/api/exports/fhir_bundle.h"
#include "server/api/exports/tidy_csv.h"
#include "server/records/alert_filter.h"
#include "server/records/alert_scope.h"

namespace hearth::server {
namespace {

constexpr size_t kFilePartBytes = 64 << 10;

// One call. Nothing of the store stays open while it waits for the caller.
class FileExport {
 public:
  struct Sources {
    const Clock& clock;
    const Residents& residents;
    const Directory& directory;
    DaySummaries& summaries;
    const AlertBook& alerts;
  };

  FileExport(const Sources& from, const Caller& caller, Exchange& exchange)
      : from_(from), caller_(caller), exchange_(exchange), now_(from.clock.Now()) {}

  template <typename Request>
  absl::Status Run() {
    Request request;
    RETURN_IF_ERROR(exchange_.Read(request).status());
    RETURN_IF_ERROR(Write(request));
    return Flush();
  }

 private:
  absl::Status Write(const v1::ExportMeasuresRequest& request) {
    ASSIGN_OR_RETURN(const auto dates,
                     DateFilter::Between(request.start_date(), request.end_date()));
    ASSIGN_OR_RETURN(const std::string team, TeamIn(request));
    ASSIGN_OR_RETURN(const std::set<std::string> named, ResidentsIn(request));
    RETURN_IF_ERROR(Add(MeasuresHeading()));
    for (const HomePtr& home : from_.residents.ListFor(caller_)) {
      const v1::Resident& resident = home->resident;
      if (!team.empty() && resident.team() != team) continue;
      if (!named.empty() && !named.contains(resident.id())) continue;
      // A long export outlasts a resident's erasure, or their move to another team.
      absl::Status status = from_.residents.FindFor(caller_, resident.id()).status();
      if (absl::IsNotFound(status)) continue;
      const auto add = [&](const auto& day) {
        return Add(MeasuresRow(resident, day), resident.id());
      };
      if (status.ok()) status = VisitMeasuredDays(from_.summaries, home, dates, now_, add);
      // A file without their rows would pass for whole.
      if (absl::IsDataLoss(status)) {
        return absl::DataLossError(
            fmt::format("the records of \"{}\" are damaged; name the other residents, or have the "
                        "store salvaged",
                        resident.id()));
      }
      RETURN_IF_ERROR(status);
    }
    return absl::OkStatus();
  }

  absl::Status Write(const v1::ExportAlertsRequest& request) {
    v1::ListAlertsRequest list = OnDatesOf(request);
    ASSIGN_OR_RETURN(*list.mutable_team(), TeamIn(request));
    ASSIGN_OR_RETURN(const std::set<std::string> named, ResidentsIn(request));
    RETURN_IF_ERROR(Add(AlertsHeading()));
    return VisitAlerts(list, named, [&](const v1::Alert& alert) {
      const HomePtr home = from_.residents.FindListed(alert.resident());
      return Add(AlertRow(alert, home.get()), alert.resident());
    });
  }

  absl::Status Write(const v1::ExportFhirBundleRequest& request) {
    ASSIGN_OR_RETURN(const auto dates,
                     DateFilter::Between(request.start_date(), request.end_date()));
    ASSIGN_OR_RETURN(const HomePtr home, from_.residents.FindFor(caller_, request.resident()));
    const std::string& id = home->resident.id();
    const FhirBundle bundle(*home, now_);
    RETURN_IF_ERROR(Add(bundle.Start(), id));
    RETURN_IF_ERROR(VisitAlerts(OnDatesOf(request), {id},
                                [&](const auto& alert) { return Add(bundle.Flag(alert), id); }));
    RETURN_IF_ERROR(VisitMeasuredDays(from_.summaries, home, dates, now_, [&](const auto& day) {
      return Add(bundle.Observations(day), id);
    }));
    return Add(FhirBundle::End(), id);
  }

  static v1::ListAlertsRequest OnDatesOf(const auto& request) {
    v1::ListAlertsRequest list;
    list.set_start_date(request.start_date());
    list.set_end_date(request.end_date());
    return list;
  }

  absl::StatusOr<std::string> TeamIn(const auto& request) const {
    if (request.team().empty()) return "";
    return from_.directory.KnownTeam(caller_, request.team());
  }

  absl::StatusOr<std::set<std::string>> ResidentsIn(const auto& request) const {
    for (const std::string& id : request.residents()) {
      RETURN_IF_ERROR(from_.residents.FindFor(caller_, id).status());
    }
    return std::set<std::string>(request.residents().begin(), request.residents().end());
  }

  // Oldest first. With any residents `named`, only theirs.
  absl::Status VisitAlerts(const v1::ListAlertsRequest& list, const std::set<std::string>& named,
                           const std::function<absl::Status(const v1::Alert&)>& visit) const {
    ASSIGN_OR_RETURN(const auto filter,
                     AlertFilter::For(from_.residents, from_.alerts, caller_, list));
    std::vector<uint64_t> numbers;
    from_.alerts.VisitBriefs([&](const AlertBook::Brief& brief) {
      if ((named.empty() || named.contains(brief.resident)) && filter.Passes(brief)) {
        numbers.push_back(brief.number);
      }
      return true;
    });
    std::ranges::reverse(numbers);
    for (const uint64_t number : numbers) {
      absl::StatusOr<v1::Alert> alert = from_.alerts.Get(std::to_string(number));
      if (absl::IsNotFound(alert.status())) continue;  // Just erased.
      RETURN_IF_ERROR(alert.status());
      HideOthersHomes(caller_, from_.residents, *alert);
      RETURN_IF_ERROR(visit(*alert));
    }
    return absl::OkStatus();
  }

  absl::Status Add(const std::string& text, const std::string& resident = "") {
    if (part_.text().size() >= kFilePartBytes) RETURN_IF_ERROR(Flush());
    part_.mutable_text()->append(text);
    // The audit trail records whom each part names.
    if (!resident.empty() && std::ranges::count(part_.residents(), resident) == 0) {
      part_.add_residents(resident);
    }
    return absl::OkStatus();
  }

  absl::Status Flush() {
    // A stream that is only cancelled ends without an error over HTTP, and would pass for whole.
    if (exchange_.IsCancelled()) return absl::UnavailableError("the export was cut short");
    if (!exchange_.Write(part_)) return absl::CancelledError();
    part_.Clear();
    return absl::OkStatus();
  }

  const Sources& from_;
  const Caller& caller_;
  Exchange& exchange_;
  const absl::Time now_;
  v1::FilePart part_;
};

template <typename Request>
void AddFileExport(Api& api, const FileExport::Sources& from) {
  api.Add(*Request::descriptor(), [from](const Caller& caller, Exchange& exchange) {
    return FileExport(from, caller, exchange).Run<Request>();
  });
}

}  // namespace

void AddExportService(Api& api, const Clock& clock, const Residents& residents,
                      const Directory& directory, DaySummaries& summaries,
                      const AlertBook& alerts) {
  const FileExport::Sources from = {clock, residents, directory, summaries, alerts};
  AddFileExport<v1::ExportMeasuresRequest>(api, from);
  AddFileExport<v1::ExportAlertsRequest>(api, from);
  AddFileExport<v1::ExportFhirBundleRequest>(api, from);
}

}  // namespace hearth::server
