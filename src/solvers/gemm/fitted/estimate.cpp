#include "solvers/gemm/fitted/estimate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/checked.hpp"
#include "solvers/gemm/fitted/boxes.hpp"
#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::fitted {
namespace {

using kernels::share_of;
using kernels::warp_threads;

/// What a thread needs for addresses and counters, beside its sums and their factors.
constexpr int spare_registers = 32;
constexpr int looping_registers = 24;

constexpr std::size_t reserved_shared_bytes = 1024;  ///< By the driver, for each block.
constexpr int most_resident_blocks = 16;             ///< What every architecture allows.

// The rest is fitted to 600 timings on an H100.

// A warp's instructions: to compute its indices, for each step along k, for a wide copy in a whole and
// aligned tile, and for one element of any other tile.
constexpr double start_instructions = 55;
constexpr double step_instructions = 104;
constexpr double piece_instructions = 17;
constexpr double element_instructions = 75;

/// A multiprocessor issues this many of them a cycle, and one warp this many.
constexpr double issue_rate = 4.7;
constexpr double warp_issue_rate = 0.25;

constexpr double arithmetic_efficiency = 0.65;

/// From a block's first load to its data.
constexpr double latency_cycles = 580;

// The overhead of each contiguous run, in bytes: in L2, in loads from device memory, and in stores to it.
constexpr double cached_run_bytes = 95;
constexpr double load_run_bytes = 7;
constexpr double store_run_bytes = 19;

/// In multiples of launch_seconds: the kernel's start, and the extra cost of split-k's second launch.
constexpr double start_launches = 0.8;
constexpr double split_k_launches = 0.4;

/// What a block asks of its multiprocessor.
struct Demand {
  double instructions = 0;
  double passes = 0;  ///< Over shared memory.
  double bytes = 0;   ///< To and from the L2 cache.

  void add(const Demand& other, double times) {
    instructions += other.instructions * times;
    passes += other.passes * times;
    bytes += other.bytes * times;
  }
};

class Estimate {
 public:
  Estimate(const Work& work, const Design& design, Banks banks)
      : work_(work),
        design_(design),
        shape_(design.shape),
        banks_(banks),
        warps_(static_cast<double>(kernels::block_threads(shape_)) / warp_threads),
        patch_(share_of(shape_, row_role) * share_of(shape_, column_role)) {}

  [[nodiscard]] double seconds(const gpu::Device& device) const {
    const gpu::DeviceProperties& properties = device.properties();
    const auto steps = static_cast<double>(
        divide_up(divide_up(work_.lengths[depth_role], shape_.tile[depth_role]), design_.partials));
    const Demand step = step_demand();
    Demand block = finish_demand();
    block.add(step, steps);

    const ByRole<std::int64_t> grid = blocks_of(work_, design_);
    const std::int64_t blocks = grid[0] * grid[1] * grid[2] * grid[3] * batch_count(work_.looped);
    const auto each = static_cast<double>(divide_up(blocks, properties.multiprocessors));
    const double arithmetic = each * steps * 2 * warp_threads * multiplications() *
                              properties.multiprocessors /
                              (arithmetic_efficiency * plain_peak(device, work_.looped.input_type));
    const double each_cycle = each / properties.clock_hertz;

    const double own_cycles = block.instructions / warps_ / warp_issue_rate;
    const double waiting_cycles = latency_cycles * std::max(1.0, steps / std::max(1, shape_.stages - 1));
    const double lifetime =
        shape_.stages == 1 ? own_cycles + waiting_cycles : std::max(own_cycles, waiting_cycles);
    const double waiting = std::ceil(each / design_.resident) * lifetime / properties.clock_hertz;

    const double cached_bytes = static_cast<double>(blocks) * block.bytes / profile_of(device).l2_gain;
    const double partial_bytes = bytes_of(work_.outputs() * design_.partials, work_.looped.input_type);
    return start_launches * launch_seconds +
           smooth_maximum({memory_seconds(device, device_bytes()), memory_seconds(device, cached_bytes),
                           each_cycle * block.instructions / issue_rate, each_cycle * block.passes,
                           arithmetic, waiting}) +
           (design_.partials > 1 ? split_k_launches * launch_seconds + update_seconds(device, partial_bytes)
                                 : 0);
  }

 private:
  [[nodiscard]] double multiplications() const {
    return warps_ * patch_ * share_of(shape_, depth_role) * (is_complex(work_.looped.input_type) ? 4 : 1);
  }

  [[nodiscard]] double run_cost(const Box& box, double overhead_bytes) const {
    return 1 + overhead_bytes / (contiguous_count(box) * work_.value_bytes());
  }

