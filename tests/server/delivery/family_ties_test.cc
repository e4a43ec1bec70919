#include "tests/server/delivery/outbox_fixture.h"

namespace hearth::server {
namespace {

class OutboxForFamily : public OutboxTest {
 protected:
  static DeliveryConfig Family(const std::string& name = "son",
                               const std::string& address = "son") {
    return ConfigWith({"carer"}, fmt::format(R"(
        recipients.{0} = {{email = '{1}@example.org', audience = 'relative'}}
        routes.r = {{to = ['{0}', 'carer'], residents = ['r1', 'r2']}})",
                                             name, address));
  }
  // The next Restart adds a new tenant under the id.
  void EraseResident() {
    const auto commit = [&](Batch& batch) { return service_->desk.Erase("r1", batch).status(); };
    ASSERT_TRUE(service_->residents.Erase("r1", commit).ok());
  }
  void RaiseForBoth() {
    RaiseSafety();
    Raise(v1::ALERT_CATEGORY_SAFETY, "r2");
    Pass();
  }
};

TEST_F(OutboxForFamily, ARelativeHearsOfANewTenantOnlyOnceThatIsConfirmed) {
  Restart(Family());
  EraseResident();
  EXPECT_THAT(Health().problems(),
              ElementsAre(HasSubstr(R"(do not exist: resident r1 (route "r"))")));
  Restart(Family());
  RaiseForBoth();
  EXPECT_THAT(Take("carer"), SizeIs(2));
  EXPECT_THAT(Take("son"), ElementsAre(HasSubstr("Seen at r2")));
  EXPECT_THAT(Health().problems(), ElementsAre(HasSubstr("hearth routes confirm r r1")));
  Step("", {.finding = {.category = v1::ALERT_CATEGORY_EQUIPMENT,
                        .severity = v1::ALERT_SEVERITY_URGENT,
                        .homes = {"r1", "r2"}}});
  Pass();
  EXPECT_THAT(Take("son"), ElementsAre(HasSubstr("Homes: r2.")));

  Outbox& outbox = service_->outbox;
  EXPECT_THAT(outbox.ConfirmRoute(outbox.config()->routes.at("r"), "r1").value(),
              ElementsAre("son"));
  Pass();
  EXPECT_THAT(Take("son"), ElementsAre(HasSubstr("Seen at r1")));
  Restart(Family());
  EXPECT_THAT(Health().problems(), IsEmpty());

  // That was for one tenant.
  EraseResident();
  Restart(Family());
  RaiseSafety();
  Pass();
  EXPECT_THAT(Take("son"), IsEmpty());
}

TEST_F(OutboxForFamily, AnErasureUnderAnotherConfigCountsAndSoDoesANewNameOrAddress) {
  Restart(Family());
  Restart({});
  EraseResident();
  for (const DeliveryConfig& config : {Family(), Family("renamed"), Family("son", "moved")}) {
    Restart(config);
    RaiseSafety();
    Pass();
    EXPECT_THAT(Take("son"), IsEmpty());
    EXPECT_THAT(Take("moved"), IsEmpty());
  }
  Restart(Family("niece", "niece"));
  Pass();
  EXPECT_THAT(Take("niece"), SizeIs(3));
}

}  // namespace
}  // namespace hearth::server
