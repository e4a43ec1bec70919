// The outbox on a simulated clock.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <prometheus/registry.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_replace.h"
#include "alerting/episodes/casework.h"
#include "base/enums.h"
#include "server/derived/home_writer.h"
#include "server/engine/alerts/alert_desk.h"
#include "server/engine/channels/twilio.h"
#include "server/engine/delivery/outbox.h"
#include "server/engine/replies/replies.h"
#include "tests/server/channels/examples.h"

namespace hearth::server {

using alerting::DeliveryConfig;
namespace testing = ::testing;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;
using testing::UnorderedElementsAre;

// The programs are told apart by their hosts, as the people are by their addresses.
inline const std::string kHook =
    "recipients.hook = {webhook = 'https://hook', secret_file = 'webhook.secret'}\n";
inline const std::string kAlertmanager = "recipients.am = {alertmanager = 'https://am'}\n";

inline const std::string kTwilio =
    "public_url = 'https://hearth.example.org'\n"
    "twilio = {url = 'https://twilio.invalid', account_sid = 'AC00000000000000000000000000000000', "
    "auth_token = 'the-auth-token', from = '+447700900000'}\n";

inline std::string FieldOf(const Transfer& transfer, const std::string& name) {
  const Form form = ParseForm(transfer.body);
  return form.contains(name) ? form.find(name)->second : "";
}

// A phone is "call 123" or "text 123", by the end of its number.
inline std::string NameIn(const Transfer& transfer) {
  if (transfer.endpoint.url.ends_with(".json")) {
    return (transfer.endpoint.url.ends_with("Calls.json") ? "call " : "text ") +
           FieldOf(transfer, "To").substr(10);
  }
  const std::string address =
      transfer.mail_to.empty() ? transfer.endpoint.server.substr(8) : transfer.mail_to;
  return address.substr(0, address.find_first_of("@:"));
}

// The headers and the decoded body.
inline std::string TextOf(const Transfer& transfer) {
  if (transfer.endpoint.url.ends_with(".json")) {
    return FieldOf(transfer, "Twiml") + FieldOf(transfer, "Body");
  }
  if (transfer.mail_to.empty())
    return fmt::format("{} {}", fmt::join(transfer.headers, " "), transfer.body);
  const size_t gap = transfer.body.find("\r\n\r\n");
  std::string body;
  absl::Base64Unescape(absl::StrReplaceAll(transfer.body.substr(gap), {{"\r\n", ""}}), &body);
  return transfer.body.substr(0, gap) + body;
}

// A real store and alert book, with destinations that record what they get.
class OutboxTest : public testing::Test {
 protected:
  struct Service {
    const Clock& clock;
    std::unique_ptr<Store> store;
    DeliveryConfig config;
    Sender send;
    prometheus::Registry metrics{};
    Residents residents{*store};
    DetailsBook details{*store, residents};
    StaffBook staff{*store};
    EventLog events{*store};
    AlertBook alerts{clock, *store};
    KeptData kept{*store};
    HomeWriter writer{clock, *store, residents, events, kept};
    Outbox outbox{clock, *store, residents, staff, details, alerts, metrics, config, send};
    AlertDesk desk{clock, *store, alerts, outbox, metrics};
    AuditTrail audit{clock, *store, residents};
    Replies replies{clock, *store, alerts, audit, desk, outbox};
  };

  ~OutboxTest() override {
    service_.reset();
    std::filesystem::remove_all(folder_);
  }

  // Starts, or starts again on the same store.
  void Restart(const DeliveryConfig& config, Sender send = nullptr) {
    service_.reset();
    if (!send) send = [this](const Transfer& transfer, auto&) { return Receive(transfer); };
    service_ = std::make_unique<Service>(clock_, Store::Open(folder_, {}).value(), config, send);
    ASSERT_TRUE(service_->residents.Load().ok() && service_->staff.Load().ok() &&
                service_->alerts.Load().ok());
    for (const auto& home : {ExampleHome("r1", "north"), ExampleHome("r2", "south")}) {
      v1::Resident resident = home->resident;
      resident.set_timezone("Europe/London");
      resident.set_monitoring(v1::MONITORING_ON);
      service_->residents.Create(resident).IgnoreError();
    }
    ASSERT_TRUE(service_->outbox.Load().ok());
    service_->desk.StartNotifying();
  }

