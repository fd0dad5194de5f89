#include "standin/host_compiler.hpp"

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <vector>

#include "base/files.hpp"
#include "base/fork_safe.hpp"
#include "base/format.hpp"

namespace tilefly::standin {
namespace {

[[noreturn]] void give_up(const std::string& reason) {
  std::fprintf(stderr, "the stand-in for a GPU: %s\n", reason.c_str());
  std::abort();
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  if (value == nullptr) give_up(format("{} is not set; run under tests/standin/with-gpu", name));
  return value;
}

/// Empty if there is no such file.
std::string read_source(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(format("{}/{}", variable("test_source_dir"), path)).rdbuf();
  return text.str();
}

/// The text, and after it every header of ours that it reaches.
std::string with_headers(const std::string& text, std::set<std::string>& seen) {
  constexpr std::string_view opening = "#include \"";
  std::string all = text;
  for (std::size_t at = text.find(opening); at != std::string::npos; at = text.find(opening, at)) {
    at += opening.size();
    const std::string path = text.substr(at, text.find('"', at) - at);
    if (!seen.insert(path).second) continue;
    all += with_headers(read_source((path.starts_with("standin/") ? "tests/" : "src/") + path), seen);
  }
  return all;
}

bool run_program(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  int status = 0;
  return posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

/// Kernels call the functions of machine.hpp, but this library was opened with its symbols kept local.
void share_own_symbols() { dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL); }

const KernelEntry* compile_and_open(const std::string& text, const std::string& name,
                                    const std::string& architecture) {
  const std::string script = "tests/standin/compile-kernel";
  const std::string source = format(
      "#define TILEFLY_HOST_MODEL\n#define TILEFLY_WANTED_KERNEL \"{}\"\n#define __CUDA_ARCH__ {}0\n{}"
      "#include \"standin/primitives_model.hpp\"\n{}\n",
      name, std::stoi(architecture), architecture == "90a" ? "#define __CUDA_ARCH_FEAT_SM90_ALL\n" : "",
      text);
  std::set<std::string> seen;
  const std::string key = checksum(with_headers(source, seen) + read_source(script));
  const std::string stem = format("{}/{}", variable("TILEFLY_STANDIN_KERNELS"), key);
  const std::string library = stem + ".so";
  if (access(library.c_str(), R_OK) != 0 &&
      !(write_private_file(stem + ".cpp", source) &&
        run_program({"sh", format("{}/{}", variable("test_source_dir"), script), stem}))) {
    give_up(format("cannot compile {}.cpp", stem));
  }
  share_own_symbols();
  void* const handle = dlopen(library.c_str(), RTLD_NOW);
  if (handle == nullptr) give_up(dlerror());
  return static_cast<const KernelEntry*>(dlsym(handle, name.c_str()));
}

}  // namespace

const KernelEntry* build_kernel(const std::string& text, const std::string& name,
                                const std::string& architecture) {
  // Reading every header again would be most of the time of a test that loads one kernel thousands of times.
  const KernelEntry*& entry =
      immortal<std::map<std::string, const KernelEntry*>>()[format("{} {} {}", name, architecture, text)];
  if (entry == nullptr) entry = compile_and_open(text, name, architecture);
  return entry;
}

}  // namespace tilefly::standin
