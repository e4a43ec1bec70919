// A simulated flat whose resident has a phone, a speaker and two contacts, under a server that can
// reach them all. Its outbox does not run, so letters stay where a test can read them.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "hearth/v1/outbox.pb.h"
#include "server/records/people/details_book.h"
#include "server/records/stored_messages.h"
#include "tests/server/watch/simulated_flat.h"

namespace hearth::alerting {

// Walks through three rooms about every 20 minutes from 07:20, and is in bed from 22:30.
inline Flat WalkingFlat(int days) {
  Flat flat(0);
  std::mt19937 random(1);
  for (int day = 0; day < days; ++day) {
    for (absl::Time time = At(day, 7, 20); time < At(day, 22); time += absl::Minutes(20)) {
      // On the dot, it would pass for sensors that fire by themselves.
      flat.Walk(time + absl::Seconds(random() % 480));
    }
    flat.Add(At(day, 22, 29), kBath);
    flat.Add(At(day, 22, 30), kBed);
  }
  return flat;
}

class FlatWithPeople : public WatchedFlats {
 public:
  static constexpr char kId[] = "simulated-1";

  FlatWithPeople(const Flat& flat, absl::Time start, bool has_speaker = true)
      : WatchedFlats({Between(flat, absl::InfinitePast(), start)}, start),
        flat_(flat),
        sent_(start) {
    server().Configure(std::string(kServers) + (has_speaker ? kSpeaker : ""));
    EditDetails([](v1::Details& details) {
      details.MergeFrom(testing::Parse<v1::Details>(R"(
        phones: ["+441632960001", "+447700900001"]
        ask_first { state: CONSENT_STATE_GIVEN }
        contacts { id: "first" name: "Simulated daughter" phones: "+447700900002"
                   family_view { state: CONSENT_STATE_GIVEN } }
        contacts { id: "second" name: "Simulated son" email: "son@example.org" })"));
    });
  }

  // Events arrive as they happen, since triage goes by when a home was last heard.
  void RunUntil(absl::Time end) {
    WatchedFlats::RunUntil(sent_);
    for (constexpr absl::Duration kStep = absl::Minutes(5); sent_ + kStep <= end; sent_ += kStep) {
      server().clock().Set(sent_ + kStep);
      const Flat news = Between(flat_, sent_, sent_ + kStep);
      if (!news.events.empty()) Send(news);
      WatchedFlats::RunUntil(sent_ + kStep);
    }
  }

  void EditDetails(const std::function<void(v1::Details&)>& edit) {
    testing::Must(server().server().details().Edit(kId, [&](v1::Details& details) {
      edit(details);
      return absl::OkStatus();
    }));
  }

  // Calls as the administrator, about this resident.
  template <typename Response, typename Request>
  absl::StatusOr<Response> About(const std::string& more = "") {
    return server().Call<Response, Request>(std::string("resident: '") + kId + "' " + more);
  }

  // Oldest first.
  std::vector<v1::OutboxMessage> Letters() {
    auto all = testing::Must(
        hearth::server::MessagesAbout(server().server().store(), hearth::server::LettersOf(kId)));
    std::ranges::sort(all, {}, [](const v1::OutboxMessage& message) {
      return std::pair(FromProto(message.letter().expire_time()), message.letter().key());
    });
    return all;
  }

 private:
  static Flat Between(const Flat& flat, absl::Time after, absl::Time until) {
    Flat part(0);
    part.home = flat.home;
    std::ranges::copy_if(flat.events, std::back_inserter(part.events), [&](const Event& event) {
      return after < event.time && event.time <= until;
    });
    return part;
  }

  static constexpr char kServers[] = R"(
dashboard_url = "https://hearth.example.org"
[twilio]
url = "http://127.0.0.1:9"
account_sid = "AC00000000000000000000000000000000"
auth_token = "simulated"
from = "+441632960000"
)";
  static constexpr char kSpeaker[] = R"(
[recipients.speaker]
webhook = "http://127.0.0.1:9/speaker"
secret = "whsec_c2ltdWxhdGVkLXNwZWFrZXItc2VjcmV0LTAxMjM0NTY3"
audience = "resident"
[routes.home]
residents = ["simulated-1"]
to = ["speaker"]
)";

  Flat flat_;
  absl::Time sent_;
};

}  // namespace hearth::alerting
