#include <set>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/descriptor.pb.h"
#include "hearth/v1/family.pb.h"
#include "hearth/v1/privacy.pb.h"
#include "server/api/access/quotas.h"
#include "server/api/calls/declarations.h"
#include "server/records/people/details_book.h"
#include "server/records/stored_messages.h"
#include "tests/server/simulated_fleet.h"

namespace hearth::testing {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::MethodDescriptor;
using ::testing::HasSubstr;
using ::testing::Not;

std::vector<const MethodDescriptor*> EveryMethod() {
  std::vector<const MethodDescriptor*> methods;
  for (const auto& file : std::filesystem::directory_iterator(HEARTH_SOURCE "/proto/hearth/v1")) {
    const auto* found = google::protobuf::DescriptorPool::generated_pool()->FindFileByName(
        "hearth/v1/" + file.path().filename().string());
    // A file that nothing links to has no service.
    for (int s = 0; found != nullptr && s < found->service_count(); ++s) {
      for (int m = 0; m < found->service(s)->method_count(); ++m) {
        methods.push_back(found->service(s)->method(m));
      }
    }
  }
  return methods;
}

std::unique_ptr<Message> NewMessage(const google::protobuf::Descriptor* type) {
  return std::unique_ptr<Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

// Puts the ids in every field that can name a resident or an alert. Returns whether there is one.
bool NameIn(Message& message, const std::string& resident, const std::string& alert) {
  const auto& fields = *message.GetReflection();
  bool named = false;
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const FieldDescriptor* field = message.GetDescriptor()->field(i);
    const v1::Names names = field->options().GetExtension(v1::names);
    if (field->type() == FieldDescriptor::TYPE_MESSAGE) {
      const auto inner = NewMessage(field->message_type());
      if (!NameIn(*inner, resident, alert)) continue;
      (field->is_repeated() ? fields.AddMessage(&message, field)
                            : fields.MutableMessage(&message, field))
          ->CopyFrom(*inner);
    } else if (names == v1::NAMES_RESIDENT || names == v1::NAMES_ALERT) {
      const std::string& id = names == v1::NAMES_ALERT ? alert : resident;
      field->is_repeated() ? fields.AddString(&message, field, id)
                           : fields.SetString(&message, field, id);
    } else {
      continue;
    }
    named = true;
  }
  return named;
}

struct Answer {
  absl::Status status;
  std::string text;  // Of every response.
  std::vector<std::string> declared_residents;
};

// A watch is read until it has caught up.
Answer Ask(const clients::Client& client, const MethodDescriptor& method, const Message& request) {
  const auto response = NewMessage(method.output_type());
  Answer answer;
  answer.status = client.Watch(request, *response, [&] {
    answer.text += response->DebugString();
    std::ranges::copy(server::MentionsIn(*response).residents,
                      std::back_inserter(answer.declared_residents));
    return method.name() != "WatchAlerts" || response->DebugString().starts_with("alert");
  });
  return answer;
}

clients::Client ClientWith(TestServer& server, const std::string& token) {
  const auto created =
      Must(server.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>("token {" + token + "}"));
  return {server.server().Channel(), created.secret()};
}

// A contact of resident "a" who has just been invited, or else has accepted.
clients::Client RelativeOf(TestServer& server, const std::string& contact, bool has_accepted) {
  Must(server.server().details().Edit("a", [&](v1::Details& details) {
    *details.add_contacts() = Parse<v1::Contact>(
        "family_view { state: CONSENT_STATE_GIVEN } name: 'Simulated' id: '" + contact + "'");
    return absl::OkStatus();
  }));
  const auto invited = Must(server.Call<v1::InviteRelativeResponse, v1::InviteRelativeRequest>(
      "resident: 'a' contact: '" + contact + "'"));
  clients::Client client(server.server().Channel(), invited.invitation());
  if (!has_accepted) return client;
  return {server.server().Channel(),
          Must(client.Call<v1::AcceptInvitationResponse>(v1::AcceptInvitationRequest())).key()};
}

// Checks UpdateResident as it would be after an edit of resident.proto.
absl::Status CheckEdited(const std::function<void(google::protobuf::FileDescriptorProto&)>& edit) {
  google::protobuf::FileDescriptorProto file;
  v1::Resident::descriptor()->file()->CopyTo(&file);
  edit(file);
  google::protobuf::DescriptorPool pool;
  const std::function<void(const google::protobuf::FileDescriptor&)> add_imports = [&](auto& user) {
    for (int i = 0; i < user.dependency_count(); ++i) {
      add_imports(*user.dependency(i));
      google::protobuf::FileDescriptorProto imported;
      user.dependency(i)->CopyTo(&imported);
      pool.BuildFile(imported);
    }
  };
  add_imports(*v1::Resident::descriptor()->file());
  return server::CheckDeclared(
      *pool.BuildFile(file)->service(0)->FindMethodByName("UpdateResident"));
}

TEST(Access, NothingUndeclaredIsServed) {
  for (const MethodDescriptor* method : EveryMethod()) Must(server::CheckDeclared(*method));

  const auto with_field = [](const std::string& message, const std::string& field) {
    return CheckEdited([&](auto& file) {
      for (auto& type : *file.mutable_message_type()) {
        if (type.name() != message) continue;
        *type.add_field() = Parse<google::protobuf::FieldDescriptorProto>(
            "name: 'resident_id' number: 999 " + field);
      }
    });
  };
  const std::string declared = " options { [hearth.v1.names]: NAMES_RESIDENT }";
  for (const char* message : {"UpdateResidentRequest", "SafetySetting"}) {
    Must(with_field(message, "type: TYPE_STRING" + declared));
    for (const std::string& field :
         {std::string("type: TYPE_STRING"), std::string("type: TYPE_BYTES label: LABEL_REPEATED"),
          "type: TYPE_INT64" + declared}) {
      EXPECT_THAT(with_field(message, field).ToString(), HasSubstr("resident_id")) << field;
    }
  }
  const absl::Status without_permission = CheckEdited([](auto& file) {
    for (auto& method : *file.mutable_service(0)->mutable_method()) method.clear_options();
  });
  EXPECT_THAT(without_permission.ToString(), HasSubstr("permission"));
  EXPECT_FALSE(server::Holds(v1::ROLE_ADMINISTRATOR, v1::PERMISSION_UNSPECIFIED));
}

TEST(Access, EachRoleMayCallItsOwnMethodsAndNoOther) {
  TestServer server;
  server.AddResident("a");
  const std::string ingests = "IngestEvents StreamEvents AnswerQuestion ";
  const std::string views =
      "ExportMeasures ExportAlerts ExportFhirBundle GetAssessment "
      "ListQuestions ListRelatives PreviewFamilyView ListPlans "
      "BeginEnrolment FinishEnrolment StartSession ResetSecondFactor GetSignInPolicy "
      "GetCaller SetPassword GetResident ListResidents ListEvents ListCaseload GetAlert ListAlerts "
      "WatchAlerts GetDetectorPrecision GetDeliveryHealth ListDaySummaries GetBaseline "
      "ListCareCalls PreviewExpectation "
      "GetDetails ListStaff ListTeams GetRota ListAssignees "
      "ListDailyMeasures GetActivityMap ListSensorHealth CompareIntervention ListTemporalClusters "
      "GetRoutineMap CompareRoutines GetRoutineProfile ListCohortModels ListCohortMembers "
      "GetSimilarityMatrix ListSimilarResidents CompareCohortsWithGroups GetLearningStudy "
      "GetFigures "
      "ListImports ListSafetyChecks PreviewSensitivity ListWaitingAlerts GetHandover ";
  const std::string edits =
      "SetConclusions InviteRelative RemoveRelative DecidePlan "
      "SetExpectation DeleteExpectation "
      "UpdateDetails RecordAgreement SetWayIn ShowWayIn SetStaffMember DeleteStaffMember SetTeam "
      "CreateResident UpdateResident SetLifeEvent DeleteLifeEvent RecordConsent WorkAlert "
      "UndoImport LogAttempt";
  const std::vector<std::pair<clients::Client, std::string>> roles = {
      {ClientWith(server, "name: 'd' role: ROLE_DEVICE resident: 'a'"), ingests},
      {ClientWith(server, "name: 'v' role: ROLE_VIEWER all_teams: true"), views},
      {ClientWith(server, "name: 'c' role: ROLE_COORDINATOR all_teams: true"),
       ingests + views + edits}};
  ASSERT_GT(EveryMethod().size(), 40);
  for (const MethodDescriptor* method : EveryMethod()) {
    SCOPED_TRACE(method->name());
    const auto request = NewMessage(method->input_type());
    for (const char* token : {"", "hearth_wrong", "session_wrong"}) {
      EXPECT_TRUE(absl::IsUnauthenticated(
          Ask({server.server().Channel(), token}, *method, *request).status));
    }
    for (const auto& [client, names] : roles) {
      const std::set<std::string> allowed = absl::StrSplit(names, ' ');
      EXPECT_EQ(absl::IsPermissionDenied(Ask(client, *method, *request).status),
                !allowed.contains(method->name()));
    }
    // New ones each time, since accepting and leaving use them up.
    const bool is_for_family = method->service()->name() == "FamilyService";
    for (const bool has_accepted : {false, true}) {
      const absl::Status status =
          Ask(RelativeOf(server, method->name() + (has_accepted ? "+" : ""), has_accepted), *method,
              *request)
              .status;
      EXPECT_EQ(absl::IsPermissionDenied(status),
                !is_for_family || has_accepted == (method->name() == "AcceptInvitation"));
      EXPECT_FALSE(absl::IsUnauthenticated(status));
    }
    const absl::Status as_admin = Ask(server.client(), *method, *request).status;
    EXPECT_FALSE(absl::IsPermissionDenied(as_admin) || absl::IsUnimplemented(as_admin)) << as_admin;
  }
}

TEST(Access, NoMethodRevealsAnotherTeamsResident) {
  TestServer server;
  // Enough for cohorts. Ids that start with "simulated-2" are the other team's.
  std::vector<clients::SimulatedResident> fleet = SimulatedFleet(4, 1);
  for (const auto& resident : SimulatedFleet(12, 2)) fleet.push_back(resident);
  for (const auto& simulated : fleet) {
    v1::Resident resident = simulated.ToResident();
    resident.set_team(simulated.seed == 1 ? "north" : "hidden");
    resident.set_display_name(resident.team() + " resident");
    Must(CreateResident(server.client(), resident));
  }
  SendLive(server, fleet, server.now() - absl::Hours(24 * 24), server.now());
  const std::string own = fleet.front().Id();
  const std::string other = fleet.back().Id();
  const std::string own_alert = RaiseFor(server, own);
  const std::string other_alert = RaiseFor(server, other);
  const std::string fleet_alert = RaiseFor(server, "", {own, other});
  Must(server.Call<v1::Alert, v1::WorkAlertRequest>("alert: '" + fleet_alert + "' note: 'hidden'"));
  const auto north = ClientWith(server, "name: 'n' role: ROLE_COORDINATOR teams: 'north'");
  const auto acknowledge = [&](const std::string& alert) {
    return north
        .Call<v1::Alert>(Parse<v1::WorkAlertRequest>("acknowledge: true alert: '" + alert + "'"))
        .status();
  };
  EXPECT_TRUE(
      absl::IsPermissionDenied(north
                                   .Call<v1::Alert>(Parse<v1::WorkAlertRequest>(
                                       "close: ALERT_OUTCOME_REAL alert: '" + fleet_alert + "'"))
                                   .status()));
  Must(ClientWith(server, "name: 'hidden' role: ROLE_COORDINATOR teams: 'hidden'")
           .Call<v1::Alert>(
               Parse<v1::WorkAlertRequest>("acknowledge: true alert: '" + fleet_alert + "'")));
  const auto is_shared = [&](const std::string& alert) {
    return Must(north.Call<v1::Alert>(Parse<v1::GetAlertRequest>("alert: '" + alert + "'")))
        .shared();
  };
  EXPECT_TRUE(is_shared(fleet_alert));
  EXPECT_FALSE(is_shared(own_alert));
  EXPECT_TRUE(absl::IsNotFound(acknowledge(RaiseFor(server, "", {other}))));
  EXPECT_TRUE(acknowledge(RaiseFor(server, "", {own})).ok());

  std::set<std::string> showing_own;
  for (const MethodDescriptor* method : EveryMethod()) {
    SCOPED_TRACE(method->name());
    const auto ask = [&](const std::string& resident, const std::string& alert) {
      const auto request = NewMessage(method->input_type());
      if (!resident.empty()) NameIn(*request, resident, alert);
      return Ask(north, *method, *request);
    };
    for (const Answer& answer : {ask("", ""), ask(own, own_alert), ask(own, fleet_alert)}) {
      const std::string all = answer.text + answer.status.ToString();
      EXPECT_THAT(all, Not(::testing::AnyOf(HasSubstr("simulated-2"), HasSubstr("hidden"))));
      if (answer.text.find(own) != std::string::npos) showing_own.insert(method->name());
    }
    // Whoever is shown unasked must be in a declared field, or the audit trail would miss them.
    if (const Answer unasked = ask("", ""); unasked.text.find(own) != std::string::npos) {
      EXPECT_THAT(unasked.declared_residents, ::testing::Contains(own));
    }
    if (!NameIn(*NewMessage(method->input_type()), other, other_alert)) continue;
    const Answer about_other = ask(other, other_alert);
    EXPECT_FALSE(about_other.status.ok());
    EXPECT_EQ(absl::StrReplaceAll(about_other.status.ToString(),
                                  {{other, "nobody"}, {'"' + other_alert + '"', "\"999\""}}),
              ask("nobody", "999").status.ToString());
  }
  EXPECT_THAT(showing_own,
              ::testing::IsSupersetOf({"ListResidents", "ListCaseload", "ListAlerts", "WatchAlerts",
                                       "GetAlert", "ListCohortMembers", "GetSimilarityMatrix",
                                       "ListSimilarResidents"}));
}

TEST(Access, ATeamLearnsThatAnOutagesMessageArrivedButNotAtWhom) {
  TestServer server;
  const auto north = ClientWith(server, "name: 'n' role: ROLE_COORDINATOR teams: 'north'");
  const v1::Resident own = Must(
      north.Call<v1::Resident>(Parse<v1::CreateResidentRequest>("resident { timezone: 'UTC' }")));
  const std::string id = RaiseFor(server, "", {own.id()});
  auto message = Parse<v1::OutboxMessage>(
      "delivery { id: 'sent' recipient: 'hidden' state: DELIVERY_STATE_DELIVERED }");
  message.set_alert(id);
  server::Batch batch;
  server::PutMessage(message, /*owed=*/false, batch);
  Must(server.server().store().Write(batch));
  const auto alert = Must(north.Call<v1::Alert>(Parse<v1::GetAlertRequest>("alert: '" + id + "'")));
  EXPECT_EQ(alert.delivered_count(), 1);
  EXPECT_THAT(alert.DebugString(), Not(HasSubstr("hidden")));
}

TEST(Access, ACoordinatorAddsAndKeepsResidentsInTheirOwnTeams) {
  TestServer server;
  const auto north = ClientWith(server, "name: 'n' role: ROLE_COORDINATOR teams: 'north'");
  const auto create = [&](const std::string& fields) {
    return north.Call<v1::Resident>(
        Parse<v1::CreateResidentRequest>("resident { timezone: 'UTC' " + fields + "}"));
  };
  EXPECT_TRUE(absl::IsPermissionDenied(create("id: 'a'").status()));
  EXPECT_TRUE(absl::IsPermissionDenied(create("team: 'south'").status()));
  const v1::Resident added = Must(create(""));
  EXPECT_EQ(added.team(), "north");
  EXPECT_TRUE(absl::IsPermissionDenied(
      north
          .Call<v1::Resident>(Parse<v1::UpdateResidentRequest>("resident { id: '" + added.id() +
                                                               "' } update_mask { paths: 'team' }"))
          .status()));
  EXPECT_THAT((server
                   .Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
                       "token { name: 'x' role: ROLE_VIEWER }")
                   .status()
                   .ToString()),
              HasSubstr("either teams or all teams"));
}

