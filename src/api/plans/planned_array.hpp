// What a plan keeps of each array, so that a run's pointers can be checked quickly.
#pragma once

#include <cstddef>
#include <span>

#include "api/operations/operations.hpp"
#include "gpu/device.hpp"
#include "problem/layout.hpp"

namespace tilefly::api {

struct PlannedArray {
  Role role{};
  Layout layout{};  ///< With is_table, the table_layout.
  Extent extent = extent_of(layout);
  std::size_t index = 0;     ///< In Run::arrays.
  std::size_t position = 0;  ///< In tilefly_run's `inputs` or `outputs`.
  bool is_output = false;
  bool on_device = false;
  bool is_table = false;
  bool in_place = false;  ///< An input that the output replaces.

  /// Such a value is copied before the work starts, so it may lie anywhere, even within the output.
  [[nodiscard]] bool is_read_early() const { return role.is_scalar && !on_device; }
};

/// A run with no more arrays than this allocates nothing, and compares them pair by pair.
inline constexpr std::size_t few_arrays = 8;

/// Checks the alignment of each address that is not null, and that no output overlaps another array, nor the
/// workspace any. Outputs come last among `arrays`, and `addresses` are as in Run::arrays.
void check_addresses(std::span<const PlannedArray> arrays, std::span<void* const> addresses,
                     std::span<std::byte> workspace = {});

/// The same for new arrays, whose outputs must not overlap themselves either.
void check_new_arrays(std::span<const PlannedArray> arrays, std::span<void* const> addresses);

/// Throws invalid unless `address` is on `device`, or on the host if that is null. With `may_be_ordinary`,
/// host memory that the GPU can use counts as on it.
void check_memory(const char* name, const void* address, const gpu::Device* device, bool may_be_ordinary);

}  // namespace tilefly::api
