// What a token may be, and what must stay true of them all.
#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "hearth/v1/access.pb.h"

namespace hearth::server {

// The name of someone who signs in through OpenID Connect. No token that is made here can pass for
// one of these. `number` counts those who would have the same name, from 1.
std::string NameOfPerson(const std::string& given, int number);

// That its fields agree with each other. It holds after every edit.
absl::Status CheckToken(const v1::Token& token);
// These check what has just been given.
absl::Status CheckTeamsOfToken(const v1::Token& token);
absl::Status CheckExpiry(const v1::Token& token, absl::Time now);
absl::Status CheckNewToken(const v1::Token& token, absl::Time now);

// An administrator who can get in at any date, and when the OpenID provider is down.
bool IsLastingAdministrator(const v1::Token& token);

// Of the tokens that work. Nothing that is running may be stopped unawares.
absl::Status CheckReadyForSecondFactors(std::span<const v1::Token> tokens);

}  // namespace hearth::server
