// Tells people that this node cannot reach the record, which no alert can: once, again now and then
// to more of them, and when it is over. It needs no store. Not thread-safe.
#pragma once

#include <future>
#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "alerting/people/staffing.h"
#include "server/engine/channels/transport.h"

namespace hearth::server {

class OutageNotice {
 public:
  // Well beyond a change of the database's primary.
  static constexpr absl::Duration kFirstAfter = absl::Minutes(2);
  static constexpr absl::Duration kAgainAfter = absl::Minutes(30);

  explicit OutageNotice(std::string node, Sender send = Send)
      : node_(std::move(node)), send_(std::move(send)) {}
  // Breaks off what is being sent.
  ~OutageNotice() { stop_.request_stop(); }

  // Call it about once a second, with how long the record has been out of reach, and the staff as
  // they were last known. It waits for no transfer.
  void Step(absl::Time now, absl::Duration unreached, const alerting::DeliveryConfig& config,
            const alerting::Staffing& staffing);
  // Waits for the transfers that are under way.
  void Settle();

 private:
  struct Reader {
    alerting::Recipient to;
    std::optional<absl::Time> next_try;  // While a notice is owed.
    std::future<SendResult> sending;
    int sending_notice = 0;
  };

  void StartNotice(absl::Time now);
  void Serve(Reader& reader, absl::Time now, const alerting::DeliveryConfig& config);

  const std::string node_;
  const Sender send_;
  std::stop_source stop_;
  absl::Time start_;  // Of the latest outage.
  absl::Duration length_;
  int rounds_ = 0;                         // None once it is over.
  int notice_ = 0;                         // Rises with each round, and with the end.
  std::map<std::string, Reader> readers_;  // All who have been told of it.
};

}  // namespace hearth::server
