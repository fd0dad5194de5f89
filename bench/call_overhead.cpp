// Times a small product on device arrays: cuBLAS's own call, tilefly_gemm, and a plan's run.
// Usage: call_overhead [SIDE [SOLVER]]
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <tilefly/tilefly.h>

#include <array>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "gpu_calls.hpp"

namespace {

using namespace tilefly::gpu_calls;

constexpr int rounds = 100;

template <class Real>
void compare(int side, const char* solver, cudaStream_t stream) {
  constexpr bool is_double = std::is_same_v<Real, double>;
  constexpr std::int32_t dtype = is_double ? TILEFLY_F64 : TILEFLY_F32;
  const std::array<std::int64_t, 2> shape{side, side};
  const std::size_t count = shape[0] * shape[1];
  Real* a = nullptr;
  require(cudaMalloc(&a, 3 * count * sizeof(Real)));
  const std::unique_ptr<void, cudaError_t (*)(void*)> memory(a, cudaFree);
  require(cudaMemset(a, 0, 3 * count * sizeof(Real)));
  Real* const b = a + count;
  Real* const c = b + count;
  const Real one = 1;
  const Real zero = 0;

  cublasHandle_t handle = nullptr;
  require(cublasCreate(&handle));
  const std::shared_ptr<void> handle_owner(handle, cublasDestroy);
  require(cublasSetStream(handle, stream));
  const auto vendor = [&](auto gemm) {
    return gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, b, side, a, side, &zero, c, side);
  };

  const auto matrix = [&](Real* data) { return tilefly_dense(data, dtype, 2, shape.data()); };
  const std::array detected{tilefly_scalar(&one, dtype), matrix(a), matrix(b), tilefly_scalar(&zero, dtype),
                            matrix(c)};
  std::array declared = detected;
  for (tilefly_array& view : declared)
    view.memory = view.rank == 0 ? TILEFLY_MEMORY_HOST : TILEFLY_MEMORY_DEVICE;
  tilefly_options options{};
  options.solver = solver;
  const auto once = [&](const std::array<tilefly_array, 5>& views) {
    const auto& [alpha, left, right, beta, result] = views;
    return tilefly_gemm(&alpha, &left, &right, &beta, &result, &options);
  };
  tilefly_plan* plan = nullptr;
  require(tilefly_plan_gemm(&plan, nullptr, &declared[1], &declared[2], nullptr, &declared[4], &options));
  const std::shared_ptr<void> plan_owner(plan, tilefly_plan_destroy);
  const std::array<const void*, 4> inputs{&one, a, b, &zero};
  tilefly_launch launch{};
  launch.stream = options.stream = stream;

  std::array timings{
      Timing{"cuBLAS",
             [&] {
               if constexpr (is_double) {
                 return vendor(cublasDgemm);
               } else {
                 return vendor(cublasSgemm);
               }
             }},
      Timing{"tilefly_gemm, memory detected", [&] { return once(detected); }},
      Timing{"tilefly_gemm, memory declared", [&] { return once(declared); }},
      Timing{"tilefly_run", [&] { return tilefly_run(plan, inputs.data(), &declared[4].data, &launch); }}};
  for (int round = 0; round < rounds; ++round) {
    for (Timing& timing : timings) timing.add_round();
  }
  std::printf("On %s stream: %s", stream == nullptr ? "the default" : "a created",
              tilefly_plan_describe(plan));
  for (const Timing& timing : timings) {
    std::printf("  %-30s %8.2f %8.2f %+8.2f\n", timing.name, timing.host_us, timing.total_us,
                timing.total_us - timings[0].total_us);
  }
}

}  // namespace

int main(int count, char** words) try {
  const int side = count > 1 ? std::stoi(words[1]) : 64;
  const char* const solver = count > 2 ? words[2] : nullptr;
  cudaStream_t created = nullptr;
  require(cudaStreamCreate(&created));
  std::printf("  %-30s %8s %8s %8s\n", "call", "host_us", "total_us", "extra_us");
  for (cudaStream_t stream : {cudaStream_t{}, created}) {
    compare<float>(side, solver, stream);
    compare<double>(side, solver, stream);
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "call_overhead: %s\n", error.what());
  return 1;
}
