#include "clients/bridge/bridge.h"

#include <fnmatch.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/times.h"

namespace hearth::clients {
namespace {

// Devices' reports are under 2 KB. What is larger is a list of devices or a camera's picture.
constexpr size_t kLargestReport = 64 << 10;
// A file is sent whole, so it must stay well within the server's limit for a batch.
constexpr size_t kMostEventsInFile = 5000;

}  // namespace

Bridge::Bridge(Options options, std::unique_ptr<Hub> hub, Spool& spool)
    : options_(std::move(options)),
      hub_(std::move(hub)),
      spool_(spool),
      saved_active_(spool.LoadActive()),
      sensors_(saved_active_) {}

absl::StatusOr<std::unique_ptr<Bridge>> Bridge::Create(Options options, std::unique_ptr<Hub> hub,
                                                       Spool& spool) {
  std::unique_ptr<Bridge> bridge(new Bridge(std::move(options), std::move(hub), spool));
  Bridge* self = bridge.get();
  const Broker::Listener listener = {
      .message =
          [self](std::string_view topic, std::string_view payload, bool retained) {
            self->Receive({topic, payload, retained, self->options_.now()});
          },
      .lost = [self] { self->presence_ = {}; }};
  ASSIGN_OR_RETURN(self->broker_,
                   Broker::Create(self->options_.broker, self->hub_->Subscriptions(), listener));
  return bridge;
}

void Bridge::Receive(const HubMessage& message) {
  // An empty message only clears a retained one.
  if (message.payload.empty() || message.payload.size() > kLargestReport) return;
  std::optional<Reading> reading = hub_->Read(message);
  if (!reading) return;
  if (reading->hub_online) {
    presence_.Announced(*reading->hub_online, message.retained, message.arrival);
    return;
  }
  if (!message.retained) presence_.Heard(message.arrival);
  const auto matches = [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), reading->sensor.c_str(), 0) == 0;
  };
  if (std::ranges::any_of(options_.ignored, matches)) return;
  reading->maybe_cached |= presence_.Restarting(message.arrival);
  sensors_.Take(*reading, message.retained, message.arrival);
}

void Bridge::Step(absl::Duration wait) {
  broker_->Poll(wait);
  const absl::Time now = options_.now();
  for (v1::Event& event : sensors_.Release(now)) unsaved_.push_back(std::move(event));
  BeatForHub(now);
  const absl::Status saved = Save();
  if (saved.code() != std::exchange(last_save_, saved).code()) {
    Say(saved.ok() ? "Events are being saved again"
                   : "Events wait in memory: " + std::string(saved.message()));
  }
}

void Bridge::BeatForHub(absl::Time now) {
  const bool there = presence_.There(now);
  if (there != std::exchange(hub_was_there_, there)) {
    Say(there ? "The hub is online" : "The hub is offline");
  }
  if (!there || absl::AbsDuration(now - last_hub_beat_) < kHeartbeatInterval) return;
  last_hub_beat_ = now;
  v1::Event& beat = unsaved_.emplace_back();
  *beat.mutable_time() = ToProto(now);
  beat.set_value(v1::EVENT_VALUE_HEARTBEAT);
}

absl::Status Bridge::Save() {
  while (!unsaved_.empty()) {
    const auto some = std::span(unsaved_).first(std::min(unsaved_.size(), kMostEventsInFile));
    RETURN_IF_ERROR(spool_.Hold(some));
    unsaved_.erase(unsaved_.begin(), unsaved_.begin() + std::ssize(some));
  }
  if (std::set<std::string> active = sensors_.Active(); active != saved_active_) {
    RETURN_IF_ERROR(spool_.SaveActive(active));
    saved_active_ = std::move(active);
  }
  return absl::OkStatus();
}

}  // namespace hearth::clients
