#include "clients/bridge/broker.h"

#include <fmt/format.h>
#include <mosquitto.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "base/status_macros.h"
#include "clients/bridge/hub.h"

namespace hearth::clients {
namespace {

// A broker that vanishes without a word is noticed within two of these.
constexpr int kKeepAliveSeconds = 30;
// Short and fixed: what the hub says meanwhile is lost, and one client is no load.
constexpr absl::Duration kBrokerRetry = absl::Seconds(2);
// A burst is read in one go, so that it costs the caller one write to disk.
constexpr int kMostInPoll = 5000;
// With a clean session, acknowledgements would save no message, and a broker that waits for them
// drops the rest of a burst.
constexpr int kAtMostOnce = 0;
constexpr int kSubscriptionRefused = 0x80;

const char* OrNull(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

absl::Status Accepted(int error, std::string_view what) {
  if (error == MOSQ_ERR_SUCCESS) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{}: {}", what, mosquitto_strerror(error)));
}

absl::Status ConfigureTls(mosquitto* client, const Broker::Options& options) {
  for (const std::string* path : {&options.ca_file, &options.cert_file, &options.key_file}) {
    if (!path->empty() && access(path->c_str(), R_OK) != 0) {
      return absl::ErrnoToStatus(errno, "cannot read " + *path);
    }
  }
  if (options.cert_file.empty() != options.key_file.empty()) {
    return absl::InvalidArgumentError("a client certificate and its key go together");
  }
  return Accepted(mosquitto_tls_set(client, OrNull(options.ca_file),
                                    options.ca_file.empty() ? "/etc/ssl/certs" : nullptr,
                                    OrNull(options.cert_file), OrNull(options.key_file), nullptr),
                  "cannot set up TLS");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Broker>> Broker::Create(const Options& options,
                                                       std::vector<std::string> subscriptions,
                                                       Listener listener) {
  static const int initialised = mosquitto_lib_init();
  RETURN_IF_ERROR(Accepted(initialised, "cannot start MQTT"));
  for (const std::string& topic : subscriptions) {
    RETURN_IF_ERROR(Accepted(mosquitto_sub_topic_check(topic.c_str()), "bad topic " + topic));
  }
  std::unique_ptr<Broker> broker(new Broker());
  broker->subscriptions_ = std::move(subscriptions);
  broker->listener_ = std::move(listener);
  // A clean session: messages queued for us would carry no time, and be taken for movement now.
  broker->client_ = mosquitto_new(nullptr, /*clean_session=*/true, broker.get());
  RETURN_IF_ERROR(broker->Configure(options));
  mosquitto_int_option(broker->client_, MOSQ_OPT_TCP_NODELAY, 1);
  broker->SetCallbacks();
  return broker;
}

Broker::~Broker() { mosquitto_destroy(client_); }

absl::Status Broker::Configure(const Options& options) {
  absl::string_view address = absl::StripSuffix(options.url, "/");
  const bool tls = absl::ConsumePrefix(&address, "mqtts://");
  bool valid = tls || absl::ConsumePrefix(&address, "mqtt://");
  port_ = tls ? 8883 : 1883;
  if (const size_t end = address.find_last_of(":]"); end != address.npos && address[end] == ':') {
    valid &= absl::SimpleAtoi(address.substr(end + 1), &port_) && port_ > 0 && port_ < 65536;
    address = address.substr(0, end);
  }
  host_ = std::string(absl::StripSuffix(absl::StripPrefix(address, "["), "]"));
  // The address is not echoed, in case it holds a password.
  if (!valid || host_.empty() || host_.find_first_of("@/") != std::string::npos) {
    return absl::InvalidArgumentError(
        "the broker must be mqtt://HOST[:PORT] or mqtts://HOST[:PORT], with no name or password");
  }
  if (options.username.empty() && !options.password.empty()) {
    return absl::InvalidArgumentError("a password needs a username");
  }
  RETURN_IF_ERROR(Accepted(
      mosquitto_username_pw_set(client_, OrNull(options.username), OrNull(options.password)),
      "bad username"));
  if (tls) return ConfigureTls(client_, options);
  if ((options.ca_file + options.cert_file + options.key_file).empty()) return absl::OkStatus();
  return absl::InvalidArgumentError("certificates need a broker that starts with mqtts://");
}

void Broker::SetCallbacks() {
  mosquitto_connect_callback_set(client_, [](mosquitto* client, void* self, int refusal) {
    Broker& broker = *static_cast<Broker*>(self);
    if (refusal != 0) {
      broker.cause_ = mosquitto_connack_string(refusal);
      return;
    }
    std::vector<char*> topics(broker.subscriptions_.size());
    std::ranges::transform(broker.subscriptions_, topics.begin(), [](auto& t) { return t.data(); });
    mosquitto_subscribe_multiple(client, nullptr, static_cast<int>(topics.size()), topics.data(),
                                 kAtMostOnce, 0, nullptr);
  });
  mosquitto_subscribe_callback_set(
      client_, [](mosquitto* client, void* self, int, int count, const int* granted) {
        Broker& broker = *static_cast<Broker*>(self);
        for (int i = 0; i + 1 < count && std::cmp_less(i, broker.subscriptions_.size()); ++i) {
          if (granted[i] != kSubscriptionRefused) continue;
          Say("The broker does not let this user subscribe to " + broker.subscriptions_[i]);
        }
        if (count == 0 || granted[count - 1] == kSubscriptionRefused) {
          broker.cause_ = "it does not let this user subscribe";
          mosquitto_disconnect(client);
          return;
        }
        broker.subscribed_ = true;
        broker.reported_.clear();
        Say(fmt::format("Connected to the broker at {}:{}", broker.host_, broker.port_));
      });
  mosquitto_message_callback_set(client_, [](mosquitto*, void* self, const mosquitto_message* got) {
    const std::string_view payload(static_cast<const char*>(got->payload), got->payloadlen);
    Broker& broker = *static_cast<Broker*>(self);
    ++broker.received_;
    broker.listener_.message(got->topic, payload, got->retain);
  });
  mosquitto_log_callback_set(client_, [](mosquitto*, void* self, int level, const char* text) {
    std::string& cause = static_cast<Broker*>(self)->cause_;
    if (level == MOSQ_LOG_ERR && cause.empty()) cause = text;
  });
}

void Broker::Poll(absl::Duration wait) {
  if (until_retry_ > absl::ZeroDuration()) {
    absl::SleepFor(wait);
    until_retry_ -= wait;
    return;
  }
  int error = MOSQ_ERR_SUCCESS;
  if (!connected_) error = mosquitto_connect(client_, host_.c_str(), port_, kKeepAliveSeconds);
  // The library reads one packet a call.
  received_ = 0;
  for (int calls = 0; error == MOSQ_ERR_SUCCESS && received_ >= calls && calls < kMostInPoll;
       ++calls) {
    error = mosquitto_loop(client_,
                           calls == 0 ? static_cast<int>(absl::ToInt64Milliseconds(wait)) : 0, 1);
  }
  connected_ = error == MOSQ_ERR_SUCCESS;
  if (!connected_) Fail(error);
}

void Broker::Fail(int error) {
  const std::string cause = cause_.empty() ? mosquitto_strerror(error) : std::exchange(cause_, "");
  if (cause != std::exchange(reported_, cause)) {
    Say(fmt::format("No connection to the broker at {}:{}, still trying: {}", host_, port_, cause));
  }
  until_retry_ = kBrokerRetry;
  if (std::exchange(subscribed_, false)) listener_.lost();
}

}  // namespace hearth::clients
