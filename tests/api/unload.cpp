// Loads the library that the argument names, makes it start threads and keep a plan, unloads it, and goes on.
#include <dlfcn.h>
#include <sys/wait.h>
#include <tilefly/tilefly.h>
#include <unistd.h>

#include <cstdio>
#include <vector>

namespace {

bool copy_through(const char* path) {
  void* const library = dlopen(path, RTLD_NOW);
  if (library == nullptr) return false;
  auto* const vector = reinterpret_cast<decltype(tilefly_vector)*>(dlsym(library, "tilefly_vector"));
  auto* const copy = reinterpret_cast<decltype(tilefly_copy)*>(dlsym(library, "tilefly_copy"));
  const std::vector<float> ones(1 << 20, 1);
  std::vector<float> result(ones.size());
  const tilefly_array from = vector(ones.data(), TILEFLY_F32, std::ssize(ones));
  const tilefly_array to = vector(result.data(), TILEFLY_F32, std::ssize(ones));
  tilefly_options options{};
  options.threads = 4;
  const bool works =
      copy(&from, &to, &options) == TILEFLY_OK && copy(&from, nullptr, &options) == TILEFLY_INVALID;
  return dlclose(library) == 0 && works && result == ones;
}

/// A handler that the library had left behind would crash here.
bool can_fork() {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

int main(int count, char** arguments) {
  for (int round = 0; round < 3; ++round) {
    if (count == 2 && copy_through(arguments[1]) && can_fork()) continue;
    std::fprintf(stderr, "round %d failed\n", round);
    return 1;
  }
}
