// A hash of records in order, by which a copy is known to be whole.
#pragma once

#include <sodium.h>

#include <string>
#include <string_view>

namespace hearth::server {

class RecordDigest {
 public:
  RecordDigest() { crypto_generichash_init(&state_, nullptr, 0, crypto_generichash_BYTES); }

  void Add(std::string_view key, std::string_view value) {
    for (const std::string_view bytes : {key, value}) {
      crypto_generichash_update(&state_, reinterpret_cast<const unsigned char*>(bytes.data()),
                                bytes.size());
    }
  }

  std::string Finish() {
    std::string digest(crypto_generichash_BYTES, '\0');
    crypto_generichash_final(&state_, reinterpret_cast<unsigned char*>(digest.data()),
                             digest.size());
    return digest;
  }

 private:
  crypto_generichash_state state_{};
};

}  // namespace hearth::server
