// The library's C interfaces with owners for its handles, and with failures thrown as Error.
#pragma once

#include <tilefly/tilefly.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/private/common.hpp"

namespace tilefly::harness {

void check(tilefly_status status);

/// Nothing if a GPU can be used. Starts CUDA.
std::optional<std::string> why_no_gpu();

/// The call's public function: the one-call form, or the planning form if `plan` is not null, which a copy
/// lacks. The call has no operands.
tilefly_status call_publicly(const Call& call, tilefly_plan** plan = nullptr);

using OwnedPlan = std::shared_ptr<tilefly_plan>;

/// Through the public API wherever that can express the call. An empty `variant` leaves the choice open. A
/// fixed filter without data gets its random values, which turn to NaN once the plan is made.
OwnedPlan make_plan(const Call& call, const std::string& variant = {});

std::vector<OfferReport> offers_for(const Call& call);
std::vector<StepReport> steps_of(const tilefly_plan& plan);
std::vector<SolverReport> all_solvers();
std::vector<Fact> machine_facts(bool with_gpus);

/// Throws invalid, with all their names, unless a solver has this one.
void require_solver(const std::string& name);

/// The names of the plan's solvers, each once, joined by +.
std::string solvers_of(const tilefly_plan& plan);

std::string exported_wisdom();

/// Throws unless the newest wisdom has reached the cache folder, where the library fails silently.
void require_stored_wisdom();

/// Host or device memory, aligned to 256 bytes.
class Memory {
 public:
  Memory() = default;
  Memory(std::size_t bytes, std::int32_t memory);

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  std::unique_ptr<std::byte, void (*)(void*)> data_{nullptr, tilefly_free};
  std::size_t size_ = 0;
};

/// `memory` is TILEFLY_MEMORY_DEVICE if either side is on the device. Complete on return.
void transfer(void* to, const void* from, std::size_t bytes, std::int32_t memory);

}  // namespace tilefly::harness
