#include "standin/test_gpu.hpp"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/error.hpp"
#include "base/shared_library.hpp"

namespace tilefly::test {
namespace {

template <class... Arguments>
int try_driver(const char* name, Arguments... arguments) {
  return SharedLibrary("libcuda.so.1").function<int(Arguments...)>(name)(arguments...);
}

template <class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  const int result = try_driver(name, arguments...);
  if (result != 0) fail(Status::device_error, "{} returned {}", name, result);
}

bool another_thread_is_awake() {
  for (const std::filesystem::directory_entry& entry :
       std::filesystem::directory_iterator("/proc/self/task")) {
    const std::filesystem::path& thread = entry.path();
    std::string status;
    std::getline(std::ifstream(thread / "stat"), status);
    if (thread.filename() != std::to_string(gettid()) && status.find(") R ") != std::string::npos)
      return true;
  }
  return false;
}

}  // namespace

TestGpu test_gpu() {
  const char* const value = std::getenv("TILEFLY_TEST_GPU");
  const std::string chosen = value == nullptr ? "" : value;
  if (chosen == "real") return TestGpu::real;
  return chosen == "standin" ? TestGpu::standin : TestGpu::none;
}

ProgramStream::ProgramStream(int ordinal) {
  void* context = nullptr;
  void* stream = nullptr;
  call_driver("cuInit", 0U);
  call_driver("cuDevicePrimaryCtxRetain", &context, ordinal);
  call_driver("cuCtxPushCurrent_v2", context);
  call_driver("cuStreamCreate", &stream, 0U);
  stream_.reset(stream, [](void* owned) {
    try_driver("cuStreamDestroy_v2", owned);
    try_driver("cuCtxPopCurrent_v2", &owned);
  });
}

void ProgramStream::synchronize() const { call_driver("cuStreamSynchronize", get()); }

std::function<void()> ProgramStream::capture(const std::function<void()>& queue_work) const {
  constexpr int global_mode = 0;
  void* graph = nullptr;
  call_driver("cuStreamBeginCapture_v2", get(), global_mode);
  try {
    queue_work();
  } catch (...) {
    try_driver("cuStreamEndCapture", get(), &graph);
    throw;
  }
  call_driver("cuStreamEndCapture", get(), &graph);
  void* executable = nullptr;
  call_driver("cuGraphInstantiateWithFlags", &executable, graph, 0ULL);
  call_driver("cuGraphDestroy", graph);
  const std::shared_ptr<void> owner(executable, [](void* owned) { try_driver("cuGraphExecDestroy", owned); });
  return [owner, stream = get()] { call_driver("cuGraphLaunch", owner.get(), stream); };
}

void reset_device(int ordinal) { call_driver("cuDevicePrimaryCtxReset_v2", ordinal); }

pid_t fork_at_rest() {
  while (on_standin() && another_thread_is_awake()) usleep(1000);
  return fork();
}

}  // namespace tilefly::test
