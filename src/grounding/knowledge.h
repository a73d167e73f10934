#pragma once

#include <map>
#include <string>
#include <vector>

#include "catalog/catalog.h"

namespace querent::grounding {

struct Example {
  std::string question;
  std::string sql;

  bool operator==(const Example&) const = default;
};

/// What the user knows and the schema does not say.
struct Knowledge {
  /// By "table" or "table.column", either of which may start with "schema.".
  std::map<std::string, std::string> notes;
  /// A term and its meaning.
  std::map<std::string, std::string> glossary;
  std::vector<Example> examples;
  /// Patterns of what no model sees, written as the notes' keys are, with * and ?.
  std::vector<std::string> hide;

  bool operator==(const Knowledge&) const = default;
};

/// Adds each note to the comment of its table or column.
void add_notes(const Knowledge& knowledge, std::vector<catalog::Table>& tables);

/// The glossary's entries and the examples that bear on a question, the closest first, each as a line or two.
std::vector<std::string> relevant_knowledge(const Knowledge& knowledge, std::string_view question);

}  // namespace querent::grounding
