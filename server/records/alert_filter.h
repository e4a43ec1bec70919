// Chooses, among the alerts that a caller may see, those that a request asks for.
#pragma once

#include "hearth/v1/access.pb.h"
#include "server/records/alert_book.h"
#include "server/records/date_filter.h"
#include "server/records/residents.h"

namespace hearth::server {

class AlertFilter {
 public:
  // The request's team must be spelt as it is stored, and its paging is ignored. All but the
  // request must outlive the filter.
  static absl::StatusOr<AlertFilter> For(const Residents& residents, const AlertBook& alerts,
                                         const v1::Token& caller, v1::ListAlertsRequest request);

  // May be called while the book is visited.
  bool Passes(const AlertBook::Brief& brief) const;

 private:
  AlertFilter(const Residents& residents, const AlertBook& alerts, const v1::Token& caller,
              v1::ListAlertsRequest request, DateFilter dates)
      : residents_(residents),
        alerts_(alerts),
        caller_(caller),
        request_(std::move(request)),
        dates_(dates) {}

  bool Covers(const HomePtr& home) const;

  const Residents& residents_;
  const AlertBook& alerts_;
  const v1::Token& caller_;
  v1::ListAlertsRequest request_;
  DateFilter dates_;
};

}  // namespace hearth::server
