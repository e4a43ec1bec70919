#include "server/records/stored_messages.h"

#include <algorithm>
#include <tuple>

#include "base/status_macros.h"
#include "base/times.h"

namespace hearth::server {
namespace {

Key MessageKey(Key prefix, const v1::OutboxMessage& message) {
  return prefix.Add(message.alert()).Add(message.delivery().id());
}
Key OwedKey() { return Key(Table::kOutbox).Add("message"); }
Key FiringKey() { return Key(Table::kOutbox).Add("firing"); }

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
  batch.Put(MessageKey(Key(Table::kDelivery), message), message);
  const Key key = MessageKey(OwedKey(), message);
  if (owed) {
    batch.Put(key, message.alert());
  } else {
    batch.Delete(key);
  }
}

absl::StatusOr<v1::OutboxMessage> StoredMessage(const Store& store, std::string_view alert,
                                                std::string_view id) {
  v1::OutboxMessage message;
  ASSIGN_OR_RETURN(const bool found, store.Get(Key(Table::kDelivery).Add(alert).Add(id), message));
  if (!found) return absl::NotFoundError("there is no such message");
  return message;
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
  const Key key = FiringKey().Add(firing.recipient()).Add(firing.alert());
  if (firing.labels().empty()) {
    batch.Delete(key);
  } else {
    batch.Put(key, firing);
  }
}

absl::StatusOr<std::vector<v1::FiringAlert>> AllFiring(const Store& store) {
  return RecordsUnder<v1::FiringAlert>(store, FiringKey());
}

absl::Status DeleteOldLetters(const Store& store, absl::Time time, Batch& batch) {
  // Letters sort after the numbers of alerts.
  return store.Scan({Key(Table::kDelivery), Key(Table::kDelivery).Add(LettersOf(""))},
                    [&](std::string_view key, std::string_view value) -> absl::StatusOr<bool> {
                      v1::OutboxMessage message;
                      RETURN_IF_ERROR(ParseStored(value, message));
                      if (!IsUnsent(message) && FromProto(message.letter().expire_time()) < time) {
                        batch.Delete(key);
                      }
                      return true;
                    });
}

absl::Status DeleteRecordsAbout(const Store& store, const std::set<std::string>& alerts,
                                Batch& batch) {
  for (const std::string& alert : alerts) {
    ASSIGN_OR_RETURN(const auto messages, MessagesAbout(store, alert));
    for (const v1::OutboxMessage& message : messages) {
      batch.Delete(MessageKey(Key(Table::kDelivery), message));
      batch.Delete(MessageKey(OwedKey(), message));
    }
  }
  ASSIGN_OR_RETURN(auto firing, AllFiring(store));
  for (v1::FiringAlert& each : firing) {
    each.clear_labels();
    if (alerts.contains(each.alert())) PutFiring(each, batch);
  }
  return absl::OkStatus();
}

}  // namespace hearth::server
