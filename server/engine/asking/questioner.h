// Asks a resident whether they are all right, by phone and through any speaker in their home, and
// takes their answer. No alert ever waits for it. Thread-safe.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "hearth/v1/asking.pb.h"
#include "server/engine/alerts/alert_desk.h"
#include "server/records/people/details_book.h"

namespace hearth::server {

class Questioner {
 public:
  Questioner(const Clock& clock, Store& store, const Residents& residents,
             const DetailsBook& details, const AlertBook& alerts, AlertDesk& desk, Outbox& outbox)
      : clock_(clock),
        store_(store),
        residents_(residents),
        details_(details),
        alerts_(alerts),
        desk_(desk),
        outbox_(outbox) {}

  // For a replay: nothing is sent, and `answers` says whether the resident answers at once that
  // they are all right. Call it before any other.
  void Simulate(std::function<bool(const std::string& resident)> answers) {
    simulated_ = std::move(answers);
  }

  // Whether the resident has agreed, and there is a way to reach them.
  absl::StatusOr<bool> CanAsk(const std::string& resident) const;
  // The same, as a sentence for a carer.
  absl::StatusOr<std::string> SayArrangement(const std::string& resident) const;

  // Asks about a worry that is soon to be an alert, unless that would be too often. The caller has
  // a Residents::Hold.
  absl::Status Ask(const Home& home, const alerting::Finding& worry, bool may_be_out);

  // Both return what to say to the resident.
  absl::StatusOr<std::string> TakeAnswer(const std::string& resident, std::string_view question,
                                         v1::Answer answer);
  absl::StatusOr<std::string> TakeKey(const v1::Letter& call, char key);

  // Oldest first, each with what is known of its calls, and its summary.
  absl::StatusOr<v1::Questions> QuestionsTo(const Home& home) const;

  // Deletes the questions that were asked before `time`. The caller has a Residents::Hold.
  absl::Status DeleteBefore(const std::string& resident, absl::Time time);

 private:
  struct Ways {
    bool is_agreed = false;
    bool can_ring = false;
    std::vector<std::string> phones;  // Those that can be rung.
    alerting::Names speakers;
  };
  absl::StatusOr<Ways> WaysTo(const std::string& resident) const;
  bool HaveCallsFailed(const std::string& resident, const v1::Question& question) const;
  absl::Status NoteOnWorries(const Home& home, const std::string& note);

  const Clock& clock_;
  Store& store_;
  const Residents& residents_;
  const DetailsBook& details_;
  const AlertBook& alerts_;
  AlertDesk& desk_;
  Outbox& outbox_;
  std::function<bool(const std::string&)> simulated_;
  absl::Mutex mutex_;  // Held from reading a resident's questions until they are written.
};

}  // namespace hearth::server
