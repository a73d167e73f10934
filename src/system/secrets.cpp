#include "system/secrets.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/text.h"
#include "system/files.h"

namespace querent::system {

Result<std::optional<std::string>> Secrets::get(std::string_view name, std::string_view destination) const {
  const json::value all = TRY(load());
  const json::value& entry = member(all, name);
  if (entry.is_null() || text_of(member(entry, "destination")) != destination) return std::nullopt;
  return std::string(text_of(member(entry, "secret")));
}

Result<> Secrets::set(std::string_view name, std::string_view destination, std::string_view secret) const {
  if (!is_utf8(secret)) return fail(Errc::usage, "a password or key must be UTF-8 text to be saved");
  return replace(name, json::object{{"destination", destination}, {"secret", secret}});
}

Result<> Secrets::erase(std::string_view name) const { return replace(name, nullptr); }

Result<json::value> Secrets::load() const {
  std::error_code ignored;
  if (!std::filesystem::exists(file_, ignored)) return json::object();
  auto all = parse_json(TRY(read_text_file(file_)));
  if (!all || !all->is_object()) return fail(Errc::storage, "{} is damaged: it is no JSON object", file_.string());
  return all;
}

Result<> Secrets::replace(std::string_view name, const json::value& entry) const {
  TRY(make_private_folder(file_.parent_path()));
  // The file is replaced whole, so it is the folder that keeps two writers apart.
  const Descriptor folder(open(file_.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
  if (!folder || flock(folder.get(), LOCK_EX) != 0) return file_error("lock", file_.parent_path());
  json::value all = TRY(load());
  if (member(all, name) == entry) return {};
  all.get_object().erase(name);
  if (!entry.is_null()) all.get_object()[name] = entry;
  return write_file(file_, to_text(all), Readers::owner);
}

}  // namespace querent::system