  SendResult Receive(const Transfer& transfer) {
    const std::string name = NameIn(transfer);
    tried_[name].push_back(clock_.Now());
    if (down_.contains(name)) return down_[name];
    received_[name].push_back(TextOf(transfer));
    return {};
  }

  void Step(const std::string& resident, const alerting::EpisodeStep& step) {
    const HomePtr home = service_->residents.Find(resident).value_or(nullptr);
    ASSERT_TRUE(service_->desk.Report(home ? &home->resident : nullptr, {&step, 1}).ok());
  }
  void Raise(v1::AlertCategory category, const std::string& resident = "r1") {
    Step(resident, {.finding = {.category = category,
                                .kind = "KIND",
                                .severity = v1::ALERT_SEVERITY_WARNING,
                                .summary = "Seen at " + resident + "."}});
  }
  void RaiseSafety() { Raise(v1::ALERT_CATEGORY_SAFETY); }
  void End(const std::string& alert = "1") { Step("r1", {v1::ALERT_ENTRY_KIND_ENDED, alert}); }
  void Work(const std::function<void(v1::WorkAlertRequest&)>& fill, const std::string& id = "1") {
    v1::WorkAlertRequest request;
    fill(request);
    const auto work = [&](v1::Alert& a) {
      return alerting::Work(request, "carer", clock_.Now(), a);
    };
    ASSERT_TRUE(service_->desk.Edit(id, work).ok());
  }
  void MoveToTeam(const std::string& team) {
    const auto move = [&](v1::Resident& resident) {
      resident.set_team(team);
      return absl::OkStatus();
    };
    ASSERT_TRUE(service_->writer.Edit("r1", move).ok());
  }

  void Pass(absl::Duration time = {}) {
    clock_.Set(clock_.Now() + time);
    service_->outbox.SendDue();
  }
  // Second by second, as the live outbox runs.
  void Live(absl::Duration time) {
    for (; time > absl::ZeroDuration(); time -= absl::Seconds(1)) {
      clock_.Set(clock_.Now() + absl::Seconds(1));
      service_->outbox.SendDue(absl::Seconds(1));
    }
  }
  std::vector<std::string> Take(const std::string& name) {
    return std::exchange(received_[name], {});
  }

  v1::Alert Described(const std::string& id = "1") {
    v1::Alert alert = service_->alerts.Get(id).value();
    EXPECT_TRUE(service_->alerts.AddDeliveries(alert).ok());
    return alert;
  }
  std::vector<std::string> Deliveries() {
    std::vector<std::string> lines;
    const v1::Alert alert = Described();
    for (const v1::Delivery& each : alert.deliveries()) {
      lines.push_back(fmt::format("{} {} {}", each.recipient(), each.reason(),
                                  EnumWord(v1::DeliveryState_descriptor(), each.state())));
    }
    return lines;
  }
  void Erase(const std::set<std::string>& alerts) {
    Batch batch;
    EXPECT_TRUE(service_->outbox.DeleteMessages(alerts, batch).ok());
  }
  int StoredRecords() {
    int count = 0;
    const auto add = [&](std::string_view, std::string_view) { return ++count > 0; };
    for (const Table table : {Table::kOutbox, Table::kDelivery}) {
      EXPECT_TRUE(service_->store->Scan({Key(table)}, add).ok());
    }
    return count;
  }
  v1::DeliveryHealth Health() { return service_->outbox.health()->Summary(); }

  const std::filesystem::path folder_ =
      fmt::format("{}hearth-outbox-{}", testing::TempDir(), getpid());
  SimulatedClock clock_{InLondon("2026-03-10 20:00")};
  std::map<std::string, SendResult> down_;
  std::map<std::string, std::vector<absl::Time>> tried_;
  std::map<std::string, std::vector<std::string>> received_;
  std::unique_ptr<Service> service_;
};

}  // namespace hearth::server
