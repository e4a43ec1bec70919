#include "server/engine/asking/questioner.h"

#include <fmt/format.h>
#include <sodium.h>

#include <algorithm>
#include <array>
#include <utility>

#include "alerting/asking/asking.h"
#include "alerting/people/agreements.h"
#include "alerting/safety/worry.h"
#include "base/status_macros.h"
#include "base/times.h"
#include "home/devices/consent.h"
#include "server/records/stored_questions.h"

namespace hearth::server {
namespace {

constexpr int kMostQuestionsKept = 100;
// A call that is still in the outbox by then is not ringing.
constexpr absl::Duration kTimeToPlaceCall = absl::Minutes(1);

std::string KeyOfCall(const v1::Question& question, int phone) {
  return fmt::format("{}/call-{}", question.id(), phone + 1);
}

v1::Letter LetterOf(const std::string& resident, const v1::Question& question, std::string key) {
  v1::Letter letter;
  letter.set_resident(resident);
  letter.set_key(std::move(key));
  letter.set_type("resident.asked");
  letter.set_title("Are you all right?");
  letter.set_text(std::string(alerting::kSpokenQuestion));
  *letter.mutable_expire_time() =
      ToProto(FromProto(question.time()) + alerting::kAnswerCountsWithin);
  letter.set_pressing(true);
  return letter;
}

std::string ReplyTo(v1::Answer answer) {
  return answer == v1::ANSWER_HELP
             ? "An urgent alert has been raised for your care team. If you are in danger or badly "
               "hurt, ring the emergency services too."
             : "Thank you. Goodbye.";
}

}  // namespace

absl::StatusOr<Questioner::Ways> Questioner::WaysTo(const std::string& resident) const {
  ASSIGN_OR_RETURN(const v1::Details details, details_.Get(resident));
  Ways ways{.is_agreed = alerting::IsAgreed(details.ask_first())};
  if (!ways.is_agreed || simulated_) return ways;
  ways.can_ring = outbox_.config()->Supports(alerting::Channel::kVoice);
  if (ways.can_ring) ways.phones.assign(details.phones().begin(), details.phones().end());
  ways.speakers = outbox_.Speakers(resident);
  return ways;
}

absl::StatusOr<bool> Questioner::CanAsk(const std::string& resident) const {
  ASSIGN_OR_RETURN(const Ways ways, WaysTo(resident));
  return ways.is_agreed && (simulated_ || !ways.phones.empty() || !ways.speakers.empty());
}

absl::StatusOr<std::string> Questioner::SayArrangement(const std::string& resident) const {
  ASSIGN_OR_RETURN(const Ways ways, WaysTo(resident));
  if (!ways.is_agreed) return "They are not asked, since no agreement to it is on record.";
  if (ways.phones.empty() && ways.speakers.empty()) {
    return fmt::format(
        "They have agreed, but cannot be asked: {}, and they have no speaker.",
        ways.can_ring ? "no phone number is recorded" : "this server is not set up to make calls");
  }
  return fmt::format("They are asked {}, about ten minutes before a silence would become an alert.",
                     ways.speakers.empty() ? "by phone"
                     : ways.phones.empty() ? "through their speaker"
                                           : "by phone and through their speaker");
}

absl::Status Questioner::Ask(const Home& home, const alerting::Finding& worry, bool may_be_out) {
  const std::string& resident = home.resident.id();
  const absl::MutexLock lock(&mutex_);
  const absl::Time now = clock_.Now();
  ASSIGN_OR_RETURN(v1::Questions asked, StoredQuestions(store_, resident));
  if (!alerting::MayAskAgain(asked, worry, now)) return absl::OkStatus();
  ASSIGN_OR_RETURN(Ways ways, WaysTo(resident));
  // Which of them is a mobile is not known.
  if (!may_be_out && ways.phones.size() > 1) ways.phones.resize(1);

  if (asked.questions_size() >= kMostQuestionsKept) asked.mutable_questions()->DeleteSubrange(0, 1);
  v1::Question& question = *asked.add_questions();
  question.set_id(fmt::format("q{:08x}", randombytes_random()));
  *question.mutable_time() = ToProto(now);
  question.set_phones_rung(static_cast<int>(ways.phones.size()));
  question.set_by_speaker(!ways.speakers.empty());
  if (simulated_ && simulated_(resident)) {
    question.set_answer(v1::ANSWER_ALL_RIGHT);
    *question.mutable_answer_time() = question.time();
  }

  std::vector<v1::Letter> letters;
  for (int phone = 0; phone < question.phones_rung(); ++phone) {
    v1::Letter& call =
        letters.emplace_back(LetterOf(resident, question, KeyOfCall(question, phone)));
    call.mutable_to()->set_channel(NameOf(alerting::Channel::kVoice));
    call.mutable_to()->set_address(ways.phones[phone]);
    call.mutable_to()->set_audience(NameOf(alerting::Audience::kResident));
    call.set_text(fmt::format("{} {}", call.text(), alerting::kKeysOfQuestion));
    call.set_keys("12");
  }
  for (const std::string& speaker : ways.speakers) {
    letters.emplace_back(LetterOf(resident, question, question.id() + "/" + speaker))
        .set_recipient(speaker);
  }
  Batch batch;
  batch.Put(QuestionsKey(resident), asked);
  return outbox_.Post(letters, std::move(batch));
}

absl::StatusOr<std::string> Questioner::TakeAnswer(const std::string& resident,
                                                   std::string_view question, v1::Answer answer) {
  if (answer != v1::ANSWER_ALL_RIGHT && answer != v1::ANSWER_HELP) {
    return absl::InvalidArgumentError("the answer is ANSWER_ALL_RIGHT or ANSWER_HELP");
  }
  const auto hold = residents_.Hold();
  ASSIGN_OR_RETURN(const HomePtr home, residents_.Find(resident));
  if (HasWithdrawnConsent(home->resident)) {
    return absl::FailedPreconditionError("the resident has withdrawn consent to monitoring");
  }
  const absl::MutexLock lock(&mutex_);
  const absl::Time now = clock_.Now();
  ASSIGN_OR_RETURN(v1::Questions asked, StoredQuestions(store_, resident));
  const auto found = std::ranges::find(*asked.mutable_questions(),
                                       question.substr(0, question.find('/')), &v1::Question::id);
  if (found == asked.mutable_questions()->end()) {
    return absl::NotFoundError("the resident was asked no such question");
  }
  // Only a person can end a call for help.
  if (found->answer() == answer || found->answer() == v1::ANSWER_HELP) {
    return ReplyTo(found->answer());
  }
  if (answer == v1::ANSWER_ALL_RIGHT &&
      absl::AbsDuration(now - FromProto(found->time())) > alerting::kAnswerCountsWithin) {
    return absl::FailedPreconditionError("that question is too old to answer");
  }
  found->set_answer(answer);
  *found->mutable_answer_time() = ToProto(now);
  Batch batch;
  batch.Put(QuestionsKey(resident), asked);
  if (answer == v1::ANSWER_HELP) {
    const alerting::EpisodeStep raised{.finding = alerting::HelpRequested(*home, now)};
    RETURN_IF_ERROR(desk_.Report(&home->resident, std::array{raised}, std::move(batch)));
  } else {
    RETURN_IF_ERROR(store_.Write(batch));
    RETURN_IF_ERROR(NoteOnWorries(*home, alerting::SayQuestion(*home, *found)));
  }
  return ReplyTo(answer);
}

absl::StatusOr<std::string> Questioner::TakeKey(const v1::Letter& call, char key) {
  return TakeAnswer(call.resident(), call.key(),
                    key == '1' ? v1::ANSWER_ALL_RIGHT : v1::ANSWER_HELP);
}

// An answer that comes after the alert does not end it, since people are on their way by then.
absl::Status Questioner::NoteOnWorries(const Home& home, const std::string& note) {
  ASSIGN_OR_RETURN(const auto lasting, alerts_.Episodes(home.resident.id(), absl::InfiniteFuture(),
                                                        AlertBook::IsNoAlarm));
  std::vector<alerting::EpisodeStep> steps;
  for (const v1::Alert& alert : lasting) {
    if (!alerting::IsWorry(alert.kind())) continue;
    steps.push_back({v1::ALERT_ENTRY_KIND_SEEN_AGAIN, alert.id(), {.summary = note}});
  }
  return desk_.Report(&home.resident, steps);
}

bool Questioner::HaveCallsFailed(const std::string& resident, const v1::Question& question) const {
  if (clock_.Now() - FromProto(question.time()) < kTimeToPlaceCall) return false;
  for (int phone = 0; phone < question.phones_rung(); ++phone) {
    // The outbox forgets old calls.
    const absl::StatusOr<v1::Delivery> call = outbox_.Posted(resident, KeyOfCall(question, phone));
    if (!call.ok() || call->state() == v1::DELIVERY_STATE_DELIVERED ||
        std::ranges::count(call->attempts(), "", &v1::DeliveryAttempt::error) > 0) {
      return false;
    }
  }
  return question.phones_rung() > 0;
}

absl::StatusOr<v1::Questions> Questioner::QuestionsTo(const Home& home) const {
  ASSIGN_OR_RETURN(v1::Questions asked, StoredQuestions(store_, home.resident.id()));
  for (v1::Question& question : *asked.mutable_questions()) {
    question.set_call_failed(HaveCallsFailed(home.resident.id(), question));
    question.set_summary(alerting::SayQuestion(home, question));
  }
  return asked;
}

absl::Status Questioner::DeleteBefore(const std::string& resident, absl::Time time) {
  const absl::MutexLock lock(&mutex_);
  ASSIGN_OR_RETURN(v1::Questions asked, StoredQuestions(store_, resident));
  const auto old = std::ranges::remove_if(*asked.mutable_questions(), [&](const auto& question) {
    return FromProto(question.time()) < time;
  });
  if (old.empty()) return absl::OkStatus();
  asked.mutable_questions()->erase(old.begin(), old.end());
  Batch batch;
  batch.Put(QuestionsKey(resident), asked);
  return store_.Write(batch, Durability::kUnsynced);
}

}  // namespace hearth::server
