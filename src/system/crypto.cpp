#include "system/crypto.h"

#include <sodium.h>

#include <span>
#include <vector>

namespace querent::system {
namespace {

std::vector<unsigned char> buffer(size_t bytes) {
  if (sodium_init() < 0) std::abort();
  return std::vector<unsigned char>(bytes);
}

std::string hex(std::span<const unsigned char> bytes) {
  std::string text(bytes.size() * 2, '\0');
  sodium_bin2hex(text.data(), text.size() + 1, bytes.data(), bytes.size());
  return text;
}

}  // namespace

std::string random_hex(size_t bytes) {
  auto random = buffer(bytes);
  randombytes_buf(random.data(), random.size());
  return hex(random);
}

std::string digest(std::string_view bytes) {
  auto hash = buffer(crypto_generichash_BYTES);
  crypto_generichash(hash.data(), hash.size(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(),
                     nullptr, 0);
  return hex(hash);
}

}  // namespace querent::system
