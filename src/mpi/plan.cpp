#include "mpi/plan.hpp"

#include <unistd.h>

#include <bit>
#include <cstring>
#include <utility>

#include "api/private/common.hpp"
#include "base/config.h"
#include "base/log.hpp"
#include "base/settings.hpp"

namespace tilefly::mpi {
namespace {

constexpr std::array<std::array<const char*, caller_buffers>, 2> array_names{
    {{"in", nullptr, "out"}, {"a", "b", "c"}}};

/// Finer chunks change what the local plans take, so the room left for buffers may have to shrink again.
constexpr int most_retries = 3;

bool is_empty(const tilefly_array& array) {
  return std::ranges::count(std::span(array.shape, static_cast<std::size_t>(array.rank)), 0) != 0;
}

/// Launchers often bind several ranks to the same CPUs, or none at all.
int default_threads_of_rank(const Team& team) {
  if (!environment_variable("TILEFLY_THREADS").empty() || !environment_variable("OMP_NUM_THREADS").empty())
    return 0;
  const auto cpus = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  return std::clamp(cpus / team.ranks_on_this_machine(), 1, default_threads());
}

int solver_number(const char* name, std::span<const std::string_view> solvers) {
  if (name == nullptr || *name == '\0') return 0;
  const auto found = std::ranges::find(solvers, name);
  if (found == solvers.end()) {
    fail(Status::invalid, R"(options.solver is "{}"; use NULL, "{}"{})", name, solvers.front(),
         solvers.size() == 1 ? "" : format(" or \"{}\"", solvers.back()));
  }
  return static_cast<int>(found - solvers.begin()) + 1;
}

LocalRank local_rank_of(const tilefly_mpi_plan& plan) {
  LocalRank local_rank{.rank = plan.team->rank(),
                       .in_place = plan.in_place,
                       .most_workspace_bytes = plan.work.most_workspace_bytes()};
  if (plan.work.memory == TILEFLY_MEMORY_DEVICE)
    local_rank.transport = mpi_is_cuda_aware() ? Transport::device : Transport::staged;
  for (std::size_t index = 0; index < caller_buffers; ++index) {
    const tilefly_array& array = plan.arrays[index];
    View& view = local_rank.arrays[index];
    view.place.buffer = static_cast<int>(index);
    view.layout = {.type = static_cast<DType>(array.dtype), .flags = array.flags};
    for (int axis = 0; axis < array.rank; ++axis) {
      const bool has_stride = array.shape[axis] > 1 && !is_empty(array);
      view.layout.dimensions.push_back(
          {.length = array.shape[axis], .stride = has_stride ? array.stride[axis] : 0});
    }
  }
  return local_rank;
}

/// The bits of a scalar, with those of -0 as 0's, hashed into `digest`.
std::uint64_t with_scalar(std::uint64_t digest, const char* name, const void* scalar, double by_default,
                          DType type) {
  std::array parts{by_default, 0.0};
  if (scalar != nullptr) {
    if (tilefly_private_device_of(scalar) >= 0)
      fail(Status::invalid, "{} is on a GPU; pass it from the host", name);
    if (const std::size_t alignment = size_of(real_of(type));
        std::bit_cast<std::uintptr_t>(scalar) % alignment != 0) {
      fail(Status::invalid, "{} is at {}; {} values must be aligned to {} bytes", name, scalar, name_of(type),
           alignment);
    }
    std::array<float, 2> singles{};
    std::memcpy(is_double(type) ? static_cast<void*>(parts.data()) : singles.data(), scalar, size_of(type));
    if (!is_double(type)) parts = {singles[0], singles[1]};
  }
  constexpr std::uint64_t odd_factor = 0x9e3779b97f4a7c15;
  for (const double part : parts)
    digest = std::rotl((digest ^ std::bit_cast<std::uint64_t>(part + 0.0)) * odd_factor, 29);
  return digest;
}

/// A reset frees the pinned buffers too, so a rank could not even take its part in the exchanges.
void check_device(const tilefly_mpi_plan& plan, void* stream) {
  if (plan.work.memory != TILEFLY_MEMORY_DEVICE) return;
  tilefly_options options = plan.work.options;
  options.stream = stream;
  check(tilefly_private_check_device(&options, plan.generation));
}

/// Finds, before any rank has written anything, all that the local steps would refuse.
void check_addresses(const tilefly_mpi_plan& plan, const RunArguments& arguments) {
  std::array<tilefly_array, caller_buffers> arrays = plan.arrays;
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    const char* const name = array_names[plan.is_product ? 1 : 0][index];
    tilefly_array& array = arrays[index];
    if (name == nullptr || is_empty(array)) continue;
    if (arguments.arrays[index] == nullptr) fail(Status::invalid, "the pointer for {} is NULL", name);
    array.data = const_cast<void*>(arguments.arrays[index]);
    array.memory = plan.work.memory;
  }
  const bool has_both =
      !plan.is_product && arrays[first_input].data != nullptr && arrays[output].data != nullptr;
  if (has_both && plan.in_place != (arrays[first_input].data == arrays[output].data)) {
    fail(Status::invalid, "in and out are {}, but the plan is {}; make another for this",
         plan.in_place ? "different" : "the same", plan.in_place ? "in place" : "not in place");
  }
  const LocalArrays given{arrays.data(), plan.is_product ? &arrays[second_input] : nullptr, &arrays[output]};
  LocalSite site;
  check(tilefly_private_locate(&given, &plan.work.options, &site));
}

RunArguments arguments_of(const tilefly_mpi_plan& plan, const void* const* inputs, void* const* outputs,
                          const tilefly_launch* given) {
  tilefly_launch launch{};
  check(tilefly_private_read_launch(given, &launch));
  if (launch.workspace != nullptr)
    fail(Status::unsupported, "launch.workspace is set, but this plan owns its workspace; leave it NULL");
  if (inputs == nullptr || outputs == nullptr) {
    fail(Status::invalid, "{} is NULL; pass an array of data pointers",
         inputs == nullptr ? "inputs" : "outputs");
  }
  RunArguments arguments{.arrays = {inputs[0], nullptr, outputs[0]}, .stream = launch.stream};
  if (plan.is_product) {
    arguments = {.arrays = {inputs[1], inputs[2], outputs[0]},
                 .alpha = inputs[0],
                 .beta = inputs[3],
                 .stream = launch.stream};
  }
  for (std::size_t index = 0; index < caller_buffers; ++index) {
    const void*& address = arguments.arrays[index];
    if (address != nullptr) address = static_cast<const std::byte*>(address) + plan.offsets[index];
  }
  return arguments;
}

void run_plain(const tilefly_mpi_plan& plan, const RunArguments& arguments) {
  const auto [first, second, result] = arguments.arrays;
  const std::array inputs{plan.is_product ? arguments.alpha : first, first, second, arguments.beta};
  void* const out = const_cast<void*>(result);
  const tilefly_launch launch{
      .size = sizeof launch, .stream = arguments.stream, .workspace = nullptr, .workspace_bytes = 0};
  check(tilefly_run(plan.plain.get(), inputs.data(), &out, &launch));
}

void run_together(tilefly_mpi_plan& plan, const void* const* inputs, void* const* outputs,
                  const tilefly_launch* launch) {
  if (!mpi_is_running()) fail(Status::invalid, "MPI has ended; run plans before MPI_Finalize");
  Team& team = *plan.team;
  RunArguments arguments;
  team.together(plan.number, [&] {
    arguments = arguments_of(plan, inputs, outputs, launch);
    check_device(plan, arguments.stream);
    check_addresses(plan, arguments);
    if (!plan.is_product) return;
    const auto type = static_cast<DType>(plan.arrays[output].dtype);
    const std::uint64_t alpha = with_scalar(0, "alpha", arguments.alpha, 1, type);
    team.compare_scalars(with_scalar(alpha, "beta", arguments.beta, 0, type));
    arguments.only_scales = arguments.alpha != nullptr && is_zero_at(arguments.alpha, type);
  });
  team.together(plan.number, [&] { plan.runner->run(arguments); });
}

}  // namespace

