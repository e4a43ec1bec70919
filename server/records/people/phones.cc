#include "server/records/people/phones.h"

#include <fmt/core.h>
#include <unicode/timezone.h>

#include <algorithm>
#include <array>
#include <optional>
#include <regex>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "base/spelling.h"
#include "base/status_macros.h"
#include "server/records/text.h"

namespace hearth::server {
namespace {

struct DialPlan {
  std::string_view region;
  std::string_view country_code;
  const char* exit_pattern;       // What is dialled before another country's code.
  std::string_view trunk_prefix;  // What is dialled before a number of its own.
  const char* number_pattern;
};

constexpr DialPlan kDialPlans[] = {
#include "dial_plans.inc"
};

// Null for a zone such as UTC.
const DialPlan* PlanOfZone(const std::string& timezone) {
  std::array<char, 8> region = {};
  UErrorCode error = U_ZERO_ERROR;
  icu::TimeZone::getRegion(icu::UnicodeString::fromUTF8(timezone), region.data(), region.size(),
                           error);
  const auto* plan =
      std::ranges::find(kDialPlans, std::string_view(region.data()), &DialPlan::region);
  return plan == std::end(kDialPlans) ? nullptr : plan;
}

std::optional<std::string> AsNational(std::string_view digits, const DialPlan& plan) {
  const std::regex pattern(plan.number_pattern);
  const size_t trunk = digits.starts_with(plan.trunk_prefix) ? plan.trunk_prefix.size() : 0;
  for (const std::string_view number : {digits.substr(trunk), digits}) {
    if (std::regex_match(number.begin(), number.end(), pattern)) {
      return fmt::format("+{}{}", plan.country_code, number);
    }
  }
  return std::nullopt;
}

std::optional<std::string> AsInternational(std::string_view digits) {
  for (const DialPlan& plan : kDialPlans) {
    if (!digits.starts_with(plan.country_code)) continue;
    if (auto number = AsNational(digits.substr(plan.country_code.size()), plan)) return number;
  }
  return std::nullopt;
}

std::optional<std::string> AsDialledIn(const DialPlan& plan, const std::string& digits) {
  if (std::smatch exit; std::regex_search(digits, exit, std::regex(plan.exit_pattern),
                                          std::regex_constants::match_continuous)) {
    return AsInternational(exit.suffix().str());
  }
  if (auto number = AsNational(digits, plan)) return number;
  return digits.starts_with(plan.country_code) ? AsInternational(digits) : std::nullopt;
}

}  // namespace

absl::StatusOr<std::string> ToE164(std::string_view typed, const std::string& timezone) {
  RETURN_IF_ERROR(CheckLine("a phone number", typed));
  // Folding also drops the marks of direction that phones put around a copied number.
  std::string digits = absl::StrReplaceAll(FoldName(typed), {{"tel:", ""}, {"‐", ""}, {"–", ""}});
  std::erase_if(
      digits, [](char c) { return std::string_view(" ()-./'").find(c) != std::string_view::npos; });
  const bool has_code = digits.starts_with('+');
  if (has_code) digits.erase(0, 1);
  const auto refuse = [&](std::string_view why) {
    return absl::InvalidArgumentError(fmt::format("\"{}\" {}", typed, why));
  };
  if (!std::ranges::all_of(digits, absl::ascii_isdigit)) {
    return refuse("is not a phone number; give all of its digits, and no words or extension");
  }
  const DialPlan* plan = PlanOfZone(timezone);
  if (!has_code && plan == nullptr) return refuse("needs its country code, as in +44 7700 900123");
  if (auto number = has_code ? AsInternational(digits) : AsDialledIn(*plan, digits)) return *number;
  return refuse(has_code ? "is not a whole phone number"
                         : fmt::format("is not a whole phone number in {}; give it with its area "
                                       "code, or from abroad with \"+\" and its country code",
                                       plan->region));
}

}  // namespace hearth::server
