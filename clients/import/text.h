// From a file, standard input or an upload to lines of UTF-8, through any compression or archive.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "base/spelling.h"

struct archive;

namespace hearth::clients {

// Far above any row of events.
inline constexpr size_t kMaxLineBytes = 64 << 10;

struct Input {
  // A path, or "-" for standard input. With `bytes`, only a label.
  std::string name;
  std::optional<std::string_view> bytes;
  // For text that has no byte-order mark.
  std::string encoding = "UTF-8";
  // The most that it may unpack to.
  int64_t max_bytes = INT64_MAX;
  // Told the share of the input that has been read.
  std::function<void(double)> progress;
};

class Lines {
 public:
  struct Position {
    size_t offset = 0;
    int64_t number = 0;
  };

  // Told the size of each piece that is unpacked. An error ends the reading.
  using Count = std::function<absl::Status(int64_t bytes)>;

  Lines(archive* source, std::string encoding, Count count, std::string name, bool in_archive);
  ~Lines();

  // False at the end, or after an error. The line has no line end, and lasts until the next call.
  bool Next(std::string_view& line);
  // The same for whatever text comes next, which need not be whole lines. It counts none.
  bool NextPiece(std::string_view& piece);
  // Unpacks the rest unread, since a checksum comes last.
  void SkipRest();
  // Of the last line, from 1.
  int64_t number() const { return position_.number; }

  // A reader may look ahead and come back, except while it streams.
  Position position() const { return position_; }
  void Seek(Position position) { position_ = position; }
  void Stream(bool streaming = true) { streaming_ = streaming; }
  // Whether the last line stopped at the end of the text, with no line end.
  bool unended() const {
    return ended_ && position_.offset == text_.size() && !text_.ends_with('\n');
  }

  // "logs.zip/june.csv" for a file in an archive.
  const std::string& name() const { return name_; }
  bool in_archive() const { return in_archive_; }
  // Ends the reading, with an error that status() gives. Returns false.
  bool Fail(std::string_view why);
  const absl::Status& status() const { return status_; }

 private:
  struct Decoder;
  // How many bytes are now in the decoder, or -1 after an error.
  int Unpack();
  bool Fill();

  archive* source_;
  std::string encoding_;
  Count count_;
  std::string name_;
  bool in_archive_;
  std::unique_ptr<Decoder> decoder_;
  std::string text_;
  Position position_;
  bool streaming_ = false;
  bool ended_ = false;
  bool after_return_ = false;
  absl::Status status_;
};

// Calls `read` with the input's text, or with that of each file in it if it is an archive.
absl::Status ForEachText(const Input& input, const std::function<absl::Status(Lines&)>& read);

// Without the spaces and NULs around it.
[[gnu::always_inline]] inline std::string_view Trimmed(std::string_view text) {
  const auto is_blank = [](char c) {
    return c <= ' ' && (c == ' ' || c == '\t' || c == '\n' || c == '\0');
  };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// In quotes, printable and cut short, for a message.
std::string Excerpt(std::string_view text);

// Whether all of the bytes behind it were valid in the input's encoding.
bool DecodedCleanly(std::string_view text);

}  // namespace hearth::clients
