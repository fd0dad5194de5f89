// What the drop-ins add to a call of cuFFT or cuBLAS that they pass on: each is timed as a program makes it,
// and straight from the vendor's library. Usage: tilefly exec -- passing_on
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cufft.h>
#include <dlfcn.h>

#include <cstdio>
#include <vector>

#include "compat/dynamic_section.hpp"
#include "gpu_calls.hpp"

namespace {

using tilefly::gpu_calls::require;
using tilefly::gpu_calls::Timing;

constexpr int rounds = 200;

/// `neighbour` is a function of the same library that no drop-in has.
template <class Function>
void compare(const char* what, Function* ours, const char* name, auto* neighbour, auto... arguments) {
  Dl_info unused;
  link_map* library = nullptr;
  dladdr1(reinterpret_cast<void*>(neighbour), &unused, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP);
  auto* const theirs = reinterpret_cast<Function*>(tilefly::compat::DynamicSection(*library).find(name));
  if (ours == theirs) throw std::runtime_error("run this under tilefly exec");
  Timing through{.name = what, .call = [=] { return ours(arguments...); }};
  Timing direct{.name = what, .call = [=] { return theirs(arguments...); }};
  for (int round = 0; round < rounds; ++round) {
    through.add_round();
    direct.add_round();
  }
  std::printf("%-16s %-28s %9.2f %9.2f\n", name, what, direct.host_us, through.host_us - direct.host_us);
}

void compare_transform(const char* what, int length, int batch, void* data) {
  cufftHandle plan = 0;
  require(cufftPlan1d(&plan, length, CUFFT_C2C, batch));
  auto* const values = static_cast<cufftComplex*>(data);
  compare(what, cufftExecC2C, "cufftExecC2C", cufftGetVersion, plan, values, values, CUFFT_FORWARD);
}

void compare_products(const char* what, int side, void* data) {
  static const double one = 1;
  static const double zero = 0;
  auto* const a = static_cast<double*>(data);
  double* const c = a + side * side;
  cublasHandle_t handle = nullptr;
  require(cublasCreate(&handle));
  compare(what, cublasDgemm_v2, "cublasDgemm_v2", cublasGetProperty, handle, CUBLAS_OP_N, CUBLAS_OP_N, side,
          side, side, &one, a, side, a, side, &zero, c, side);
  cublasLtMatmulDesc_t operation = nullptr;
  cublasLtMatrixLayout_t layout = nullptr;
  require(cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_64F, CUDA_R_64F));
  require(cublasLtMatrixLayoutCreate(&layout, CUDA_R_64F, side, side, side));
  compare(what, cublasLtMatmul, "cublasLtMatmul", cublasLtGetVersion,
          reinterpret_cast<cublasLtHandle_t>(handle), operation, &one, a, layout, a, layout, &zero, c, layout,
          c, layout, nullptr, nullptr, std::size_t{0}, nullptr);
}

}  // namespace

int main() try {
  constexpr std::size_t bytes = std::size_t{64} << 20;
  void* data = nullptr;
  require(cudaMalloc(&data, bytes));
  require(cudaMemset(data, 0, bytes));
  std::printf("%-16s %-28s %9s %9s\n", "routine", "passed on for", "vendor_us", "extra_us");
  compare_transform("no gain", 256, 4, data);
  compare_transform("compiling has not yet paid", 1009, 64, data);
  compare_products("its size", 32, data);
  compare_products("no gain", 512, data);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "passing_on: %s\n", error.what());
  return 1;
}
