#include "server/records/people/phones.h"

#include <gtest/gtest.h>

namespace hearth::server {
namespace {

TEST(Phones, AreReadAsPeopleTypeThem) {
  for (const char* typed :
       {"07700 900123", "(07700) 900-123", "+44 7700 900123", "+44 (0)7700 900123",
        "0044 7700 900123", "tel:+447700900123", "7700900123", "447700900123", "'07700900123",
        "07700\u00a0900\u2011123", "０７７００９００１２３", "\u202a+44 7700 900123\u202c",
        "07700.900.123"}) {
    EXPECT_EQ(ToE164(typed, "Europe/London").value_or("refused"), "+447700900123") << typed;
  }
}

TEST(Phones, AreOfTheZonesCountryUnlessTheyHaveACode) {
  const auto read = [](const char* typed, const char* zone) {
    return ToE164(typed, zone).value_or("refused");
  };
  EXPECT_EQ(read("(202) 555-0123", "America/New_York"), "+12025550123");
  EXPECT_EQ(read("1-202-555-0123", "America/Toronto"), "+12025550123");
  EXPECT_EQ(read("011 44 7700 900123", "America/New_York"), "+447700900123");
  EXPECT_EQ(read("06 39 98 12 34", "Europe/Paris"), "+33639981234");
  EXPECT_EQ(read("0491 570 156", "Australia/Sydney"), "+61491570156");
  EXPECT_EQ(read("+1 202 555 0123", "UTC"), "+12025550123");
  EXPECT_EQ(read("07700 900123", "UTC"), "refused");
}

TEST(Phones, ThatCouldNotBeRungAreRefused) {
  for (const char* typed : {"", "+", "900123", "07700 90012", "07700 9001234", "999", "4.47701E+11",
                            "07700 900123 ext 4", "07700 900123 07700 900124", "+999 1234 5678"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(ToE164(typed, "Europe/London").status())) << typed;
  }
}

}  // namespace
}  // namespace hearth::server
