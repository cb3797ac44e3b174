#include "cascade/wire/digest.h"

#include <cstdlib>

#include <absl/strings/escaping.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

namespace cascade::wire {

std::string Digest(std::string_view bytes) {
  std::string digest(kDigestBytes, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  return digest;
}

std::string RandomHex(size_t bytes) {
  std::string random(bytes, '\0');
  // Tokens come from here, so there is no going on without randomness.
  if (RAND_bytes(reinterpret_cast<unsigned char*>(random.data()), bytes) != 1) std::abort();
  return absl::BytesToHexString(random);
}

}  // namespace cascade::wire
