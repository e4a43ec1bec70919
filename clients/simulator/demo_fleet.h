// The simulated residents of `hearth demo`: most are fine, and the rest each show one thing.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "clients/cli/client.h"

namespace hearth::clients {

// Creates the residents with their life events, and sends the 18 weeks up to `now` as history.
absl::Status SendDemoHistory(const Client& client, absl::Time now);

// Sends the live events from `from` up to but not including `to`. `history_end` is the `now` that
// SendDemoHistory was given.
absl::Status SendDemoEvents(const Client& client, absl::Time history_end, absl::Time from,
                            absl::Time to);

// Whether this resident answers when they are asked first: all do but the one who has collapsed.
bool AnswersInDemo(const std::string& resident);

// The resident whose relative is invited.
std::string DemoFamilysResident();

}  // namespace hearth::clients
