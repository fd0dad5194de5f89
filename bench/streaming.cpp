// Times a streaming filter on device arrays, beside a plan that convolves the same chunk and keeps no state.
#include <array>
#include <cstdio>
#include <memory>
#include <random>
#include <vector>

#include "gpu_calls.hpp"

namespace {

using namespace tilefly::gpu_calls;

constexpr int rounds = 5;

struct Chunk {
  int channels;
  int samples;
  int taps;
};

constexpr std::array<Chunk, 7> chunks{{{1, 1024, 64},
                                       {64, 512, 257},
                                       {2, 4096, 48001},
                                       {256, 4800, 1025},
                                       {1, 1 << 20, 513},
                                       {512, 32768, 8191},
                                       {1, 1 << 25, 513}}};

std::shared_ptr<void> noise_on_device(std::size_t count) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same data
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  void* data = nullptr;
  require(cudaMalloc(&data, count * sizeof(float)));
  std::shared_ptr<void> owner(data, cudaFree);
  require(cudaMemcpy(data, values.data(), count * sizeof(float), cudaMemcpyHostToDevice));
  return owner;
}

void compare(Chunk chunk) {
  const std::size_t count = std::size_t{1} * chunk.channels * chunk.samples;
  const std::shared_ptr<void> samples = noise_on_device(count);
  const std::shared_ptr<void> results = noise_on_device(count);
  const std::shared_ptr<void> taps = noise_on_device(chunk.taps);
  const tilefly_array signal = tilefly_matrix(samples.get(), TILEFLY_F32, chunk.channels, chunk.samples);
  const tilefly_array out = tilefly_matrix(results.get(), TILEFLY_F32, chunk.channels, chunk.samples);
  tilefly_array filter = tilefly_vector(taps.get(), TILEFLY_F32, chunk.taps);
  filter.flags = TILEFLY_FIXED;

  tilefly_filter* state = nullptr;
  require(tilefly_filter_create(&state, &signal, &filter, &out, nullptr));
  const std::shared_ptr<tilefly_filter> state_owner(state, tilefly_filter_destroy);
  tilefly_plan* plan = nullptr;
  require(
      tilefly_plan_convolve(&plan, &signal, &filter, &out, TILEFLY_LAST_AXIS, TILEFLY_MODE_SAME, nullptr));
  const std::shared_ptr<tilefly_plan> plan_owner(plan, tilefly_plan_destroy);

  const std::array<const void*, 2> inputs{signal.data, filter.data};
  Timing streamed{"filter", [&] { return tilefly_filter_apply(state, &signal, &out, nullptr); }};
  Timing alone{"plan", [&] { return tilefly_run(plan, inputs.data(), &out.data, nullptr); }};
  for (int round = 0; round < rounds; ++round) {
    streamed.add_round();
    alone.add_round();
  }
  std::printf("%8d %9d %6d %10.1f %8.1f\n", chunk.channels, chunk.samples, chunk.taps, streamed.total_us,
              alone.total_us);
}

}  // namespace

int main() try {
  std::printf("%8s %9s %6s %10s %8s\n", "channels", "samples", "taps", "filter_us", "plan_us");
  for (const Chunk chunk : chunks) compare(chunk);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "streaming: %s\n", error.what());
  return 1;
}
