// Cuts JSON text into its records: the lines of JSON Lines, or the objects of an array, however it
// is laid out. One record is in memory at a time.
#pragma once

#include <string>
#include <string_view>

#include "clients/import/text.h"

namespace hearth::clients {

class JsonRecords {
 public:
  // From the position that `lines` is at.
  explicit JsonRecords(Lines& lines);

  // False at the end, or after an error, which the lines hold. It lasts until the next call.
  bool Next(std::string_view& record);
  // Where the record starts.
  int64_t line() const { return line_; }
  // Whether it follows another in the same inner array, as in [[{…}, {…}], [{…}]].
  bool continues_list() const { return continues_list_; }

 private:
  bool NextInArray();

  Lines& lines_;
  bool is_array_;
  std::string_view rest_;
  std::string object_;
  int64_t line_ = 0;
  int64_t reached_line_;
  int open_arrays_ = 0;
  bool continues_list_ = false;
};

// Whether the text ahead opens an array of objects, or an array of such arrays.
bool IsAtJsonArray(Lines& lines);

}  // namespace hearth::clients
