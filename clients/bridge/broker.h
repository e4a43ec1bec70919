// A subscription to an MQTT broker that comes back by itself.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

struct mosquitto;

namespace hearth::clients {

// Not thread-safe. The listener is called from Poll.
class Broker {
 public:
  struct Options {
    // mqtt://HOST[:PORT], or mqtts://HOST[:PORT] for TLS.
    std::string url;
    std::string username;
    std::string password;
    // By default, the system's authorities.
    std::string ca_file;
    std::string cert_file;
    std::string key_file;
  };

  struct Listener {
    std::function<void(std::string_view topic, std::string_view payload, bool retained)> message;
    std::function<void()> lost;
  };

  // Checks the options, and does not connect yet.
  static absl::StatusOr<std::unique_ptr<Broker>> Create(const Options& options,
                                                        std::vector<std::string> subscriptions,
                                                        Listener listener);
  ~Broker();

  // Connects if need be, waits up to `wait` for a message, and takes those that follow at once.
  void Poll(absl::Duration wait);
  bool subscribed() const { return subscribed_; }

 private:
  Broker() = default;
  absl::Status Configure(const Options& options);
  void SetCallbacks();
  void Fail(int error);

  mosquitto* client_ = nullptr;
  std::string host_;
  int port_ = 0;
  std::vector<std::string> subscriptions_;
  Listener listener_;
  bool connected_ = false;
  bool subscribed_ = false;
  int received_ = 0;
  absl::Duration until_retry_;
  // The library's own words for this attempt's failure, and the last failure that was reported.
  std::string cause_;
  std::string reported_;
};

}  // namespace hearth::clients
