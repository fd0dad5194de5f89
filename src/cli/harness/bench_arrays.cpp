#include "cli/harness/bench_arrays.hpp"

#include <algorithm>
#include <vector>

#include "base/checked.hpp"
#include "cli/harness/operands.hpp"

namespace tilefly::harness {
namespace {

constexpr std::size_t alignment = 256;

/// A copy from the device takes as long to start as to move this much.
constexpr std::size_t cheap_gap_bytes = std::size_t{64} << 10;

/// Fewer reals than this are quicker to upload than to cut from a whole period.
constexpr std::int64_t few_reals = random_period / 16;

std::size_t bytes_of(const tilefly_array& array, std::int64_t count) {
  return checked_multiply(static_cast<std::size_t>(count), size_of(type_of(array)));
}

void upload(const RandomReals& reals, std::span<std::byte> to) {
  std::vector<std::byte> staged(to.size());
  reals.fill(staged.data(), static_cast<std::int64_t>(to.size() / size_of(reals.type)));
  transfer(to.data(), staged.data(), to.size(), TILEFLY_MEMORY_DEVICE);
}

}  // namespace

std::byte* BenchArrays::room(std::size_t slot, std::int32_t memory, std::size_t bytes) {
  Memory& held = rooms_[{slot, memory}];
  if (held.size() < bytes) {
    held = {};  // First, so that the old and the new need not both fit.
    held = Memory(bytes, memory);
  }
  return held.data();
}

void BenchArrays::lay_out(const Call& call, std::size_t workspace_bytes) {
  call_ = call;
  const std::size_t last = call.inputs.size();
  for (std::size_t operand = 0; operand <= last; ++operand) {
    std::size_t before = 0;
    std::size_t after = alignment;
    for (std::size_t sharer = 0; sharer <= last; ++sharer) {
      if (sharer != operand && !call.in_place()) continue;
      const tilefly_array array = call_.stored_array(sharer);
      const Extent extent = extent_of(array);
      before = std::max(before, round_up(bytes_of(array, extent.before), alignment));
      after = std::max(after, bytes_of(array, extent.count - extent.before));
    }
    addresses_.at(operand) =
        room(call.in_place() ? 0 : operand, call_.array(operand).memory, before + after) + before;
  }
  // Staged host data has its workspace on the GPU, where the library lends it.
  const bool lends = call.output.memory == TILEFLY_MEMORY_HOST && call.options.backend != TILEFLY_BACKEND_CPU;
  launch_ = {};
  if (lends || workspace_bytes == 0) return;
  launch_.workspace = room(workspace_slot, call.output.memory, workspace_bytes);
  launch_.workspace_bytes = workspace_bytes;
}

std::span<std::byte> BenchArrays::bytes(std::size_t operand) const {
  const tilefly_array array = call_.stored_array(operand);
  const Extent extent = extent_of(array);
  return {static_cast<std::byte*>(address(operand)) - bytes_of(array, extent.before),
          bytes_of(array, extent.count)};
}

void BenchArrays::fill_device(std::span<std::byte> to, const RandomReals& reals) {
  const std::size_t size = size_of(reals.type);
  if (to.size() < few_reals * size) {
    upload(reals, to);
    return;
  }
  Memory& block = random_blocks_[{reals.type, reals.positive}];
  if (block.size() == 0) {
    block = Memory(random_period * size, TILEFLY_MEMORY_DEVICE);
    upload({.type = reals.type, .positive = reals.positive, .start = 0}, {block.data(), block.size()});
  }
  for (std::size_t from = reals.start * size; !to.empty(); from = 0) {
    const std::size_t piece = std::min(to.size(), block.size() - from);
    check(tilefly_private_queue_copy(to.data(), block.data() + from, piece));
    to = to.subspan(piece);
  }
}

void BenchArrays::fill(int draw) {
  const std::size_t operands = call_.inputs.size() + (call_.in_place() ? 0 : 1);
  for (std::size_t operand = 0; operand < operands; ++operand) {
    const RandomArray array(call_, operand, draw);
    const std::span<std::byte> to = bytes(operand);
    if (array.view().rank == 0) {
      std::array<std::byte, 2 * sizeof(double)> scalar{};
      store_scalar(call_, operand, scalar.data());
      transfer(to.data(), scalar.data(), to.size(), array.view().memory);
    } else if (array.view().memory == TILEFLY_MEMORY_DEVICE) {
      fill_device(to, array.reals());
    } else {
      array.reals().fill(to.data(), array.extent().count * parts_of(type_of(array.view())));
    }
  }
  if (call_.as<TransformParameters>().scratch_input) make_hermitian(call_, address(0), call_.output.memory);
}

void BenchArrays::run(const tilefly_plan& plan) const {
  check(tilefly_run(&plan, addresses_.data(), &addresses_[call_.inputs.size()], &launch_));
}

void BenchArrays::run(const tilefly_plan& plan, const void* in, void* out) const {
  check(tilefly_run(&plan, &in, &out, &launch_));
}

void BenchArrays::compare(const Expected& expected, long double scale, ErrorSum& sum) const {
  const tilefly_array stored = call_.stored_array(call_.inputs.size());
  const std::int64_t size = element_bytes(stored);
  const auto are_far_apart = [&](const Sample& left, const Sample& right) {
    return bytes_of(stored, right.offset - left.offset) > cheap_gap_bytes;
  };
  std::vector<std::byte> fetched;
  for (std::span<const Sample> left = expected.samples; !left.empty();) {
    const std::size_t last = std::ranges::adjacent_find(left, are_far_apart) - left.begin();
    const std::span<const Sample> near = left.first(std::min(last + 1, left.size()));
    const std::int64_t start = near.front().offset;
    fetched.resize((near.back().offset - start + 1) * size);
    transfer(fetched.data(), static_cast<std::byte*>(output()) + start * size, fetched.size(),
             call_.output.memory);
    for (const Sample& sample : near) {
      const Value wanted = sample.value * scale;
      sum.add(load_result(call_, &fetched[(sample.offset - start) * size], wanted), wanted);
    }
    left = left.subspan(near.size());
  }
}

}  // namespace tilefly::harness
