// Each resident's invited relatives, with their keys, and the plans that they have told of. Read
// from the store when they are asked for. Thread-safe.
//
// A relative's access is never stored as a fact: each read holds it against the resident's contacts
// and consents as they are then. So whatever ends one of those ends the access with the same write.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "base/clock.h"
#include "hearth/v1/access.pb.h"
#include "hearth/v1/family.pb.h"
#include "server/records/people/details_book.h"

namespace hearth::server {

inline Key FamilyKey(std::string_view resident) { return Key(Table::kFamily).Add(resident); }

// Also what no longer holds.
absl::StatusOr<v1::Family> StoredFamilyWithoutHashes(const Store& store, std::string_view resident);

// Null if this contact has not been invited.
v1::StoredRelative* FindRelative(v1::Family& family, std::string_view contact);

class FamilyBook {
 public:
  using Change = std::function<absl::Status(v1::Family&, const v1::Details&)>;
  using Write = std::function<absl::Status(Batch&)>;

  FamilyBook(const Clock& clock, Store& store, const Residents& residents,
             const DetailsBook& details)
      : clock_(clock), store_(store), residents_(residents), details_(details) {}

  // Without the relatives whose access has ended, or the plans that are over.
  absl::StatusOr<v1::Family> Get(const std::string& resident) const;
  // Deletes the rest, and returns the relatives among it.
  absl::StatusOr<std::vector<v1::Relative>> DropLapsed(const std::string& resident);
  // Those who have a record, in the order of their ids.
  absl::StatusOr<std::vector<std::string>> ListResidents() const;

  // Stores what `change` makes of what Get would give. `write`, if given, makes that write.
  // Neither may edit a resident, which would wait for an erasure that waits for them.
  absl::StatusOr<v1::Family> Edit(const std::string& resident, const Change& change,
                                  const Write& write = nullptr);

  // The answer has no link.
  absl::StatusOr<v1::InviteRelativeResponse> Invite(const std::string& resident,
                                                    const std::string& contact);
  // Returns the key of a caller who has come with an invitation.
  absl::StatusOr<std::string> Accept(const v1::Token& caller);
  absl::Status Remove(const std::string& resident, const std::string& contact);

  // Whether this has the form of an invitation or a key.
  static bool IsFamilySecret(std::string_view secret);
  absl::StatusOr<v1::Token> Authenticate(std::string_view secret) const;

 private:
  struct Reading {
    v1::Family stored;
    v1::Family current;
    v1::Details details;
  };
  absl::StatusOr<Reading> Read(const std::string& resident) const;

  const Clock& clock_;
  Store& store_;
  const Residents& residents_;
  const DetailsBook& details_;
  absl::Mutex edit_mutex_;
};

absl::Status FamilyAccessEnded();

}  // namespace hearth::server
