#include "clients/import/source.h"

#include <archive.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>

namespace hearth::clients {
namespace {

constexpr size_t kBlockBytes = 128 << 10;
// The first byte of gzip, with which no text or other archive starts.
constexpr int kGzipMark = 0x1F;
constexpr int kGzipWindowBits = MAX_WBITS + 16;

int FailReading(archive* reader, int number, const char* why) {
  archive_set_error(reader, number, "%s", why);
  return -1;
}

}  // namespace

Source::Source() : read_(kBlockBytes) {}

Source::~Source() {
  if (gzip_) inflateEnd(gzip_.get());
}

bool Source::Open(const Input& input, archive* reader) {
  if (input.bytes && !input.bytes->starts_with(kGzipMark)) {
    return archive_read_open_memory(reader, input.bytes->data(), input.bytes->size()) == ARCHIVE_OK;
  }
  if (input.bytes) {
    read_.assign(input.bytes->begin(), input.bytes->end());
  } else {
    file_.reset(input.name == "-" ? fdopen(dup(STDIN_FILENO), "rb")
                                  : std::fopen(input.name.c_str(), "rbe"));
    if (!file_) return FailReading(reader, errno, std::strerror(errno)) == 0;
    if (ftello(file_.get()) == 0 && fseeko(file_.get(), 0, SEEK_END) == 0) {
      size_ = ftello(file_.get());
      fseeko(file_.get(), 0, SEEK_SET);
    }
  }
  if (input.bytes || std::ungetc(std::getc(file_.get()), file_.get()) == kGzipMark) {
    gzip_ = std::make_unique<z_stream>();
    gzip_->next_in = read_.data();
    gzip_->avail_in = input.bytes ? read_.size() : 0;
    unpacked_.resize(kBlockBytes);
    inflateInit2(gzip_.get(), kGzipWindowBits);
  } else if (size_ > 0) {
    archive_read_set_seek_callback(reader, [](archive*, void* self, int64_t offset, int from) {
      FILE* file = static_cast<Source*>(self)->file_.get();
      return fseeko(file, offset, from) == 0 ? ftello(file) : ARCHIVE_FATAL;
    });
  }
  archive_read_set_read_callback(reader, [](archive* to, void* self, const void** block) {
    Source& source = *static_cast<Source*>(self);
    *block = (source.gzip_ ? source.unpacked_ : source.read_).data();
    return source.gzip_ ? source.Unpack(to) : source.Read(to);
  });
  archive_read_set_callback_data(reader, this);
  return archive_read_open1(reader) == ARCHIVE_OK;
}

double Source::ShareRead() const {
  return size_ > 0 ? static_cast<double>(ftello(file_.get())) / static_cast<double>(size_) : 0;
}

ssize_t Source::Read(archive* reader) {
  if (!file_) return 0;
  const auto size = static_cast<ssize_t>(std::fread(read_.data(), 1, read_.size(), file_.get()));
  return std::ferror(file_.get()) != 0 ? FailReading(reader, errno, std::strerror(errno)) : size;
}

ssize_t Source::Unpack(archive* reader) {
  z_stream& gzip = *gzip_;
  gzip.next_out = unpacked_.data();
  gzip.avail_out = unpacked_.size();
  while (gzip.avail_out > 0) {
    // Files that were joined are one member after another, and zeros may pad the last.
    const bool between_members = gzip.total_in == 0;
    if (gzip.avail_in == 0) {
      const ssize_t size = Read(reader);
      if (size < 0) return size;
      if (size == 0 && between_members) break;
      if (size == 0) return FailReading(reader, EILSEQ, "the gzip data has no end");
      gzip.next_in = read_.data();
      gzip.avail_in = size;
    }
    if (between_members && *gzip.next_in == 0) {
      ++gzip.next_in;
      --gzip.avail_in;
    } else if (const int result = inflate(&gzip, Z_NO_FLUSH); result == Z_STREAM_END) {
      inflateReset(&gzip);
    } else if (result != Z_OK) {
      return FailReading(reader, EILSEQ, gzip.msg != nullptr ? gzip.msg : zError(result));
    }
  }
  return gzip.next_out - unpacked_.data();
}

}  // namespace hearth::clients
