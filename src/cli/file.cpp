#include "cli/file.hpp"

#include <linux/magic.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/harness/scratch.hpp"

namespace tilefly::cli {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<std::FILE, CloseFile>;

/// Written between two looks for a signal: a fraction of a second's worth on any disk.
constexpr std::size_t bytes_at_once = std::size_t{16} << 20;

/// As many as Linux follows before it reports a loop.
constexpr int most_links = 40;

[[noreturn]] void cannot(const char* verb, const std::string& name) {
  const int reason = errno;
  throw std::system_error(reason, std::generic_category(), std::string("cannot ") + verb + " " + name);
}

/// A link in /proc, where /dev/stdout and /dev/fd/N lead, stands for a file that a process has open.
bool is_open_file(const fs::path& path) {
  struct statfs system{};
  return statfs((path.parent_path() / ".").c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

fs::path end_of_links(fs::path path) {
  std::error_code ignored;
  for (int count = 0; count < most_links && is_symlink(path, ignored) && !is_open_file(path); ++count)
    path = path.parent_path() / read_symlink(path);
  return path;
}

/// The descriptor of this process that an output names, if any. To open such a name anew would lose the
/// descriptor's offset, and fails for a socket.
std::optional<int> descriptor_named(const std::string& path) {
  if (path == standard_stream) return STDOUT_FILENO;
  const fs::path link = end_of_links(path);
  const int descriptor = parsed<int>(link.filename().string()).value_or(-1);
  struct stat named{};
  struct stat own{};
  const bool is_own = is_open_file(link) && stat(link.c_str(), &named) == 0 && fstat(descriptor, &own) == 0 &&
                      named.st_dev == own.st_dev && named.st_ino == own.st_ino;
  return is_own ? std::optional(descriptor) : std::nullopt;
}

File open_to_read(const std::string& path) {
  return File(path == standard_stream ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"));
}

void write_all(int descriptor, const std::string& name, std::initializer_list<std::string_view> pieces) {
  for (std::string_view piece : pieces) {
    while (!piece.empty()) {
      harness::stop_if_signalled();
      const ssize_t count = write(descriptor, piece.data(), std::min(piece.size(), bytes_at_once));
      if (count >= 0) {
        piece.remove_prefix(static_cast<std::size_t>(count));
      } else if (errno == EAGAIN) {
        // Whoever opened the descriptor has made it non-blocking.
        pollfd room{.fd = descriptor, .events = POLLOUT, .revents = 0};
        poll(&room, 1, -1);
      } else {
        cannot("write", name);
      }
    }
  }
}

mode_t mode_of_new_files() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

void replace_file(const std::string& path, mode_t mode, std::initializer_list<std::string_view> pieces) {
  const fs::path target = end_of_links(path);
  const harness::DeferredSignals deferred;
  std::string draft = target.parent_path() / ".tilefly-XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) cannot("write", path);
  const File closer(fdopen(descriptor, "wb"));
  try {
    // Some file systems have no permissions, which is no reason to give up.
    fchmod(descriptor, mode);
    write_all(descriptor, path, pieces);
    if (fsync(descriptor) != 0) cannot("write", path);
    harness::stop_if_signalled();
    if (std::rename(draft.c_str(), target.c_str()) != 0) cannot("write", path);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

std::string ending_of(const std::string& path) {
  std::string ending = fs::path(path).extension();
  for (char& letter : ending) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return ending;
}

std::string input_name(const std::string& path) { return path == standard_stream ? "standard input" : path; }

InputFile::InputFile(const std::string& path) : name_(input_name(path)), file_(open_to_read(path)) {
  if (!file_) cannot("read", name_);
}

std::size_t InputFile::read(void* to, std::size_t bytes) {
  const std::size_t count = bytes == 0 ? 0 : std::fread(to, 1, bytes, file_.get());
  if (std::ferror(file_.get()) != 0) cannot("read", name_);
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

void check_separate_inputs(const std::string& first, const std::string& second) {
  if (first == standard_stream && second == standard_stream)
    fail(Status::invalid, "two inputs are -, but standard input holds only one; name a file for the other");
}

void write_file(const std::string& path, std::initializer_list<std::string_view> pieces) {
  if (const std::optional<int> descriptor = descriptor_named(path)) {
    write_all(*descriptor, path == standard_stream ? "to standard output" : path, pieces);
    return;
  }
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) cannot("write", path);
  if (!exists || (S_ISREG(status.st_mode) && !is_open_file(end_of_links(path)))) {
    replace_file(path, exists ? status.st_mode & 0777 : mode_of_new_files(), pieces);
    return;
  }
  // A plain file is here only as another process's descriptor, and what that has written must stay.
  const File file(std::fopen(path.c_str(), S_ISREG(status.st_mode) ? "ab" : "wb"));
  if (!file) cannot("write", path);
  write_all(fileno(file.get()), path, pieces);
}

}  // namespace tilefly::cli
