#pragma once

#include "formats/encoder.h"

namespace querent::formats {

std::unique_ptr<RowSink> delimited_encoder(const EncoderOptions& options, Output& output);
std::unique_ptr<RowSink> object_encoder(const EncoderOptions& options, Output& output);
std::unique_ptr<RowSink> insert_encoder(const InsertTarget& target, Output& output);
std::unique_ptr<RowSink> xlsx_encoder(Output& output);
std::unique_ptr<RowSink> table_encoder(Output& output);
std::unique_ptr<RowSink> vertical_encoder(Output& output);

}  // namespace querent::formats
