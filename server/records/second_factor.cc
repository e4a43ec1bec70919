#include "server/records/second_factor.h"

#include <fmt/core.h>
#include <liboath/oath.h>
#include <sodium.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <new>

#include "absl/strings/ascii.h"
#include "base/times.h"

namespace hearth::server {
namespace {

constexpr size_t kFactorBytes = 20;  // As RFC 4226 advises.
constexpr size_t kCodeDigits = 6;
// Either way, for a phone's clock and for slow fingers.
constexpr size_t kStepsOfSlack = 1;
// After these, the wait doubles from a minute up to a day. So someone who knows the password and
// guesses for a year has one chance in 900.
constexpr int kFreeWrongCodes = 5;
constexpr absl::Duration kLongestCodeWait = absl::Hours(24);

absl::Duration WaitAfter(int wrong_codes) {
  if (wrong_codes < kFreeWrongCodes) return absl::ZeroDuration();
  return std::min(absl::Minutes(1 << std::min(wrong_codes - kFreeWrongCodes, 20)),
                  kLongestCodeWait);
}

}  // namespace

v1::StoredSecondFactor NewSecondFactor() {
  v1::StoredSecondFactor factor;
  factor.mutable_secret()->resize(kFactorBytes);
  randombytes_buf(factor.mutable_secret()->data(), kFactorBytes);
  return factor;
}

std::string SecretInBase32(const v1::StoredSecondFactor& factor) {
  char* text = nullptr;
  if (oath_base32_encode(factor.secret().data(), factor.secret().size(), &text, nullptr) !=
      OATH_OK) {
    throw std::bad_alloc();
  }
  return std::unique_ptr<char, decltype(&std::free)>(text, std::free).get();
}

absl::Status TakeCode(v1::StoredSecondFactor& factor, std::string code, absl::Time now) {
  std::erase(code, ' ');  // Apps show it in two groups.
  if (code.size() != kCodeDigits || !std::ranges::all_of(code, absl::ascii_isdigit)) {
    return absl::InvalidArgumentError("a code is the six digits in your authenticator app");
  }
  const absl::Duration wait = WaitAfter(factor.wrong_codes()) -
                              absl::AbsDuration(now - FromProto(factor.last_wrong_time()));
  if (wait > absl::ZeroDuration()) {
    return absl::ResourceExhaustedError(fmt::format(
        "too many wrong codes; try again in {} min, or ask an administrator to reset your second "
        "factor",
        absl::ToInt64Minutes(absl::Ceil(wait, absl::Minutes(1)))));
  }
  if (static const int started = oath_init(); started != OATH_OK) {
    return absl::InternalError(oath_strerror(started));
  }
  uint64_t step = 0;
  if (oath_totp_validate4(factor.secret().data(), factor.secret().size(), absl::ToTimeT(now),
                          OATH_TOTP_DEFAULT_TIME_STEP_SIZE, OATH_TOTP_DEFAULT_START_TIME,
                          kStepsOfSlack, nullptr, &step, 0, code.c_str()) < 0) {
    factor.set_wrong_codes(factor.wrong_codes() + 1);
    *factor.mutable_last_wrong_time() = ToProto(now);
    return absl::PermissionDeniedError("the code is wrong");
  }
  if (step <= factor.last_step()) {
    return absl::PermissionDeniedError("that code has been used; wait for the next one");
  }
  factor.set_last_step(step);
  factor.clear_wrong_codes();
  return absl::OkStatus();
}

}  // namespace hearth::server
