#include "app/dump_file.h"

#include "catalog/dump.h"
#include "system/files.h"

namespace querent::app {

Result<CatalogPtr> read_dump_file(const std::filesystem::path& path) {
  auto catalog = catalog::read_dump(TRY(system::read_text_file(path)));
  if (!catalog) return fail(Errc::usage, "{}: {}", path.string(), catalog.error().message);
  return std::make_shared<const catalog::Catalog>(std::move(*catalog));
}

}  // namespace querent::app
