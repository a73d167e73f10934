#include "system/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/text.h"
#include "system/crypto.h"

namespace querent::system {

namespace fs = std::filesystem;

namespace {

constexpr int kMostLinks = 40;

/// 1 for /dev/fd/1.
std::optional<int> descriptor_named(const fs::path& path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
  return parse_number<int>(path.filename().string());
}

/// Where a path leads, whether or not a file is there yet. It stops at one of our own descriptors.
fs::path follow_links(fs::path path) {
  for (int count = 0; count < kMostLinks && !descriptor_named(path); ++count) {
    std::error_code is_no_link;
    const fs::path next = fs::read_symlink(path, is_no_link);
    if (is_no_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

tl::unexpected<Error> file_error(std::string_view action, const fs::path& path, Errc code) {
  return fail(code, "cannot {} {}: {}", action, path.string(), std::generic_category().message(errno));
}

Result<std::string> read_file(const fs::path& path) {
  const Descriptor file(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return file_error("read", path, Errc::usage);
  const auto size = static_cast<size_t>(status.st_size);
  std::string bytes;
  bytes.reserve(size <= kMaxFileBytes ? size : 0);
  std::array<char, 65536> block;
  while (std::max(size, bytes.size()) <= kMaxFileBytes) {
    const ssize_t count = read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count > 0) bytes.append(block.data(), count);
    if (count < 0 && errno != EINTR) return file_error("read", path, Errc::usage);
  }
  return fail(Errc::too_large, "{} is larger than the limit of 1 GiB", path.string());
}

Result<std::string> read_text_file(const fs::path& path) {
  std::string text = TRY(read_file(path));
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    return fail(Errc::usage, "{} is saved as UTF-16; save it as UTF-8", path.string());
  }
  text.erase(0, text.size() - without_bom(text).size());
  // Otherwise a comment would run on to the end of the file.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

Result<> write_all(int fd, std::string_view bytes, const fs::path& name) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count >= 0) bytes.remove_prefix(count);
    if (count < 0 && errno != EINTR) return file_error("write", name, errno == EPIPE ? Errc::cancelled : Errc::storage);
  }
  return {};
}

Result<> make_private_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  if (error) return fail(Errc::storage, "cannot create {}: {}", folder.string(), error.message());
  return {};
}

Result<PendingFile> PendingFile::create(const fs::path& path, Readers readers) {
  struct stat existing{};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (!exists && errno != ENOENT) return file_error("write", path);
  const fs::path target = follow_links(path);
  const std::optional<int> inherited = descriptor_named(target);
  if (inherited || (exists && !S_ISREG(existing.st_mode))) {
    // A copy of the descriptor keeps the place in the file, and the `>>`, that the shell gave it.
    Descriptor fd(inherited ? fcntl(*inherited, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!fd) return file_error("write", path);
    return PendingFile(path, {}, std::move(fd));
  }
  const fs::path partial = target.parent_path() / fmt::format(".querent-{}.partial", random_hex(6));
  const mode_t mode = readers == Readers::owner ? 0600 : exists ? existing.st_mode & 0777 : 0666;
  Descriptor fd(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!fd) return file_error("write", path);
  return PendingFile(target, partial, std::move(fd));
}

PendingFile::~PendingFile() {
  if (fd_ && !partial_.empty()) unlink(partial_.c_str());
}

Result<> PendingFile::commit() {
  if (!partial_.empty() && (fdatasync(fd_.get()) != 0 || rename(partial_.c_str(), path_.c_str()) != 0)) {
    return file_error("write", path_);
  }
  partial_.clear();
  return {};
}

Result<> write_file(const fs::path& path, std::string_view bytes, Readers readers) {
  PendingFile file = TRY(PendingFile::create(path, readers));
  TRY(file.write(bytes));
  return file.commit();
}

}  // namespace querent::system
