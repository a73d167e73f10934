#include "engines/mysql/results.h"

#include <errmsg.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <memory>

#include "base/text.h"

namespace querent::engines::mysql {
namespace {

constexpr unsigned kBinaryCharset = 63;
constexpr int kLockWaitTimeout = 1205;
constexpr int kDeadlock = 1213;
constexpr unsigned char kEofMarker = 0xFE;
constexpr unsigned kNoFixedDecimals = 31;
/// The connector rounds a number to fit its buffer.
constexpr size_t kLongestNumber = 512;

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

/// The character set that a column's text arrives in, unless that is UTF-8. Absent where the connector does not know
/// it.
std::optional<std::string_view> other_charset(const MYSQL_FIELD& field) {
  // The types from this one up are the strings.
  const bool is_string = field.type >= MYSQL_TYPE_ENUM || field.type == MYSQL_TYPE_VARCHAR;
  if (!is_string || field.charsetnr == kBinaryCharset) return "";
  const MARIADB_CHARSET_INFO* charset = mariadb_get_charset_by_nr(field.charsetnr);
  if (charset == nullptr) return std::nullopt;
  const std::string_view name = charset->csname;
  return name.starts_with("utf8") ? "" : name;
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

Result<std::vector<ColumnReader>> begin_result(std::span<const MYSQL_FIELD> fields, bool is_mariadb, RowSink& sink) {
  std::vector<ResultColumn> columns;
  std::vector<ColumnReader> readers;
  for (const MYSQL_FIELD& field : fields) {
    columns.push_back({std::string(field.name, field.name_length), std::string(type_of(field).name)});
    if (const std::string_view charset = other_charset(field).value_or(""); !charset.empty())
      columns.back().type += fmt::format(" CHARACTER SET {}", charset);
    readers.emplace_back(field, is_mariadb);
  }
  TRY(sink.begin(columns));
  return readers;
}

std::span<const MYSQL_FIELD> fields_of(MYSQL_RES* result) {
  return {mysql_fetch_fields(result), mysql_num_fields(result)};
}

Result<> read_rows(MYSQL* handle, MYSQL_RES* result, RowSink& sink) {
  const std::span<const MYSQL_FIELD> fields = fields_of(result);
  std::vector<ColumnReader> readers = TRY(begin_result(fields, mariadb_connection(handle) != 0, sink));
  std::vector<Cell> cells(fields.size());
  while (const MYSQL_ROW row = mysql_fetch_row(result)) {
    const unsigned long* lengths = mysql_fetch_lengths(result);
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = readers[i].read(row[i], lengths[i]);
    TRY(sink.row(cells));
  }
  if (mysql_errno(handle) != 0) return last_error(handle);
  return sink.end({});
}

tl::unexpected<Error> error_of(unsigned number, std::string_view message) {
  const int code = static_cast<int>(number);
  const auto failed = [&](Errc kind, std::string_view prefix = "") {
    return fail(Error{kind, fmt::format("{}{}", prefix, message), code});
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

std::span<const MYSQL_FIELD> fields_of(MYSQL_STMT* statement) {
  return {mariadb_stmt_fetch_fields(statement), mysql_stmt_field_count(statement)};
}

/// A FLOAT(M,D) is sent with all its decimals.
bool is_rounded(const MYSQL_FIELD& field) {
  return field.type == MYSQL_TYPE_FLOAT && field.decimals >= kNoFixedDecimals;
}

/// The fewest digits that the server, which reads them as a double first, takes for the same float. They are written as
/// it writes a DOUBLE.
std::string float_text(float number) {
  double shortest = parse_number<double>(fmt::format("{}", number)).value_or(0);
  if (std::abs(shortest) > FLT_MAX || static_cast<float>(shortest) != number) shortest = number;
  const double size = std::abs(shortest);
  const bool is_plain = size == 0 || (size >= 1e-15 && size < 1e15);
  std::array<char, 48> digits{};
  const auto format = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), shortest, format).ptr);
  std::erase(text, '+');
  return text;
}

/// Where the connector puts one column of a prepared statement: a FLOAT as it is, and all else as text.
struct Slot {
  std::string text = std::string(kLongestNumber, '\0');
  float number = 0;
  unsigned long size = 0;
  my_bool is_null = 0;

  MYSQL_BIND binding(bool as_float) {
    return {.length = &size,
            .is_null = &is_null,
            .buffer = as_float ? static_cast<void*>(&number) : text.data(),
            .buffer_length = text.size(),
            .buffer_type = as_float ? MYSQL_TYPE_FLOAT : MYSQL_TYPE_STRING};
  }

