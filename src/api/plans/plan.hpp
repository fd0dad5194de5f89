// What a tilefly_plan is: the planner's tree, and all that is needed to check a run's pointers quickly.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "api/boundary/arguments.hpp"
#include "api/boundary/options.hpp"
#include "api/plans/fixed_filter.hpp"
#include "api/plans/residence.hpp"
#include "planner/planner.hpp"
#include "problem/layout.hpp"

namespace tilefly::api {

struct Operand {
  const char* name = nullptr;  ///< Null in a slot that is unused, or whose array is empty or fixed.
  Layout layout{};
  Extent extent{};
  bool on_device = false;
  bool is_table = false;  ///< Then the layout is the table's own, in a real type as wide as a pointer.
};

using Addresses = BySlot<const void*>;

struct PlannedGraph;

}  // namespace tilefly::api

struct tilefly_plan {
  tilefly::api::Routine routine{};
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): it overlooks Layout's default type
  tilefly::api::BySlot<tilefly::api::Operand> operands{};
  tilefly::Request request{};
  tilefly::PlanPointer root{};   ///< Null if the output is empty.
  std::uint64_t generation = 0;  ///< The device's.
  std::string description{};

  /// Of a graph's plan, which has this in place of operands and of the request's problem.
  std::shared_ptr<const tilefly::api::PlannedGraph> graph{};

  /// The automatic back end chose the GPU. The program cannot know that, so it lends no workspace.
  bool may_fall_back = false;

  /// The program asked for the CPU, so it cannot expect a default stream to order the work.
  bool ignores_default_stream = false;

  /// In bytes from the caller's filter to the problem's, which in a correlation starts at the last tap.
  std::int64_t filter_shift = 0;
  tilefly::api::Memory prepared_filter{};  ///< What the root made of a fixed filter.
  tilefly::api::Memory
      filter_on_host{};  ///< A staged plan's fixed filter, from which the CPU can start over.

  /// What runs in place of a staged root in a forked child, or after the GPU has failed.
  mutable tilefly::PlanPointer root_on_cpu{};
  mutable tilefly::api::Memory prepared_on_cpu{};
  mutable std::once_flag planned_on_cpu{};
};

namespace tilefly::api {

/// A plan keeps its place, so that every run gives the same bits. Whoever makes one means to run it often.
inline constexpr int expected_runs = 16;

/// For the log: "the CPU", or the GPU's number and name.
std::string place_text(const Target& target);

Options planning_options(const tilefly_options* given);

/// Checks a planning call's options, and each of its arrays by itself.
Options planning_options(const Arguments& arguments, const tilefly_options* given);

/// Checks a planning call's arguments, and says what the planner would be asked. Nothing for an empty output.
std::optional<Request> request_for(const Arguments& arguments, const tilefly_options* options);

/// The same for arguments that are checked and located.
Request request_from(Problem problem, const Arguments& arguments, const Options& options,
                     const Residence& residence);

/// A planning call, whole.
std::unique_ptr<tilefly_plan> make_plan(const Arguments& arguments, const tilefly_options* options);

/// The rest of it after planning_options.
std::unique_ptr<tilefly_plan> make_plan(const Arguments& arguments, const Options& options);

/// The last step of that, for arguments that are checked and located.
std::unique_ptr<tilefly_plan> make_plan(const Arguments& arguments, const Options& options,
                                        const Residence& residence);

Addresses addresses_of(const Arguments& arguments);

/// Checks the alignment of each address that is not null, and that the output overlaps no input.
void check_addresses(const tilefly_plan& plan, const Addresses& addresses);

/// Throws invalid unless `address` is on `device`, or on the host if that is null.
void check_memory(const char* name, const void* address, const gpu::Device* device);

/// Throws invalid if two of its elements are found to share memory.
void check_distinct(const Operand& output);

/// Throws invalid if the two arrays are found to share memory.
void check_apart(const Operand& first, const void* first_address, const Operand& second,
                 const void* second_address);

/// Checks the pointers that tilefly_run is given, and puts them in their slots.
Addresses checked_addresses(const tilefly_plan& plan, const void* const* inputs, void* const* outputs);

/// Runs a plan whose output is not empty, on checked addresses.
void execute(const tilefly_plan& plan, const Addresses& addresses, const tilefly_launch& launch);

/// Checks the workspace that a caller lends. Nothing if the run will not use it.
std::optional<Operand> checked_workspace(const tilefly_plan& plan, const tilefly_launch& launch);

/// Before the CPU works on these arrays: waits for a stream that the program has named, or for the default
/// one if an array is pinned, since a copy to or from it may be queued there.
void wait_for_arrays(std::span<const void* const> arrays, gpu::Stream stream, bool ignores_default_stream);

/// Runs the root where it was planned to, or on the CPU if staging has become impossible.
void run_root(const tilefly_plan& plan, Run run);

/// tilefly_run for a graph's plan that has a root.
void run_graph(const tilefly_plan& plan, const void* const* inputs, void* const* outputs,
               const tilefly_launch& launch);

/// What runs in place of a graph's staged root.
PlanPointer graph_on_cpu(const PlannedGraph& planned, const Target& cpu);

/// A one-call form, whole.
void plan_and_execute(const Arguments& arguments, const tilefly_options* options);

/// Drops the plans that the one-call forms keep.
void clear_plan_cache();

}  // namespace tilefly::api
