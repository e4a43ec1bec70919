#include "clients/bridge/bridge.h"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "base/times.h"

namespace hearth::clients {
namespace {

// Retained messages come at once, and whoever sets up a bridge walks past a sensor soon after.
constexpr absl::Duration kTimeToFindSensors = absl::Minutes(1);
constexpr absl::Duration kTimeToFirstEvent = absl::Hours(1);
// A file is sent whole, so it must stay well within the server's limit for a batch.
constexpr int kMostEventsInFile = 5000;

// Empties `batch` into the spool. Descriptions go with the first file.
absl::Status HoldAll(v1::IngestEventsRequest& batch, bool urgent, Spool& spool) {
  while (batch.events_size() + batch.sensors_size() > 0) {
    const int count = std::min(batch.events_size(), kMostEventsInFile);
    v1::IngestEventsRequest some;
    some.mutable_events()->Add(batch.events().begin(), batch.events().begin() + count);
    *some.mutable_sensors() = batch.sensors();
    RETURN_IF_ERROR(spool.Hold(some, urgent));
    batch.mutable_events()->DeleteSubrange(0, count);
    batch.clear_sensors();
  }
  return absl::OkStatus();
}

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
      .lost =
          [self] {
            self->presence_ = {};
            self->hub_->Interrupt();
          }};
  ASSIGN_OR_RETURN(self->broker_,
                   Broker::Create(self->options_.broker, self->hub_->Subscriptions(), listener));
  return bridge;
}

void Bridge::Receive(const HubMessage& message) {
  std::optional<HubNews> news = hub_->Read(message);
  if (!news) return;
  heard_hub_ = true;
  if (news->hub_online) {
    presence_.Announced(*news->hub_online, message.retained, message.arrival);
    return;
  }
  if (!message.retained) presence_.Heard(message.arrival);
  for (Claim& claim : news->claims) {
    const auto matches = [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), claim.sensor.c_str(), 0) == 0;
    };
    if (std::ranges::any_of(options_.ignored, matches)) continue;
    sensors_.Take(std::move(claim), {.time = message.arrival,
                                     .retained = message.retained,
                                     .hub_restarting = presence_.Restarting(message.arrival)});
  }
}

void Bridge::Step(absl::Duration wait) {
  broker_->Poll(wait);
  const absl::Time now = options_.now();
  const Outgoing released = sensors_.Release(now);
  sent_any_ |= released.urgent.events_size() + released.usual.events_size() > 0;
  unsaved_.urgent.MergeFrom(released.urgent);
  unsaved_.usual.MergeFrom(released.usual);
  BeatForHub(now);
  SayIfIdle(now);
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
  v1::Event& beat = *unsaved_.usual.add_events();
  *beat.mutable_time() = ToProto(now);
  beat.set_value(v1::EVENT_VALUE_HEARTBEAT);
}

void Bridge::SayIfIdle(absl::Time now) {
  if (!subscribed()) return subscribed_since_.reset();
  if (!subscribed_since_) subscribed_since_ = now;
  const absl::Duration listened = now - *subscribed_since_;
  if (sent_any_ || listened < kTimeToFindSensors) return;
  if (!heard_hub_) {
    remarks_.Once("hub",
                  "No events yet: the hub has said nothing that can be read. Check --topic, "
                  "and that the hub publishes to this broker");
  } else if (!sensors_.FollowsAny()) {
    remarks_.Once("sensors",
                  "No events yet: the hub is heard, but no sensor has reported anything "
                  "that can be read. Set one off, and check --ignore");
  } else if (listened >= kTimeToFirstEvent) {
    remarks_.Once("events", "No events yet: the sensors' states are known, but none has changed");
  }
}

absl::Status Bridge::Save() {
  RETURN_IF_ERROR(HoldAll(unsaved_.urgent, /*urgent=*/true, spool_));
  RETURN_IF_ERROR(HoldAll(unsaved_.usual, /*urgent=*/false, spool_));
  if (std::set<std::string> active = sensors_.Active(); active != saved_active_) {
    RETURN_IF_ERROR(spool_.SaveActive(active));
    saved_active_ = std::move(active);
  }
  return absl::OkStatus();
}

}  // namespace hearth::clients
