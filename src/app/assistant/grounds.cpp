#include "app/assistant/grounds.h"

#include <algorithm>

namespace querent::app {

constexpr size_t kCatalogsKept = 4;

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
  const auto catalog = TRY(subject.catalog(caller, databases));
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

check::Report check_for(Reader reader, std::string_view statement, const Grounded& grounded, const gate::Caller& caller,
                        const Subject& subject, std::vector<std::string> databases) {
  const auto& ground = grounded.ground();
  const bool hide = reader == Reader::model && ground.hiding().active();
  auto report = check::check_statement(statement, hide ? ground.catalog() : grounded.full());
  if (report.schemas_to_read.empty()) return report;
  databases.insert(databases.end(), report.schemas_to_read.begin(), report.schemas_to_read.end());
  const auto wider = subject.catalog(caller, databases);
  if (!wider) return report;
  if (!hide) return check::check_statement(statement, **wider);
  const grounding::Hiding hiding(ground.knowledge().hide, **wider);
  return check::check_statement(statement, catalog::Catalog(hiding.visible_part((*wider)->contents())));
}

}  // namespace querent::app
