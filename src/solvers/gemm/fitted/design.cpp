#include "solvers/gemm/fitted/design.hpp"

#include "base/checked.hpp"
#include "base/format.hpp"
#include "gpu/source.hpp"

namespace tilefly::fitted {
namespace {

std::string text_of(const ByRole<int>& numbers) {
  return format("{{{}, {}, {}, {}}}", numbers[0], numbers[1], numbers[2], numbers[3]);
}

std::string text_of(const kernels::BoxAxis& axis) {
  return format("{{{}, {}, {}, {}}}", axis.role, axis.extent, axis.pitch, axis.follows);
}

std::string text_of(const Box& box) {
  return format("{{{}, {}, {}, .width = {}, .room = {}, .conjugate = {}, .is_table = {}}}",
                ".inner = " + text_of(box.inner), ".middle = " + text_of(box.middle),
                ".outer = " + text_of(box.outer), box.width, box.room, box.conjugate, box.is_table);
}

}  // namespace

Work::Work(ArrangedProduct problem)
    : looped(std::move(problem)),
      batch(take_batch_axis(looped, [](const BatchAxis&) { return true; })),
      lengths{looped.m, looped.n, looped.k, batch.length},
      a{.roles = {row_role, depth_role, member_role},
        .strides = {looped.a.row_stride, 0, looped.a.column_stride, batch.a_stride},
        .conjugate = looped.a.conjugate,
        .is_table = looped.a.is_table},
      b{.roles = {depth_role, column_role, member_role},
        .strides = {0, looped.b.column_stride, looped.b.row_stride, batch.b_stride},
        .conjugate = looped.b.conjugate,
        .is_table = looped.b.is_table},
      c{.roles = {row_role, column_role, member_role},
        .strides = {looped.c.row_stride, looped.c.column_stride, 0, batch.c_stride},
        .conjugate = false,
        .is_table = looped.c.is_table},
      partial_sums{.roles = c.roles,
                   .strides = {1, looped.m, 0, looped.m * looped.n},
                   .conjugate = false,
                   .is_table = false} {}

std::int64_t Work::outputs() const { return looped.m * looped.n * batch.length * batch_count(looped); }

ByRole<std::int64_t> blocks_of(const Work& work, const Design& design) {
  ByRole<std::int64_t> blocks{};
  for (const int role : work.c.roles) blocks[role] = divide_up(work.lengths[role], design.shape.tile[role]);
  blocks[depth_role] = design.partials;
  return blocks;
}

std::size_t shared_bytes_of(const Work& work, const FittedShape& shape) {
  return static_cast<std::size_t>(kernels::shared_room(shape)) * size_of(work.looped.input_type);
}

std::string variant_of(const Design& design) {
  const auto sizes = [](const ByRole<int>& numbers) {
    return format("{} of {}x{}x{}", numbers[member_role], numbers[row_role], numbers[column_role],
                  numbers[depth_role]);
  };
  return format("tile {}, threads {}, stages {}, partial sums {}", sizes(design.shape.tile),
                sizes(design.shape.threads), design.shape.stages, design.partials);
}

ProductCode code_of(const Work& work, const Design& design) {
  const FittedShape& shape = design.shape;
  return {.header = "kernels/gemm/fitted_product.cuh",
          .constants = format("constexpr FittedShape shape{{.tile = {}, .threads = {}, .run = {}, .stages = "
                              "{}, .looped_axes = {},\n"
                              "  .a = {},\n  .b = {},\n  .c = {}}};\n",
                              text_of(shape.tile), text_of(shape.threads), text_of(shape.run), shape.stages,
                              shape.looped_axes, text_of(shape.a), text_of(shape.b), text_of(shape.c)),
          .function = format("multiply_fitted<{}, shape>", gpu::device_type(work.looped.input_type)),
          .arguments = "FittedArguments",
          .least_blocks = design.resident};
}

}  // namespace tilefly::fitted
