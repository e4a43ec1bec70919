// A server's TLS certificate and key, which follow their files. Thread-safe.
#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"

struct ssl_ctx_st;

namespace hearth::server {

class Certificate {
 public:
  // A chain and a key that belong together.
  struct Pair {
    std::string chain;  // Both are PEM.
    std::string key;
    absl::Time start;
    absl::Time end;
    std::shared_ptr<ssl_ctx_st> context;
  };

  // Reads the files, and again every second. What is half written, mismatched or out of date is
  // logged, and leaves the old pair in force.
  static absl::StatusOr<std::shared_ptr<const Certificate>> Follow(std::filesystem::path chain_file,
                                                                   std::filesystem::path key_file);

  std::shared_ptr<const Pair> InForce() const;
  // Whether that is what the files hold.
  bool is_current() const { return is_current_; }

  // Makes each new connection of an OpenSSL server get the pair in force. This outlives the server.
  void ServeWith(ssl_ctx_st& server) const;

 private:
  absl::Status ReadAgain();

  std::filesystem::path chain_file_;
  std::filesystem::path key_file_;
  std::atomic<bool> is_current_ = true;
  mutable absl::Mutex mutex_;
  std::shared_ptr<const Pair> in_force_ ABSL_GUARDED_BY(mutex_);
  std::jthread follower_;
};

}  // namespace hearth::server
