#include "server/api/sign_in/sign_in_service.h"

#include <fmt/core.h>

#include <algorithm>
#include <qrcodegen/qrcodegen.hpp>

#include "server/engine/channels/url.h"
#include "server/records/second_factor.h"
#include "server/records/token_checks.h"

namespace hearth::server {
namespace {

v1::BeginEnrolmentResponse EnrolmentOf(const v1::StoredToken& stored) {
  constexpr int kMargin = 4;  // As the QR standard asks.
  v1::BeginEnrolmentResponse enrolment;
  enrolment.set_secret(SecretInBase32(stored.second_factor()));
  enrolment.set_uri(fmt::format("otpauth://totp/Hearth:{}?secret={}&issuer=Hearth",
                                EscapeForUrl(stored.token().name()), enrolment.secret()));
  const auto code =
      qrcodegen::QrCode::encodeText(enrolment.uri().c_str(), qrcodegen::QrCode::Ecc::MEDIUM);
  for (int y = -kMargin; y < code.getSize() + kMargin; ++y) {
    std::string& row = *enrolment.add_qr_rows();
    for (int x = -kMargin; x < code.getSize() + kMargin; ++x) {
      row += code.getModule(x, y) ? '#' : ' ';
    }
  }
  return enrolment;
}

absl::Status CheckMayEnrol(const v1::Token& token) {
  if (token.has_second_factor()) {
    return absl::FailedPreconditionError("you have a second factor already; reset that first");
  }
  if (!token.issuer().empty()) {
    return absl::FailedPreconditionError("your second factor is kept by the OpenID provider");
  }
  if (token.is_program()) {
    return absl::FailedPreconditionError(
        "this token is for programs, which cannot give a code; use a token of your own");
  }
  return absl::OkStatus();
}

absl::StatusOr<Tokens::Account> EditAndTell(Tokens& tokens, const std::string& name,
                                            Changes& changes, const Tokens::Change& change) {
  v1::Token before;
  ASSIGN_OR_RETURN(Tokens::Account account, tokens.Edit(name, [&](v1::StoredToken& stored) {
    before = stored.token();
    return change(stored);
  }));
  changes = ChangesBetween(before, account.stored.token());
  return account;
}

absl::StatusOr<v1::Token> TokenOfAccount(const absl::StatusOr<Tokens::Account>& account) {
  RETURN_IF_ERROR(account.status());
  return account->stored.token();
}

void AddSecondFactorCalls(Api& api, Tokens& tokens, Sessions& sessions, SignIns& sign_ins) {
  api.Unary<v1::BeginEnrolmentRequest, v1::BeginEnrolmentResponse>(
      [&](const Caller& caller, const auto& request) -> absl::StatusOr<v1::BeginEnrolmentResponse> {
        RETURN_IF_ERROR(CheckMayEnrol(caller));
        RETURN_IF_ERROR(sign_ins.ConfirmPassword(caller, request.password()));
        const auto begin = [](v1::StoredToken& stored) {
          *stored.mutable_second_factor() = NewSecondFactor();
          return CheckMayEnrol(stored.token());
        };
        ASSIGN_OR_RETURN(const Tokens::Account account, tokens.Edit(caller.name(), begin));
        return EnrolmentOf(account.stored);
      });

  api.Edit<v1::FinishEnrolmentRequest, v1::Session>(
      [&](const Caller& caller, const auto& request,
          Changes& changes) -> absl::StatusOr<v1::Session> {
        RETURN_IF_ERROR(CheckMayEnrol(caller));
        RETURN_IF_ERROR(tokens.TakeCode(caller.name(), request.code()));
        const auto finish = [](v1::StoredToken& stored) {
          if (stored.second_factor().last_step() == 0) {
            return absl::AbortedError("another enrolment has begun meanwhile; start again");
          }
          stored.mutable_token()->set_has_second_factor(true);
          EndSessions(stored);
          return absl::OkStatus();
        };
        ASSIGN_OR_RETURN(const Tokens::Account account,
                         EditAndTell(tokens, caller.name(), changes, finish));
        return sessions.Begin(account, /*has_second_factor=*/true);
      });

  api.Unary<v1::StartSessionRequest, v1::Session>(
      [&](const Caller& caller, const auto& request) -> absl::StatusOr<v1::Session> {
        // Or one session could lead to the next for ever.
        if (caller.next_step() != v1::SIGN_IN_STEP_GIVE_CODE) {
          return absl::FailedPreconditionError(
              "this takes the secret of a token that has a second factor");
        }
        return sign_ins.WithToken(caller, request.code());
      });

  api.Edit<v1::ResetSecondFactorRequest, v1::Token>(
      [&](const Caller& caller, const auto& request,
          Changes& changes) -> absl::StatusOr<v1::Token> {
        const std::string& name = request.name().empty() ? caller.name() : request.name();
        if (name == caller.name()) {
          RETURN_IF_ERROR(tokens.TakeCode(name, request.code()));
        } else if (caller.role() != v1::ROLE_ADMINISTRATOR) {
          return absl::PermissionDeniedError(
              "only an administrator resets another's second factor");
        }
        return TokenOfAccount(EditAndTell(tokens, name, changes, [](v1::StoredToken& stored) {
          stored.clear_second_factor();
          stored.mutable_token()->clear_has_second_factor();
          EndSessions(stored);
          return absl::OkStatus();
        }));
      });
}

void AddPolicyCalls(Api& api, Tokens& tokens) {
  const auto policy = [&tokens] {
    v1::SignInPolicy now;
    now.set_requires_second_factor(tokens.RequiresSecondFactor());
    return now;
  };
  api.Unary<v1::GetSignInPolicyRequest, v1::SignInPolicy>([=](auto&, auto&) { return policy(); });

  api.Edit<v1::SetSignInPolicyRequest, v1::SignInPolicy>(
      [&tokens, policy](auto&, const auto& request,
                        Changes& changes) -> absl::StatusOr<v1::SignInPolicy> {
        if (!request.has_policy()) return absl::InvalidArgumentError("give the policy");
        const v1::SignInPolicy before = policy();
        RETURN_IF_ERROR(tokens.RequireSecondFactor(request.policy().requires_second_factor()));
        changes = ChangesBetween(before, request.policy());
        return request.policy();
      });
}

void AddTokenLifeCalls(Api& api, const Clock& clock, Tokens& tokens) {
  api.Edit<v1::SetTokenExpiryRequest, v1::Token>([&](auto&, const auto& request, Changes& changes) {
    return TokenOfAccount(
        EditAndTell(tokens, request.name(), changes, [&](v1::StoredToken& stored) {
          v1::Token& token = *stored.mutable_token();
          if (request.has_expire_time() && IsLastingAdministrator(token) &&
              std::ranges::count_if(tokens.List(), IsLastingAdministrator) == 1) {
            return absl::FailedPreconditionError(
                "this is the last administrator's token that never expires; first make another");
          }
          // Those that ended with it stay ended.
          if (!tokens.CheckWorks(token).ok()) EndSessions(stored);
          token.clear_expire_time();
          if (request.has_expire_time()) *token.mutable_expire_time() = request.expire_time();
          return CheckExpiry(token, clock.Now());
        }));
  });

  api.Edit<v1::SetTokenHolderRequest, v1::Token>([&](auto&, const auto& request, Changes& changes) {
    return TokenOfAccount(
        EditAndTell(tokens, request.name(), changes, [&](v1::StoredToken& stored) {
          stored.mutable_token()->set_is_program(request.is_program());
          return absl::OkStatus();
        }));
  });

  api.Edit<v1::ReadmitPersonRequest, v1::Token>([&](auto&, const auto& request, Changes& changes) {
    return TokenOfAccount(EditAndTell(tokens, request.name(), changes, [](v1::StoredToken& stored) {
      if (!stored.token().is_cut_off())
        return absl::FailedPreconditionError("they are not cut off");
      stored.mutable_token()->clear_is_cut_off();
      return absl::OkStatus();
    }));
  });
}

}  // namespace

void AddSignInService(Api& api, const Clock& clock, Tokens& tokens, Sessions& sessions,
                      SignIns& sign_ins) {
  AddSecondFactorCalls(api, tokens, sessions, sign_ins);
  AddPolicyCalls(api, tokens);
  AddTokenLifeCalls(api, clock, tokens);
}

}  // namespace hearth::server
