#pragma once

#include <filesystem>
#include <mutex>

#include "base/json.h"
#include "grounding/knowledge.h"

namespace querent::app {

/// The user's knowledge in its TOML file. It is read for each use, so that an edit holds at once, and a file that
/// cannot be understood is an error, since it may be meant to hide something.
class KnowledgeFile {
 public:
  /// A file that was `named` by the user must exist.
  KnowledgeFile(std::filesystem::path path, bool named) : path_(std::move(path)), named_(named) {}

  /// The same object while the file is unchanged.
  Result<std::shared_ptr<const grounding::Knowledge>> current();

  Result<json::object> describe();
  Result<> replace(std::string_view text);
  Result<> add(const grounding::Example& example);

 private:
  Result<std::string> read() const;

  std::filesystem::path path_;
  bool named_;
  std::recursive_mutex mutex_;
  std::string text_;
  std::shared_ptr<const grounding::Knowledge> parsed_;
};

}  // namespace querent::app
