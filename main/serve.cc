#include "main/serve.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

#include "main/dashboard_routes.h"
#include "main/store.h"
#include "server/api/calls/certificate.h"
#include "server/app/data_folder.h"
#include "server/app/node.h"
#include "server/records/text.h"

namespace hearth {
namespace {

using clients::Arguments;
using clients::Option;
using server::Listener;

sigset_t ServiceSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGHUP);
  return signals;
}

// Null without TLS.
absl::StatusOr<std::shared_ptr<const server::Certificate>> CertificateIn(
    const Arguments& arguments) {
  const std::string chain = arguments.Text("--tls-certificate");
  const std::string key = arguments.Text("--tls-key");
  if (chain.empty() != key.empty()) {
    return absl::InvalidArgumentError("--tls-certificate and --tls-key go together");
  }
  if (!chain.empty()) return server::Certificate::Follow(chain, key);
  if (arguments.Has("--tls-metrics")) {
    return absl::InvalidArgumentError("--tls-metrics needs --tls-certificate and --tls-key");
  }
  return nullptr;
}

absl::StatusOr<Listener> PrivateListener(const Arguments& arguments, const char* option,
                                         std::shared_ptr<const server::Certificate> certificate) {
  ASSIGN_OR_RETURN(Listener listener, Listener::Parse(arguments.Text(option)));
  listener.certificate = std::move(certificate);
  if (!listener.IsLoopback() && !listener.certificate && !arguments.Has("--tls-by-proxy")) {
    return absl::InvalidArgumentError(fmt::format(
        "{} {} would send tokens and residents' movements over the network in plain text; give "
        "--tls-certificate and --tls-key, or --tls-by-proxy if a proxy in front provides TLS",
        option, listener.Address()));
  }
  return listener;
}

// Reads where to listen, and sets the process up for a service.
absl::StatusOr<server::Server::Listeners> PrepareToServe(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const auto certificate, CertificateIn(arguments));
  server::Server::Listeners listeners;
  ASSIGN_OR_RETURN(listeners.grpc, PrivateListener(arguments, "--grpc-listen", certificate));
  ASSIGN_OR_RETURN(listeners.http, PrivateListener(arguments, "--http-listen", certificate));
  ASSIGN_OR_RETURN(listeners.metrics, Listener::Parse(arguments.Text("--metrics-listen")));
  if (arguments.Has("--tls-metrics")) listeners.metrics.certificate = certificate;
  std::signal(SIGPIPE, SIG_IGN);
  umask(S_IRWXG | S_IRWXO);
  // Every hub holds a connection, and the usual soft limit is 1,024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }

  // A write past a limit on file size then fails as any other does.
  std::signal(SIGXFSZ, SIG_IGN);
  return listeners;
}

server::Server::Options ServerOptionsOf(const Arguments& arguments,
                                        const std::filesystem::path& data_dir) {
  return {.data_dir = data_dir,
          .config_file = arguments.Text("--config"),
          .keep_days = arguments.Integer("--keep-days"),
          .safety_models = arguments.List("--safety-model")};
}

std::string GrpcAddressOf(const server::Server::Listeners& listeners) {
  return (listeners.grpc.certificate ? "https://" : "") + listeners.grpc.Address();
}

std::string DashboardUrlOf(const server::Server::Listeners& listeners) {
  return listeners.http.HttpUrl() + "/";
}

void Announce(const server::Server::Listeners& listeners, const std::filesystem::path& data_dir,
              bool is_active) {
  fmt::print(
      "Hearth {}.\n"
      "  gRPC       {}\n"
      "  Dashboard  {}\n"
      "  Metrics    {}/metrics\n",
      is_active ? "is ready" : "stands by", GrpcAddressOf(listeners), DashboardUrlOf(listeners),
      listeners.metrics.HttpUrl());
  if (is_active) fmt::print("  Token      {}\n", (data_dir / server::kAdminTokenFile).string());
  std::fflush(stdout);
}

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

absl::Status ServeAsNode(const Arguments& arguments, const std::filesystem::path& data_dir) {
  server::NodeOptions options = {
      .server = ServerOptionsOf(arguments, data_dir),
      .database = arguments.Text("--database"),
      .name = arguments.Has("--node") ? arguments.Text("--node") : HostName(),
      .routes = DashboardRoutes,
      .announce = [&](const auto& listeners, bool is_active) {
        Announce(listeners, data_dir, is_active);
      }};
  RETURN_IF_ERROR(server::CheckName("--node", options.name));
  ASSIGN_OR_RETURN(options.listeners, PrepareToServe(arguments));

  std::stop_source stop;
  std::atomic<bool> owes_reload = false;
  const std::jthread heed_signals([&](const std::stop_token& ended) {
    const sigset_t signals = ServiceSignals();
    const timespec moment = {.tv_nsec = 100'000'000};
    while (!ended.stop_requested()) {
      const int signal = sigtimedwait(&signals, nullptr, &moment);
      if (signal == SIGHUP) {
        owes_reload = true;
      } else if (signal > 0) {
        stop.request_stop();
      }
    }
  });
  return server::RunNode(std::move(options), SystemClock(), stop.get_token(), owes_reload);
}

}  // namespace

