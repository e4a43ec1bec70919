#include "clients/bridge/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <optional>
#include <thread>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "base/private_file.h"
#include "clients/bridge/bridge.h"

namespace hearth::clients {
namespace {

// An event waits about this long to be forwarded, unless it may be an alarm.
constexpr absl::Duration kBridgeTick = absl::Milliseconds(200);
// Well within the minute that a restarted server waits before it misses anyone.
constexpr absl::Duration kLongestServerRetry = absl::Seconds(10);
constexpr absl::Duration kLongestAlarmRetry = absl::Milliseconds(500);

struct HubKind {
  std::string_view name;
  std::string_view usual_topic;
  std::unique_ptr<Hub> (*make)(const Hub::Options&);
};

constexpr std::array<HubKind, 3> kHubKinds = {{
    {"zigbee2mqtt", "zigbee2mqtt", Zigbee2Mqtt},
    {"home-assistant", "homeassistant", HomeAssistant},
    {"zwave-js-ui", "zwave", ZwaveJsUi},
}};

absl::StatusOr<std::unique_ptr<Hub>> MakeHub(const HubKind& kind, const Arguments& arguments) {
  Hub::Options options = {std::string(kind.usual_topic), arguments.Text("--status-topic"),
                          arguments.List("--also")};
  if (arguments.Has("--topic")) {
    options.topic = std::string(absl::StripSuffix(arguments.Text("--topic"), "/"));
  }
  if (options.topic.empty() || options.topic.find_first_of("+#") != std::string::npos) {
    return absl::InvalidArgumentError("--topic is the hub's base topic, without + or #");
  }
  return kind.make(options);
}

absl::StatusOr<Broker::Options> BrokerOptions(const Arguments& arguments) {
  Broker::Options options = {.url = arguments.Text("--broker"),
                             .username = arguments.Text("--username"),
                             .ca_file = arguments.Text("--broker-ca"),
                             .cert_file = arguments.Text("--broker-cert"),
                             .key_file = arguments.Text("--broker-key")};
  if (arguments.Has("--password-file")) {
    ASSIGN_OR_RETURN(options.password, ReadSmallFile(arguments.Text("--password-file")));
  }
  return options;
}

absl::StatusOr<std::filesystem::path> StateFolder(const HubKind& kind, const Arguments& arguments) {
  if (arguments.Has("--state-dir")) return std::filesystem::path(arguments.Text("--state-dir"));
  const char* home = std::getenv("HOME");
  if (home == nullptr) return absl::InvalidArgumentError("HOME is not set: give --state-dir");
  return std::filesystem::path(home) / ".local/state/hearth" /
         fmt::format("{}-{}", kind.name, arguments.Text("--resident"));
}

// Connects anew after each failure, which also picks up a replaced token.
void ForwardForEver(Spool& spool, const Arguments& arguments, absl::StatusOr<Client> client) {
  std::optional<absl::StatusCode> reported;
  for (absl::Duration wait = kBridgeTick;; spool.AwaitUrgent(wait)) {
    if (!client.ok()) client = Connect(arguments);
    const absl::StatusOr<int> taken =
        client.ok() ? spool.Forward(*client, arguments.Text("--resident"), SystemClock())
                    : client.status();
    const absl::Duration longest = spool.HoldsUrgent() ? kLongestAlarmRetry : kLongestServerRetry;
    wait = taken.ok() ? kBridgeTick : std::min(2 * wait, longest);
    if (!taken.ok()) client = taken.status();
    if ((taken.ok() && *taken == 0) || reported == taken.status().code()) continue;
    reported = taken.status().code();
    Say(taken.ok()
            ? "Events are reaching the server"
            : "Events are not reaching the server: " + std::string(taken.status().message()));
  }
}

// Runs until it is killed, which the spool makes safe at any moment.
absl::Status RunBridge(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  const HubKind& kind =
      *std::ranges::find(kHubKinds, absl::AsciiStrToLower(arguments.Text("HUB")), &HubKind::name);
  Bridge::Options options = {.ignored = arguments.List("--ignore"), .now = absl::Now};
  const std::string resident = arguments.Text("--resident");
  if (resident.empty() || resident.find('/') != std::string::npos) {
    return absl::InvalidArgumentError("--resident is a resident's id, which has no \"/\"");
  }
  ASSIGN_OR_RETURN(options.broker, BrokerOptions(arguments));
  ASSIGN_OR_RETURN(std::unique_ptr<Hub> hub, MakeHub(kind, arguments));
  ASSIGN_OR_RETURN(Client client, Connect(arguments));
  ASSIGN_OR_RETURN(const std::filesystem::path folder, StateFolder(kind, arguments));
  ASSIGN_OR_RETURN(const std::unique_ptr<Spool> spool, Spool::Open(folder));
  const std::string topic = hub->Subscriptions().back();
  ASSIGN_OR_RETURN(const auto bridge, Bridge::Create(std::move(options), std::move(hub), *spool));

  Say(fmt::format("Listening for {} on {}. Stop with Ctrl-C.", kind.name, topic));
  const std::jthread forwarder(ForwardForEver, std::ref(*spool), arguments, std::move(client));
  while (true) bridge->Step(kBridgeTick);
}

}  // namespace

std::vector<Command> HubCommands() {
  std::vector<std::string> hubs(kHubKinds.size());
  std::ranges::transform(kHubKinds, hubs.begin(), &HubKind::name);
  std::vector<Option> options = {
      {.name = "HUB", .help = "The hub's software", .choices = hubs},
      {.name = "--resident", .help = "The id of the resident who lives there", .required = true},
      {"--broker", "mqtt://HOST[:PORT], or mqtts:// for TLS", Option::kText, "mqtt://127.0.0.1"},
      {"--username", "The user's name at the broker"},
      {"--password-file", "A file that holds that user's password"},
      {"--broker-ca", "The authority that signed the broker's certificate (default: the system's)"},
      {"--broker-cert", "A client certificate, for a broker that asks for one"},
      {"--broker-key", "That certificate's key"},
      {"--topic", "The hub's base topic (default: zigbee2mqtt, homeassistant or zwave)"},
      {"--status-topic", "Where Home Assistant says online and offline", Option::kText,
       Hub::Options().status_topic},
      {"--also", "A Home Assistant entity or Z-Wave node that the bridge passes over",
       Option::kList},
      {"--ignore", "A sensor to leave out; * and ? are wildcards", Option::kList},
      {"--state-dir", "Where events wait for the server (default: under ~/.local/state/hearth)"},
  };
  std::ranges::move(ServerOptions(), std::back_inserter(options));
  return {{.name = "bridge",
           .help = "Forward a home's events from its hub's MQTT broker",
           .needs = Needs::kNothing,
           .options = std::move(options),
           .run = RunBridge}};
}

}  // namespace hearth::clients
