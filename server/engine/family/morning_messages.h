// Sends each relative who has chosen it the family's view, once a day. Thread-safe but for SendDue.
//
// It goes at a fixed time whatever it has to say, so that neither a message nor the lack of one can
// pass for good news.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "server/engine/delivery/outbox.h"
#include "server/engine/family/family_views.h"
#include "server/records/family/family_book.h"

namespace hearth::server {

// Where the family's page is: a path, if the config does not give the dashboard's address.
std::string FamilyPageUrl(const Outbox& outbox);

class MorningMessages {
 public:
  MorningMessages(const Clock& clock, const Residents& residents, const DetailsBook& details,
                  FamilyBook& families, const FamilyViews& views, Outbox& outbox)
      : clock_(clock),
        residents_(residents),
        details_(details),
        families_(families),
        views_(views),
        outbox_(outbox) {}

  absl::StatusOr<std::vector<v1::MorningWay>> WaysTo(const v1::Token& relative) const;
  absl::Status Choose(const v1::Token& relative, const v1::SetMorningMessageRequest& request);

  // Looks once a minute, and after a choice. It also deletes from each family's record what
  // no longer holds. One family's failure stops no other; the first is returned.
  absl::Status SendDue();

 private:
  absl::Status SendDue(const std::string& resident, bool may_send);
  absl::Status Send(const HomePtr& home, const std::string& contact);

  const Clock& clock_;
  const Residents& residents_;
  const DetailsBook& details_;
  FamilyBook& families_;
  const FamilyViews& views_;
  Outbox& outbox_;
  std::atomic<bool> has_new_choice_ = false;
  std::optional<absl::Time> first_look_;
  absl::Time last_minute_ = absl::InfinitePast();
};

}  // namespace hearth::server