TEST(Access, ADeviceWritesToItsOwnHomeAlone) {
  TestServer server;
  server.AddResident("a");
  server.AddResident("b");
  const auto device = ClientWith(server, "name: 'd' role: ROLE_DEVICE resident: 'a'");
  const auto send = [&](const std::string& resident) {
    return device.Call<v1::IngestEventsResponse>(Parse<v1::IngestEventsRequest>(
        "events { sensor: 'Hall' time { seconds: 1700000000 } resident: '" + resident + "' }"));
  };
  EXPECT_EQ(Must(send("")).stored(), 1);
  EXPECT_TRUE(absl::IsPermissionDenied(send("b").status()));
  EXPECT_EQ(send("b").status(), send("nobody").status());
}

TEST(Access, RevokingATokenEndsItsStreamsAndOutlastsARestart) {
  TestServer server;
  const std::string secret = Must(server.Call<v1::CreateTokenResponse, v1::CreateTokenRequest>(
                                      "token { name: 'v' role: ROLE_VIEWER all_teams: true }"))
                                 .secret();
  v1::WatchAlertsResponse response;
  const absl::Status ended =
      clients::Client(server.server().Channel(), secret)
          .Watch(v1::WatchAlertsRequest(), response, [&] {
            Must(server.Call<v1::Token, v1::RevokeTokenRequest>("name: 'v'"));
            return true;
          });
  EXPECT_TRUE(absl::IsUnauthenticated(ended)) << ended;
  server.Restart();
  EXPECT_TRUE(absl::IsUnauthenticated(clients::Client(server.server().Channel(), secret)
                                          .Call<v1::Token>(v1::GetCallerRequest())
                                          .status()));
}

