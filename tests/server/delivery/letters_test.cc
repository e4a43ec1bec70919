// Messages that are about no alert, and calls, which are placed at most once.
#include "server/records/stored_messages.h"
#include "tests/server/delivery/outbox_fixture.h"

namespace hearth::server {
namespace {

class LettersTest : public OutboxTest {
 protected:
  void SetUp() override { Start(); }
  void Start(Sender send = nullptr) {
    Restart(ConfigWith({}, kTwilio), std::move(send));
    service_->replies.OnLetterKey([this](const v1::Letter& letter, char key) {
      keys_.push_back(letter.key() + key);
      return std::string("Thank you.");
    });
  }

  v1::Letter Question(const std::string& channel = "voice") {
    v1::Letter letter;
    letter.set_resident("r1");
    letter.set_key("asked");
    letter.mutable_to()->set_channel(channel);
    letter.mutable_to()->set_address("+447700900123");
    letter.mutable_to()->set_audience("resident");
    letter.set_text("Press 1 if you are all right.");
    letter.set_keys("12");
    letter.set_pressing(true);
    *letter.mutable_expire_time() = ToProto(clock_.Now() + absl::Minutes(10));
    return letter;
  }
  void Post(const v1::Letter& letter) { ASSERT_TRUE(service_->outbox.Post(letter).ok()); }
  v1::Delivery Posted() { return service_->outbox.Posted("r1", "asked").value(); }
  Replies::Speech Press(char key) {
    return service_->replies.PressKey(LettersOf("r1"), Posted().id(), key).value();
  }

  std::vector<std::string> keys_;
};

TEST_F(LettersTest, ACallIsPlacedOnceAndItsKeyIsHeededOnce) {
  Post(Question());
  Post(Question());
  Start();
  Pass();
  EXPECT_THAT(Take("call 123"), ElementsAre(HasSubstr("<Say>Press 1 if you are all right.</Say>")));
  EXPECT_TRUE(Press('7').asks_again);
  EXPECT_EQ(Press('2').words, "Thank you.");
  Start();
  EXPECT_THAT(Press('1').words, HasSubstr("no longer"));
  EXPECT_THAT(keys_, ElementsAre("asked2"));
  ASSERT_TRUE(service_->outbox.NoteMiss(LettersOf("r1"), Posted().id(), kNoKeyPressed).ok());
  EXPECT_EQ(Posted().state(), v1::DELIVERY_STATE_DELIVERED);
}

TEST_F(LettersTest, NoKeyIsHeededOnceTheLetterHasExpiredOrBeenRecalled) {
  Post(Question());
  Pass();
  const absl::Time placed = clock_.Now();
  clock_.Set(placed + absl::Minutes(10));
  Press('1');
  clock_.Set(placed);
  ASSERT_TRUE(service_->outbox.Recall("r1", "asked").ok());
  Press('1');
  EXPECT_THAT(keys_, IsEmpty());
}

TEST_F(LettersTest, ACallThatNeverLeftIsRetriedUntilItExpires) {
  down_["call 123"] = {.error = "no connection", .fault = Fault::kServer};
  Post(Question());
  Live(absl::Minutes(11));
  EXPECT_GT(tried_["call 123"].size(), 10);
  EXPECT_EQ(Posted().state(), v1::DELIVERY_STATE_CANCELLED);
}

TEST_F(LettersTest, ACallThatMayHaveLeftIsNeverPlacedAgain) {
  down_["call 123"] = {.error = "timed out", .may_have_arrived = true};
  Post(Question());
  Live(absl::Minutes(1));
  Start();
  Live(absl::Minutes(1));
  EXPECT_THAT(tried_["call 123"], SizeIs(1));
  EXPECT_EQ(Posted().state(), v1::DELIVERY_STATE_UNCERTAIN);
  Press('1');
  EXPECT_EQ(Posted().state(), v1::DELIVERY_STATE_DELIVERED);
}

TEST_F(LettersTest, NorIsOneThatACrashCutShort) {
  struct Crash {};
  Start([](const Transfer&, const std::stop_token&) -> SendResult { throw Crash(); });
  Post(Question());
  EXPECT_THROW(Pass(), Crash);
  Start();
  Live(absl::Minutes(1));
  EXPECT_THAT(tried_["call 123"], IsEmpty());
  EXPECT_EQ(Posted().state(), v1::DELIVERY_STATE_UNCERTAIN);
}

TEST_F(LettersTest, ALinkIsKeptOnlyUntilSentAndTheRestForAMonth) {
  v1::Letter letter = Question("sms");
  letter.set_link("https://hearth.example.org/secret");
  Post(letter);
  Pass();
  EXPECT_THAT(Take("text 123"), ElementsAre(letter.text() + "\n" + letter.link()));
  EXPECT_EQ(MessagesAbout(*service_->store, LettersOf("r1"))->at(0).letter().link(), "");
  Pass(absl::Hours(29 * 24));
  EXPECT_EQ(StoredRecords(), 1);
  Pass(absl::Hours(2 * 24));
  EXPECT_EQ(StoredRecords(), 0);
}

TEST_F(LettersTest, ErasureTakesTheLettersThatHaveNotGone) {
  Post(Question());
  Batch batch;
  ASSERT_TRUE(service_->desk.Erase("r1", batch).ok());
  Pass();
  EXPECT_THAT(tried_, IsEmpty());
  EXPECT_EQ(StoredRecords(), 0);
}

TEST_F(LettersTest, TheLongestWordsFitTwilioAndStayText) {
  v1::Letter letter = Question();
  letter.set_text("\x01" + std::string(3000, '<') + "ë");
  Post(letter);
  letter.set_key("texted");
  letter.mutable_to()->set_channel("sms");
  letter.set_link("https://hearth.example.org/link");
  Post(letter);
  Pass();
  EXPECT_THAT(Take("call 123"),
              ElementsAre(AllOf(SizeIs(testing::Le(4000)), HasSubstr("<Say> &lt;&lt;"),
                                Not(HasSubstr("<<")))));
  EXPECT_THAT(Take("text 123"),
              ElementsAre(AllOf(SizeIs(testing::Le(1600)), testing::EndsWith("/link"))));
}

TEST_F(LettersTest, ACallbacksUrlHoldsAnyResidentsId) {
  const DeliveryConfig config = ConfigWith({}, kTwilio);
  const std::string letters = LettersOf("Zoë's flat #1?");
  const std::string url = FieldOf(
      ComposeForPhone(config, {.channel = Channel::kVoice}, {.alert = letters, .id = "msg_1"}),
      "StatusCallback");
  EXPECT_THAT(url, testing::MatchesRegex("[a-z0-9_:/.]+"));
  EXPECT_EQ(CallbackAt(url.substr(config.public_url.size())).value_or(Callback()).alert, letters);
}

TEST_F(LettersTest, OneThatTheConfigCannotSendIsRefused) {
  EXPECT_TRUE(absl::IsFailedPrecondition(service_->outbox.Post(Question("ntfy"))));
  down_["call 123"] = {.error = "no connection", .fault = Fault::kServer};
  Post(Question());
  Pass();
  Restart({});
  Pass();
  EXPECT_EQ(Posted().state(), v1::DELIVERY_STATE_CANCELLED);
}

}  // namespace
}  // namespace hearth::server
