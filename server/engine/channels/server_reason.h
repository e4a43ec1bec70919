// Makes what a server said of a failure fit to show.
#pragma once

#include <string>
#include <string_view>

#include "server/engine/channels/transport.h"

namespace hearth::server {

// One short line of printable ASCII, without any of the transfer's secrets that the server echoed.
std::string QuoteReason(std::string_view answer, const Transfer& transfer);

}  // namespace hearth::server
