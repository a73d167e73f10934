#pragma once

#include <initializer_list>
#include <string>

#include "engines/queries.h"

namespace querent::engines {

/// Puts one reading together from several of the server's reports, so that a report which is missing or forbidden
/// costs its own figures and no others.
class ReadingBuilder {
 public:
  using Figures = std::initializer_list<std::string_view>;

  using Reader = Result<> (*)(Driver&, ReadingBuilder&);

  /// `readers` are in the order of ReadingKind.
  static Result<Reading> take(Driver& driver, ReadingKind kind, const std::array<Reader, kReadings.size()>& readers);

  /// The reading's rows. Without them, the whole reading is unmeasured.
  Result<> rows(std::string_view sql);

  /// Adds `figures` from a query whose first columns are among the reading's and say which row is meant, and whose
  /// last are the figures. Gives whether the engine answered.
  Result<bool> join(std::string_view sql, Figures figures);

  /// Sets a figure of a single-row reading, or lists it as unmeasured.
  void set(std::string_view figure, std::optional<double> value, std::string_view cause_if_absent);

  /// The figure "" stands for the whole reading.
  void unmeasured(Figures figures, std::string_view cause);
  /// Lists each figure of a single-row reading that is null and not listed yet.
  void explain_nulls(std::string_view cause);

 private:
  ReadingBuilder(Driver& driver, ReadingKind kind) : driver_(driver), reading_{.kind = kind} {}
  Result<std::optional<RowSet>> attempt(std::string_view sql, Figures figures);

  Driver& driver_;
  Reading reading_;
};

}  // namespace querent::engines
