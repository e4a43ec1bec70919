#include "server/api/services/privacy_service.h"

#include <algorithm>

#include "home/days/summary_message.h"
#include "server/api/services/event_service.h"
#include "server/api/services/page.h"
#include "server/records/date_filter.h"
#include "server/records/family/family_book.h"
#include "server/records/people/conclusions_book.h"
#include "server/records/stored_messages.h"
#include "server/records/stored_questions.h"
#include "server/storage/backup.h"

namespace hearth::server {
namespace {

absl::StatusOr<v1::ListAuditEntriesResponse> ListAuditEntries(
    const Residents& residents, const AuditTrail& audit,
    const v1::ListAuditEntriesRequest& request) {
  ASSIGN_OR_RETURN(const DateFilter dates,
                   DateFilter::Between(request.start_date(), request.end_date()));
  const auto is_in_team = [&](const std::string& id) {
    const HomePtr home = residents.FindListed(id);
    return home && home->resident.team() == request.team();
  };
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(const uint64_t from, ParsePosition(request.page_token(), UINT64_MAX));
  v1::ListAuditEntriesResponse response;
  Page page(size);
  RETURN_IF_ERROR(audit.Read(request.resident(), from, [&](uint64_t number, v1::AuditEntry& entry) {
    const absl::TimeZone utc = absl::UTCTimeZone();
    if (absl::ToCivilDay(AuditTrail::TimeOf(number), utc) < dates.first) return false;
    if (!dates.Holds(FromProto(entry.time()), utc) ||
        (!request.caller().empty() && request.caller() != entry.caller()) ||
        (!request.team().empty() && std::ranges::none_of(entry.residents(), is_in_team))) {
      return true;
    }
    if (!page.Admit(entry)) {
      response.set_next_page_token(std::to_string(number));
      return false;
    }
    *response.add_entries() = std::move(entry);
    return true;
  }));
  return response;
}

// Sends one resident's records. Nothing of the store stays open while it waits for the caller.
class ResidentExport {
 public:
  ResidentExport(HomePtr home, Exchange& exchange)
      : home_(std::move(home)), id_(home_->resident.id()), exchange_(exchange) {}

  absl::Status Run(const Store& store, const Residents& residents, const DetailsBook& details,
                   const EventLog& events, const ImportLog& imports, DaySummaries& summaries,
                   const AlertBook& alerts, const Tokens& tokens, const AuditTrail& audit) {
    *record_.mutable_resident() = home_->resident;
    RETURN_IF_ERROR(Send());
    ASSIGN_OR_RETURN(*record_.mutable_details(), details.Get(id_));
    RETURN_IF_ERROR(Send());
    for (const v1::Token& token : tokens.List()) {
      if (token.resident() != id_) continue;
      *record_.mutable_token() = token;
      RETURN_IF_ERROR(Send());
    }
    ASSIGN_OR_RETURN(const std::vector<v1::Import> imported, imports.List(id_));
    for (const v1::Import& import : imported) {
      *record_.mutable_import_record() = import;
      RETURN_IF_ERROR(Send());
    }
    RETURN_IF_ERROR(SendAlerts(alerts));
    RETURN_IF_ERROR(SendLetters(store));
    ASSIGN_OR_RETURN(*record_.mutable_family(), StoredFamilyWithoutHashes(store, id_));
    if (record_.family().ByteSizeLong() > 0) RETURN_IF_ERROR(Send());
    ASSIGN_OR_RETURN(*record_.mutable_questions(), StoredQuestions(store, id_));
    if (!record_.questions().questions().empty()) RETURN_IF_ERROR(Send());
    ASSIGN_OR_RETURN(const auto concluded, StoredConclusions(store, id_));
    for (const v1::Conclusions& conclusions : concluded) {
      *record_.mutable_conclusions() = conclusions;
      RETURN_IF_ERROR(Send());
    }
    RETURN_IF_ERROR(SendAuditEntries(residents, audit));
    RETURN_IF_ERROR(SendDays(summaries));
    return SendEvents(residents, events);
  }

 private:
  absl::Status Send() {
    return exchange_.Write(record_) ? absl::OkStatus() : absl::CancelledError();
  }

  absl::Status SendAlerts(const AlertBook& book) {
    ASSIGN_OR_RETURN(auto alerts, book.Episodes(id_, absl::InfinitePast()));
    for (v1::Alert& alert : alerts) {
      RETURN_IF_ERROR(book.AddDeliveries(alert));
      *record_.mutable_alert() = std::move(alert);
      RETURN_IF_ERROR(Send());
    }
    return absl::OkStatus();
  }