  /// The traffic to device memory, if each array crosses once.
  [[nodiscard]] double device_bytes() const {
    const auto bytes = [&](const Array& array, const Box& box) {
      auto count = static_cast<double>(batch_count(work_.looped));
      for (const int role : array.roles)
        count *= array.strides[role] == 0 ? 1 : static_cast<double>(work_.lengths[role]);
      return count * work_.value_bytes() *
             run_cost(box, &array == &work_.c ? store_run_bytes : load_run_bytes);
    };
    return bytes(work_.a, shape_.a) + bytes(work_.b, shape_.b) + bytes(work_.c, shape_.c);
  }

  /// The share of a box's tiles that are whole, and start at an aligned address.
  [[nodiscard]] double quick_share(const Array& array, const Box& box) const {
    double share = box.is_table ? 0 : 1;
    for (const int role : array.roles) {
      const std::int64_t tiles = divide_up(work_.lengths[role], shape_.tile[role]);
      if (array.strides[role] == 0) continue;
      const std::int64_t whole_tiles = work_.lengths[role] / shape_.tile[role];
      share *= static_cast<double>(whole_tiles) / static_cast<double>(tiles);
      if (tiles > 1 && array.strides[role] * shape_.tile[role] % box.width != 0) share /= 2;
    }
    return share;
  }

  [[nodiscard]] Demand moving(const Array& array, const Box& box) const {
    const double accesses = static_cast<double>(kernels::count_of(box)) / warp_threads;
    const double quick = quick_share(array, box);
    const double bytes = kernels::count_of(box) * work_.value_bytes();
    const int parts = parts_of(work_.looped.input_type);
    return {.instructions = accesses * (quick * piece_instructions / box.width +
                                        (1 - quick) * element_instructions * parts),
            .passes = bytes / 128 * (box.width == work_.widest_access() ? 1 : 2),
            .bytes = bytes * run_cost(box, cached_run_bytes)};
  }

  /// For each thread to read or write `count` of a box's elements.
  [[nodiscard]] Demand accessing(const Box& box, int count) const {
    const int width = access_width_of(shape_, box);
    const double accesses = warps_ * count / width;
    const double passes =
        banks_ == Banks::counted ? passes_of(work_, shape_, box) : width * work_.value_bytes() / 4.0;
    return {.instructions = accesses, .passes = accesses * passes};
  }

  [[nodiscard]] Demand step_demand() const {
    Demand demand{.instructions = multiplications() + warps_ * step_instructions};
    demand.add(moving(work_.a, shape_.a), 1);
    demand.add(moving(work_.b, shape_.b), 1);
    demand.add(accessing(shape_.a, share_of(shape_, row_role)), share_of(shape_, depth_role));
    demand.add(accessing(shape_.b, share_of(shape_, column_role)), share_of(shape_, depth_role));
    return demand;
  }

  [[nodiscard]] Demand finish_demand() const {
    const int rounds = std::countr_zero<unsigned>(std::min(shape_.threads[depth_role], warp_threads));
    const double shuffles = warps_ * patch_ * rounds * work_.value_bytes() / 4;
    Demand demand{.instructions = warps_ * start_instructions + 2 * shuffles, .passes = shuffles};
    demand.add(accessing(shape_.c, patch_), 1);
    demand.add(moving(design_.partials > 1 ? work_.partial_sums : work_.c, shape_.c), 1);
    return demand;
  }

  const Work& work_;
  const Design& design_;
  const FittedShape& shape_;
  Banks banks_;
  double warps_;
  int patch_;
};

}  // namespace

int resident_blocks(const Work& work, const FittedShape& shape, const gpu::Device& device) {
  const gpu::DeviceProperties& properties = device.properties();
  const std::size_t shared_bytes = shared_bytes_of(work, shape);
  if (shared_bytes > properties.shared_bytes_per_block) return 0;
  const int rows = share_of(shape, row_role);
  const int columns = share_of(shape, column_role);
  const int values =
      rows * columns + std::min(rows, columns) * shape.run[depth_role] + std::max(rows, columns);
  const int registers = round_up(
      values * work.value_bytes() / 4 + spare_registers + (shape.stages > 1 ? looping_registers : 0), 8);
  // Each quarter of a multiprocessor has its own registers.
  const int warps = properties.registers_per_multiprocessor / 4 / (registers * warp_threads) * 4;
  return std::min(
      {most_resident_blocks,
       std::min(properties.threads_per_multiprocessor, warps * warp_threads) / kernels::block_threads(shape),
       static_cast<int>(properties.shared_bytes_per_multiprocessor /
                        (shared_bytes + reserved_shared_bytes))});
}

double estimate(const Work& work, const Design& design, const gpu::Device& device, Banks banks) {
  return Estimate(work, design, banks).seconds(device);
}

}  // namespace tilefly::fitted
