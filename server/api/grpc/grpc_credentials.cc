#include "server/api/grpc/grpc_credentials.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>

#include <stdexcept>
#include <utility>

namespace hearth::server {
namespace {

// gRPC's own watcher of files would put a mismatched pair in force. Its C API asks us instead.
class RenewedCredentials : public grpc::ServerCredentials {
 public:
  explicit RenewedCredentials(std::shared_ptr<const Certificate> certificate)
      : certificate_(std::move(certificate)) {}

  void SetAuthMetadataProcessor(const std::shared_ptr<grpc::AuthMetadataProcessor>&) override {
    throw std::logic_error("the API has its own access check");
  }

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(
            GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE, GivePair, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  static grpc_ssl_certificate_config_reload_status GivePair(
      void* credentials, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<RenewedCredentials*>(credentials);
    const auto pair = self.certificate_->InForce();
    if (const absl::MutexLock lock(&self.mutex_); std::exchange(self.given_, pair) == pair) {
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    }
    const grpc_ssl_pem_key_cert_pair pem{pair->key.c_str(), pair->chain.c_str()};
    // It insists on roots for clients' certificates, though none is asked for.
    *config = grpc_ssl_server_certificate_config_create(pem.cert_chain, &pem, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  const std::shared_ptr<const Certificate> certificate_;
  absl::Mutex mutex_;
  std::shared_ptr<const Certificate::Pair> given_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> CredentialsFor(
    std::shared_ptr<const Certificate> certificate) {
  if (!certificate) return grpc::InsecureServerCredentials();
  return std::make_shared<RenewedCredentials>(std::move(certificate));
}

}  // namespace hearth::server
