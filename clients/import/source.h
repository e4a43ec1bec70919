// The bytes of a file, standard input or an upload, as libarchive reads them. Gzip is unpacked
// here, since libarchive does not check its checksum.
#pragma once

#include <cstdio>
#include <memory>
#include <vector>

#include "clients/import/text.h"

struct z_stream_s;

namespace hearth::clients {

class Source {
 public:
  Source();
  ~Source();

  // On failure, the archive holds the error. The source must outlive the archive's reading.
  bool Open(const Input& input, archive* reader);
  // Zero if the size is not known.
  double ShareRead() const;

 private:
  // Each leaves an error in `reader`, and returns -1.
  ssize_t Read(archive* reader);
  ssize_t Unpack(archive* reader);

  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
  off_t size_ = 0;
  std::vector<unsigned char> read_;
  std::vector<unsigned char> unpacked_;
  // Null unless it is gzip.
  std::unique_ptr<z_stream_s> gzip_;
};

}  // namespace hearth::clients
