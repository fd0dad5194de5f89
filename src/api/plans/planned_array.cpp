#include "api/plans/planned_array.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "api/plans/overlap.hpp"
#include "base/error.hpp"
#include "gpu/caller.hpp"
#include "gpu/memory.hpp"

namespace tilefly::api {
namespace {

/// An array at a run's address.
struct Placed {
  const PlannedArray* array;
  std::uintptr_t address;

  [[nodiscard]] std::uintptr_t begin() const { return address + array->extent.begin; }
  [[nodiscard]] std::uintptr_t end() const { return address + array->extent.end; }
};

void check_apart(const Placed& other, const Placed& written) {
  if (other.address == 0 || written.address == 0 || other.array->is_read_early() ||
      other.end() <= written.begin() || written.end() <= other.begin())
    return;
  if (overlap(other.array->layout, written.array->layout,
              static_cast<std::int64_t>(written.address - other.address))) {
    fail(Status::invalid, "{} overlaps {}; give it memory of its own", written.array->role.name,
         other.array->role.name);
  }
}

/// For a graph, which may have thousands of arrays. In the order of their addresses, each meets only those
/// that start within it.
void check_outputs_apart(std::vector<Placed> placed) {
  std::ranges::sort(placed, {}, &Placed::begin);
  for (auto first = placed.begin(); first != placed.end(); ++first) {
    for (auto second = first + 1; second != placed.end() && second->begin() < first->end(); ++second) {
      const auto [earlier, later] = std::ranges::minmax(*first, *second, {}, &Placed::array);
      if (later.array->is_output) check_apart(earlier, later);
    }
  }
}

}  // namespace

void check_addresses(std::span<const PlannedArray> arrays, std::span<void* const> addresses,
                     std::span<std::byte> workspace) {
  const auto placed = [&](const PlannedArray& array) {
    return Placed{.array = &array, .address = std::bit_cast<std::uintptr_t>(addresses[array.index])};
  };
  std::vector<Placed> many;
  for (const PlannedArray& array : arrays) {
    check_alignment(array.role.name, addresses[array.index], array.layout.type,
                    array.is_table ? "pointer" : nullptr);
    if (arrays.size() > few_arrays) {
      if (addresses[array.index] != nullptr) many.push_back(placed(array));
    } else if (array.is_output) {
      for (const PlannedArray& earlier : std::span(arrays.data(), &array)) {
        if (!earlier.in_place) check_apart(placed(earlier), placed(array));
      }
    }
  }
  if (!many.empty()) check_outputs_apart(std::move(many));
  if (workspace.empty()) return;
  const auto words = static_cast<std::int64_t>(workspace.size() / size_of(DType::f32));
  const PlannedArray lent{.role = {"launch.workspace"},
                          .layout = {.type = DType::f32, .dimensions = {{.length = words, .stride = 1}}}};
  for (const PlannedArray& array : arrays)
    check_apart(placed(array), {.array = &lent, .address = std::bit_cast<std::uintptr_t>(workspace.data())});
}

void check_new_arrays(std::span<const PlannedArray> arrays, std::span<void* const> addresses) {
  for (const PlannedArray& array : arrays) {
    if (array.is_output && overlaps_itself(array.layout)) {
      fail(Status::invalid, "{} overlaps itself: its strides give two elements one address", array.role.name);
    }
  }
  check_addresses(arrays, addresses);
}

void check_memory(const char* name, const void* address, const gpu::Device* device, bool may_be_ordinary) {
  const std::optional<int> found = gpu::device_of(address);
  const std::optional<int> planned = device != nullptr ? std::optional(device->ordinal()) : std::nullopt;
  if (found == planned) return;
  if (!found && may_be_ordinary && gpu::can_use_host_memory()) return;
  if (!found) gpu::require_gpu();  // That there is no GPU would be the better explanation.
  const auto place = [](std::optional<int> ordinal) {
    return ordinal ? format("GPU {}", *ordinal) : "the host";
  };
  fail(Status::invalid, "{} is on {}, but the plan needs it on {}", name, place(found), place(planned));
}

}  // namespace tilefly::api
