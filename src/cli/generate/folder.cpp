#include "cli/generate/folder.hpp"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ranges>
#include <system_error>

#include "base/error.hpp"
#include "cli/file.hpp"

namespace tilefly::cli {
namespace {

namespace fs = std::filesystem;

/// A library or a program has its bundle after a few pages of headers and code.
constexpr std::size_t marked_bytes = std::size_t{1} << 20;

void check_replaceable(const fs::path& path, const OutputFile& file) {
  const fs::file_status status = fs::symlink_status(path);
  if (!fs::exists(status)) return;
  if (fs::is_regular_file(status)) {
    const std::string start = InputFile(path).read(marked_bytes);
    if (start.empty() || start.find(file.mark) != std::string::npos) return;
  }
  fail(Status::invalid,
       "{} exists, and tilefly generate did not write it; move it, or choose another --name or -o",
       path.string());
}

/// Signals wait meanwhile, so that an interrupt cannot leave some files old and some new.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  Uninterrupted(Uninterrupted&&) = delete;
  Uninterrupted& operator=(Uninterrupted&&) = delete;

 private:
  sigset_t before_{};
};

void write_draft(const fs::path& path, const OutputFile& file) {
  replace_file(path, {file.contents});
  if (!file.is_program) return;
  // Whoever may read it may run it.
  const auto readers = static_cast<unsigned>(fs::status(path).permissions()) & 0444U;
  fs::permissions(path, static_cast<fs::perms>(readers >> 2U), fs::perm_options::add);
}

void replace_all(const fs::path& folder, const std::vector<OutputFile>& files) {
  const ScratchFolder drafts(folder);
  for (const OutputFile& file : files) write_draft(drafts.path() / file.name, file);

  std::vector<std::pair<fs::path, fs::path>> moves;
  const auto move = [&](const fs::path& from, const fs::path& to) {
    fs::rename(from, to);
    moves.emplace_back(from, to);
  };
  try {
    for (const OutputFile& file : files) {
      const fs::path path = folder / file.name;
      if (fs::exists(path)) move(path, drafts.path() / (file.name + ".old"));
      move(drafts.path() / file.name, path);
    }
  } catch (const fs::filesystem_error&) {
    for (const auto& [from, to] : std::views::reverse(moves)) fs::rename(to, from);
    throw;
  }
}

}  // namespace

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::string name = fs::absolute(parent) / ".tilefly-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot write in " + parent.string());
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void place_files(const fs::path& folder, const std::vector<OutputFile>& files) {
  std::vector<fs::path> missing;
  for (fs::path path = folder; !path.empty() && !fs::exists(fs::symlink_status(path));
       path = path.parent_path())
    missing.push_back(path);
  const Uninterrupted uninterrupted;
  try {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw std::system_error(error, "cannot make the folder " + folder.string());
    for (const OutputFile& file : files) check_replaceable(folder / file.name, file);
    replace_all(folder, files);
  } catch (...) {
    for (const fs::path& made : missing) rmdir(made.c_str());
    throw;
  }
}

}  // namespace tilefly::cli
