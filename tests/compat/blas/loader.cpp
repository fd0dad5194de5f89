// Links no BLAS, and carries out its arguments in turn:
//   global=PATH, local=PATH   opens a library; calls then go to the last that was opened, as in Python
//   deep=PATH                 the same with RTLD_DEEPBIND, as in Julia
//   close                     closes that library
//   multiply=N                prints the last element of a product of N x N matrices of twos and threes
//   scale=N                   the same with alpha = 0
//   call=NAME                 calls a function of that library, which has no arguments
//   fork                      forks a child that exits
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "compat/blas/exports.hpp"

namespace {

void require(bool condition, const std::string& step) {
  if (condition) return;
  std::fprintf(stderr, "%s failed\n", step.c_str());
  std::exit(1);
}

/// Binds the name as the loader does: what is global comes before the library's own.
void multiply(void* library, int size, double alpha) {
  void* symbol = dlsym(RTLD_DEFAULT, "cblas_dgemm");
  if (symbol == nullptr) symbol = dlsym(library, "cblas_dgemm");
  require(symbol != nullptr, "dlsym");
  const std::vector<double> a(static_cast<std::size_t>(size * size), 2);
  const std::vector<double> b(a.size(), 3);
  std::vector<double> c(a.size());
  reinterpret_cast<tilefly::blas::CblasGemm<double>*>(symbol)(
      102, 111, 111, size, size, size, alpha, a.data(), size, b.data(), size, 0, c.data(), size);
  std::printf("%g\n", c.back());
}

bool can_fork() {
  if (std::fflush(nullptr) != 0) return false;
  const pid_t child = fork();
  if (child == 0) std::exit(0);
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

int main(int count, char** arguments) {
  void* library = nullptr;
  for (const std::string& step : std::vector<std::string>(arguments + 1, arguments + count)) {
    const std::string value = step.substr(step.find('=') + 1);
    if (step.starts_with("multiply=") || step.starts_with("scale=")) {
      multiply(library, std::stoi(value), step.starts_with("scale=") ? 0 : 1);
    } else if (step.starts_with("call=")) {
      void* const function = dlsym(library, value.c_str());
      require(function != nullptr, step);
      reinterpret_cast<void (*)()>(function)();
    } else if (step == "close") {
      require(library != nullptr && dlclose(library) == 0, step);
    } else if (step == "fork") {
      require(can_fork(), step);
    } else {
      const int scope = step.starts_with("global=") ? RTLD_GLOBAL : RTLD_LOCAL;
      library =
          dlopen(value.c_str(), step.starts_with("deep=") ? RTLD_LAZY | RTLD_DEEPBIND : RTLD_NOW | scope);
      require(library != nullptr, step);
    }
  }
}
