#include "engines/postgres/results.h"

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.h"

namespace querent::engines::postgres {
namespace {

using Reply = std::unique_ptr<PGresult, decltype(&PQclear)>;
template <typename T>
using Allocated = std::unique_ptr<T, decltype(&PQfreemem)>;

struct Type {
  Oid oid;
  std::string_view name;
  ValueKind kind = ValueKind::text;
};

constexpr std::array kTypes{Type{16, "boolean", ValueKind::boolean},
                            Type{17, "bytea", ValueKind::binary},
                            Type{18, "char"},
                            Type{19, "name"},
                            Type{20, "bigint", ValueKind::integer},
                            Type{21, "smallint", ValueKind::integer},
                            Type{23, "integer", ValueKind::integer},
                            Type{25, "text"},
                            Type{26, "oid", ValueKind::integer},
                            Type{114, "json"},
                            Type{142, "xml"},
                            Type{650, "cidr"},
                            Type{700, "real", ValueKind::floating},
                            Type{701, "double precision", ValueKind::floating},
                            Type{790, "money"},
                            Type{869, "inet"},
                            Type{1007, "integer[]"},
                            Type{1009, "text[]"},
                            Type{1016, "bigint[]"},
                            Type{1042, "character"},
                            Type{1043, "character varying"},
                            Type{1082, "date"},
                            Type{1083, "time"},
                            Type{1114, "timestamp"},
                            Type{1184, "timestamptz"},
                            Type{1186, "interval"},
                            Type{1266, "timetz"},
                            Type{1560, "bit"},
                            Type{1562, "bit varying"},
                            Type{1700, "numeric", ValueKind::decimal},
                            Type{2950, "uuid"},
                            Type{3802, "jsonb"}};

Type type_of(Oid oid) {
  const auto* known = std::ranges::find(kTypes, oid, &Type::oid);
  return known != kTypes.end() ? *known : Type{oid, "other"};
}

Error error_of(PGconn* handle, const PGresult* reply) {
  const auto field = [&](int code) {
    const char* text = PQresultErrorField(reply, code);
    return std::string_view(text != nullptr ? text : "");
  };
  std::string message(field(PG_DIAG_MESSAGE_PRIMARY).empty() ? trim(PQerrorMessage(handle))
                                                             : field(PG_DIAG_MESSAGE_PRIMARY));
  for (const char more : {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_MESSAGE_HINT}) {
    if (!field(more).empty()) message += fmt::format(". {}", field(more));
  }
  if (PQstatus(handle) != CONNECTION_OK || field(PG_DIAG_SEVERITY_NONLOCALIZED) == "FATAL") {
    return {Errc::database_unreachable, "the connection was lost: " + message};
  }
  const bool was_stopped = field(PG_DIAG_SQLSTATE) == "57014" && !message.starts_with("COPY");
  const Errc stop = message.find("timeout") != std::string::npos ? Errc::timeout : Errc::cancelled;
  return {was_stopped ? stop : Errc::rejected, std::move(message)};
}

class ResultReader {
 public:
  ResultReader(PGconn* handle, RowSink& sink) : handle_(handle), sink_(sink) {}

  Result<> take(PGresult* reply) {
    switch (PQresultStatus(reply)) {
      case PGRES_SINGLE_TUPLE: TRY(begin(reply)); return row(reply);
      case PGRES_EMPTY_QUERY:
      case PGRES_COMMAND_OK:
      case PGRES_TUPLES_OK: TRY(begin(reply)); return end(reply);
      case PGRES_COPY_OUT: return copy_out();
      case PGRES_COPY_IN: PQputCopyEnd(handle_, "Querent sends no COPY data; use INSERT, or psql"); return {};
      default: return fail(error_of(handle_, reply));
    }
  }

 private:
  Result<> begin(const PGresult* reply) {
    if (std::exchange(begun_, true)) return {};
    std::vector<ResultColumn> columns;
    for (int i = 0; i < PQnfields(reply); ++i) {
      const Type type = type_of(PQftype(reply, i));
      columns.push_back({PQfname(reply, i), std::string(type.name)});
      kinds_.push_back(type.kind);
    }
    cells_.resize(columns.size());
    return sink_.begin(columns);
  }

  Result<> row(const PGresult* reply) {
    decoded_.clear();
    for (int i = 0; i < std::ssize(cells_); ++i) {
      cells_[i] = PQgetisnull(reply, 0, i) != 0
                      ? Cell()
                      : cell(kinds_[i], {PQgetvalue(reply, 0, i), static_cast<size_t>(PQgetlength(reply, 0, i))});
    }
    return sink_.row(cells_);
  }

  Cell cell(ValueKind kind, std::string_view text) {
    if (kind == ValueKind::text) return text_cell(text);
    if (kind == ValueKind::boolean) return {kind, text == "t" ? "true" : "false"};
    if (kind != ValueKind::binary) return {kind, text};
    size_t size = 0;
    decoded_.emplace_back(PQunescapeBytea(reinterpret_cast<const unsigned char*>(text.data()), &size), PQfreemem);
    return {kind, {reinterpret_cast<const char*>(decoded_.back().get()), size}};
  }

  Result<> end(PGresult* reply) {
    const bool only_read = PQnfields(reply) > 0 &&
                           (std::string_view(PQcmdStatus(reply)).starts_with("SELECT") || *PQcmdTuples(reply) == '\0');
    if (only_read) return sink_.end({});
    return sink_.end({.affected_rows = parse_number<uint64_t>(PQcmdTuples(reply)).value_or(0)});
  }

  Result<> copy_out() {
    begun_ = true;
    Result<> outcome = sink_.begin(std::array{ResultColumn{"copy", "text"}});
    char* data = nullptr;
    for (int size = 0; (size = PQgetCopyData(handle_, &data, 0)) > 0;) {
      const Allocated<char> line(data, PQfreemem);
      if (outcome) outcome = sink_.row(std::array{text_cell({data, data + size - (data[size - 1] == '\n' ? 1 : 0)})});
    }
    return outcome;
  }

  PGconn* handle_;
  RowSink& sink_;
  bool begun_ = false;
  std::vector<ValueKind> kinds_;
  std::vector<Cell> cells_;
  std::vector<Allocated<unsigned char>> decoded_;
};

}  // namespace

Result<> run_statement(PGconn* handle, const std::string& sql, RowSink& sink) {
  if (sql.find('\0') != std::string::npos) return fail(Errc::rejected, "PostgreSQL takes no NUL byte in a statement");
  if (PQsendQueryParams(handle, sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, 0) == 0) {
    return fail(error_of(handle, nullptr));
  }
  PQsetSingleRowMode(handle);
  ResultReader reader(handle, sink);
  Result<> outcome;
  while (const Reply reply{PQgetResult(handle), PQclear}) {
    if (outcome) outcome = reader.take(reply.get());
  }
  return outcome;
}

}  // namespace querent::engines::postgres
