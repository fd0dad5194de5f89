#include "cli/generate/toolchain.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <tilefly/tilefly.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "cli/file.hpp"
#include "problem/text_words.hpp"

namespace tilefly::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view public_header =
#include "cli/generate/public_header.h"
    ;

/// No function's files can have such a name.
constexpr const char* archive_name = "the-library.a";
constexpr const char* program_name = "the-program";

struct Tool {
  const char* variable;
  const char* usual;
  const char* role;
};

constexpr Tool compiler{.variable = "CC", .usual = "cc", .role = "C compiler"};
constexpr Tool archiver{.variable = "AR", .usual = "ar", .role = "archiver"};

/// No shell is involved: the variable is only split at white space.
void run(const Tool& tool, const Words& arguments) {
  const std::vector<std::string_view> named = split_words(environment_variable(tool.variable));
  Words words(named.begin(), named.end());
  if (words.empty()) words.emplace_back(tool.usual);
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);

  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // If it were ignored, the exit status would be lost.
  pid_t child = 0;
  if (const int cause = posix_spawnp(&child, pointers.front(), nullptr, nullptr, pointers.data(), environ)) {
    fail(Status::unsupported, "cannot run the {} {}: {}; install one, or name it in the variable {}",
         tool.role, in_quotes(words.front()), std::generic_category().message(cause), tool.variable);
  }
  if (!harness::wait_for_success(child)) {
    fail(Status::unsupported, "the {} {} failed; see its messages, or name another in the variable {}",
         tool.role, in_quotes(words.front()), tool.variable);
  }
}

std::string contents_of(const std::string& path) {
  InputFile file(path);
  return file.read(file.bytes_left().value_or(0));
}

fs::path library_in_use() {
  Dl_info library{};
  // It fails in a program that is linked all statically.
  const fs::path path =
      dladdr(tilefly_version(), &library) != 0 ? fs::absolute(library.dli_fname) : fs::path();
  if (!path.filename().string().starts_with("libtilefly.so")) {
    fail(Status::unsupported, "--runner needs a build of Tilefly with shared libraries; leave it out");
  }
  return path;
}

}  // namespace

Toolchain::Toolchain() : folder_(fs::temp_directory_path()) {
  fs::create_directories(folder_.path() / "include/tilefly");
  add("include/tilefly/tilefly.h", public_header);
}

std::string Toolchain::path_of(const std::string& name) const { return folder_.path() / name; }

void Toolchain::add(const std::string& name, std::string_view contents) const {
  write_file(path_of(name), {contents});
}

/// Machine code that any later link can use, in a shared library too.
void Toolchain::compile(const Words& arguments) const {
  Words all{"-std=c99", "-O2", "-fPIC", "-fno-lto", "-I", folder_.path() / "include"};
  all.insert(all.end(), arguments.begin(), arguments.end());
  run(compiler, all);
}

std::string Toolchain::library(const std::string& stem) const {
  compile({"-c", path_of(stem + ".c"), "-o", path_of(stem + ".o")});
  // D leaves out times and owners.
  run(archiver, {"rcsD", path_of(archive_name), path_of(stem + ".o")});
  return contents_of(path_of(archive_name));
}

std::string Toolchain::program(const std::string& stem) const {
  const fs::path library = library_in_use();
  compile({path_of(stem + ".c"), path_of(archive_name), library, "-Xlinker", "-rpath", "-Xlinker",
           library.parent_path(), "-o", path_of(program_name)});
  return contents_of(path_of(program_name));
}

}  // namespace tilefly::cli