TEST(Access, ChangingATokensTeamsEndsItsStreamsAndWhatItSees) {
  TestServer server;
  server.AddResident("a");
  const auto viewer = ClientWith(server, "name: 'v' role: ROLE_VIEWER all_teams: true");
  const auto set = [&](const std::string& request) {
    return server.Call<v1::Token, v1::SetTokenTeamsRequest>(request).status();
  };
  EXPECT_TRUE(absl::IsInvalidArgument(set("name: 'v'")));
  EXPECT_TRUE(absl::IsInvalidArgument(set("name: 'admin' teams: 'north'")));
  v1::WatchAlertsResponse response;
  const absl::Status ended = viewer.Watch(v1::WatchAlertsRequest(), response,
                                          [&] { return set("name: 'v' teams: 'north'").ok(); });
  EXPECT_TRUE(absl::IsUnavailable(ended)) << ended;
  EXPECT_TRUE(absl::IsNotFound(
      viewer.Call<v1::Resident>(Parse<v1::GetResidentRequest>("resident: 'a'")).status()));
}

TEST(Access, OneTokensQuotaIsNotAnothers) {
  server::Quotas quotas;
  const auto greedy = Parse<v1::Token>("name: 'greedy' role: ROLE_DEVICE");
  const auto modest = Parse<v1::Token>("name: 'modest' role: ROLE_DEVICE");
  int allowed = 0;
  while (allowed < 100'000 && quotas.Spend(greedy).ok()) ++allowed;
  EXPECT_THAT(allowed, ::testing::AllOf(::testing::Ge(2000), ::testing::Lt(100'000)));
  EXPECT_TRUE(quotas.Spend(modest).ok());
  for (int i = 0; i < 8; ++i) Must(quotas.Enter(greedy));
  EXPECT_TRUE(absl::IsResourceExhausted(quotas.Enter(greedy)));
  EXPECT_TRUE(quotas.Enter(modest).ok());
  quotas.Leave(greedy);
  EXPECT_TRUE(quotas.Enter(greedy).ok());
}

}  // namespace
}  // namespace hearth::testing
