#include "gpu/program.hpp"

#include <tilefly/graph.h>

#include <bit>
#include <chrono>
#include <thread>

#include "api/generated/bundle.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

constexpr std::int64_t length = Way::value_count;

tilefly_array reals(const float* data) { return tilefly_vector(data, TILEFLY_F32, length); }
tilefly_array complexes(const float* data) { return tilefly_vector(data, TILEFLY_C64, length / 2); }

Way::Runner runner_of(const OwnedPlan& plan) {
  return [plan](const float* in, float* out, void* stream) {
    return run(plan, in, out, {.size = 0, .stream = stream, .workspace = nullptr, .workspace_bytes = 0});
  };
}

tilefly_options on_stream(void* stream) {
  tilefly_options options{};
  options.stream = stream;
  return options;
}

Way::Runner transform_in_one_call(const float*, float*) {
  return [](const float* in, float* out, void* stream) {
    return fft(complexes(in), complexes(out), TILEFLY_LAST_AXIS, on_stream(stream));
  };
}

/// Its alpha lies among the input's values.
Way::Runner multiply_in_one_call(const float*, float*) {
  return [](const float* in, float* out, void* stream) {
    const tilefly_array alpha = tilefly_scalar(in, TILEFLY_F32);
    const tilefly_array factor = tilefly_matrix(in, TILEFLY_F32, 8, 8);
    const tilefly_array product = tilefly_matrix(out, TILEFLY_F32, 8, 8);
    const tilefly_options options = on_stream(stream);
    return tilefly_gemm(&alpha, &factor, &factor, nullptr, &product, &options);
  };
}

Way::Runner plan_transform(const float* in, float* out) {
  return runner_of(plan_of(complexes(in), complexes(out), TILEFLY_LAST_AXIS));
}

Way::Runner plan_negation(const float* in, float* out) {
  tilefly_graph* graph = nullptr;
  tilefly_node input = 0;
  tilefly_node result = 0;
  tilefly_plan* plan = nullptr;
  const tilefly_array from = reals(in);
  const tilefly_array to = reals(out);
  EXPECT_OK(tilefly_graph_create(&graph));
  EXPECT_OK(tilefly_graph_input(graph, &input, &from, "in"));
  EXPECT_OK(tilefly_graph_apply(graph, &result, TILEFLY_OP_NEGATIVE, &input, 1, nullptr, 0));
  EXPECT_OK(tilefly_plan_graph(&plan, graph, &result, &to, 1, 0, nullptr));
  tilefly_graph_destroy(graph);
  return runner_of({plan, tilefly_plan_destroy});
}

Way::Runner create_filter(const float* in, float* out) {
  const std::array<float, 2> taps{3, 0};
  const tilefly_array signal = reals(in);
  const tilefly_array filter = tilefly_vector(taps.data(), TILEFLY_F32, taps.size());
  const tilefly_array filtered = reals(out);
  tilefly_filter* made = nullptr;
  EXPECT_OK(tilefly_filter_create(&made, &signal, &filter, &filtered, nullptr));
  return [state = std::shared_ptr<tilefly_filter>(made, tilefly_filter_destroy)](const float* from, float* to,
                                                                                 void* stream) {
    const tilefly_array chunk = reals(from);
    const tilefly_array result = reals(to);
    return tilefly_filter_apply(state.get(), &chunk, &result, stream);
  };
}

Way::Runner call_generated(const float*, float*) {
  return [bundle = api::write_bundle({.problem = format("fft c64 {}", length / 2)})](
             const float* in, float* out, void* stream) {
    const void* const input = in;
    void* const output = out;
    return tilefly_run_generated(bundle.data(), bundle.size(), &input, &output, stream);
  };
}

}  // namespace

