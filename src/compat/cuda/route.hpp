// Where the calls of one shape go: to a plan of ours, or on to the vendor. No choice depends on a clock or on
// what a cache holds, so a program gives the same bits in every run.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "api/plans/interim.hpp"
#include "compat/cuda/offer.hpp"
#include "problem/layout.hpp"

namespace tilefly::compat::cuda {

inline constexpr Refusal lack_of_memory = "the GPU lacks the memory for Tilefly's way";

/// What the routes of a process may keep, as in the cache of the one-call forms.
inline constexpr std::size_t most_route_bytes = std::size_t{256} << 20;

struct Shortage {
  explicit Shortage(std::size_t free) : free_bytes(free) {}

  std::size_t free_bytes;
  std::atomic<unsigned> calls = 0;  ///< Since then.
};

struct Route {
  /// Whether it should be chosen again.
  [[nodiscard]] bool is_due(const gpu::Device& device) const;

  /// Its share of most_route_bytes.
  [[nodiscard]] std::size_t bytes() const;

  /// Notes a call that went this way.
  void count_call() const;

  /// The same, but its calls go to the vendor until more memory is free than now.
  [[nodiscard]] Route on_full_gpu(const gpu::Device& device) const;

  /// Undoes that, for a route that has a plan.
  [[nodiscard]] Route with_room() const;

  Refusal refusal = nullptr;
  std::shared_ptr<const tilefly_plan> plan{};  ///< There is one, or else a refusal.
  std::vector<Layout> layouts{};               ///< Of the plan's problem.
  double saving = 0;                           ///< What the plan saves in each call.
  api::Interim interim{};                      ///< Of a transform that stays on cuFFT until compiling pays.
  std::shared_ptr<Shortage> shortage{};        ///< If the GPU has lacked memory for it.
};

/// These plan. If `is_forced`, the vendor's speed does not count.
Route choose_route(const TransformShape& shape, const gpu::Device& device, bool is_forced);
Route choose_route(const ProductShape& shape, const gpu::Device& device, bool is_forced);

}  // namespace tilefly::compat::cuda
