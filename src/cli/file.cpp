#include "cli/file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace tilefly::cli {
namespace {

[[noreturn]] void cannot(const char* verb, const std::string& path) {
  const int reason = errno;
  throw std::system_error(reason, std::generic_category(), std::string("cannot ") + verb + " " + path);
}

bool write_all(std::FILE* file, std::initializer_list<std::string_view> pieces) {
  for (const std::string_view piece : pieces) {
    if (!piece.empty() && std::fwrite(piece.data(), 1, piece.size(), file) != piece.size()) return false;
  }
  return std::fflush(file) == 0;
}

mode_t mode_of_new_files() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

/// The caller has seen that the links do not form a loop.
std::filesystem::path end_of_links(std::filesystem::path path) {
  while (is_symlink(path)) path = path.parent_path() / read_symlink(path);
  return path;
}

}  // namespace

InputFile::InputFile(std::string path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb")) {
  if (!file_) cannot("read", path_);
}

std::size_t InputFile::read(void* to, std::size_t bytes) {
  const std::size_t count = bytes == 0 ? 0 : std::fread(to, 1, bytes, file_.get());
  if (std::ferror(file_.get()) != 0) cannot("read", path_);
  return count;
}

std::string InputFile::read(std::size_t most_bytes) {
  std::string text(std::min<std::uint64_t>(most_bytes, bytes_left().value_or(most_bytes)), '\0');
  text.resize(read(text.data(), text.size()));
  return text;
}

std::optional<std::uint64_t> InputFile::bytes_left() const {
  struct stat status{};
  if (fstat(fileno(file_.get()), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::max<off_t>(status.st_size - ftello(file_.get()), 0);
}

void replace_file(const std::string& path, std::initializer_list<std::string_view> pieces) {
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) cannot("write", path);
  if (exists && !S_ISREG(status.st_mode)) {
    const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "wb"));
    if (!file || !write_all(file.get(), pieces)) cannot("write", path);
    return;
  }

  const std::filesystem::path target = end_of_links(path);
  std::string draft = target.parent_path() / ".tilefly-XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) cannot("write", path);
  const std::unique_ptr<std::FILE, CloseFile> file(fdopen(descriptor, "wb"));
  // Some file systems have no permissions, which is no reason to give up.
  fchmod(descriptor, exists ? status.st_mode & 0777 : mode_of_new_files());
  if (file && write_all(file.get(), pieces) && fsync(descriptor) == 0 &&
      std::rename(draft.c_str(), target.c_str()) == 0)
    return;
  const int reason = errno;
  unlink(draft.c_str());
  errno = reason;
  cannot("write", path);
}

}  // namespace tilefly::cli
