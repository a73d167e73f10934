#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

#include "system/files.h"
#include "system/option_files.h"

using namespace querent;

/// A URL, which must read the same once it has been printed, and an option file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (const auto address = system::Address::parse(text); address && !address->is_file()) {
    const auto again = system::Address::parse(address->url());
    if (!again || again->url() != address->url() || again->password) std::abort();
  }
  // An include would have the fuzzer read this machine's files.
  if (text.find("!include") != std::string_view::npos) return 0;
  const system::Descriptor file(memfd_create("options", 0));
  const std::string path = fmt::format("/proc/self/fd/{}", file.get());
  system::Address address;
  if (system::write_all(file.get(), text, path)) std::ignore = system::apply_option_files(address, {.file = path});
  return 0;
}
