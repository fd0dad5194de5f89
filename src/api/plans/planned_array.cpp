#include "api/plans/planned_array.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

#include "api/plans/overlap.hpp"
#include "base/error.hpp"
#include "gpu/caller.hpp"
#include "gpu/memory.hpp"

namespace tilefly::api {
namespace {

struct Placed {
  const PlannedArray* array;
  std::uintptr_t address;
  std::size_t order;  ///< Of two that overlap, the later is blamed.

  [[nodiscard]] std::uintptr_t begin() const { return address + array->extent.begin; }
  [[nodiscard]] std::uintptr_t end() const { return address + array->extent.end; }
};

/// Inputs may overlap each other, and in place the output.
void check_apart(const Placed& earlier, const Placed& later, const PlannedArray* workspace) {
  if (later.array != workspace && (!later.array->is_output || earlier.array->in_place)) return;
  const auto distance = static_cast<std::int64_t>(later.address - earlier.address);
  if (overlap(earlier.array->layout, later.array->layout, distance)) {
    fail(Status::invalid, "{} overlaps {}; give it memory of its own", later.array->role.name,
         earlier.array->role.name);
  }
}

/// In the order of their addresses, each meets only those that start within it. `workspace` may be null.
void check_all_apart(std::span<Placed> placed, const PlannedArray* workspace) {
  std::ranges::sort(placed, {}, &Placed::begin);
  for (auto first = placed.begin(); first != placed.end(); ++first) {
    for (auto second = first + 1; second != placed.end() && second->begin() < first->end(); ++second) {
      const auto [earlier, later] = std::ranges::minmax(*first, *second, {}, &Placed::order);
      check_apart(earlier, later, workspace);
    }
  }
}

}  // namespace

void check_addresses(std::span<const PlannedArray> arrays, std::span<void* const> addresses,
                     std::span<std::byte> workspace) {
  ShortList<Placed> placed(arrays.size() + 1);
  std::size_t count = 0;
  const auto place = [&](const PlannedArray& array, const void* address) {
    placed.values()[count] = {
        .array = &array, .address = std::bit_cast<std::uintptr_t>(address), .order = count};
    ++count;
  };
  for (const PlannedArray& array : arrays) {
    const void* const address = addresses[array.index];
    if (address == nullptr) continue;
    check_alignment(array.role.name, address, array.layout.type, array.is_table ? "pointer" : nullptr);
    if (!array.is_read_early()) place(array, address);
  }
  if (workspace.empty()) {
    check_all_apart(placed.values().first(count), nullptr);
    return;
  }
  const auto words = static_cast<std::int64_t>(workspace.size() / size_of(DType::f32));
  const PlannedArray lent{.role = {"launch.workspace"},
                          .layout = {.type = DType::f32, .dimensions = {{.length = words, .stride = 1}}}};
  place(lent, workspace.data());
  check_all_apart(placed.values().first(count), &lent);
}

void check_new_arrays(std::span<const PlannedArray> arrays, std::span<void* const> addresses) {
  for (const PlannedArray& array : arrays) {
    if (array.is_output && overlaps_itself(array.layout)) {
      fail(Status::invalid, "{} overlaps itself: its strides give two elements one address", array.role.name);
    }
  }
  check_addresses(arrays, addresses);
}

void check_memory(const char* name, const void* address, const gpu::Device* device) {
  const std::optional<int> found = gpu::device_of(address);
  const std::optional<int> planned = device != nullptr ? std::optional(device->ordinal()) : std::nullopt;
  if (found == planned) return;
  if (!found && gpu::can_use_host_memory()) return;
  const auto place = [](std::optional<int> ordinal) {
    return ordinal ? format("GPU {}", *ordinal) : "the host";
  };
  fail(Status::invalid, "{} is on {}, but the plan needs it on {}", name, place(found), place(planned));
}

}  // namespace tilefly::api
