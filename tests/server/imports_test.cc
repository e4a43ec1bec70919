#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "hearth/v1/history.pb.h"
#include "hearth/v1/import.pb.h"
#include "hearth/v1/privacy.pb.h"
#include "server/storage/store.h"
#include "tests/server/test_server.h"

namespace hearth::testing {
namespace {

using ::testing::ElementsAre;
using Minutes = std::set<int>;

class Imports : public ::testing::Test {
 protected:
  Imports() { server_.AddResident("a"); }

  absl::Time Ago(int minutes) const { return Utc("2026-03-01 00:00") - absl::Minutes(minutes); }

  // Without an id, as a hub would.
  absl::Status Send(const std::string& id, const Minutes& minutes, const char* sensor = "Kitchen") {
    auto request = Parse<v1::IngestEventsRequest>("resident: 'a' history: true");
    if (!id.empty()) request.mutable_import_label()->set_id(id);
    for (const int minute : minutes) {
      v1::Event& event = *request.add_events();
      event.set_sensor(sensor);
      *event.mutable_time() = ToProto(Ago(minute));
    }
    return server_.client().Call<v1::IngestEventsResponse>(request).status();
  }

  absl::StatusOr<v1::UndoImportResponse> Undo(const std::string& id) {
    return server_.Call<v1::UndoImportResponse, v1::UndoImportRequest>("resident: 'a' id: '" + id +
                                                                       "'");
  }

  v1::ListImportsResponse List() {
    return Must(server_.client().AllPages<v1::ListImportsResponse>(
        Parse<v1::ListImportsRequest>("page_size: 2")));
  }

  Minutes Stored() {
    const auto all = Must(server_.client().AllPages<v1::ListEventsResponse>(
        Parse<v1::ListEventsRequest>("resident: 'a'")));
    Minutes minutes;
    for (const v1::Event& event : all.events()) {
      minutes.insert(static_cast<int>((Ago(0) - FromProto(event.time())) / absl::Minutes(1)));
    }
    return minutes;
  }

  int Summarised() {
    const auto page = Must(
        server_.Call<v1::ListDaySummariesResponse, v1::ListDaySummariesRequest>("resident: 'a'"));
    int activations = 0;
    for (const v1::DaySummary& day : page.days()) activations += day.activations();
    return activations;
  }

  TestServer server_;
};

TEST_F(Imports, UndoneInAnyOrderLeaveExactlyWhatTheOthersAndTheHubSent) {
  std::mt19937 random(1);
  const auto some = [&] {
    Minutes minutes;
    for (int i = 0; i < 60; ++i) minutes.insert(static_cast<int>(random() % 300) * 23);
    return minutes;
  };
  const Minutes from_hub = some();
  Must(Send("", from_hub));
  std::map<std::string, Minutes> imports;
  for (int batch = 0; batch < 15; ++batch) {
    const std::string id = "import-" + std::to_string(batch % 5);
    const Minutes minutes = some();
    Must(Send(id, minutes));
    imports[id].insert(minutes.begin(), minutes.end());
  }
  for (const char* id : {"import-2", "import-0", "import-4", "import-1", "import-3"}) {
    ASSERT_EQ(List().imports_size(), imports.size());
    const int before = Summarised();
    const int64_t removed = Must(Undo(id)).removed();
    imports.erase(id);
    Minutes expected = from_hub;
    for (const auto& [other, minutes] : imports) expected.insert(minutes.begin(), minutes.end());
    EXPECT_EQ(Stored(), expected);
    EXPECT_EQ(Summarised(), expected.size());
    EXPECT_EQ(removed, before - std::ssize(expected));
    server_.Restart();
  }
}

TEST_F(Imports, AreListedAndUndoneOnceAndCanBeSentAgain) {
  Must(Send("", {5}));
  Must(Send("june", {5, 9}));
  Must(Send("june", {3000}, "Attic"));
  const v1::Import listed = List().imports(0);
  EXPECT_EQ(std::tuple(listed.author(), listed.stored(), listed.repeated()),
            std::tuple("admin", 2, 1));
  EXPECT_EQ(FromProto(listed.first_event_time()), Ago(3000));
  EXPECT_EQ(FromProto(listed.last_event_time()), Ago(5));
  EXPECT_THAT(Must(Undo("june")).emptied_sensors(), ElementsAre("Attic"));
  EXPECT_TRUE(absl::IsNotFound(Undo("june").status()));
  Must(Send("again", {1, 9}));
  EXPECT_THAT(Stored(), ElementsAre(1, 5, 9));
  EXPECT_TRUE(absl::IsInvalidArgument(Send("no/id", {2})));
}

TEST_F(Imports, GoWithTheErasedResident) {
  Must(Send("june", {5, 9}));
  Must(server_.Call<v1::EraseResidentResponse, v1::EraseResidentRequest>("resident: 'a'"));
  Must(server_.server().store().Scan({server::Key(server::Table::kImport)}, [](auto key, auto) {
    ADD_FAILURE() << key;
    return true;
  }));
}

}  // namespace
}  // namespace hearth::testing
