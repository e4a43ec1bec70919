#include <archive.h>
#include <archive_entry.h>

#include "tests/clients/import/read_text.h"

namespace hearth::clients {
namespace {

constexpr int kRowsInArchive = 40;

std::string SomeRows() {
  std::string text = "time,room\n";
  for (int i = 0; i < kRowsInArchive; ++i) text += fmt::format("2024-03-01 08:{:02},Hall\n", i);
  return text;
}

std::string Packed(const char* format, const char* filter, const std::string& text) {
  std::string bytes(1 << 16, '\0');
  size_t used = 0;
  archive* writer = archive_write_new();
  archive_write_set_format_by_name(writer, format);
  if (filter != nullptr) archive_write_add_filter_by_name(writer, filter);
  // The smallest dictionary, which is the quickest to set up.
  archive_write_set_option(writer, nullptr, "compression-level", "1");
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  archive_entry* entry = archive_entry_new();
  archive_entry_set_pathname(entry, "ann.csv");
  archive_entry_set_filetype(entry, AE_IFREG);
  archive_entry_set_size(entry, std::ssize(text));
  archive_write_header(writer, entry);
  archive_write_data(writer, text.data(), text.size());
  archive_entry_free(entry);
  archive_write_free(writer);
  return bytes.substr(0, used);
}

// Empty if it is refused.
std::string TextIn(std::string_view bytes) {
  std::string text;
  const absl::Status status = ForEachText({.name = "a", .bytes = bytes}, [&](Lines& lines) {
    for (std::string_view line; lines.Next(line);) (text += line) += '\n';
    return absl::OkStatus();
  });
  return status.ok() ? text : "";
}

TEST(Archives, DamageNeverChangesWhatIsRead) {
  const std::string text = SomeRows();
  const std::pair<const char*, const char*> packings[] = {
      {"raw", "gzip"},   {"raw", "bzip2"}, {"raw", "xz"},    {"raw", "lz4"},
      {"ustar", "gzip"}, {"ustar", "xz"},  {"zip", nullptr}, {"7zip", nullptr}};
  for (const auto& [format, filter] : packings) {
    SCOPED_TRACE(fmt::format("{} {}", format, filter != nullptr ? filter : ""));
    const std::string whole = Packed(format, filter, text);
    ASSERT_EQ(TextIn(whole), text);
    // Without its first bytes it is not known for an archive, and is refused as being no text.
    for (size_t at = 16; at < whole.size(); ++at) {
      std::string flipped = whole;
      flipped[at] ^= 4;
      EXPECT_THAT(TextIn(flipped), testing::AnyOf("", text)) << "flipped at " << at;
      EXPECT_THAT(TextIn(whole.substr(0, at)), testing::AnyOf("", text)) << "cut at " << at;
    }
  }
}

TEST(Archives, AFailedChecksumOrAMissingEndIsRefused) {
  for (const char* format : {"raw", "ustar"}) {
    std::string bytes = Packed(format, "gzip", SomeRows());
    EXPECT_THAT(WhyRefused(bytes.substr(0, bytes.size() - 4)), testing::HasSubstr("cut short"));
    bytes[bytes.size() - 6] ^= 1;
    EXPECT_THAT(WhyRefused(bytes), testing::HasSubstr("it is damaged")) << format;
  }
  const std::string tar = Packed("ustar", nullptr, SomeRows());
  EXPECT_EQ(WhyRefused(tar), "");
  EXPECT_THAT(WhyRefused(tar.substr(0, tar.size() - 1024)), testing::HasSubstr("cut short"));
}

TEST(Archives, GzipFilesMayBeJoinedAndPadded) {
  const std::string one = Packed("raw", "gzip", SomeRows());
  EXPECT_EQ(Read(one + one + std::string(100, '\0')).files(0).events(), 2 * kRowsInArchive);
  EXPECT_THAT(WhyRefused(one + "x" + one), testing::HasSubstr("it is damaged"));
}

}  // namespace
}  // namespace hearth::clients
