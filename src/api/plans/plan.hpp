// What a tilefly_plan is, and the one way in which calls, graphs and generated functions make and run one.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "api/boundary/options.hpp"
#include "api/plans/planned_array.hpp"
#include "api/plans/residence.hpp"
#include "base/error.hpp"
#include "gpu/kept_workspace.hpp"
#include "planner/planner.hpp"

namespace tilefly::api {

struct PlannedGraph;

/// Plans one piece of work for any target, inside a DeviceScope if that has a device.
using RootMaker = std::function<Decision(const Target& target, const Options& options)>;

}  // namespace tilefly::api

struct tilefly_plan {
  /// Those whose pointers a run reads, so none that is empty or fixed. The outputs come last.
  std::vector<tilefly::api::PlannedArray> arrays{};
  std::size_t address_count = 0;  ///< The size of Run::arrays.

  tilefly::Target target{};
  std::uint64_t generation = 0;  ///< The device's.
  tilefly::PlanPointer root{};   ///< Null if there is nothing to compute.
  double seconds = 0;            ///< The planner's estimate for one run.
  std::string description = "nothing: the output is empty\n";
  std::shared_ptr<const tilefly::api::PlannedGraph> graph{};  ///< For printing, if it is a graph's plan.

  /// Of a one-call form on device arrays, whose caller cannot lend any.
  std::shared_ptr<tilefly::gpu::KeptWorkspace> workspace{};

  /// The automatic back end chose the GPU. The program cannot know that, so it lends no workspace.
  bool may_fall_back = false;

  /// It was made for ordinary memory as device arrays. Else a host pointer in a run is a mistake, even where
  /// the GPU could follow it: the run would return before it had written the result.
  bool takes_ordinary_memory = false;

  /// The program asked for the CPU, so it cannot expect a default stream to order the work.
  bool ignores_default_stream = false;

  /// Of staged work, which the CPU takes over in a forked child or after the GPU has failed.
  tilefly::api::RootMaker make_root{};
  mutable tilefly::PlanPointer root_on_cpu{};
  mutable std::once_flag planned_on_cpu{};
};

namespace tilefly::api {

/// A plan keeps its place, so that every run gives the same bits. Whoever makes one means to run it often.
inline constexpr int expected_runs = 16;

/// The last step of all planning, for a plan that has its arrays.
void complete_plan(tilefly_plan& plan, const Residence& residence, const Options& options,
                   const RootMaker& make_root);

/// A planning call, whole.
std::unique_ptr<tilefly_plan> make_plan(const Call& call, const Options& options);

/// The same for a call that is checked and located, and whose output is not empty.
std::unique_ptr<tilefly_plan> make_plan(const Call& call, const Options& options, const Residence& residence);

/// What the planner is asked for such a call.
Request request_for(const Call& call, const Options& options, const Residence& residence);

/// The tables of a plan's tree, and `node_bytes` for each node.
std::size_t kept_bytes(const Plan& root, std::size_t node_bytes);

/// As in Run::arrays, with nulls after them.
std::array<void*, most_problem_arrays> addresses_of(const Call& call);

/// A run found no memory for its workspace, and so has touched no array.
class WorkspaceError : public Error {
 public:
  explicit WorkspaceError(const Error& cause) : Error(cause) {}
};

/// tilefly_run, for a plan that has a root.
void check_and_execute(const tilefly_plan& plan, const void* const* inputs, void* const* outputs,
                       const tilefly_launch& launch);

/// The same on addresses that are checked. It overwrites those of scalars.
void execute(const tilefly_plan& plan, std::span<void*> addresses, gpu::Stream stream,
             void* workspace = nullptr, const kernels::Bindings* bindings = nullptr);

/// Before the CPU works on these arrays: waits for a stream that the program has named, or for the default
/// one if an array is pinned, since a copy to or from it may be queued there.
void wait_for_arrays(std::span<void* const> arrays, gpu::Stream stream, bool ignores_default_stream);

}  // namespace tilefly::api
