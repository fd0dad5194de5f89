// What Tilefly's own program and libraries need beyond the public API. This header is not installed, and its
// functions have the symbol version TILEFLY_PRIVATE: they may change in any release, and so they take C++
// types. They report failures as the public ones do.
#pragma once

#include <tilefly/tilefly.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "problem/host_work.hpp"
#include "problem/text_call.hpp"

namespace tilefly {

struct CandidateReport {
  std::string variant;
  double seconds = 0;
  std::size_t workspace_bytes = 0;
};

/// One solver's answer to a problem.
struct OfferReport {
  std::string solver;
  std::vector<CandidateReport> candidates{};  ///< The quickest by estimate is first.
  std::string reason{};                       ///< Why there are none.
  bool is_last_resort = false;
};

struct StepReport {
  int depth = 0;
  std::string solver;
  std::string variant;
  std::string problem;
  std::size_t workspace_bytes = 0;
};

struct SolverReport {
  std::string name;
  std::string place;  ///< "cpu", "gpu" or "staged".
};

struct Fact {
  std::string name;
  std::string value;
};

struct CacheReport {
  std::size_t kernels = 0;
  std::size_t kernel_bytes = 0;
  std::string wisdom{};
};

/// Queues `blocks` blocks of a kernel on the default stream. Its one argument is a struct of these two
/// pointers.
using KernelLaunch =
    std::function<tilefly_status(std::int64_t blocks, const std::array<const void*, 2>& pointers)>;

}  // namespace tilefly

#pragma GCC visibility push(default)
extern "C" {

tilefly_status tilefly_private_solvers(std::vector<tilefly::SolverReport>* solvers);

/// The answers of all solvers that take this kind of problem in the place where `call` would run.
tilefly_status tilefly_private_offers(const tilefly::Call* call, std::vector<tilefly::OfferReport>* offers);

/// Plans as the public calls do, but honours the parameters that only problem text can set. A `variant` that
/// is not null chooses among the candidates of Call::solver.
tilefly_status tilefly_private_plan(tilefly_plan** plan, const tilefly::Call* call, const char* variant);

/// The tree of a plan, each step before its children.
tilefly_status tilefly_private_steps(const tilefly_plan* plan, std::vector<tilefly::StepReport>* steps);

/// The CPU and, if asked for, the GPUs and NVIDIA's libraries, as the library sees them.
tilefly_status tilefly_private_facts(bool with_gpus, std::vector<tilefly::Fact>* facts);

/// TILEFLY_OK, or TILEFLY_NO_GPU with the reason. Starts CUDA.
tilefly_status tilefly_private_find_gpu();

/// Whether this process is a child of one in which Tilefly started CUDA.
bool tilefly_private_is_forked();

/// The ordinal of the GPU that holds `address`, or -1 for host memory. Never starts CUDA.
int tilefly_private_device_of(const void* address);

/// Says where the automatic back end would do this work, and counts it `runs` times toward earning the GPU's
/// set-up.
tilefly_status tilefly_private_choose_backend(const tilefly::HostWork* work, int runs,
                                              tilefly::PlacementReason* reason);

/// What the model expects this work to take on an H100, with the link, and what that would save with the
/// model's margin. Never starts CUDA.
tilefly_status tilefly_private_expect(const tilefly::HostWork* work, double* gpu_seconds, double* saving);

/// For tilefly_options::device, the GPU that a drop-in's work on host arrays goes to. Starts CUDA.
std::int32_t tilefly_private_drop_in_device();

/// Whether the calling thread's latest failure left intact all that the call reads, and need not recur on
/// the CPU.
bool tilefly_private_can_retry();

/// The time that the GPU takes over what `work` queues on the default stream.
tilefly_status tilefly_private_time(const std::function<void()>* work, double* seconds);

/// The driver's own copy, between any two of host and device memory, queued on the options' stream.
tilefly_status tilefly_private_queue_copy(void* to, const void* from, std::size_t bytes,
                                          const tilefly_options* options = nullptr);

/// Compiles a kernel of the program's own, whose `source` may include the library's device headers.
tilefly_status tilefly_private_compile(const char* source, const char* name, int threads,
                                       tilefly::KernelLaunch* launch);

/// Makes the next plans load their kernels from disk, as in a new process.
tilefly_status tilefly_private_forget_loaded_kernels();

/// What the cache folder holds; if `clear`, what it held.
tilefly_status tilefly_private_cache(bool clear, tilefly::CacheReport* report);
}
#pragma GCC visibility pop
