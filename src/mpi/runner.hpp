// Carries out a schedule: owns its memory, and a plan of the main library for each kind of local step.
#pragma once

#include <memory>
#include <vector>

#include "mpi/collectives.hpp"

namespace tilefly::mpi {

using LocalPlan = std::unique_ptr<tilefly_plan, decltype(&tilefly_plan_destroy)>;

/// What a schedule leaves unsaid about its local steps.
struct LocalWork {
  tilefly_options options{};
  std::int32_t memory = TILEFLY_MEMORY_HOST;
  bool inverse = false;
  std::int32_t norm = TILEFLY_NORM_NONE;

  [[nodiscard]] std::size_t most_workspace_bytes() const {
    return memory == TILEFLY_MEMORY_DEVICE && options.max_device_bytes != 0 ? options.max_device_bytes
                                                                            : SIZE_MAX;
  }
};

/// The arguments of one run.
struct RunArguments {
  std::array<const void*, caller_buffers> arrays{};
  const void* alpha = nullptr;
  const void* beta = nullptr;
  void* stream = nullptr;
  bool only_scales = false;  ///< Alpha is 0, so a and b are not read.
};

class Runner {
 public:
  /// Collective. Plans the local steps.
  Runner(const Team& team, Schedule schedule, std::int64_t allowance, const LocalWork& work,
         const Groups& groups, const Limits& limits);

  void allocate();

  /// Collective. After a local step has failed, it does the remaining exchanges for the others' sake, and
  /// then throws.
  void run(const RunArguments& arguments);

  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] std::size_t workspace_bytes() const;
  /// All that it takes but the schedule's buffers.
  [[nodiscard]] std::size_t bytes_beside_buffers() const { return local_bytes_ + kept_bytes_; }
  [[nodiscard]] std::size_t all_bytes() const { return workspace_bytes() + kept_bytes_; }

 private:
  class Run;

  void plan_steps(std::size_t spare_bytes);

  Schedule schedule_;
  LocalWork work_;
  Collectives collectives_;
  std::vector<LocalPlan> plans_;
  std::vector<const tilefly_plan*> plan_of_step_;
  std::size_t local_bytes_ = 0;  ///< The local plans' workspace, which follows the schedule's buffers.
  std::size_t kept_bytes_ = 0;   ///< The schedule and the local plans themselves, with their tables.
  std::unique_ptr<void, decltype(&tilefly_free)> workspace_{nullptr, tilefly_free};
  std::shared_ptr<std::byte> pinned_;
};

}  // namespace tilefly::mpi
