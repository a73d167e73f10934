#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "base/result.h"

namespace querent::system {

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// "cannot <action> <path>: <what errno says>"
tl::unexpected<Error> file_error(std::string_view action, const std::filesystem::path& path, Errc code = Errc::storage);

inline constexpr size_t kMaxFileBytes = size_t{1} << 30;

/// The bytes of a file, or of standard input for "-".
Result<std::string> read_file(const std::filesystem::path& path);

/// As read_file, without a byte order mark. UTF-16 is refused by name.
Result<std::string> read_text_file(const std::filesystem::path& path);

Result<> write_all(int fd, std::string_view bytes, const std::filesystem::path& name);

/// Makes the folder, for its owner alone, if it is missing.
Result<> make_private_folder(const std::filesystem::path& folder);

enum class Readers { owner, anyone };

/// A file that takes its name only once it is whole. Dropped before `commit`, it leaves nothing behind.
class PendingFile {
 public:
  static Result<PendingFile> create(const std::filesystem::path& path, Readers readers);
  PendingFile(PendingFile&&) = default;
  ~PendingFile();

  Result<> write(std::string_view bytes) { return write_all(fd_.get(), bytes, path_); }
  Result<> commit();

 private:
  PendingFile(std::filesystem::path path, std::filesystem::path partial, Descriptor fd)
      : path_(std::move(path)), partial_(std::move(partial)), fd_(std::move(fd)) {}

  std::filesystem::path path_;
  /// Empty for a pipe or a device, which is written in place.
  std::filesystem::path partial_;
  Descriptor fd_;
};

/// Replaces the file in one step that survives a crash.
Result<> write_file(const std::filesystem::path& path, std::string_view bytes, Readers readers);

}  // namespace querent::system
