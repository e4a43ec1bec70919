// Twilio's callbacks, which anyone can send. The first line is the rest of the path, the second the
// signature, and the remainder is the form.
#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "server/engine/channels/twilio.h"
#include "tests/fuzz/require.h"

namespace hearth::server {
namespace {

void FuzzCallback(const std::string& text) {
  std::vector<std::string> parts = absl::StrSplit(text, absl::MaxSplits('\n', 2));
  parts.resize(3);
  const std::string path = std::string(kTwilioPath) + parts[0];
  const Form form = ParseForm(parts[2]);
  Require(std::ssize(form) <= std::ranges::count(parts[2], '&') + 1, "no field is made up");
  if (const auto miss = MissIn(form)) Require(!miss->empty(), "a miss has a reason");
  if (const auto about = CallbackAt(path)) {
    Require(path.ends_with("/" + about->id), "a path ends with the message's id");
  }

  alerting::DeliveryConfig config{.public_url = "https://care.example.org"};
  config.servers[alerting::Channel::kVoice].password = "not in any input";
  Require(!IsSignedByTwilio(config, path, form, parts[1]), "a signature cannot be guessed");

  // Whatever is sent in a form reads back the same.
  const Transfer sent = ComposeForPhone(config, {.phone = text}, {.words = "Hello"});
  const Form read = ParseForm(sent.body);
  Require(read.count("To") == 1 && read.find("To")->second == text, "a form reads back");
}

}  // namespace
}  // namespace hearth::server

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hearth::server::FuzzCallback({reinterpret_cast<const char*>(data), size});
  return 0;
}
