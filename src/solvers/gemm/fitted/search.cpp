#include "solvers/gemm/fitted/search.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/checked.hpp"
#include "solvers/gemm/fitted/boxes.hpp"
#include "solvers/gemm/fitted/estimate.hpp"

namespace tilefly::fitted {
namespace {

/// Smaller blocks spend too much on starting, and larger ones overlap less well.
constexpr std::array block_sizes{64, 128, 256};

/// A side or depth up to this is never cut, so that a tiny matrix stays in one piece of memory.
constexpr int longest_uncut = 40;
constexpr int longest_whole = 256;
constexpr int least_cut = 8;
constexpr int longest_cut = 4096;

/// The limits on a thread's patch, the part of c that it sums in registers: its size and its longest side.
constexpr int most_patch_bytes = 256;
constexpr int longest_patch = 9;

// The sizes of a stage that are worth a barrier, and leave room for several blocks.
constexpr int least_stage_bytes = 4 << 10;
constexpr int most_stage_bytes = 64 << 10;

/// Counting bank conflicts is too slow for more designs than this.
constexpr std::size_t most_refined = 24;

/// A tile's rows or columns, and how many threads share them.
struct Side {
  int extent;
  int threads;

  [[nodiscard]] int share() const { return divide_up(extent, threads); }
};

std::vector<Side> sides_for(std::int64_t length) {
  std::vector<Side> sides;
  for (int share = 1; length <= longest_whole && share <= longest_patch; ++share) {
    const Side side{.extent = static_cast<int>(length),
                    .threads = static_cast<int>(divide_up(length, share))};
    if (side.share() == share) sides.push_back(side);
  }
  for (int extent = least_cut; length > longest_uncut && extent < length && extent <= longest_cut;
       extent *= 2) {
    for (int share = 1; share <= longest_patch; share *= 2) sides.push_back({extent, extent / share});
  }
  return sides;
}

class Search {
 public:
  Search(const Work& work, const Target& target) : work_(work), target_(target) {}

  std::vector<Design> best() && {
    const std::vector<Side> columns = sides_for(work_.lengths[column_role]);
    for (const Side& rows : sides_for(work_.lengths[row_role])) {
      for (const Side& side : columns) try_sides(rows, side);
    }
    found_.insert(found_.end(), named_.begin(), named_.end());
    for (Design& design : found_) {
      pad(work_, design.shape);
      settle(design, Banks::counted);
    }
    std::erase_if(found_, [](const Design& design) { return design.resident == 0; });
    return std::move(found_);
  }

 private:
  /// Threads that the rows and columns leave over go to slices of k (sliced-k), and then to batch members.
  void try_sides(const Side& rows, const Side& columns) {
    if (rows.share() * columns.share() * work_.value_bytes() > most_patch_bytes) return;
    const int each = rows.threads * columns.threads;
    for (int slices = 1; each * slices <= block_sizes.back() && slices <= work_.lengths[depth_role];
         slices *= 2) {
      int last_members = 0;
      for (const int threads : block_sizes) {
        const int members = members_for(threads / (each * slices));
        if (members == last_members) continue;
        last_members = members;
        try_depths({.tile = {rows.extent, columns.extent, 0, members},
                    .threads = {rows.threads, columns.threads, slices, members},
                    .run = {},
                    .stages = 0,
                    .looped_axes = static_cast<int>(work_.looped.batch.size()),
                    .a = {},
                    .b = {},
                    .c = {}});
      }
    }
  }

  /// A multiple of the widest access keeps every tile of a dense batch aligned.
  [[nodiscard]] int members_for(int most) const {
    const int widest = work_.widest_access();
    if (most > work_.batch.length) return static_cast<int>(std::bit_floor<std::uint64_t>(work_.batch.length));
    return most >= widest ? most / widest * widest : static_cast<int>(std::bit_floor<unsigned>(most));
  }

  void try_depths(FittedShape shape) {
    const std::int64_t length = work_.lengths[depth_role];
    const int slices = shape.threads[depth_role];
    const auto stage_bytes = [&](std::int64_t depth) {
      const auto lines = [&](const Array& array, int role) {
        return shape.tile[role] * (array.strides[member_role] == 0 ? 1 : shape.tile[member_role]);
      };
      return depth * (lines(work_.a, row_role) + lines(work_.b, column_role)) * work_.value_bytes();
    };
    const auto try_depth = [&](std::int64_t depth, int stages) {
      shape.tile[depth_role] = static_cast<int>(depth);
      shape.stages = stages;
      try_shape(shape);
    };
    if (length <= longest_cut && stage_bytes(round_up(length, slices)) <= most_stage_bytes) {
      try_depth(round_up(length, slices), 1);
      if (length <= longest_uncut) return;
    }
    for (int depth = std::max(slices, least_cut);
         depth < length && stage_bytes(depth) <= most_stage_bytes / 2; depth *= 2) {
      if (stage_bytes(depth) < least_stage_bytes) continue;
      try_depth(depth, 2);
      try_depth(depth, 3);
    }
  }

  void try_shape(const FittedShape& shape) {
    Design design{.shape = shape};
    lay_out(work_, work_.c, design.shape);
    keep(design);
    if (design.resident == 0 || most_partials(design) < 2) return;
    design.partials = 2;
    lay_out(work_, work_.partial_sums, design.shape);
    keep(design);
  }

  void keep(Design& design) {
    settle(design, Banks::assumed_free);
    if (design.resident == 0) return;
    // The number of partial sums, which ends a variant, is settled only once shared memory is padded.
    if (!target_.wanted_variant.empty()) {
      const std::string variant = variant_of(design);
      if (target_.wanted_variant.starts_with(variant.substr(0, variant.rfind(' ')))) {
        named_.push_back(design);
        return;
      }
    }
    found_.insert(std::ranges::upper_bound(found_, design.seconds, {}, &Design::seconds), design);
    if (found_.size() > most_refined) found_.pop_back();
  }

  [[nodiscard]] std::int64_t output_tiles(const Design& design) const {
    const ByRole<std::int64_t> blocks = blocks_of(work_, design);
    return blocks[row_role] * blocks[column_role] * blocks[member_role] * batch_count(work_.looped);
  }

  /// The split-k factor that fills the GPU with one wave of blocks, as far as the workspace allows.
  [[nodiscard]] int most_partials(const Design& design) const {
    const auto each_bytes = static_cast<std::size_t>(work_.outputs() * work_.value_bytes());
    const std::int64_t filling =
        design.resident * target_.device->properties().multiprocessors / output_tiles(design);
    const std::int64_t steps = divide_up(work_.lengths[depth_role], design.shape.tile[depth_role]);
    const std::size_t wanted = std::min(filling, steps);
    return static_cast<int>(std::min(wanted, target_.max_workspace_bytes / each_bytes));
  }

  /// Sets all that follows from the design's shape. It is left with no resident blocks if it cannot run.
  void settle(Design& design, Banks banks) const {
    design.resident = resident_blocks(work_, design.shape, *target_.device);
    if (output_tiles(design) > std::numeric_limits<int>::max()) design.resident = 0;
    if (design.partials > 1) {
      design.partials = most_partials(design);
      if (design.partials < 2) design.resident = 0;
    }
    if (design.resident > 0) design.seconds = estimate(work_, design, *target_.device, banks);
  }

  const Work& work_;
  const Target& target_;
  std::vector<Design> named_;  ///< Those that may be the wanted variant.
  std::vector<Design> found_;  ///< The best so far, in order.
};

}  // namespace

std::vector<Design> best_designs(const Work& work, const Target& target) {
  return Search(work, target).best();
}

}  // namespace tilefly::fitted
