#include "main/dashboard_routes.h"

#include <algorithm>

#include "base/json.h"
#include "clients/dashboard/assets.h"
#include "clients/import/import.h"
#include "clients/people/sheet_job.h"
#include "hearth/v1/access.pb.h"

namespace hearth {
namespace {

absl::StatusOr<server::HttpResponse> ServeAsset(const server::HttpRequest& request) {
  const std::optional<clients::Asset> asset = clients::FindAsset(request.path);
  if (!asset) return absl::NotFoundError("nothing is at " + request.path);
  return server::HttpResponse{.content_type = std::string(asset->content_type),
                              .body = std::string(asset->body),
                              .never_changes = asset->never_changes,
                              .gzipped = asset->gzipped};
}

// The query holds the file's `name`, and options of `hearth import` without their dashes.
absl::StatusOr<server::HttpResponse> ServeUpload(const clients::Client& client,
                                                 const server::HttpRequest& request) {
  if (request.method != "POST") return absl::InvalidArgumentError("send the file with POST");
  // The API would refuse the events too, but only after the file had been unpacked and read.
  ASSIGN_OR_RETURN(const auto caller, client.Call<v1::Token>(v1::GetCallerRequest()));
  if (caller.role() != v1::ROLE_ADMINISTRATOR && caller.role() != v1::ROLE_COORDINATOR) {
    return absl::PermissionDeniedError("only a coordinator or an administrator may upload files");
  }

  const std::vector<clients::Option> options = clients::FileOptions();
  std::string name;
  clients::Arguments arguments;
  for (const auto& [key, value] : request.query) {
    if (key == "name") {
      name = value;
    } else if (key == "dry-run" || key == "into" ||
               std::ranges::count(options, "--" + key, &clients::Option::name)) {
      arguments.values["--" + key] = {value};
    } else {
      return absl::InvalidArgumentError("an upload has no option named " + key);
    }
  }
  ASSIGN_OR_RETURN(const v1::ImportReport report,
                   clients::ImportUpload(client, name, request.body, arguments));
  return server::HttpResponse{"application/json", ToJson(report)};
}

// The same for `hearth residents import`.
absl::StatusOr<server::HttpResponse> ServeSheet(const clients::Client& client,
                                                const server::HttpRequest& request) {
  if (request.method != "POST") return absl::InvalidArgumentError("send the file with POST");
  ASSIGN_OR_RETURN(const auto caller, client.Call<v1::Token>(v1::GetCallerRequest()));
  if (caller.role() != v1::ROLE_ADMINISTRATOR) {
    return absl::PermissionDeniedError("only an administrator may set residents up from a file");
  }
  const auto given = [&](const char* key, const char* otherwise) {
    const auto found = request.query.find(key);
    return found == request.query.end() ? otherwise : found->second;
  };
  ASSIGN_OR_RETURN(const clients::ResidentSheet sheet,
                   clients::ReadResidentSheet({.name = given("name", "the file"),
                                               .bytes = request.body,
                                               .encoding = given("encoding", "UTF-8")}));
  v1::SheetReport report = clients::PreviewSheet(client, sheet, given("timezone", ""));
  if (report.faults().empty() && !request.query.contains("dry-run")) {
    report = clients::StoreSheet(client, sheet, given("timezone", ""));
  }
  return server::HttpResponse{"application/json", ToJson(report)};
}

}  // namespace

std::vector<server::HttpRoute> DashboardRoutes(const server::Server& server) {
  return {{"/", ServeAsset},
          {"/upload-residents",
           [&server](const server::HttpRequest& request) {
             return ServeSheet({server.Channel(), request.token}, request);
           },
           /*takes_uploads=*/true},
          {"/upload",
           [&server](const server::HttpRequest& request) {
             return ServeUpload({server.Channel(), request.token}, request);
           },
           /*takes_uploads=*/true}};
}

}  // namespace hearth