std::vector<Way> all_ways() {
  return {
      {.name = "one-call transform", .prepare = transform_in_one_call, .first_result = 64, .has_plan = false},
      {.name = "one-call product", .prepare = multiply_in_one_call, .first_result = 8, .has_plan = false},
      {.name = "generated function", .prepare = call_generated, .first_result = 64, .has_plan = false},
      {.name = "plan", .prepare = plan_transform, .first_result = 64},
      {.name = "graph", .prepare = plan_negation, .first_result = -1},
      {.name = "streaming filter", .prepare = create_filter, .first_result = 3}};
}

void check_driver(CUresult result, const char* name) {
  if (result != CUDA_SUCCESS) fail(Status::device_error, "{} returned {}", name, static_cast<int>(result));
}

OwnContext::OwnContext() {
  CALL_DRIVER(cuInit, 0);
  CUcontext made = nullptr;
  // Later forms differ between CUDA 12 and 13.
  using Create = CUresult(CUcontext*, unsigned, CUdevice);
  check_driver(SharedLibrary("libcuda.so.1").function<Create>("cuCtxCreate_v2")(&made, 0, 0), "cuCtxCreate");
  context_.reset(made, TILEFLY_FUNCTION(SharedLibrary("libcuda.so.1"), cuCtxDestroy));
}

std::shared_ptr<CUstream_st> independent_stream() {
  CUstream made = nullptr;
  CALL_DRIVER(cuStreamCreate, &made, CU_STREAM_NON_BLOCKING);
  return {made, TILEFLY_FUNCTION(SharedLibrary("libcuda.so.1"), cuStreamDestroy)};
}

void delay(void* stream) {
  const CUhostFn sleep = [](void*) {
    if (!on_standin()) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  };
  CALL_DRIVER(cuLaunchHostFunc, static_cast<CUstream>(stream), sleep, nullptr);
}

float* device_floats(const std::vector<float>& values) {
  CUdeviceptr address = 0;
  CALL_DRIVER(cuMemAlloc, &address, values.size() * sizeof(float));
  queue_copy(std::bit_cast<float*>(address), values.data(), values.size(), nullptr);
  CALL_DRIVER(cuStreamSynchronize, nullptr);
  return std::bit_cast<float*>(address);
}

float* pinned_floats(const std::vector<float>& values) {
  void* address = nullptr;
  CALL_DRIVER(cuMemHostAlloc, &address, values.size() * sizeof(float), 0);
  std::ranges::copy(values, static_cast<float*>(address));
  return static_cast<float*>(address);
}

std::vector<float> read_floats(const float* device, std::size_t count, void* stream) {
  std::vector<float> values(count);
  queue_copy(values.data(), device, count, stream);
  CALL_DRIVER(cuStreamSynchronize, static_cast<CUstream>(stream));
  return values;
}

void queue_copy(float* to, const float* from, std::size_t count, void* stream) {
  CALL_DRIVER(cuMemcpyAsync, std::bit_cast<CUdeviceptr>(to), std::bit_cast<CUdeviceptr>(from),
              count * sizeof(float), static_cast<CUstream>(stream));
}

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  CALL_DRIVER(cuMemGetInfo, &free, &total);
  return free;
}

std::shared_ptr<void> fill_gpu(std::size_t free_bytes) {
  if (on_standin()) {
    const std::size_t held = gpu::current_device().properties().memory_bytes - free_device_bytes();
    return std::make_shared<ScopedVariable>("TILEFLY_STANDIN_MEMORY", std::to_string(held + free_bytes));
  }
  const auto ballast = std::make_shared<std::vector<gpu::Buffer>>();
  const gpu::Device& device = gpu::current_device();
  const gpu::Buffer left_free = gpu::allocate(device, free_bytes);
  for (std::size_t bytes = device.properties().memory_bytes; bytes >= 1 << 16;) {
    if (status_of([&] { ballast->push_back(gpu::allocate(device, bytes)); })) bytes /= 2;
  }
  return ballast;
}

}  // namespace tilefly::test
