#include "solvers/gemm/fitted/boxes.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <numeric>

#include "base/checked.hpp"

namespace tilefly::fitted {
namespace {

using kernels::BoxAxis;
using kernels::warp_threads;

/// One pass over shared memory moves this much, if it is all in different banks.
constexpr int pass_bytes = 128;

/// Padding that doubles a box's size must save this many passes in each access.
constexpr double room_cost = 2;

bool is_output(const Box& box) {
  return box.inner.role != depth_role && box.middle.role != depth_role && box.outer.role != depth_role;
}

/// By rising stride. Axes that do not move through the array's memory come last.
std::array<BoxAxis, 3> axes_of(const Array& array, ByRole<int> extents) {
  if (array.strides[member_role] == 0) extents[member_role] = 1;
  const auto rank = [&](const BoxAxis& axis) {
    constexpr std::int64_t last = std::numeric_limits<std::int64_t>::max();
    if (axis.extent == 1) return last;
    const bool jumps = array.strides[axis.role] == 0 || (array.is_table && axis.role == member_role);
    return jumps ? last - 1 : std::abs(array.strides[axis.role]);
  };
  std::array<BoxAxis, 3> axes{};
  std::ranges::transform(array.roles, axes.begin(), [&](int role) {
    return BoxAxis{.role = role, .extent = extents[role], .pitch = 0, .follows = false};
  });
  std::ranges::sort(axes, {}, [&](const BoxAxis& axis) { return std::pair(rank(axis), axis.role); });
  return axes;
}

Box box_of(const Work& work, const Array& array, const ByRole<int>& tile) {
  std::array<BoxAxis, 3> axes = axes_of(array, tile);
  int pitch = 1;
  std::int64_t next_stride = 1;
  std::int64_t width = array.is_table ? 1 : work.widest_access();
  for (BoxAxis& axis : axes) {
    const std::int64_t stride = array.is_table && axis.role == member_role ? 0 : array.strides[axis.role];
    axis.pitch = pitch;
    axis.follows = axis.extent == 1 || stride == next_stride;
    // An access must neither span a gap, nor lose its alignment in one.
    if (!axis.follows) width = std::gcd(width, std::gcd(stride, pitch));
    next_stride = (axis.follows ? next_stride : stride) * axis.extent;
    pitch *= axis.extent;
  }
  return {.inner = axes[0],
          .middle = axes[1],
          .outer = axes[2],
          .width = static_cast<int>(std::gcd(width, pitch)),
          .room = 0,
          .conjugate = array.conjugate,
          .is_table = array.is_table};
}

void set_room(const Work& work, const FittedShape& shape, Box& box) {
  ByRole<int> last{};
  for (const BoxAxis& axis : {box.inner, box.middle, box.outer}) {
    const bool overhangs = !is_output(box) && axis.role != member_role;
    last[axis.role] = (overhangs ? round_up(axis.extent, shape.threads[axis.role]) : axis.extent) - 1;
  }
  box.room = round_up(kernels::offset_in(box, last) + 1, work.widest_access());
}

/// The longest run that divides the threads' shares, if a box has that axis innermost.
int run_along(const Work& work, const FittedShape& shape, int role) {
  if (shape.a.inner.role != role && shape.b.inner.role != role) return 1;
  return std::gcd(work.widest_access(), std::gcd(shape.tile[role], kernels::share_of(shape, role)));
}

void pad_box(const Work& work, const FittedShape& shape, Box& box) {
  // Padding must keep both kinds of access aligned, and cannot fall within one.
  const int unit = std::max(box.width, access_width_of(shape, box));
  const auto most_padding = [&](int inside, const BoxAxis& axis) {
    return inside % unit == 0 && axis.extent > 1 ? pass_bytes / work.value_bytes() - 1 : 0;
  };
  const Box dense = box;
  double best = std::numeric_limits<double>::infinity();
  for (int line = 0; line <= most_padding(dense.middle.pitch, dense.middle); line += unit) {
    for (int plane = 0; plane <= most_padding(dense.outer.pitch, dense.outer); plane += unit) {
      Box padded = dense;
      padded.middle.pitch += line;
      padded.outer.pitch = padded.middle.pitch * padded.middle.extent + plane;
      set_room(work, shape, padded);
      const double room = room_cost * padded.room / dense.room;
      if (room + 1 >= best) break;
      const double cost = passes_of(work, shape, padded) + room;
      if (cost >= best) continue;
      best = cost;
      box = padded;
    }
  }
}

}  // namespace

void lay_out(const Work& work, const Array& output, FittedShape& shape) {
  shape.a = box_of(work, work.a, shape.tile);
  shape.b = box_of(work, work.b, shape.tile);
  shape.c = box_of(work, output, shape.tile);
  shape.run = {run_along(work, shape, row_role), run_along(work, shape, column_role),
               run_along(work, shape, depth_role), 1};
  for (Box* box : {&shape.a, &shape.b, &shape.c}) set_room(work, shape, *box);
}

void pad(const Work& work, FittedShape& shape) {
  for (Box* box : {&shape.a, &shape.b, &shape.c}) pad_box(work, shape, *box);
}

int access_width_of(const FittedShape& shape, const Box& box) {
  return kernels::access_width(shape, box, is_output(box) ? row_role : box.inner.role);
}

double passes_of(const Work& work, const FittedShape& shape, const Box& box) {
  // Shared memory serves a warp in groups of as many threads as would fill a pass.
  const int width = access_width_of(shape, box);
  const int slots = pass_bytes / (width * work.value_bytes());
  constexpr int sampled_warps = 2;
  const int threads = std::min(kernels::block_threads(shape), sampled_warps * warp_threads);
  int passes = 0;
  for (int first = 0; first < threads; first += slots) {
    std::array<int, warp_threads> units{};
    std::array<int, warp_threads> in_slot{};
    for (int lane = 0; lane < slots; ++lane) {
      units[lane] = kernels::offset_in(box, kernels::first_of_thread(shape, first + lane)) / width;
      if (std::count(units.begin(), units.begin() + lane, units[lane]) == 0) ++in_slot[units[lane] % slots];
    }
    passes += std::ranges::max(in_slot);
  }
  return static_cast<double>(passes * warp_threads) / threads;
}

int contiguous_count(const Box& box) {
  int count = 1;
  for (const BoxAxis& axis : {box.inner, box.middle, box.outer}) {
    if (!axis.follows) break;
    count *= axis.extent;
  }
  return count;
}

}  // namespace tilefly::fitted
