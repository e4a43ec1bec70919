#include "server/api/services/import_service.h"

#include <bitset>

#include "absl/strings/str_split.h"
#include "server/api/services/page.h"

namespace hearth::server {
namespace {

// A page token is the next import's resident, a slash, and its place among theirs.
absl::StatusOr<v1::ListImportsResponse> ListImports(const Residents& residents,
                                                    const ImportLog& imports, const Caller& caller,
                                                    const v1::ListImportsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  const std::pair<std::string, std::string> token = absl::StrSplit(request.page_token(), '/');
  ASSIGN_OR_RETURN(const uint64_t place, ParsePosition(token.second, 0));
  std::vector<HomePtr> homes;
  if (request.resident().empty()) {
    homes = residents.ListFor(caller);
  } else {
    ASSIGN_OR_RETURN(homes.emplace_back(), residents.Find(request.resident()));
  }
  v1::ListImportsResponse response;
  Page page(size);
  for (const HomePtr& home : homes) {
    const std::string& id = home->resident.id();
    if (id < token.first) continue;
    ASSIGN_OR_RETURN(std::vector<v1::Import> theirs, imports.List(id));
    for (size_t i = id == token.first ? place : 0; i < theirs.size(); ++i) {
      theirs[i].set_timezone(home->resident.timezone());
      theirs[i].set_display_name(home->resident.display_name());
      if (!page.Admit(theirs[i])) {
        response.set_next_page_token(id + "/" + std::to_string(i));
        return response;
      }
      *response.add_imports() = std::move(theirs[i]);
    }
  }
  return response;
}

absl::StatusOr<v1::UndoImportResponse> UndoImport(const EventLog& events, Ingest& ingest,
                                                  const v1::UndoImportRequest& request) {
  ASSIGN_OR_RETURN(const Arrival removed, ingest.Undo(request.resident(), request.id()));
  std::bitset<StoredEvent::kHub + 1> emptied;
  for (const StoredEvent event : removed.events) emptied.set(event.sensor());
  emptied.reset(StoredEvent::kHub);
  RETURN_IF_ERROR(events.VisitBackwards(
      request.resident(), absl::InfiniteFuture(),
      [&](StoredEvent event) { return emptied.reset(event.sensor()).any(); }));
  v1::UndoImportResponse response;
  response.set_removed(std::ssize(removed.events));
  const auto& sensors = removed.home->resident.sensors();
  for (int sensor = 0; sensor < sensors.size(); ++sensor) {
    if (emptied[sensor]) response.add_emptied_sensors(sensors[sensor].name());
  }
  return response;
}

}  // namespace

void AddImportService(Api& api, const Residents& residents, const EventLog& events,
                      const ImportLog& imports, Ingest& ingest) {
  api.Unary<v1::ListImportsRequest, v1::ListImportsResponse>([&](auto& caller, auto& request) {
    return ListImports(residents, imports, caller, request);
  });
  api.Unary<v1::UndoImportRequest, v1::UndoImportResponse>(
      [&](auto&, auto& request) { return UndoImport(events, ingest, request); });
}

}  // namespace hearth::server
