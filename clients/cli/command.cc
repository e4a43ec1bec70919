#include "clients/cli/command.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/private_file.h"

namespace hearth::clients {
namespace {

std::string OptionOrVariable(const Arguments& arguments, const char* option, const char* variable) {
  const char* value = std::getenv(variable);
  return arguments.Has(option) || value == nullptr ? arguments.Text(option) : value;
}

// One forgotten "https://" would send the token in plain text on the day of a takeover.
absl::Status CheckAddresses(const std::string& addresses) {
  std::set<bool> have_tls;
  for (absl::string_view address : absl::StrSplit(addresses, ',')) {
    address = absl::StripAsciiWhitespace(address);
    if (address.empty() && !addresses.empty()) {
      return absl::InvalidArgumentError("one of the server's addresses is empty: " + addresses);
    }
    have_tls.insert(absl::StartsWith(address, "https://"));
  }
  if (have_tls.size() == 1) return absl::OkStatus();
  return absl::InvalidArgumentError("put https:// before every address, or none: " + addresses);
}

}  // namespace

bool Arguments::Has(std::string_view name) const {
  const auto found = values.find(name);
  return found != values.end() && !found->second.empty();
}

std::vector<std::string> Arguments::List(std::string_view name) const {
  return Has(name) ? values.find(name)->second : std::vector<std::string>();
}

std::string Arguments::Text(std::string_view name) const {
  return Has(name) ? values.find(name)->second.back() : "";
}

int Arguments::Integer(std::string_view name) const {
  int value = 0;
  return absl::SimpleAtoi(Text(name), &value) ? value : 0;
}

std::vector<Option> ServerOptions() {
  return {{"--server",
           "HOST:PORT or https://HOST:PORT, or several with commas between (default: "
           "$HEARTH_SERVER, or 127.0.0.1:7420)"},
          {"--token-file", "File that holds a token (default: $HEARTH_TOKEN_FILE)"}};
}

absl::StatusOr<Client> Connect(const Arguments& arguments) {
  const std::string address = OptionOrVariable(arguments, "--server", "HEARTH_SERVER");
  RETURN_IF_ERROR(CheckAddresses(address));
  const std::string token_file = OptionOrVariable(arguments, "--token-file", "HEARTH_TOKEN_FILE");
  if (token_file.empty()) {
    return absl::InvalidArgumentError(
        "give --token-file, or set HEARTH_TOKEN_FILE; the server writes admin.token in its "
        "--data-dir");
  }
  ASSIGN_OR_RETURN(std::string token, ReadSmallFile(token_file));
  if (token.empty() || !std::ranges::all_of(token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(token_file + " does not hold a token");
  }
  return Client(address.empty() ? "127.0.0.1:7420" : address, std::move(token));
}

}  // namespace hearth::clients