int take_local_arguments(tilefly_mpi_plan& plan, const LocalArrays& arrays, const tilefly_options* options,
                         std::span<const std::string_view> solvers) {
  // The private calls may change in any release.
  if (const std::string_view found = tilefly_version(); found != PACKAGE_VERSION) {
    fail(Status::unsupported, "libtilefly-mpi is of release {}, but libtilefly of {}; install both from one",
         PACKAGE_VERSION, found);
  }
  LocalSite site;
  check(tilefly_private_locate(&arrays, options, &site));
  for (std::size_t index = 0; index < arrays.size(); ++index) {
    if (arrays[index] == nullptr) continue;
    if (is_narrow(static_cast<DType>(arrays[index]->dtype))) {
      fail(Status::unsupported, "{} is {}; use single or double precision",
           array_names[plan.is_product ? 1 : 0][index], name_of(static_cast<DType>(arrays[index]->dtype)));
    }
    if ((arrays[index]->flags & TILEFLY_POINTER_TABLE) != 0) {
      fail(Status::invalid, "{} has TILEFLY_POINTER_TABLE, which is only for batches", array_names[1][index]);
    }
    tilefly_array& kept = plan.arrays[index] = *arrays[index];
    kept.data = nullptr;
    kept.memory = TILEFLY_MEMORY_DETECT;
    kept.flags &= index == output ? TILEFLY_CENTERED : TILEFLY_CENTERED | TILEFLY_CONJUGATE;
  }
  const tilefly_array& out = *arrays[output];
  plan.in_place = !plan.is_product && (out.data == nullptr ? (out.flags & TILEFLY_IN_PLACE) != 0
                                                           : out.data == arrays[first_input]->data);

  const int solver = solver_number(site.options.solver, solvers);
  if (site.memory == TILEFLY_MEMORY_HOST && site.options.backend == TILEFLY_BACKEND_GPU) {
    fail(Status::unsupported,
         "the back end is the GPU, but the arrays are on the host; move them with tilefly_copy");
  }
  site.options.solver = nullptr;
  site.options.backend = TILEFLY_BACKEND_CPU;
  if (site.options.threads == 0) site.options.threads = default_threads_of_rank(*plan.team);
  plan.work.options = site.options;
  plan.work.memory = site.memory;
  return solver;
}

