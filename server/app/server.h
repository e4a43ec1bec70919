// The whole service.
//
//   ASSIGN_OR_RETURN(auto server, Server::Open({.data_dir = "data"}, clock));
//   ASSIGN_OR_RETURN(auto ports, server->Serve({.grpc = ..., .http = ..., .metrics = ...}));
//
// Once open it answers on an in-process channel. Nothing is monitored until Serve, Run or Step.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/clock.h"
#include "server/api/calls/listener.h"
#include "server/api/http/http_route.h"
#include "server/engine/monitor/replay.h"

namespace grpc {
class Channel;
}

namespace prometheus {
class Registry;
}

namespace hearth::alerting {
struct DeliveryConfig;
}

namespace hearth::server {

class AlertBook;
class AlertDesk;
class DetailsBook;
class HomeWriter;
class Residents;
class StaffBook;
class Store;

class Server {
 public:
  struct Options {
    std::filesystem::path data_dir;
    std::filesystem::path config_file;  // Optional.
    // For a store that is thrown away: nothing is synced.
    bool temporary = false;
    // Older data is deleted. With zero, none is.
    int keep_days = 0;
    // Files from `hearth safety fit`, in place of the built-in numbers.
    std::vector<std::string> safety_models;
    // If set, nothing is sent to the people in the records. This gets a line about each message.
    std::function<void(const std::string&)> pretend;
    // In place of the file until it is reloaded: what was in force in the server before this one.
    std::shared_ptr<const alerting::DeliveryConfig> config;
    // In place of the store in `data_dir`: one in a database, which this node has the lease of.
    std::shared_ptr<Store> shared_store;
    // Served with the server's own.
    const prometheus::Registry* more_metrics = nullptr;
  };

  struct Listeners {
    Listener grpc;
    Listener http;
    Listener metrics;
  };

  // The clock outlives the server.
  static absl::StatusOr<std::unique_ptr<Server>> Open(const Options& options, const Clock& clock);
  ~Server();

  // One that was taken before Serve ends there.
  std::shared_ptr<grpc::Channel> Channel() const;
  const std::string& admin_token() const;

  // For tools and tests that work below the API.
  Store& store();
  Residents& residents();
  DetailsBook& details();
  StaffBook& staff();
  const AlertBook& alerts() const;
  HomeWriter& writer();
  AlertDesk& desk();
  const prometheus::Registry& metrics() const;

  // Listens, monitors and delivers, until destroyed. Returns the listeners with their real ports.
  absl::StatusOr<Listeners> Serve(Listeners listeners, std::vector<HttpRoute> routes);

  // Reads the config file again. If it is faulty the old one stays, and the log and a metric say
  // so. For the thread that called Serve.
  void ReloadConfig();
  std::shared_ptr<const alerting::DeliveryConfig> config() const;

  // Whether the store has failed and its disk works again. Then destroy the server and open
  // another.
  bool NeedsReopening() const;

  // These two send nothing. `clock` is the one that the server was opened with.
  absl::Status Run(const Replay& replay, SimulatedClock& clock);
  // Does everything that is due at the clock's time.
  absl::Status Step();

  // Deletes what is too old to keep, as Serve does every few hours.
  absl::Status ApplyRetention();

 private:
  struct Parts;
  explicit Server(std::unique_ptr<Parts> parts);
  std::unique_ptr<Parts> parts_;
};

}  // namespace hearth::server
