#include "assistant/examples.h"

#include <array>

namespace querent::assistant {
namespace {

constexpr std::string_view kSchema = R"(<schema>
CREATE TABLE potter (id INT PRIMARY KEY, name TEXT, born INT);
CREATE TABLE vase (id INT PRIMARY KEY, potter_id INT REFERENCES potter(id), title TEXT, glaze TEXT, price INT);
CREATE TABLE exhibit (vase_id INT REFERENCES vase(id), city TEXT, year INT);
</schema>
)";

struct Worked {
  std::string_view question;
  std::string_view columns;
  std::string_view statement;
};

constexpr auto kExamples = std::to_array<Worked>({
    {"Which titles cost over 20? Dearest first.", "vase.title",
     "SELECT vase.title FROM vase WHERE vase.price > 20 ORDER BY vase.price DESC"},
    {"How many vases has Ann Lee made?", "",
     "SELECT COUNT(*) FROM vase JOIN potter ON vase.potter_id = potter.id WHERE potter.name = 'Ann Lee'"},
    {"Give the id and name of the potter with the most vases.",
     "potter.id, potter.name, vase.id, vase.potter_id, exhibit.vase_id",
     "SELECT potter.id, potter.name FROM potter JOIN vase ON vase.potter_id = potter.id "
     "GROUP BY potter.id, potter.name ORDER BY COUNT(*) DESC LIMIT 1"},
    {"Which glazes have at least 3 vases?", "vase.glaze",
     "SELECT vase.glaze FROM vase GROUP BY vase.glaze HAVING COUNT(*) >= 3"},
    {"Name the potters who made no celadon vase.", "potter.name",
     "SELECT potter.name FROM potter "
     "WHERE NOT EXISTS (SELECT 1 FROM vase WHERE vase.potter_id = potter.id AND vase.glaze = 'celadon')"},
    {"In which cities were vases by potters born before 1900 shown?", "potter.born, exhibit.city",
     "SELECT DISTINCT exhibit.city FROM exhibit JOIN vase ON exhibit.vase_id = vase.id "
     "JOIN potter ON vase.potter_id = potter.id WHERE potter.born < 1900"},
    {"What is the title of the cheapest vase?", "vase.title",
     "SELECT vase.title FROM vase ORDER BY vase.price LIMIT 1"},
    {"Which cities had exhibits both in 2020 and in 2021?", "exhibit.city",
     "SELECT DISTINCT exhibit.city FROM exhibit WHERE exhibit.year = 2020 "
     "AND exhibit.city IN (SELECT exhibit.city FROM exhibit WHERE exhibit.year = 2021)"},
});

}  // namespace

std::vector<Message> example_conversation(Engine engine) {
  std::vector<Message> messages;
  for (const auto& [question, columns, statement] : kExamples) {
    messages.push_back({.text = fmt::format("{}{}{}{}", messages.empty() ? kSchema : "", question,
                                            columns.empty() ? "" : kColumnsLabel, columns)});
    messages.push_back({.role = Role::assistant, .text = fenced(statement, name(engine))});
  }
  return messages;
}

}  // namespace querent::assistant
