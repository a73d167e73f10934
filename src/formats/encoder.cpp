#include "formats/encoder.h"

#include "base/text.h"
#include "formats/encoders.h"

namespace querent::formats {

Result<FormatName> format_named(std::string_view name) {
  std::vector<std::string> known;
  for (const FormatName& format : kFormats) {
    if (iequals(format.name, name)) return format;
    known.emplace_back(format.name);
  }
  return fail(Errc::usage, "the format \"{}\" is none of {}", shorten(name, 40), join(known, ", "));
}

std::unique_ptr<RowSink> make_encoder(const EncoderOptions& options, Output& output) {
  switch (options.format) {
    case Format::csv:
    case Format::tsv: return delimited_encoder(options, output);
    case Format::json:
    case Format::jsonl: return object_encoder(options, output);
    case Format::sql: return insert_encoder(options.insert, output);
    case Format::xlsx: return xlsx_encoder(output);
    case Format::vertical: return vertical_encoder(output);
    default: return table_encoder(output);
  }
}

}  // namespace querent::formats
