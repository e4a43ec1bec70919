#include "server/delivery/stored_messages.h"

#include <algorithm>
#include <tuple>

#include "proto/status_macros.h"

namespace hearth::server {
namespace {

Key OwedKey() { return Key(Table::kOutbox).Add("message"); }
Key FiringKey(std::string_view recipient) {
  return Key(Table::kOutbox).Add("firing").Add(recipient);
}

template <typename Record>
absl::StatusOr<std::vector<Record>> RecordsUnder(const Store& store, const Key& prefix) {
  std::vector<Record> records;
  RETURN_IF_ERROR(
      store.Scan({prefix}, [&](std::string_view, std::string_view value) -> absl::StatusOr<bool> {
        RETURN_IF_ERROR(ParseStored(value, records.emplace_back()));
        return true;
      }));
  return records;
}

}  // namespace

void PutMessage(const v1::OutboxMessage& message, bool owed, Batch& batch) {
  batch.Put(Key(Table::kDelivery).Add(message.alert()).Add(message.delivery().id()), message);
  const Key key = OwedKey().Add(message.alert()).Add(message.delivery().id());
  if (owed) {
    batch.Put(key, message.alert());
  } else {
    batch.Delete(key);
  }
}

absl::StatusOr<std::vector<v1::OutboxMessage>> MessagesAbout(const Store& store,
                                                             std::string_view alert) {
  ASSIGN_OR_RETURN(auto messages,
                   RecordsUnder<v1::OutboxMessage>(store, Key(Table::kDelivery).Add(alert)));
  std::ranges::sort(messages, {}, [](const v1::OutboxMessage& message) {
    return std::tuple(message.entry(), message.due_time().seconds(),
                      std::string_view(message.delivery().recipient()));
  });
  return messages;
}

absl::StatusOr<std::set<std::string>> AlertsWithOwedMessages(const Store& store) {
  std::set<std::string> alerts;
  RETURN_IF_ERROR(store.Scan({OwedKey()},
                             [&](std::string_view, std::string_view alert) -> absl::StatusOr<bool> {
                               alerts.emplace(alert);
                               return true;
                             }));
  return alerts;
}

void PutFiring(const v1::FiringAlert& firing, Batch& batch) {
  const Key key = FiringKey(firing.recipient()).Add(firing.alert());
  if (firing.labels().empty()) {
    batch.Delete(key);
  } else {
    batch.Put(key, firing);
  }
}

absl::StatusOr<std::vector<v1::FiringAlert>> FiringAt(const Store& store,
                                                      std::string_view recipient) {
  return RecordsUnder<v1::FiringAlert>(store, FiringKey(recipient));
}

}  // namespace hearth::server
