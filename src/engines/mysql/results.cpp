#include "engines/mysql/results.h"

#include <errmsg.h>

#include <array>
#include <bit>
#include <charconv>
#include <memory>

#include "base/text.h"

namespace querent::engines::mysql {
namespace {

constexpr unsigned kBinaryCharset = 63;

struct Type {
  std::string_view name;
  ValueKind kind;
};

Type string_type(const MYSQL_FIELD& field, std::string_view text_name, std::string_view binary_name) {
  if ((field.flags & ENUM_FLAG) != 0) return {"ENUM", ValueKind::text};
  if ((field.flags & SET_FLAG) != 0) return {"SET", ValueKind::text};
  return field.charsetnr == kBinaryCharset ? Type{binary_name, ValueKind::binary} : Type{text_name, ValueKind::text};
}

Type type_of(const MYSQL_FIELD& field) {
  switch (field.type) {
    case MYSQL_TYPE_TINY: return {"TINYINT", ValueKind::integer};
    case MYSQL_TYPE_SHORT: return {"SMALLINT", ValueKind::integer};
    case MYSQL_TYPE_INT24: return {"MEDIUMINT", ValueKind::integer};
    case MYSQL_TYPE_LONG: return {"INT", ValueKind::integer};
    case MYSQL_TYPE_LONGLONG: return {"BIGINT", ValueKind::integer};
    case MYSQL_TYPE_YEAR: return {"YEAR", ValueKind::integer};
    case MYSQL_TYPE_BIT: return {"BIT", ValueKind::integer};
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL: return {"DECIMAL", ValueKind::decimal};
    case MYSQL_TYPE_FLOAT: return {"FLOAT", ValueKind::floating};
    case MYSQL_TYPE_DOUBLE: return {"DOUBLE", ValueKind::floating};
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_NEWDATE: return {"DATE", ValueKind::text};
    case MYSQL_TYPE_TIME: return {"TIME", ValueKind::text};
    case MYSQL_TYPE_DATETIME: return {"DATETIME", ValueKind::text};
    case MYSQL_TYPE_TIMESTAMP: return {"TIMESTAMP", ValueKind::text};
    case MYSQL_TYPE_JSON: return {"JSON", ValueKind::text};
    case MYSQL_TYPE_NULL: return {"NULL", ValueKind::text};
    case MYSQL_TYPE_GEOMETRY: return {"GEOMETRY", ValueKind::binary};
    case MYSQL_TYPE_STRING: return string_type(field, "CHAR", "BINARY");
    case MYSQL_TYPE_VARCHAR:
    case MYSQL_TYPE_VAR_STRING: return string_type(field, "VARCHAR", "VARBINARY");
    default: return string_type(field, "TEXT", "BLOB");
  }
}

/// A BIT column arrives as bytes. An expression over one arrives as bytes or as digits, by the server's plan and under
/// the same description, so its values have to tell: bytes fill the type's width exactly, and fit its bits.
class BitReader {
 public:
  BitReader(const MYSQL_FIELD& field, bool is_mariadb)
      : bits_(field.length),
        may_be_digits_(is_mariadb ? (field.flags & BINARY_FLAG) != 0 : field.org_name_length == 0) {}

  Cell read(std::string_view sent) {
    uint64_t number = 0;
    for (const unsigned char byte : sent) number = number << 8 | byte;
    if (!parse_number<uint64_t>(sent)) {
      may_be_digits_ = false;
    } else if (is_digits_ || sent.size() != (bits_ + 7) / 8 || std::bit_width(number) > bits_) {
      is_digits_ = true;
      return {ValueKind::integer, sent};
    } else if (may_be_digits_) {
      return {ValueKind::binary, sent};
    }
    return {ValueKind::integer, {digits_.data(), std::to_chars(digits_.begin(), digits_.end(), number).ptr}};
  }

 private:
  size_t bits_;
  bool may_be_digits_;
  bool is_digits_ = false;
  std::array<char, 20> digits_{};
};

/// Reads one column's values where they lie in the connector's buffer.
class ColumnReader {
 public:
  ColumnReader(const MYSQL_FIELD& field, bool is_mariadb) : kind_(type_of(field).kind) {
    if (field.type == MYSQL_TYPE_BIT) bits_.emplace(field, is_mariadb);
  }

  Cell read(const char* data, size_t size) {
    if (data == nullptr) return {};
    const std::string_view bytes(data, size);
    if (kind_ == ValueKind::text) return text_cell(bytes);
    return bits_ ? bits_->read(bytes) : Cell{kind_, bytes};
  }

 private:
  ValueKind kind_;
  std::optional<BitReader> bits_;
};

Result<> read_rows(MYSQL* handle, MYSQL_RES* result, RowSink& sink) {
  std::vector<ResultColumn> columns;
  std::vector<ColumnReader> readers;
  for (const MYSQL_FIELD& field : std::span(mysql_fetch_fields(result), mysql_num_fields(result))) {
    columns.push_back({std::string(field.name, field.name_length), std::string(type_of(field).name)});
    readers.emplace_back(field, mariadb_connection(handle) != 0);
  }
  TRY(sink.begin(columns));
  std::vector<Cell> cells(columns.size());
  while (const MYSQL_ROW row = mysql_fetch_row(result)) {
    const unsigned long* lengths = mysql_fetch_lengths(result);
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = readers[i].read(row[i], lengths[i]);
    TRY(sink.row(cells));
  }
  if (mysql_errno(handle) != 0) return last_error(handle);
  return sink.end({});
}

}  // namespace

Result<> read_results(MYSQL* handle, RowSink& sink) {
  for (bool first = true;; first = false) {
    if (mysql_field_count(handle) != 0) {
      const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_use_result(handle),
                                                                            mysql_free_result);
      if (!result) return last_error(handle);
      TRY(read_rows(handle, result.get(), sink));
    } else if (first) {
      // After a procedure's results comes a bare status, which is no result of its own.
      TRY(sink.begin({}));
      TRY(sink.end({.affected_rows = mysql_affected_rows(handle)}));
    }
    if (mysql_more_results(handle) == 0) return {};
    if (mysql_next_result(handle) > 0) return last_error(handle);
  }
}

tl::unexpected<Error> last_error(MYSQL* handle) {
  const int code = static_cast<int>(mysql_errno(handle));
  const auto failed = [&](Errc kind, std::string_view prefix = "") {
    return fail(Error{kind, fmt::format("{}{}", prefix, mysql_error(handle)), code});
  };
  switch (code) {
    case 1317: return failed(Errc::cancelled);
    case 1969:  // MariaDB's max_statement_time
    case 3024: return failed(Errc::timeout);
    case 1053:  // shutdown
    case 1153:  // a packet too large, after which the server hangs up
    case 1927:  // MariaDB's KILL
    case 4031:  // idle for too long
    case CR_SERVER_GONE_ERROR:
    case CR_SERVER_LOST:
    case CR_SERVER_LOST_EXTENDED:
    case CR_SSL_CONNECTION_ERROR:
    case CR_COMMANDS_OUT_OF_SYNC:
    case CR_NET_PACKET_TOO_LARGE:
    case CR_ERR_NET_WRITE:
    case CR_MALFORMED_PACKET: return failed(Errc::database_unreachable, "the connection was lost: ");
    default: return failed(Errc::rejected);
  }
}

}  // namespace querent::engines::mysql