std::vector<Option> ServeOptions() {
  return {
      {"--grpc-listen", "Address for gRPC", Option::kText, "127.0.0.1:7420"},
      {"--http-listen", "Address for the dashboard and JSON", Option::kText, "127.0.0.1:7421"},
      {"--metrics-listen", "Address for Prometheus", Option::kText, "127.0.0.1:7422"},
      {"--config", "TOML file that says who is told of alerts"},
      {"--safety-model", "File from `hearth safety fit`, for new homes to start from"},
      {"--keep-days", "Delete data that is older; by default none is deleted", Option::kInteger},
      {"--tls-certificate", "PEM certificate chain for gRPC and HTTP; read again when renewed"},
      {"--tls-key", "Its PEM private key"},
      {"--tls-metrics", "Use them on the metrics port too", Option::kFlag},
      {"--tls-by-proxy", "Allow plain text beyond loopback: a proxy provides TLS", Option::kFlag}};
}

void HoldSignals() {
  const sigset_t signals = ServiceSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

absl::Status Serve(const Arguments& arguments, const std::filesystem::path& data_dir,
                   HangUp hang_up, const std::function<void(const Service&)>& on_ready,
                   const std::function<void(const clients::Client&)>& every_second,
                   const std::function<void(const std::string&)>& pretend) {
  ASSIGN_OR_RETURN(server::Server::Listeners listeners, PrepareToServe(arguments));
  const SystemClock clock;
  std::unique_ptr<server::Server> server;
  std::shared_ptr<const alerting::DeliveryConfig> config;
  const auto open = [&]() -> absl::Status {
    // The file may be half edited, and that must not keep the store from being opened again.
    if (server) config = server->config();
    server.reset();
    server::Server::Options options = ServerOptionsOf(arguments, data_dir);
    options.pretend = pretend;
    options.config = config;
    ASSIGN_OR_RETURN(auto opened, server::Server::Open(options, clock));
    ASSIGN_OR_RETURN(listeners, opened->Serve(listeners, DashboardRoutes(*opened)));
    server = std::move(opened);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(open());
  Announce(listeners, data_dir, /*is_active=*/true);
  if (on_ready) on_ready({*server, GrpcAddressOf(listeners), DashboardUrlOf(listeners)});
  std::fflush(stdout);

  const sigset_t signals = ServiceSignals();
  const timespec second = {.tv_sec = 1};
  bool owes_reload = false;
  for (absl::Status reopened;;) {
    const int signal = sigtimedwait(&signals, nullptr, &second);
    if (signal == SIGHUP && hang_up == HangUp::kReloads) {
      owes_reload = true;
    } else if (signal > 0) {
      return absl::OkStatus();
    }
    if (!server || server->NeedsReopening()) {
      const absl::Status before = std::exchange(reopened, open());
      if (absl::IsDataLoss(reopened)) return reopened;
      if (reopened.ok()) {
        spdlog::info("The store works again");
      } else if (reopened != before) {
        spdlog::error("Cannot open the store again: {}", reopened.ToString());
      }
    } else if (std::exchange(owes_reload, false)) {
      server->ReloadConfig();
    } else if (every_second) {
      every_second({server->Channel(), server->admin_token()});
    }
  }
}

clients::Command ServeCommand() {
  std::vector<Option> options = ServeOptions();
  options.insert(options.begin(), {.name = "--data-dir",
                                   .help = "Folder for the store and admin.token; made if missing",
                                   .required = true});
  options.push_back(DatabaseOption());
  options.push_back({"--node", "With --database: this node's name; by default the machine's"});
  return {"serve", "Run the service", clients::Needs::kNothing, options,
          [](const clients::Invocation& invocation) {
            HoldSignals();
            const Arguments& arguments = invocation.arguments;
            const std::filesystem::path data_dir = arguments.Text("--data-dir");
            return arguments.Has("--database")
                       ? ServeAsNode(arguments, data_dir)
                       : Serve(arguments, data_dir, HangUp::kReloads, {}, {});
          }};
}

}  // namespace hearth
