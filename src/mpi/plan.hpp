// What a tilefly_mpi_plan is, and the part of planning that transforms and products share.
#pragma once

#include <tilefly/tilefly_mpi.h>

#include <optional>
#include <span>
#include <string>

#include "api/private/mpi.hpp"
#include "mpi/runner.hpp"
#include "problem/conventions.hpp"

struct tilefly_mpi_plan {
  std::shared_ptr<tilefly::mpi::Team> team{};
  std::int64_t number = 0;
  bool is_product = false;
  bool in_place = false;
  tilefly::mpi::LocalWork work{};
  std::uint64_t generation = 0;  ///< Of its GPU.

  /// The parts of the caller's arrays that are used, without data, and their offsets in bytes.
  std::array<tilefly_array, tilefly::mpi::caller_buffers> arrays{};
  std::array<std::int64_t, tilefly::mpi::caller_buffers> offsets{};

  /// A single rank has the main library's plan, and any more have a runner.
  tilefly::mpi::LocalPlan plain{nullptr, tilefly_plan_destroy};
  tilefly::mpi::Groups groups{};
  std::optional<tilefly::mpi::Runner> runner{};
  std::string description{};
};

namespace tilefly::mpi {

/// The values are their CallIds.
enum class Planning : std::int8_t { fft = -1, ifft = -2, gemm = -3 };

/// Does the work of the API function named `function`.
template <class Work>
tilefly_status guarded(const char* function, const Work& work) noexcept {
  try {
    work();
    return TILEFLY_OK;
  } catch (...) {
    const Failure failure = current_failure();
    return tilefly_private_fail(function, failure.status, failure.cause.data());
  }
}

/// Has `fill` make a plan on every rank, or leaves none on any.
template <class Fill>
tilefly_status make_plan(const char* function, Planning planning, tilefly_mpi_plan** result,
                         MPI_Comm communicator, const Fill& fill) {
  if (result != nullptr) *result = nullptr;
  return guarded(function, [&] {
    const std::shared_ptr<Team> team = Team::of(communicator);
    std::unique_ptr<tilefly_mpi_plan> plan;
    team->together(static_cast<CallId>(planning), [&] {
      if (result == nullptr) fail(Status::invalid, "plan is NULL; pass where the plan is to go");
      plan = std::make_unique<tilefly_mpi_plan>();
      plan->team = team;
      plan->is_product = planning == Planning::gemm;
      fill(*plan);
    });
    plan->number = team->number_next_plan();
    *result = plan.release();
  });
}

/// Checks a rank's own arrays and options, and notes them in the plan. Returns the position of options.solver
/// among `solvers`, counting from 1, or 0.
int take_local_arguments(tilefly_mpi_plan& plan, const LocalArrays& arrays, const tilefly_options* options,
                         std::span<const std::string_view> solvers);

/// Collective. A rank whose arrays are all empty computes where the others do. Returns whether any is on a
/// GPU.
bool agree_on_memory(tilefly_mpi_plan& plan);

/// Throws invalid unless rank `other` says the same as the first.
void check_agreement(std::string_view what, const std::string& first, std::size_t other,
                     const std::string& theirs);

void adopt_plain_plan(tilefly_mpi_plan& plan, tilefly_plan* plain);

struct Method {
  std::string description = "nothing: the output is empty\n";
  Schedule schedule{};
};

/// Collective. Gives the plan a runner for what `choose` decides.
void adopt_method(tilefly_mpi_plan& plan, std::int64_t allowance, const Limits& limits,
                  const std::function<Method(const LocalRank&, const MaxOverRanks&)>& choose);

// The planning calls, with limits.
tilefly_status plan_transform(Planning planning, tilefly_mpi_plan** plan, const tilefly_mpi_box* in,
                              const tilefly_mpi_box* out, std::int32_t norm, MPI_Comm communicator,
                              const tilefly_options* options, const Limits& limits);
tilefly_status plan_product(tilefly_mpi_plan** plan, const std::array<const tilefly_mpi_matrix*, 3>& matrices,
                            MPI_Comm communicator, const tilefly_options* options, const Limits& limits);

/// MPI_Comm_f2c, which must not be called unless MPI is running.
MPI_Comm from_fortran(MPI_Fint communicator);

}  // namespace tilefly::mpi
