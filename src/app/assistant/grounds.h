#pragma once

#include <list>
#include <mutex>

#include "app/assistant/knowledge_file.h"
#include "app/assistant/service.h"
#include "assistant/prompt.h"
#include "check/check.h"
#include "models/embedder.h"

namespace querent::app {

/// One catalog as models see it, beside the catalog itself.
class Grounded {
 public:
  Grounded(std::shared_ptr<const catalog::Catalog> full, std::shared_ptr<const grounding::Knowledge> knowledge,
           models::Embedder* embedder);

  const catalog::Catalog& full() const { return *full_; }
  const grounding::Ground& ground() const { return ground_; }
  bool is_of(const catalog::Catalog* catalog, const grounding::Knowledge* knowledge) const {
    return full_.get() == catalog && knowledge_.get() == knowledge;
  }

  /// Empty where no embedding model can be had. The tables' vectors are computed on first need.
  grounding::Meaning meaning_of(const std::string& text, const Notify& notify, const std::stop_token& stop);

 private:
  std::shared_ptr<const catalog::Catalog> full_;
  std::shared_ptr<const grounding::Knowledge> knowledge_;
  grounding::Ground ground_;
  models::Embedder* embedder_;
  std::mutex mutex_;
  std::vector<grounding::Vector> table_vectors_;
};

/// Keeps the last few catalogs prepared.
class Grounds {
 public:
  /// An `embedding_model` of "off" ranks by words alone.
  Grounds(KnowledgeFile& knowledge, const std::string& embedding_model);

  Result<std::shared_ptr<Grounded>> of(const gate::Caller& caller, const Subject& subject,
                                       const std::vector<std::string>& databases = {});

  /// A follow-up is also grounded on the databases that its earlier drafts use.
  Result<std::shared_ptr<Grounded>> for_question(const gate::Caller& caller, const Subject& subject,
                                                 std::vector<std::string> databases,
                                                 const assistant::Question& question);

  /// Without the names that the patterns spell out.
  Result<assistant::Question> redacted_without_schema(assistant::Question question);

 private:
  KnowledgeFile& knowledge_;
  std::unique_ptr<models::Embedder> embedder_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Grounded>> recent_;
};

enum class Reader { person, model };

/// Checks offline, after reading any further database that the statement names and the server has listed. For a model,
/// what is hidden does not exist.
check::Report check_for(Reader reader, std::string_view statement, const Grounded& grounded, const gate::Caller& caller,
                        const Subject& subject, Clock::time_point asked = Clock::now());

}  // namespace querent::app
