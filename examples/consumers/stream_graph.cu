// From the CUDA runtime: the program's own kernel between two planned transforms, on its own stream, captured
// once in a graph. Each launch of the graph delays every row by one sample. Exits with 77 without a GPU.
#include <cuda_runtime.h>
#include <tilefly/tilefly.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int rows = 64;
constexpr int length = 1000;
constexpr int bins = length / 2 + 1;
constexpr int launches = 5;

void require(bool success, const char* reason) {
  if (success) return;
  std::fprintf(stderr, "%s\n", reason);
  std::exit(1);
}

void check(cudaError_t error) { require(error == cudaSuccess, cudaGetErrorString(error)); }
void check(tilefly_status status) { require(status == TILEFLY_OK, tilefly_last_error()); }

__global__ void delay_by_one_sample(float2* spectra) {
  float sine = 0;
  float cosine = 0;
  sincospif(-2.0F * static_cast<float>(threadIdx.x) / length, &sine, &cosine);
  float2& value = spectra[blockIdx.x * bins + threadIdx.x];
  value = {value.x * cosine - value.y * sine, value.x * sine + value.y * cosine};
}

void run(const tilefly_plan* plan, const void* in, void* out, cudaStream_t stream) {
  tilefly_launch launch{};
  launch.size = sizeof launch;
  launch.stream = stream;
  check(tilefly_run(plan, &in, &out, &launch));
}

float sample(int row, int index) { return static_cast<float>((row + (index + length) % length * 7) % 19); }

}  // namespace

int main() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::puts("There is no GPU.");
    return 77;
  }
  std::vector<float> host(rows * length);
  for (int i = 0; i < rows * length; ++i) host[i] = sample(i / length, i % length);
  const std::size_t bytes = host.size() * sizeof(float);

  cudaStream_t stream = nullptr;
  float* signal = nullptr;
  float2* spectra = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&signal, bytes));
  check(cudaMalloc(&spectra, rows * bins * sizeof(float2)));

  // Planning may compile, so it comes before the capture. A run only queues work.
  const tilefly_array samples = tilefly_matrix(signal, TILEFLY_F32, rows, length);
  const tilefly_array halves = tilefly_matrix(spectra, TILEFLY_C64, rows, bins);
  tilefly_plan* forward = nullptr;
  tilefly_plan* backward = nullptr;
  check(tilefly_plan_fft(&forward, &samples, &halves, TILEFLY_LAST_AXIS, TILEFLY_NORM_BACKWARD, nullptr));
  check(tilefly_plan_ifft(&backward, &halves, &samples, TILEFLY_LAST_AXIS, TILEFLY_NORM_BACKWARD, nullptr));

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  run(forward, signal, spectra, stream);
  delay_by_one_sample<<<rows, bins, 0, stream>>>(spectra);
  check(cudaGetLastError());
  run(backward, spectra, signal, stream);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&ready, graph));

  check(cudaMemcpyAsync(signal, host.data(), bytes, cudaMemcpyHostToDevice, stream));
  for (int launch = 0; launch < launches; ++launch) check(cudaGraphLaunch(ready, stream));
  check(cudaMemcpyAsync(host.data(), signal, bytes, cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));

  // A graph goes before the plans that it captured.
  check(cudaGraphExecDestroy(ready));
  check(cudaGraphDestroy(graph));
  tilefly_plan_destroy(forward);
  tilefly_plan_destroy(backward);
  check(cudaFree(signal));
  check(cudaFree(spectra));
  check(cudaStreamDestroy(stream));

  double error = 0;
  for (int i = 0; i < rows * length; ++i)
    error += std::abs(host[i] - sample(i / length, i % length - launches));
  error /= rows * length;
  std::printf("After %d launches the mean error is %.1e.\n", launches, error);
  return error < 1e-4 ? 0 : 1;
}
