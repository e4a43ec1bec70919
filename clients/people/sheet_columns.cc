#include "clients/people/sheet_columns.h"

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "clients/import/table.h"
#include "clients/import/words.h"

namespace hearth::clients {
namespace {

using enum SheetColumn::Holds;

bool IsPhoneHeading(std::string_view key) {
  for (const std::string_view ending : {"numbers", "number", "no", "s"}) {
    if (!key.ends_with(ending)) continue;
    key.remove_suffix(ending.size());
    break;
  }
  return IsOneOf(key,
                 {"phone", "telephone", "tel", "mobile", "mobilephone", "landline", "homephone"});
}

std::optional<SheetColumn::Holds> OfResident(std::string_view key) {
  if (IsOneOf(key, {"", "id", "ref", "reference"})) return kId;
  if (IsOneOf(key, {"name", "fullname", "displayname"})) return kFullName;
  if (IsOneOf(key, {"team", "careteam"})) return kTeam;
  if (IsOneOf(key, {"timezone", "tz"})) return kZone;
  if (IsOneOf(key, {"address", "addressline", "street", "town", "city", "county", "postcode",
                    "postalcode", "zip", "zipcode"})) {
    return kAddress;
  }
  if (IsPhoneHeading(key)) return kPhone;
  if (IsOneOf(key, {"note", "notes", "standingnote"})) return kNote;
  if (IsOneOf(key, {"wayin", "keysafe", "keysafecode", "accesscode", "doorcode"})) return kWayIn;
  if (IsOneOf(key, {"hub", "hubtoken"})) return kHubToken;
  return std::nullopt;
}

// Headings that can only be a contact's need not say so.
std::optional<SheetColumn::Holds> OfContact(std::string_view key, bool says_so) {
  if (IsOneOf(key, {"relation", "relationship"})) return kRelation;
  if (IsOneOf(key, {"keyholder", "holdskey", "holdsakey", "haskey"})) return kHoldsKey;
  if (IsOneOf(key, {"inchain", "chain", "rung"})) return kInChain;
  if (!says_so) return std::nullopt;
  if (IsOneOf(key, {"", "name"})) return kContactName;
  if (IsPhoneHeading(key)) return kContactPhone;
  if (IsOneOf(key, {"email", "emailaddress"})) return kContactEmail;
  return std::nullopt;
}

// Takes the first of these that starts `key` off it.
bool ConsumeOneOf(std::string_view& key, Words starts) {
  const auto* start =
      std::ranges::find_if(starts, [&](auto word) { return key.starts_with(word); });
  if (start != starts.end()) key.remove_prefix(start->size());
  return start != starts.end();
}

}  // namespace

std::optional<SheetColumn> ColumnHeaded(std::string_view heading) {
  std::string letters =
      ColumnKey(absl::StrReplaceAll(std::string(heading), {{"'s", ""}, {"’s", ""}}));
  // The first number, as in "Contact 2 phone 1".
  constexpr std::string_view kDigits = "0123456789";
  const size_t digits = std::min(letters.find_first_of(kDigits), letters.size());
  const size_t past = std::min(letters.find_first_not_of(kDigits, digits), letters.size());
  int number = 1;
  if (!absl::SimpleAtoi(letters.substr(digits, past - digits), &number) || number < 1) number = 1;
  std::erase_if(letters, absl::ascii_isdigit);
  if (letters.empty()) return std::nullopt;

  std::string_view key = letters;
  const bool is_contacts = ConsumeOneOf(key, {"contact", "emergencycontact", "nextofkin", "nok"});
  if (const auto holds = OfContact(key, is_contacts)) return SheetColumn{*holds, number};
  if (is_contacts) return std::nullopt;
  ConsumeOneOf(key, {"resident", "client"});
  if (const auto holds = OfResident(key)) return SheetColumn{*holds};
  return std::nullopt;
}

}  // namespace hearth::clients