bool agree_on_memory(tilefly_mpi_plan& plan) {
  std::int32_t& memory = plan.work.memory;
  const Metrics any = plan.team->largest(
      {memory == TILEFLY_MEMORY_DEVICE ? 1.0 : 0.0, memory == TILEFLY_MEMORY_HOST ? 1.0 : 0.0});
  if (memory == TILEFLY_MEMORY_DETECT) memory = any[0] > any[1] ? TILEFLY_MEMORY_DEVICE : TILEFLY_MEMORY_HOST;
  if (memory == TILEFLY_MEMORY_DEVICE)
    check(tilefly_private_choose_device(&plan.work.options, &plan.generation));
  return any[0] != 0;
}

void check_agreement(std::string_view what, const std::string& first, std::size_t other,
                     const std::string& theirs) {
  if (first == theirs) return;
  fail(Status::invalid, "the ranks disagree on {}: it is {} at first but {} on rank {}; pass the same on all",
       what, first, theirs, other);
}

void adopt_plain_plan(tilefly_mpi_plan& plan, tilefly_plan* plain) {
  plan.plain.reset(plain);
  plan.description = format("one rank, with the plain plan\n{}", tilefly_plan_describe(plain));
}

void adopt_method(tilefly_mpi_plan& plan, std::int64_t allowance, const Limits& limits,
                  const std::function<Method(const LocalRank&, const MaxOverRanks&)>& choose) {
  const Team& team = *plan.team;
  LocalRank local_rank = local_rank_of(plan);
  const auto attempt = [&] {
    Method method =
        choose(local_rank, [&](const auto& metrics_for) { return team.largest(metrics_for(local_rank)); });
    plan.runner.emplace(team, std::move(method.schedule), allowance, plan.work, plan.groups, limits);
    return method.description;
  };
  std::string method = attempt();
  const auto part = [allowance](std::size_t bytes) {
    return static_cast<double>(bytes) / static_cast<double>(allowance);
  };
  for (int retry = 0; retry < most_retries; ++retry) {
    const double left = std::clamp(1 - part(plan.runner->bytes_beside_buffers()), least_buffers_part,
                                   local_rank.buffers_part);
    if (team.largest({left < local_rank.buffers_part ? part(plan.runner->all_bytes()) : 0})[0] <= 1) break;
    local_rank.buffers_part = left;
    method = attempt();
  }
  plan.runner->allocate();

  const Traffic traffic = plan.runner->schedule().received();
  constexpr std::array paths{"in host memory", "straight to its GPU", "through pinned memory"};
  const std::string own =
      format("rank {} of {} receives {} bytes in {} messages, {}, and has {} bytes of workspace",
             plan.team->rank(), plan.team->size(), traffic.bytes, traffic.messages,
             paths.at(static_cast<std::size_t>(local_rank.transport)), plan.runner->workspace_bytes());
  plan.description = method + own + "\n";
  if (std::cmp_greater(plan.runner->all_bytes(), allowance)) {
    plan.description +=
        "  with its steps and tables, that is over twice its share; finer chunks do not help\n";
  }
  log_line("{}; {}", method.substr(0, method.find('\n')), own);
}

MPI_Comm from_fortran(MPI_Fint communicator) {
  return mpi_is_running() ? MPI_Comm_f2c(communicator) : MPI_COMM_NULL;
}

}  // namespace tilefly::mpi

using namespace tilefly;

tilefly_status tilefly_mpi_run(tilefly_mpi_plan* plan, const void* const* inputs, void* const* outputs,
                               const tilefly_launch* launch) {
  return mpi::guarded(__func__, [&] {
    if (plan == nullptr) fail(Status::invalid, "plan is NULL; did planning fail?");
    if (plan->plain) {
      mpi::run_plain(*plan, mpi::arguments_of(*plan, inputs, outputs, launch));
    } else {
      mpi::run_together(*plan, inputs, outputs, launch);
    }
  });
}

size_t tilefly_mpi_plan_workspace_bytes(const tilefly_mpi_plan* plan) {
  if (plan == nullptr) return 0;
  return plan->runner ? plan->runner->workspace_bytes() : tilefly_plan_workspace_bytes(plan->plain.get());
}

const char* tilefly_mpi_plan_describe(const tilefly_mpi_plan* plan) {
  return plan == nullptr ? "" : plan->description.c_str();
}

void tilefly_mpi_plan_destroy(tilefly_mpi_plan* plan) { delete plan; }
