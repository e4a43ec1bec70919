#include "base/csv.h"

#include <gtest/gtest.h>

#include <string>

namespace hearth {
namespace {

TEST(Csv, QuotesDelimitersAndDisarmsFormulas) {
  EXPECT_EQ(CsvCell(""), "");
  EXPECT_EQ(CsvCell("007"), "007");
  EXPECT_EQ(CsvCell("a;\"b\""), R"("a;""b""")");
  EXPECT_EQ(CsvCell("=A1,B1"), R"("'=A1,B1")");
  EXPECT_EQ(TextCell("'007"), "''007");
}

TEST(Csv, MarksTextThatAReaderWouldTurnIntoSomethingElse) {
  for (const std::string text : {"007", "1234567890", "1.50", "12e34", "1e", "0x1A", "2i", "1+2i",
                                 "Inf", "NaN", "NA", "#N/A", "None", "T", "false", "1-2", "9:30"}) {
    EXPECT_EQ(TextCell(text), "'" + text);
  }
  for (const std::string text : {"", "0", "28710", "0697d", "1fbe4", "flat-12", "Nancy", "Ingrid",
                                 "3 of 9 homes fell silent."}) {
    EXPECT_EQ(TextCell(text), text);
  }
}

}  // namespace
}  // namespace hearth