  void print_number(const MYSQL_FIELD& field) {
    const size_t width = (field.flags & ZEROFILL_FLAG) != 0 ? field.length : 0;
    size = fmt::format("{:0>{}}", float_text(number), width).copy(text.data(), text.size());
  }
};

/// The connector passes over the EOF packet that ends a prepared statement's unbuffered rows. This takes from it what
/// the connector takes after rows of text: a marker is followed by the count of warnings and the status.
void note_end_of_rows(MYSQL* handle) {
  const unsigned char* packet = handle->net.read_pos;
  if (packet[0] != kEofMarker) return;
  handle->warning_count = packet[1] | packet[2] << 8;
  handle->server_status = packet[3] | packet[4] << 8;
}

}  // namespace

Result<> read_prepared(MYSQL* handle, MYSQL_STMT* statement, RowSink& sink) {
  const auto failed = [&] {
    // An error among the rows is left on the connection.
    const unsigned code = mysql_stmt_errno(statement);
    return code == 0 ? last_error(handle) : error_of(code, mysql_stmt_error(statement));
  };
  if (mysql_stmt_execute(statement) != 0) return failed();
  const std::span<const MYSQL_FIELD> fields = fields_of(statement);
  std::vector<ColumnReader> readers = TRY(begin_result(fields, mariadb_connection(handle) != 0, sink));
  std::vector<Slot> slots(fields.size());
  std::vector<MYSQL_BIND> bindings(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) bindings[i] = slots[i].binding(is_rounded(fields[i]));
  if (mysql_stmt_bind_result(statement, bindings.data()) != 0) return failed();
  std::vector<Cell> cells(fields.size());
  for (int status = 0; (status = mysql_stmt_fetch(statement)) != MYSQL_NO_DATA;) {
    if (status != 0 && status != MYSQL_DATA_TRUNCATED) return failed();
    bool has_grown = false;
    for (size_t i = 0; i < cells.size(); ++i) {
      Slot& slot = slots[i];
      if (slot.is_null == 0 && is_rounded(fields[i])) slot.print_number(fields[i]);
      if (slot.is_null == 0 && slot.size > slot.text.size()) {
        slot.text.resize(slot.size);
        bindings[i] = slot.binding(false);
        if (mysql_stmt_fetch_column(statement, &bindings[i], i, 0) != 0) return failed();
        has_grown = true;
      }
      cells[i] = readers[i].read(slot.is_null != 0 ? nullptr : slot.text.data(), slot.size);
    }
    TRY(sink.row(cells));
    if (has_grown && mysql_stmt_bind_result(statement, bindings.data()) != 0) return failed();
  }
  note_end_of_rows(handle);
  return sink.end({});
}

Result<Prepared> prepare(MYSQL* handle, std::string_view sql) {
  Prepared statement(mysql_stmt_init(handle), mysql_stmt_close);
  if (statement && mysql_stmt_prepare(statement.get(), sql.data(), sql.size()) == 0) {
    if (mysql_stmt_param_count(statement.get()) != 0) statement.reset();
    return statement;
  }
  const Error error = last_error(handle).value();
  // A second try would wait for the lock again, or run outside the transaction that a deadlock has ended.
  const bool met_lock = error.engine_code == kLockWaitTimeout || error.engine_code == kDeadlock;
  if (error.code != Errc::rejected || met_lock) return fail(error);
  statement.reset();
  return statement;
}

Result<Floats> read_results(MYSQL* handle, RowSink& sink) {
  bool has_rounded = false;
  for (bool first = true;; first = false) {
    if (mysql_field_count(handle) != 0) {
      const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> result(mysql_use_result(handle),
                                                                            mysql_free_result);
      if (!result) return last_error(handle);
      TRY(read_rows(handle, result.get(), sink));
      has_rounded |= mysql_num_rows(result.get()) > 0 && std::ranges::any_of(fields_of(result.get()), is_rounded);
    } else if (first) {
      // After a procedure's results comes a bare status, which is no result of its own.
      TRY(sink.begin({}));
      TRY(sink.end({.affected_rows = mysql_affected_rows(handle)}));
    }
    if (mysql_more_results(handle) == 0) return has_rounded ? Floats::rounded : Floats::exact;
    if (mysql_next_result(handle) > 0) return last_error(handle);
  }
}

bool returns_floats(MYSQL_STMT* statement) { return std::ranges::any_of(fields_of(statement), is_rounded); }

std::optional<bool> returns_fragile_text(MYSQL_STMT* statement) {
  bool is_fragile = false;
  for (const MYSQL_FIELD& field : fields_of(statement)) {
    const auto charset = other_charset(field);
    if (!charset) return std::nullopt;
    // Each byte of latin1 has a code point of its own.
    is_fragile |= !charset->empty() && *charset != "latin1";
  }
  return is_fragile;
}

tl::unexpected<Error> last_error(MYSQL* handle) { return error_of(mysql_errno(handle), mysql_error(handle)); }

}  // namespace querent::engines::mysql
