#include "app/assistant/grounds.h"

#include <algorithm>

namespace querent::app {

namespace {

constexpr size_t kCatalogsKept = 4;

Result<CatalogPtr> catalog_of(const Caller& caller, const Subject& subject, const std::vector<std::string>& databases) {
  auto catalog = subject.database ? TRY(subject.database->schema().warm(caller)) : subject.dump;
  const auto& contents = catalog->contents();
  std::vector<std::string> unread;
  for (const auto& name : databases) {
    if (std::ranges::count(contents.read_schemas, name) > 0) continue;
    if (std::ranges::count(contents.unread_schemas, name) == 0)
      return fail(Errc::not_found, "the account sees no database {}", name);
    unread.push_back(name);
  }
  if (unread.empty() || !subject.database) return catalog;
  return subject.database->schema().extended(caller, catalog, unread);
}

}  // namespace

Grounded::Grounded(std::shared_ptr<const catalog::Catalog> full, std::shared_ptr<const grounding::Knowledge> knowledge,
                   models::Embedder* embedder)
    : full_(std::move(full)), knowledge_(std::move(knowledge)), ground_(*full_, *knowledge_), embedder_(embedder) {}

grounding::Meaning Grounded::meaning_of(const std::string& text, const Notify& notify, const std::stop_token& stop) {
  if (embedder_ == nullptr) return {};
  const std::lock_guard lock(mutex_);
  if (table_vectors_.empty()) {
    std::vector<std::string> summaries;
    for (const auto& table : ground_.catalog().tables()) summaries.push_back(grounding::summary_of(table));
    table_vectors_ = embedder_->embed(summaries, true, notify, stop).value_or(std::vector<grounding::Vector>());
  }
  auto question = embedder_->embed({text}, false, notify, stop);
  return question ? grounding::Meaning{std::move(question->front()), table_vectors_} : grounding::Meaning();
}

Grounds::Grounds(KnowledgeFile& knowledge, const std::string& embedding_model) : knowledge_(knowledge) {
  if (embedding_model != "off") embedder_ = std::make_unique<models::Embedder>(embedding_model);
}

Result<std::shared_ptr<Grounded>> Grounds::of(const gate::Caller& caller, const Subject& subject,
                                              const std::vector<std::string>& databases) {
  const auto knowledge = TRY(knowledge_.current());
  const auto catalog = TRY(catalog_of(caller, subject, databases));
  const std::lock_guard lock(mutex_);
  const auto kept =
      std::ranges::find_if(recent_, [&](const auto& one) { return one->is_of(catalog.get(), knowledge.get()); });
  if (kept == recent_.end()) {
    recent_.push_front(std::make_shared<Grounded>(catalog, knowledge, embedder_.get()));
    if (recent_.size() > kCatalogsKept) recent_.pop_back();
  } else {
    recent_.splice(recent_.begin(), recent_, kept);
  }
  return recent_.front();
}

Result<std::shared_ptr<Grounded>> Grounds::for_question(const gate::Caller& caller, const Subject& subject,
                                                        std::vector<std::string> databases,
                                                        const assistant::Question& question) {
  if (question.earlier.empty()) return of(caller, subject, databases);
  const auto catalog = TRY(catalog_of(caller, subject, {}));
  for (const auto& [asked, draft] : question.earlier) {
    for (const auto& name : check::check_statement(draft, *catalog).schemas_to_read) {
      if (std::ranges::count(databases, name) == 0) databases.push_back(name);
    }
  }
  return of(caller, subject, databases);
}

Result<assistant::Question> Grounds::redacted_without_schema(assistant::Question question) {
  const auto knowledge = TRY(knowledge_.current());
  const grounding::Hiding hiding(knowledge->hide, catalog::Catalog(catalog::Contents()));
  question.text = hiding.redact(question.text);
  for (auto& [asked, draft] : question.earlier) {
    asked = hiding.redact(asked);
    draft = hiding.redact(draft);
  }
  return question;
}

check::Report check_for(Reader reader, std::string_view statement, const Grounded& grounded, const Caller& caller,
                        const Subject& subject, Clock::time_point asked) {
  const auto& ground = grounded.ground();
  if (reader == Reader::person || !ground.hiding().active()) {
    if (subject.database) {
      if (auto report = subject.database->check(caller, statement, asked)) return std::move(*report);
    }
    return check::check_statement(statement, grounded.full());
  }
  auto report = check::check_statement(statement, ground.catalog());
  if (report.schemas_to_read.empty()) return report;
  const auto wider = catalog_of(caller, subject, report.schemas_to_read);
  if (!wider) return report;
  const grounding::Hiding hiding(ground.knowledge().hide, **wider);
  return check::check_statement(statement, catalog::Catalog(hiding.visible_part((*wider)->contents())));
}

}  // namespace querent::app
