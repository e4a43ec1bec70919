// Phone numbers as people type them, in zones with different ways of dialling.
#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "server/records/people/phones.h"
#include "tests/fuzz/require.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using hearth::Require;
  for (const char* zone : {"Europe/London", "America/New_York", "Europe/Rome", "UTC"}) {
    const auto number = hearth::server::ToE164({reinterpret_cast<const char*>(data), size}, zone);
    if (!number.ok()) {
      Require(absl::IsInvalidArgument(number.status()), "only the number is blamed");
      continue;
    }
    Require(number->size() > 4 && number->front() == '+' &&
                std::all_of(number->begin() + 1, number->end(), absl::ascii_isdigit),
            "a number is a plus and digits");
    // It is checked again whenever the person's details are saved.
    Require(hearth::server::ToE164(*number, "UTC").ok(), "a stored number is taken again");
  }
  return 0;
}