  absl::Status SendLetters(const Store& store) {
    ASSIGN_OR_RETURN(const auto messages, MessagesAbout(store, LettersOf(id_)));
    for (const v1::OutboxMessage& message : messages) {
      v1::PostedLetter& posted = *record_.mutable_letter();
      *posted.mutable_letter() = message.letter();
      posted.mutable_letter()->clear_link();
      *posted.mutable_delivery() = message.delivery();
      RETURN_IF_ERROR(Send());
    }
    return absl::OkStatus();
  }

  absl::Status SendAuditEntries(const Residents& residents, const AuditTrail& audit) {
    v1::ListAuditEntriesRequest request;
    request.set_resident(id_);
    do {
      ASSIGN_OR_RETURN(const auto page, ListAuditEntries(residents, audit, request));
      for (const v1::AuditEntry& entry : page.entries()) {
        v1::AuditEntry& own = *record_.mutable_audit_entry() = entry;
        if (own.residents_size() > 1) own.clear_changes();
        own.clear_residents();  // The others on the same page of a list.
        own.add_residents(id_);
        RETURN_IF_ERROR(Send());
      }
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  absl::Status SendDays(DaySummaries& summaries) {
    ASSIGN_OR_RETURN(const auto first, summaries.FirstDate(*home_));
    if (!first) return absl::OkStatus();
    ASSIGN_OR_RETURN(const absl::CivilDay last, summaries.DateOrLatest(home_, ""));
    for (absl::CivilDay from = *first; from <= last;) {
      const int count = static_cast<int>(std::min<int64_t>(last - from + 1, kBaselineDays));
      from += count;
      ASSIGN_OR_RETURN(const auto history, summaries.AsOf(home_, from - 1, count, Depth::kDetail));
      for (const Day& day : history.days) {
        *record_.mutable_day() = SummaryMessage(history, day);
        RETURN_IF_ERROR(Send());
      }
      ASSIGN_OR_RETURN(from, summaries.PastLongSilence(*home_, from));
    }
    return absl::OkStatus();
  }

  absl::Status SendEvents(const Residents& residents, const EventLog& events) {
    v1::ListEventsRequest request;
    request.set_resident(id_);
    do {
      v1::ListEventsResponse& page = *record_.mutable_events();
      page.Clear();
      RETURN_IF_ERROR(ListEvents(residents, events, request, page).status());
      request.set_page_token(std::exchange(*page.mutable_next_page_token(), ""));
      if (!page.events().empty()) RETURN_IF_ERROR(Send());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  const HomePtr home_;
  const std::string id_;
  Exchange& exchange_;
  v1::ExportResidentResponse record_;
};

}  // namespace

void AddPrivacyService(Api& api, const Store& store, const Residents& residents,
                       const DetailsBook& details, const EventLog& events, const ImportLog& imports,
                       DaySummaries& summaries, const AlertBook& alerts, const Tokens& tokens,
                       const AuditTrail& audit, Erasure& erasure, const Directory& directory) {
  api.Unary<v1::ListAuditEntriesRequest, v1::ListAuditEntriesResponse>(
      [&](const Caller& caller,
          v1::ListAuditEntriesRequest request) -> absl::StatusOr<v1::ListAuditEntriesResponse> {
        ASSIGN_OR_RETURN(*request.mutable_team(), directory.TeamAsked(caller, request.team()));
        return ListAuditEntries(residents, audit, request);
      });
  api.Unary<v1::EraseResidentRequest, v1::EraseResidentResponse>(
      [&](auto&, auto& request) { return erasure.Erase(request.resident()); });
  api.Add(*v1::ExportResidentRequest::descriptor(),
          [&](const Caller&, Exchange& exchange) -> absl::Status {
            v1::ExportResidentRequest request;
            RETURN_IF_ERROR(exchange.Read(request).status());
            ASSIGN_OR_RETURN(HomePtr home, residents.Find(request.resident()));
            return ResidentExport(std::move(home), exchange)
                .Run(store, residents, details, events, imports, summaries, alerts, tokens, audit);
          });
  api.Add(*v1::DownloadBackupRequest::descriptor(), [&](const Caller&, Exchange& exchange) {
    v1::DownloadBackupRequest request;
    RETURN_IF_ERROR(exchange.Read(request).status());
    return erasure.PostponeDuring(
        [&] { return SendBackup(store, [&](const auto& part) { return exchange.Write(part); }); });
  });
}

}  // namespace hearth::server
