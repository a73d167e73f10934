#include "http/studio_route.h"

#define ZLIB_CONST
#include <zlib.h>

namespace querent::http {
namespace {

constexpr const char* kContentSecurityPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'";

Result<std::string> inflated(const StudioFile& file) {
  constexpr int kGzipWindow = MAX_WBITS + 16;
  std::string bytes(file.size, '\0');
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(file.gzipped.data()),
                  .avail_in = static_cast<uInt>(file.gzipped.size()),
                  .next_out = reinterpret_cast<Bytef*>(bytes.data()),
                  .avail_out = static_cast<uInt>(bytes.size())};
  const bool is_whole = inflateInit2(&stream, kGzipWindow) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  if (!is_whole) return fail(Errc::storage, "the studio's file could not be unpacked");
  return bytes;
}

}  // namespace

Result<> serve_studio_file(Exchange& exchange, const StudioFile& file) {
  Head head{.content_type = file.content_type,
            .fields = {{"Content-Security-Policy", kContentSecurityPolicy},
                       {"Cross-Origin-Opener-Policy", "same-origin"},
                       {"Cross-Origin-Resource-Policy", "same-origin"},
                       {"Referrer-Policy", "no-referrer"},
                       {"Vary", "Accept-Encoding"}}};
  // An asset's name holds its hash.
  if (exchange.target().starts_with("/assets/")) head.cache_control = "max-age=31536000, immutable";
  if (exchange.header("Accept-Encoding").find("gzip") == std::string_view::npos) {
    return exchange.finish(head, TRY(inflated(file)));
  }
  head.fields.emplace_back("Content-Encoding", "gzip");
  return exchange.finish(head, file.gzipped);
}

}  // namespace querent::http
