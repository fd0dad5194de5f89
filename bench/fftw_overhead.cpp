// What libtilefly-fftw3 adds to a call that it passes on: a tiny transform through it, and straight to FFTW,
// which is opened by name. With --with-cuda, CUDA is started first, so that its driver is asked about new
// arrays.
#include <tilefly/fftw3/fftw3.h>
#include <tilefly/tilefly.h>

#include <cstdlib>
#include <memory>
#include <new>
#include <string_view>

#include "base/error.hpp"
#include "base/shared_library.hpp"
#include "overhead.hpp"

namespace tilefly {
namespace {

constexpr int length = 4;

/// The C library maps a block of this size on its own, whatever the program has freed before.
constexpr std::size_t large_bytes = std::size_t{64} << 20;

struct Arrays {
  alignas(64) fftw_complex in[length]{};
  alignas(64) fftw_complex out[length]{};
};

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
    overhead::compare(
        name, [&] { execute_dft(theirs, arrays.in, arrays.out); },
        [&] { fftw_execute_dft(ours, arrays.in, arrays.out); });
  };

  overhead::print_heading();
  overhead::compare("fftw_execute", [&] { execute(theirs); }, [&] { fftw_execute(ours); });
  compare_on("fftw_execute_dft, main heap", *std::make_unique<Arrays>());
  Arrays on_stack;
  compare_on("fftw_execute_dft, stack", on_stack);
  static Arrays in_static_data;
  compare_on("fftw_execute_dft, static data", in_static_data);
  const auto compare_in_block = [&](const char* name, void* memory, void (*release)(void*)) {
    const std::unique_ptr<void, void (*)(void*)> owner(memory, release);
    if (memory == nullptr) throw std::bad_alloc();
    compare_on(name, *new (memory) Arrays);
  };
  compare_in_block("fftw_execute_dft, large fftw_malloc", fftw_malloc(large_bytes), fftw_free);
  compare_in_block("fftw_execute_dft, large malloc", std::aligned_alloc(alignof(Arrays), large_bytes),
                   std::free);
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
