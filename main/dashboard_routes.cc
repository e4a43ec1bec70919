#include "main/dashboard_routes.h"

#include <algorithm>

#include "base/enums.h"
#include "base/json.h"
#include "base/methods.h"
#include "clients/dashboard/assets.h"
#include "clients/import/import.h"
#include "clients/people/sheet_job.h"
#include "hearth/v1/access.pb.h"
#include "hearth/v1/event.pb.h"
#include "server/api/calls/declarations.h"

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

// The API would refuse such requests too, but only after the file had been unpacked and read.
absl::Status CheckMaySend(const clients::Client& client,
                          const google::protobuf::Descriptor& request, const std::string& doing) {
  ASSIGN_OR_RETURN(const auto caller, client.Call<v1::Token>(v1::GetCallerRequest()));
  if (caller.next_step() != v1::SIGN_IN_STEP_UNSPECIFIED) {
    return absl::UnauthenticatedError("this needs your second factor");
  }
  if (server::Holds(caller.role(), server::PermissionFor(MethodTaking(request)))) {
    return absl::OkStatus();
  }
  return absl::PermissionDeniedError("a " + EnumWord(v1::Role_descriptor(), caller.role()) +
                                     " may not " + doing);
}

// The query holds the file's `name`, and options of `hearth import` without their dashes.
absl::StatusOr<server::HttpResponse> ServeUpload(const clients::Client& client,
                                                 const server::HttpRequest& request) {
  if (request.method != "POST") return absl::InvalidArgumentError("send the file with POST");
  RETURN_IF_ERROR(CheckMaySend(client, *v1::IngestEventsRequest::descriptor(), "upload files"));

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
  RETURN_IF_ERROR(CheckMaySend(client, *v1::SetUpResidentRequest::descriptor(),
                               "set residents up from a file"));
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
