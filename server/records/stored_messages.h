// The outbox's records in the store.
//
//   kDelivery / alert / message id               OutboxMessage, for every message
//   kOutbox / "message" / alert / message id     the alert's id, while the message is owed
//   kOutbox / "firing" / recipient / alert       FiringAlert
//
// A resident's letters are kept as if they were about an alert, whose id is LettersOf.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "hearth/v1/outbox.pb.h"
#include "server/storage/store.h"

namespace hearth::server {

inline bool IsUnsent(const v1::OutboxMessage& message) {
  return message.delivery().state() == v1::DELIVERY_STATE_WAITING ||
         message.delivery().state() == v1::DELIVERY_STATE_RETRYING;
}

inline std::string LettersOf(std::string_view resident) { return "@" + std::string(resident); }
inline bool HoldsLetters(std::string_view alert) { return alert.starts_with('@'); }

// What the message's link ends in. The alert's id comes first, to find the message by.
inline std::string TakeToken(const v1::OutboxMessage& message) {
  return message.alert() + "-" + message.secret();
}

// The alert of an `owed` message is looked at again on every start.
void PutMessage(const v1::OutboxMessage& message, bool owed, Batch& batch);
// NOT_FOUND if there is none.
absl::StatusOr<v1::OutboxMessage> StoredMessage(const Store& store, std::string_view alert,
                                                std::string_view id);
// In the order of the entries that they tell of.
absl::StatusOr<std::vector<v1::OutboxMessage>> MessagesAbout(const Store& store,
                                                             std::string_view alert);
absl::StatusOr<std::set<std::string>> AlertsWithOwedMessages(const Store& store);

// Without labels, the record is deleted.
void PutFiring(const v1::FiringAlert& firing, Batch& batch);
absl::StatusOr<std::vector<v1::FiringAlert>> AllFiring(const Store& store);

// Adds the deletion of the letters that expired before `time`, and are owed no more.
absl::Status DeleteOldLetters(const Store& store, absl::Time time, Batch& batch);
// Adds the deletion of every record about these alerts.
absl::Status DeleteRecordsAbout(const Store& store, const std::set<std::string>& alerts,
                                Batch& batch);

}  // namespace hearth::server
