#pragma once

#include "google/protobuf/message_lite.h"
#include "server/api/calls/paging.h"

namespace hearth::server {

// Counts what goes on a page, which ends early if its items are large.
//
//   if (!page.Admit(item)) { response.set_next_page_token(...); break; }
class Page {
 public:
  explicit Page(int size) : size_(size) {}

  // Whether the item fits after those before it. The first always does.
  bool Admit(const google::protobuf::MessageLite& item) {
    bytes_ += item.ByteSizeLong();
    ++items_;
    return items_ == 1 || (items_ <= size_ && bytes_ <= kMostPageBytes);
  }

 private:
  const int size_;
  int items_ = 0;
  size_t bytes_ = 0;
};

}  // namespace hearth::server
