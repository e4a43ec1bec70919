#pragma once

#include <grpcpp/security/server_credentials.h>

#include <memory>

#include "server/api/calls/certificate.h"

namespace hearth::server {

// For one port, whose new connections get the pair in force, or plain text for null. Keep them
// while it is served.
std::shared_ptr<grpc::ServerCredentials> CredentialsFor(
    std::shared_ptr<const Certificate> certificate);

}  // namespace hearth::server
