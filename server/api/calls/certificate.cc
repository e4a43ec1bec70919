#include "server/api/calls/certificate.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <ctime>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "base/private_file.h"
#include "base/repeat.h"
#include "base/status_macros.h"

namespace hearth::server {
namespace {

template <typename T>
using OwnedBySsl = std::unique_ptr<T, void (*)(T*)>;

OwnedBySsl<BIO> ReaderOf(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free_all};
}

// OpenSSL would ask at the terminal.
int NoPassphrase(char*, int, int, void*) { return -1; }

absl::Time TimeInCertificate(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return absl::FromTM(parts, absl::UTCTimeZone());
}

absl::Status UseChain(Certificate::Pair& pair) {
  const OwnedBySsl<BIO> reader = ReaderOf(pair.chain);
  int count = 0;
  for (;; ++count) {
    const OwnedBySsl<X509> link(PEM_read_bio_X509(reader.get(), nullptr, NoPassphrase, nullptr),
                                X509_free);
    if (!link) break;
    if ((count == 0 ? SSL_CTX_use_certificate(pair.context.get(), link.get())
                    : SSL_CTX_add1_chain_cert(pair.context.get(), link.get())) != 1) {
      return absl::InvalidArgumentError("the TLS certificate is too weak");
    }
    // A chain may end in an old root's signature that clients no longer look at.
    if (count > 0) continue;
    pair.start = TimeInCertificate(X509_get0_notBefore(link.get()));
    pair.end = TimeInCertificate(X509_get0_notAfter(link.get()));
  }
  if (count > 0 && ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("the TLS certificate is not PEM, or is cut short");
}

absl::StatusOr<std::shared_ptr<const Certificate::Pair>> MakePair(std::string chain,
                                                                  std::string key) {
  const absl::Cleanup forget_errors = ERR_clear_error;
  auto pair = std::make_shared<Certificate::Pair>(
      Certificate::Pair{.chain = std::move(chain),
                        .key = std::move(key),
                        .context = {SSL_CTX_new(TLS_server_method()), SSL_CTX_free}});
  RETURN_IF_ERROR(UseChain(*pair));
  const OwnedBySsl<EVP_PKEY> secret(
      PEM_read_bio_PrivateKey(ReaderOf(pair->key).get(), nullptr, NoPassphrase, nullptr),
      EVP_PKEY_free);
  if (!secret) {
    return absl::InvalidArgumentError("the TLS key is not PEM, is cut short, or has a passphrase");
  }
  if (SSL_CTX_use_PrivateKey(pair->context.get(), secret.get()) != 1 ||
      SSL_CTX_check_private_key(pair->context.get()) != 1) {
    return absl::InvalidArgumentError("the TLS key is not that of the certificate");
  }
  return pair;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Certificate>> Certificate::Follow(
    std::filesystem::path chain_file, std::filesystem::path key_file) {
  auto certificate = std::make_shared<Certificate>();
  certificate->chain_file_ = std::move(chain_file);
  certificate->key_file_ = std::move(key_file);
  RETURN_IF_ERROR(certificate->ReadAgain());
  certificate->follower_ = Repeat(
      "Renewing the certificate", std::chrono::seconds(1), [self = certificate.get()](const auto&) {
        const absl::Status status = self->ReadAgain();
        self->is_current_ = status.ok();
        if (status.ok()) return absl::OkStatus();
        return absl::FailedPreconditionError(std::string(status.message()) +
                                             "; the old one stays in force");
      });
  return certificate;
}

absl::Status Certificate::ReadAgain() {
  ASSIGN_OR_RETURN(std::string chain, ReadSmallFile(chain_file_));
  ASSIGN_OR_RETURN(std::string key, ReadSmallFile(key_file_));
  const std::shared_ptr<const Pair> old = InForce();
  if (old && old->chain == chain && old->key == key) return absl::OkStatus();
  ASSIGN_OR_RETURN(std::shared_ptr<const Pair> pair, MakePair(std::move(chain), std::move(key)));
  // At the start even an expired one is taken, since homes must be watched.
  if (old) {
    if (const absl::Time now = absl::Now(); now < pair->start || now >= pair->end) {
      return absl::InvalidArgumentError("the TLS certificate has expired, or is not valid yet");
    }
    spdlog::info("Took a new certificate, which lasts until {}",
                 absl::FormatTime("%F", pair->end, absl::UTCTimeZone()));
  }
  const absl::MutexLock lock(&mutex_);
  in_force_ = std::move(pair);
  return absl::OkStatus();
}

std::shared_ptr<const Certificate::Pair> Certificate::InForce() const {
  const absl::MutexLock lock(&mutex_);
  return in_force_;
}

void Certificate::ServeWith(SSL_CTX& server) const {
  SSL_CTX_set_min_proto_version(&server, TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(&server, "ECDHE+AESGCM:ECDHE+CHACHA20");
  SSL_CTX_set_client_hello_cb(
      &server,
      [](SSL* connection, int*, void* self) {
        const auto pair = static_cast<const Certificate*>(self)->InForce();
        STACK_OF(X509)* chain = nullptr;
        SSL_CTX_get0_chain_certs(pair->context.get(), static_cast<void*>(&chain));
        return SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(pair->context.get()),
                                    SSL_CTX_get0_privatekey(pair->context.get()), chain, 1);
      },
      const_cast<Certificate*>(this));
}

}  // namespace hearth::server
