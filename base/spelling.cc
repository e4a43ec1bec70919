#include "base/spelling.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include "absl/strings/ascii.h"

namespace hearth {
namespace {

icu::UnicodeString Normalized(std::string_view text, const char* form) {
  UErrorCode error = U_ZERO_ERROR;
  return icu::Normalizer2::getInstance(nullptr, form, UNORM2_COMPOSE, error)
      ->normalize(icu::UnicodeString::fromUTF8(text), error);
}

}  // namespace

std::string TidyName(std::string_view name) {
  icu::UnicodeString text = Normalized(name, "nfc");
  for (int i = 0; i < text.length(); ++i) {
    // A line break stays, and is refused: it is the mark of a stray quote.
    if (text[i] != u'\n' && u_isUWhiteSpace(text[i])) text.setCharAt(i, u' ');
  }
  std::string tidy;
  absl::RemoveExtraAsciiWhitespace(&text.toUTF8String(tidy));
  return tidy;
}

std::string FoldName(std::string_view name) {
  std::string folded;
  Normalized(name, "nfkc_cf").toUTF8String(folded);
  if (folded.ends_with('.')) folded.pop_back();
  return folded;
}

}  // namespace hearth
