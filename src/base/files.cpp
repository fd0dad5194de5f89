#include "base/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/format.hpp"

namespace tilefly {
namespace {

/// Far above any kernel or wisdom. A larger file is damaged, and is not worth the memory to find that out.
constexpr off_t max_file_bytes = off_t{256} << 20;

/// An update takes milliseconds. A process that holds the lock this long is stopped, so we go on without it.
constexpr std::chrono::seconds longest_wait_for_lock{5};
constexpr std::chrono::milliseconds time_between_tries{1};

/// The suffix of a draft: the temporary file that is renamed into place. It is distinctive, so that a user's
/// own copy is never removed as a stale draft.
constexpr std::string_view draft_mark = ".draft-";
constexpr std::string_view draft_letters = "XXXXXX";

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File adopt(int descriptor, const char* mode) { return {fdopen(descriptor, mode), std::fclose}; }

std::string variable(const char* name) {
  const char* const value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

void make_folders_above(const std::string& path) {
  for (std::size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
    mkdir(path.substr(0, end).c_str(), S_IRWXU);
  }
}

bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

/// Writing past the limit would end the process with a signal.
bool is_within_size_limit(std::size_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

/// The lock is held until the file is closed. Null if it cannot be had.
File lock_file(const std::string& path) {
  make_folders_above(path);
  File file = adopt(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR), "r");
  const auto deadline = std::chrono::steady_clock::now() + longest_wait_for_lock;
  while (file && flock(fileno(file.get()), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK || std::chrono::steady_clock::now() > deadline) file.reset();
    std::this_thread::sleep_for(time_between_tries);
  }
  return file;
}

void remove_drafts_of(const std::string& path) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  const std::string start = path + std::string(draft_mark);
  for (const std::string& name : names_in_folder(folder)) {
    const std::string other = folder + name;
    if (other.starts_with(start) && other.size() == start.size() + draft_letters.size())
      unlink(other.c_str());
  }
}

std::string first_line(std::string_view label, std::string_view contents) {
  return format("{} {}\n", label, checksum(contents));
}

}  // namespace

std::optional<std::string> cache_folder() {
  if (std::string folder = variable("TILEFLY_CACHE_DIR"); !folder.empty()) return folder;
  // The XDG specification says to ignore a relative path.
  if (const std::string root = variable("XDG_CACHE_HOME"); root.starts_with('/')) return root + "/tilefly";
  if (const std::string home = variable("HOME"); !home.empty()) return home + "/.cache/tilefly";
  return std::nullopt;
}

std::string checksum(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return format("{:016x}{:016x}", hash.high64, hash.low64);
}

bool write_private_file(const std::string& path, std::string_view contents) {
  if (!is_within_size_limit(contents.size())) return false;
  make_folders_above(path);
  std::string temporary = format("{}{}{}", path, draft_mark, draft_letters);
  const File file = adopt(mkostemp(temporary.data(), O_CLOEXEC), "w");
  if (!file) return false;
  const bool written = std::fwrite(contents.data(), 1, contents.size(), file.get()) == contents.size() &&
                       std::fflush(file.get()) == 0 && std::rename(temporary.c_str(), path.c_str()) == 0;
  if (!written) unlink(temporary.c_str());
  return written;
}

std::optional<std::string> read_private_file(const std::string& path) {
  // Without O_NONBLOCK, a pipe in the file's place would hang the program.
  const File file = adopt(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), "r");
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) return std::nullopt;
  if (!S_ISREG(status.st_mode) || !is_private(status) || status.st_size > max_file_bytes) return std::nullopt;
  std::string contents(static_cast<std::size_t>(status.st_size), '\0');
  if (std::fread(contents.data(), 1, contents.size(), file.get()) != contents.size()) return std::nullopt;
  return contents;
}

bool update_private_file(const std::string& path, const std::function<std::string()>& make_contents) {
  const File lock = lock_file(path + ".lock");
  if (lock) remove_drafts_of(path);
  return write_private_file(path, make_contents());
}

// The standard library's directory_iterator ends the program if memory runs out.
std::vector<std::string> names_in_folder(const std::string& folder) {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  if (!listing) return names;
  while (const dirent* const entry = readdir(listing.get())) names.emplace_back(entry->d_name);
  return names;
}

bool write_checked_file(const std::string& path, std::string_view label, std::string_view contents) {
  return write_private_file(path, first_line(label, contents).append(contents));
}

std::optional<std::string> read_checked_file(const std::string& path, std::string_view label) {
  const std::optional<std::string> file = read_private_file(path);
  if (!file) return std::nullopt;
  std::string contents = file->substr(file->find('\n') + 1);
  if (!file->starts_with(first_line(label, contents))) return std::nullopt;
  return contents;
}

}  // namespace tilefly
