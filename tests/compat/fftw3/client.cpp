// Usage: client ACTION FILE LIBRARY...
// Opens the libraries locally, as an interpreter opens its modules, and does one thing through the last.
//   transform   checks a transform, and closes the libraries
//   repeat      checks a large one again and again, until CUDA has been started for it
//   measure     the same as transform, with FFTW_MEASURE and with traps on floating-point exceptions
//   learn       measures a plan, and writes the wisdom to FILE
//   rewrite     imports FILE, plans, and exports over it
//   both        imports FILE1 and FILE2, and exports over each
//   recall      imports FILE, and plans from wisdom alone
//   threads     plans, opens FILE, which is FFTW's library for threads, and requires a plan that uses it
// The exit status is 77 if a library is missing.
#include <dlfcn.h>
#include <tilefly/fftw3/fftw3.h>

#include <cfenv>
#include <complex>
#include <cstdlib>
#include <numbers>
#include <string>
#include <vector>

#define FFTW(name) reinterpret_cast<decltype(&fftw_##name)>(dlsym(library, "fftw_" #name))

namespace {

constexpr int length = 1024;

/// Rows that each hold an impulse at index 1.
class Impulses {
 public:
  Impulses(void* library, int rows, unsigned flags)
      : library_(library), in_(length * rows), out_(in_.size()) {
    plan_ = FFTW(plan_many_dft)(1, &length, rows, reinterpret_cast<fftw_complex*>(in_.data()), nullptr, 1,
                                length, reinterpret_cast<fftw_complex*>(out_.data()), nullptr, 1, length,
                                FFTW_FORWARD, flags);
    for (std::size_t index = 0; index < in_.size(); ++index) in_[index] = index % length == 1 ? 1 : 0;
  }

  bool execute() {
    void* const library = library_;
    out_.back() = 0;
    if (plan_ != nullptr) FFTW(execute)(plan_);
    return plan_ != nullptr;
  }

  [[nodiscard]] bool are_right() const {
    for (std::size_t index = 0; index < out_.size(); ++index) {
      const double angle = -2 * std::numbers::pi * static_cast<double>(index % length) / length;
      if (!(std::abs(out_[index] - std::polar(1.0, angle)) < 1e-14)) return false;
    }
    return true;
  }

  [[nodiscard]] bool use_threads() const {
    void* const library = library_;
    char* const text = FFTW(sprint_plan)(plan_);
    const bool is_threaded = std::string(text).find("-thr-") != std::string::npos;
    std::free(text);
    return is_threaded;
  }

 private:
  void* library_;
  std::vector<std::complex<double>> in_;
  std::vector<std::complex<double>> out_;
  fftw_plan plan_ = nullptr;
};

bool transforms(void* library, unsigned flags) {
  Impulses impulses(library, 1, flags);
  return impulses.execute() && impulses.are_right();
}

bool reaches_gpu(void* library) {
  constexpr int most_rounds = 5000;
  Impulses impulses(library, 512, FFTW_ESTIMATE);
  for (int round = 0; round < most_rounds && impulses.execute(); ++round) {
    if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr) return impulses.are_right();
  }
  return false;
}

bool finds_late_threads(void* library, const char* threads_library) {
  const auto plans_with_threads = [&] {
    FFTW(init_threads)();
    FFTW(plan_with_nthreads)(2);
    Impulses impulses(library, 64, FFTW_ESTIMATE);
    return impulses.execute() && impulses.are_right() && impulses.use_threads();
  };
  if (!transforms(library, FFTW_ESTIMATE) || plans_with_threads()) return false;
  if (dlopen(threads_library, RTLD_NOW | RTLD_LOCAL) == nullptr) std::exit(77);
  return plans_with_threads();
}

bool rewrites_both(void* library, const std::string& stem) {
  const auto on_both = [&](auto function) {
    return function((stem + "1").c_str()) == 1 && function((stem + "2").c_str()) == 1;
  };
  return on_both(FFTW(import_wisdom_from_filename)) && on_both(FFTW(export_wisdom_to_filename));
}

bool act(const std::string& action, const char* file, void* library) {
  const auto import = [&] { return FFTW(import_wisdom_from_filename)(file) == 1; };
  const auto learn = [&] {
    return transforms(library, FFTW_MEASURE) && FFTW(export_wisdom_to_filename)(file) == 1;
  };
  if (action == "measure") {
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    return transforms(library, FFTW_MEASURE);
  }
  if (action == "learn") return learn();
  if (action == "rewrite") return import() && learn();
  if (action == "both") return rewrites_both(library, file);
  if (action == "recall") return import() && transforms(library, FFTW_WISDOM_ONLY);
  if (action == "threads") return finds_late_threads(library, file);
  if (action == "repeat") return reaches_gpu(library);
  return action == "transform" && transforms(library, FFTW_ESTIMATE);
}

}  // namespace

int main(int count, char** words) {
  std::vector<void*> libraries;
  for (int word = 3; word < count; ++word) {
    libraries.push_back(dlopen(words[word], RTLD_NOW | RTLD_LOCAL));
    if (libraries.back() == nullptr) {
      std::puts(dlerror());
      return 77;
    }
  }
  if (libraries.empty() || !act(words[1], words[2], libraries.back())) return 1;
  for (void* library : libraries) dlclose(library);
  return 0;
}
