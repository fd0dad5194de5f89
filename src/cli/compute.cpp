#include "cli/compute.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "cli/harness/library.hpp"
#include "cli/harness/values.hpp"
#include "problem/text_words.hpp"

namespace tilefly::cli {
namespace {

/// To start CUDA and load or compile a kernel, which a program that does one job pays every time.
constexpr double gpu_start_seconds = 0.8;

/// Of copies between a GPU and memory that is not pinned.
constexpr double transfer_bytes_per_second = 10e9;

bool repays_starting_the_gpu(Call call) {
  call.options.backend = TILEFLY_BACKEND_CPU;
  double cpu_seconds = INFINITY;
  for (const OfferReport& offer : harness::offers_for(call)) {
    if (!offer.candidates.empty()) cpu_seconds = std::min(cpu_seconds, offer.candidates.front().seconds);
  }
  double bytes = harness::stored_bytes(call.output);
  for (const tilefly_array& input : call.inputs) bytes += harness::stored_bytes(input);
  return cpu_seconds > gpu_start_seconds + bytes / transfer_bytes_per_second;
}

void run_on(Call& call, Backend backend) {
  call.options.backend = static_cast<std::int32_t>(backend);
  std::vector<const void*> inputs;
  inputs.reserve(call.inputs.size());
  for (const tilefly_array& input : call.inputs) inputs.push_back(input.data);
  harness::check(tilefly_run(harness::make_plan(call).get(), inputs.data(), &call.output.data, nullptr));
}

}  // namespace

Option backend_option(std::string& backend) {
  return {"--backend",
          &backend,
          "Where to compute (default: TILEFLY_BACKEND, else auto: a GPU for large jobs)",
          {"auto", "cpu", "gpu"}};
}

void compute(Call call, const std::string& backend) {
  const Backend asked = backend.empty()
                            ? default_backend()
                            : static_cast<Backend>(read_backend({.name = "--backend", .text = backend}));
  if (asked == Backend::automatic && repays_starting_the_gpu(call) && !harness::why_no_gpu()) {
    try {
      run_on(call, Backend::gpu);
      return;
    } catch (const Error& error) {
      // Nobody asked for the GPU, so a job that does not fit there is no failure.
      if (error.status() != Status::no_memory && error.status() != Status::unsupported) throw;
    }
  }
  run_on(call, asked);
}

}  // namespace tilefly::cli
