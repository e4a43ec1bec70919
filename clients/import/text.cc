#include "clients/import/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <utility>

#include "base/status_macros.h"
#include "clients/cli/output.h"
#include "clients/import/source.h"

namespace hearth::clients {
namespace {

constexpr size_t kChunkBytes = 128 << 10;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string ArchiveError(archive* source) {
  const int number = archive_errno(source);
  const char* text = archive_error_string(source);
  if (number == ENOENT || number == EACCES || number == EISDIR) return std::strerror(number);
  return fmt::format("it is damaged or cut short ({})", text != nullptr ? text : "no detail");
}

// What an operating system adds to an archive by itself.
bool IsHiddenEntry(const std::filesystem::path& path) {
  return path.filename().string().starts_with('.') || path.string().starts_with("__MACOSX/");
}

bool IsWorkbookEntry(std::string_view path) {
  return path == "[Content_Types].xml" || path == "mimetype" || path.starts_with("xl/") ||
         path.starts_with("docProps/");
}

}  // namespace

struct Lines::Decoder {
  UErrorCode error = U_ZERO_ERROR;
  icu::LocalUConverterPointer from;
  icu::LocalUConverterPointer to{ucnv_open("UTF-8", &error)};
  std::array<UChar, 1024> pivot;
  UChar* pivot_read = pivot.data();
  UChar* pivot_write = pivot.data();
  std::array<char, kChunkBytes> in;
  // One byte becomes three at most.
  std::array<char, 4 * kChunkBytes> out;
};

Lines::Lines(archive* source, std::string encoding, Count count, std::string name, bool in_archive)
    : source_(source),
      encoding_(std::move(encoding)),
      count_(std::move(count)),
      name_(std::move(name)),
      in_archive_(in_archive),
      decoder_(std::make_unique_for_overwrite<Decoder>()) {}

Lines::~Lines() = default;

bool Lines::Fail(std::string_view why) {
  if (status_.ok()) status_ = absl::InvalidArgumentError(fmt::format("{}: {}", name_, why));
  return false;
}

int Lines::Unpack() {
  const la_ssize_t size = archive_read_data(source_, decoder_->in.data(), decoder_->in.size());
  ended_ = size == 0;
  if (size < 0) {
    Fail(ArchiveError(source_));
  } else if (const absl::Status counted = count_(size); !counted.ok()) {
    Fail(std::string(counted.message()));
  }
  return status_.ok() ? static_cast<int>(size) : -1;
}

void Lines::SkipRest() {
  while (status_.ok() && !ended_) Unpack();
}

bool Lines::Fill() {
  Decoder& d = *decoder_;
  const int size = Unpack();
  if (size < 0) return false;
  if (d.from.isNull()) {
    const char* marked = ucnv_detectUnicodeSignature(d.in.data(), size, nullptr, &d.error);
    d.from.adoptInstead(ucnv_open(marked != nullptr ? marked : encoding_.c_str(), &d.error));
    if (U_FAILURE(d.error)) return Fail("unknown --encoding " + Excerpt(encoding_));
  }
  const char* in = d.in.data();
  char* out = d.out.data();
  ucnv_convertEx(d.to.getAlias(), d.from.getAlias(), &out, out + d.out.size(), &in, in + size,
                 d.pivot.data(), &d.pivot_read, &d.pivot_write, d.pivot.data() + d.pivot.size(),
                 /*reset=*/false, /*flush=*/static_cast<UBool>(ended_), &d.error);
  if (U_FAILURE(d.error)) return Fail(u_errorName(d.error));

  if (streaming_) text_.erase(0, std::exchange(position_.offset, 0));
  // CRLF and CR both become LF.
  for (std::string_view rest(d.out.data(), out); !rest.empty();) {
    if (after_return_ && rest.front() == '\n') rest.remove_prefix(1);
    const size_t end = rest.find('\r');
    text_ += rest.substr(0, end);
    after_return_ = end != std::string_view::npos;
    if (!after_return_) break;
    text_ += '\n';
    rest.remove_prefix(end + 1);
  }
  return true;
}

bool Lines::Next(std::string_view& line) {
  while (status_.ok()) {
    const std::string_view rest = std::string_view(text_).substr(position_.offset);
    const size_t end = rest.find('\n');
    line = rest.substr(0, end);
    if (line.size() > kMaxLineBytes) {
      return Fail(fmt::format("line {} is longer than {} KB; a line holds one event", number() + 1,
                              kMaxLineBytes >> 10));
    }
    if (end == std::string_view::npos && !ended_) {
      Fill();
      continue;
    }
    if (rest.empty()) break;
    position_.offset += std::min(line.size() + 1, rest.size());
    ++position_.number;
    // Files that were joined have a byte-order mark further down as well.
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    return true;
  }
  return false;
}

bool Lines::NextPiece(std::string_view& piece) {
  while (status_.ok() && position_.offset == text_.size() && !ended_) Fill();
  piece = std::string_view(text_).substr(std::exchange(position_.offset, text_.size()));
  if (piece.starts_with(kByteOrderMark)) piece.remove_prefix(kByteOrderMark.size());
  return status_.ok() && !piece.empty();
}

absl::Status ForEachText(const Input& input, const std::function<absl::Status(Lines&)>& read) {
  Source bytes;
  const std::unique_ptr<archive, decltype(&archive_read_free)> owner(archive_read_new(),
                                                                     archive_read_free);
  archive* source = owner.get();
  // Named one by one, since libarchive would start other programs for the rest.
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_filter_lz4, archive_read_support_format_zip,
                             archive_read_support_format_7zip, archive_read_support_format_tar,
                             archive_read_support_format_empty, archive_read_support_format_raw}) {
    support(source);
  }
  // Or else the checksum of a compressed tar file, which follows its end mark, would go unread.
  archive_read_set_format_option(source, "tar", "read_concatenated_archives", "1");
  const bool is_stdin = !input.bytes && input.name == "-";
  const std::string name = is_stdin ? "standard input" : input.name;
  const auto refuse = [&](std::string_view why) {
    return absl::InvalidArgumentError(fmt::format("{}: {}", name, why));
  };
  if (!bytes.Open(input, source)) return refuse(ArchiveError(source));

  int64_t unpacked = 0;
  const auto count = [&](int64_t size) {
    if (input.progress) input.progress(bytes.ShareRead());
    unpacked += size;
    if (unpacked <= input.max_bytes) return absl::OkStatus();
    return absl::InvalidArgumentError(
        fmt::format("it unpacks to more than {} MB", input.max_bytes >> 20));
  };
  bool found = false;
  archive_entry* entry = nullptr;
  int result = ARCHIVE_OK;
  while ((result = archive_read_next_header(source, &entry)) != ARCHIVE_EOF) {
    if (result < ARCHIVE_WARN) return refuse(ArchiveError(source));
    const bool in_archive = archive_format(source) != ARCHIVE_FORMAT_RAW;
    const char* entry_name = archive_entry_pathname(entry);
    const std::string path = entry_name != nullptr ? entry_name : "unnamed";
    if (in_archive && IsWorkbookEntry(path)) return refuse("it is a workbook; save it as CSV");
    if (in_archive && (archive_entry_filetype(entry) != AE_IFREG || IsHiddenEntry(path))) continue;
    found = true;
    Lines lines(source, input.encoding, count, in_archive ? name + "/" + path : name, in_archive);
    const absl::Status status = read(lines);
    if (status.ok()) lines.SkipRest();
    RETURN_IF_ERROR(lines.status());
    RETURN_IF_ERROR(status);
  }
  if ((archive_format(source) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
      archive_filter_bytes(source, 0) == archive_read_header_position(source)) {
    return refuse("it is damaged or cut short (the archive has no end mark)");
  }
  return found ? absl::OkStatus() : refuse("it is empty");
}

std::string Excerpt(std::string_view text) {
  constexpr int kLongest = 60;
  const auto whole = icu::UnicodeString::fromUTF8(text);
  std::string start;
  whole.tempSubString(0, whole.moveIndex32(0, kLongest)).toUTF8String(start);
  return fmt::format("\"{}{}\"", Printable(start), whole.countChar32() > kLongest ? "…" : "");
}

bool DecodedCleanly(std::string_view text) {
  return text.find("\xEF\xBF\xBD") == std::string_view::npos;
}

}  // namespace hearth::clients
