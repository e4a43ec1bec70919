// The hubs' topics and payloads, through to events. Each line is a message: a topic below the
// hub's, a space and the payload. A leading "!" marks it as retained. The same bytes are also
// the body of a call to the HTTP hook.
#include <cmath>
#include <cstdint>

#include "absl/strings/str_split.h"
#include "base/times.h"
#include "clients/bridge/sensor_states.h"
#include "server/api/http/hook_events.h"
#include "tests/fuzz/require.h"

namespace hearth::clients {
namespace {

void FuzzHub(Hub& hub, const std::string& text) {
  SensorStates states({});
  absl::Time now = absl::FromUnixSeconds(1'709'280'000);
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    now += absl::Seconds(line.size());
    const bool retained = absl::ConsumePrefix(&line, "!");
    const std::pair<std::string, std::string> parts = absl::StrSplit(line, absl::MaxSplits(' ', 1));
    const std::string topic = "hub/" + parts.first;
    std::optional<HubNews> news = hub.Read({topic, parts.second, retained, now});
    if (!news) continue;
    for (const Claim& claim : news->claims) states.Take(claim, {now, retained});
    Outgoing outgoing = states.Release(now);
    outgoing.usual.MergeFrom(outgoing.urgent);
    for (const v1::Event& event : outgoing.usual.events()) {
      Require(std::isfinite(event.number()), "a reading is a number");
      const absl::Duration age = now - FromProto(event.time());
      Require(age >= absl::ZeroDuration() && age < absl::Hours(48), "an event is recent");
      Require(event.battery_percent() >= 0 && event.battery_percent() <= 100,
              "a battery level is a percentage");
    }
  }
}

void FuzzHook(std::string_view body) {
  const auto batch = server::ReadHookEvents({.method = "POST", .body = body}, absl::Now());
  Require(!batch.ok() || v1::IngestEventsRequest().ParseFromString(batch->SerializeAsString()),
          "a batch is UTF-8");
}

}  // namespace
}  // namespace hearth::clients

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace clients = hearth::clients;
  const std::string text(reinterpret_cast<const char*>(data), size);
  for (const auto make : {clients::Zigbee2Mqtt, clients::HomeAssistant, clients::ZwaveJsUi}) {
    clients::FuzzHub(*make({.topic = "hub", .status_topic = "hub/status"}), text);
  }
  clients::FuzzHook(text);
  return 0;
}
