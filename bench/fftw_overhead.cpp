// Measures what libtilefly-fftw3 adds to a call that it passes on. One process times a tiny transform through
// FFTW's functions and through ours, in alternating rounds, and prints the medians. FFTW is opened by name.
// With --with-cuda, CUDA is started first, so that the driver is asked about new arrays.
#include <tilefly/fftw3/fftw3.h>
#include <tilefly/tilefly.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <string_view>

#include "base/error.hpp"
#include "base/shared_library.hpp"

namespace tilefly {
namespace {

constexpr int length = 4;
constexpr int rounds = 101;
constexpr int calls_per_round = 20000;

struct Arrays {
  alignas(64) fftw_complex in[length]{};
  alignas(64) fftw_complex out[length]{};
};

template <class Call>
double nanoseconds_for(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  for (int count = 0; count < calls_per_round; ++count) call();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
         calls_per_round;
}

template <class Theirs, class Ours>
void compare(const char* name, const Theirs& theirs, const Ours& ours) {
  std::array<std::array<double, rounds>, 2> times{};
  for (int round = 0; round < rounds; ++round) {
    times[0][round] = nanoseconds_for(theirs);
    times[1][round] = nanoseconds_for(ours);
  }
  for (auto& side : times) std::ranges::sort(side);
  const double alone = times[0][rounds / 2];
  const double through_us = times[1][rounds / 2];
  std::printf("%-40s %8.1f %8.1f %8.1f\n", name, alone, through_us, through_us - alone);
}

void run(bool with_cuda) {
  void* device_memory = nullptr;
  if (with_cuda && tilefly_malloc(&device_memory, 1, TILEFLY_MEMORY_DEVICE, nullptr) != TILEFLY_OK) {
    fail(Status::no_gpu, "{}", tilefly_last_error());
  }
  const SharedLibrary fftw("libfftw3.so.3");
  const auto execute = TILEFLY_FUNCTION(fftw, fftw_execute);
  const auto execute_dft = TILEFLY_FUNCTION(fftw, fftw_execute_dft);

  Arrays planned;
  const fftw_iodim64 axis{.n = length, .is = 1, .os = 1};
  const auto plan_with = [&](auto planner) {
    return planner(1, &axis, 0, nullptr, planned.in, planned.out, FFTW_FORWARD, FFTW_ESTIMATE);
  };
  fftw_plan theirs = plan_with(TILEFLY_FUNCTION(fftw, fftw_plan_guru64_dft));
  fftw_plan ours = plan_with(fftw_plan_guru64_dft);
  const auto compare_on = [&](const char* name, Arrays& arrays) {
    compare(
        name, [&] { execute_dft(theirs, arrays.in, arrays.out); },
        [&] { fftw_execute_dft(ours, arrays.in, arrays.out); });
  };

  std::printf("%-40s %8s %8s %8s\n", "nanoseconds a call", "FFTW", "Tilefly", "extra");
  compare("fftw_execute", [&] { execute(theirs); }, [&] { fftw_execute(ours); });
  compare_on("fftw_execute_dft, arrays in the heap", *std::make_unique<Arrays>());
  Arrays on_stack;
  compare_on("fftw_execute_dft, arrays elsewhere", on_stack);
}

}  // namespace
}  // namespace tilefly

int main(int count, char** words) {
  try {
    tilefly::run(count > 1 && std::string_view(words[1]) == "--with-cuda");
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fftw_overhead: %s\n", error.what());
    return 1;
  }
}
