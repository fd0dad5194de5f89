// The fitted product's kernel; fitted_shape.cuh has the idea.
#pragma once

#include "kernels/gemm/fitted_box.cuh"
#include "kernels/gemm/warp_sum.cuh"

namespace tilefly::kernels {

/// The sums that one thread holds: some rows by some columns of one member, over its slice of the depth.
template <class Value, FittedShape Shape>
class Patch {
 public:
  TILEFLY_DEVICE_INLINE Patch() : first_(first_of_thread(shape(), thread_index())) {}

  TILEFLY_DEVICE_INLINE void add_tile(const Value* a, const Value* b) {
    constexpr int depth_step = step_to(shape(), depth_role, depths);
    constexpr int steps = Shape.tile.values[depth_role] / depth_step;
    TILEFLY_UNROLL_BY_FOUR
    for (int step = 0; step < steps; ++step) {
      Value left[rows][depths];
      Value right[columns][depths];
      read<Shape.a, row_role>(a, step * depth_step, left);
      read<Shape.b, column_role>(b, step * depth_step, right);
      TILEFLY_UNROLL
      for (int depth = 0; depth < depths; ++depth) {
        TILEFLY_UNROLL
        for (int index = 0; index < rows * columns; ++index) {
          add_product(sums_[index], left[index % rows][depth], right[index / rows][depth]);
        }
      }
    }
  }

  /// Adds up the warp's slices, and leaves them in its copy of c's tile.
  TILEFLY_DEVICE_INLINE void store_sums(Value* shared) {
    constexpr FittedShape form = Shape;
    constexpr int slices = form.threads[depth_role];
    constexpr int lanes = slices < warp_threads ? slices : warp_threads;
    TILEFLY_UNROLL
    for (Value& sum : sums_) sum = sum_over_lanes(sum, lanes);
    if (thread_index() % lanes != 0 || thread_index() >= working_threads(form)) return;

    constexpr int width = access_width(form, form.c, row_role);
    shared += thread_index() % slices / warp_threads * form.c.room;
    TILEFLY_UNROLL
    for (int index = 0; index < rows * columns; index += width) {
      ByRole<int> place = first_;
      place[row_role] += step_to(form, row_role, index % rows);
      place[column_role] += step_to(form, column_role, index / rows);
      if (!is_in_tile<row_role>(place) || !is_in_tile<column_role>(place)) continue;
      Vector<Value, width> run;
      TILEFLY_UNROLL
      for (int part = 0; part < width; ++part) run.values[part] = sums_[index + part];
      *reinterpret_cast<Vector<Value, width>*>(shared + offset_in(form.c, place)) = run;
    }
  }

 private:
  TILEFLY_DEVICE_INLINE static constexpr FittedShape shape() {
    constexpr FittedShape form = Shape;
    return form;
  }

  static constexpr int rows = share_of(Shape, row_role);
  static constexpr int columns = share_of(Shape, column_role);
  static constexpr int depths = Shape.run.values[depth_role];

  template <int Along>
  TILEFLY_DEVICE_INLINE static bool is_in_tile(const ByRole<int>& place) {
    return shape().tile[Along] % shape().threads[Along] == 0 || place[Along] < shape().tile[Along];
  }

  /// The thread's lines of a or b, for one run of depths.
  template <Box Tile, int Along, int Lines>
  TILEFLY_DEVICE_INLINE void read(const Value* shared, int depth, Value (&values)[Lines][depths]) const {
    constexpr Box box = Tile;
    constexpr int wide = access_width(shape(), box, Along);
    constexpr int deep = access_width(shape(), box, depth_role);
    const Value* const first = shared + offset_in(box, first_) + depth * pitch_of(box, depth_role);
    TILEFLY_UNROLL
    for (int line = 0; line < Lines; line += wide) {
      TILEFLY_UNROLL
      for (int index = 0; index < depths; index += deep) {
        const auto run = *reinterpret_cast<const Vector<Value, wide * deep>*>(
            first + step_to(shape(), Along, line) * pitch_of(box, Along) + index * pitch_of(box, depth_role));
        TILEFLY_UNROLL
        for (int part = 0; part < wide * deep; ++part) {
          values[line + part % wide][index + part / wide] = conjugate_if(box.conjugate, run.values[part]);
        }
      }
    }
  }

  ByRole<int> first_;
  Value sums_[rows * columns]{};
};

template <class Value, FittedShape Shape>
class FittedBlock {
 public:
  TILEFLY_DEVICE_INLINE explicit FittedBlock(const FittedArguments& arguments) : arguments_(arguments) {
    // Blocks that share a tile of a or b run at about the same time, and share it in the L2 cache.
    unsigned left = block_index();
    const auto take = [&](int role) {
      const unsigned count = arguments.blocks[role];
      if (count == 1) return 0U;
      const unsigned index = left < count ? left : left % count;
      left = left < count ? 0 : left / count;
      return index;
    };
    ByRole<unsigned> index{};
    const bool rows_first = arguments.blocks[row_role] < arguments.blocks[column_role];
    if (rows_first) index[row_role] = take(row_role);
    index[column_role] = take(column_role);
    if (!rows_first) index[row_role] = take(row_role);
    partial_ = index[depth_role] = take(depth_role);
    index[member_role] = take(member_role);
    product_ = product_in_batch<Value, Value, Shape.looped_axes>(arguments.looped, left);

    move_to(row_role, index[row_role], product_.a.lines);
    move_to(column_role, index[column_role], product_.b.lines);
    move_to(depth_role, index[depth_role], product_.depth);
    move_to(member_role, index[member_role], arguments.batch.length);
  }

  template <class Epilogue>
  TILEFLY_DEVICE_INLINE void run(const Epilogue& epilogue) {
    const Factors<Value> factors = factors_of<Value>(product_);
    Patch<Value, Shape> patch;
    if (!is_zero(factors.alpha)) multiply(patch);
    sync_block();
    patch.store_sums(stage(0));
    sync_block();
    const ByRole<Int64> strides{product_.c_row_stride, product_.c_column_stride, 0,
                                arguments_.batch.c_stride};
    constexpr int copies = copies_of_c(Shape);
    BoxMover<Value, Shape.c, threads>(static_cast<Value*>(product_.c) + partial_ * arguments_.partial_stride,
                                      strides, place_)
        .template store<copies>(stage(0), factors, epilogue);
  }

 private:
  static constexpr int threads = block_threads(Shape);
  static constexpr int stages = Shape.stages;
  static constexpr int a_room = Shape.a.room;
  static constexpr int stage_room = a_room + Shape.b.room;

  TILEFLY_DEVICE_INLINE static Value* stage(int number) {
    return reinterpret_cast<Value*>(shared_memory()) + number * stage_room;
  }

  TILEFLY_DEVICE_INLINE void move_to(int role, Int64 index, Int64 length) {
    constexpr ByRole<int> tile = Shape.tile;
    place_.first[role] = index * tile[role];
    const Int64 left = length - place_.first[role];
    place_.inside[role] = left < tile[role] ? static_cast<int>(left) : tile[role];
  }

  TILEFLY_DEVICE_INLINE void start_loading(Value* shared) const {
    const Operand& a = product_.a;
    const Operand& b = product_.b;
    const Batch& batch = arguments_.batch;
    BoxMover<Value, Shape.a, threads>(a.data, {a.line_stride, 0, a.depth_stride, batch.a_stride}, place_)
        .start_loading(shared);
    BoxMover<Value, Shape.b, threads>(b.data, {0, b.line_stride, b.depth_stride, batch.b_stride}, place_)
        .start_loading(shared + a_room);
  }

  TILEFLY_DEVICE_INLINE void multiply(Patch<Value, Shape>& patch) {
    if constexpr (stages == 1) {
      start_loading(stage(0));
      commit_copies();
      wait_for_copies<0>();
      sync_block();
      patch.add_tile(stage(0), stage(0) + a_room);
    } else {
      // Each turn starts to load one tile, and adds the one that was started `stages - 1` turns before.
      constexpr int tile_depth = Shape.tile.values[depth_role];
      const Int64 tiles = tiles_over(product_.depth, tile_depth);
      const Int64 stride = arguments_.blocks[depth_role];
      int filled = 0;
      TILEFLY_KEEP_LOOP
      for (Int64 next = partial_; next < tiles + (stages - 1) * stride; next += stride) {
        wait_for_copies<stages - 2>();
        sync_block();
        if (next < tiles) {
          move_to(depth_role, next, product_.depth);
          start_loading(stage(filled));
        }
        commit_copies();
        filled = filled + 1 < stages ? filled + 1 : 0;
        if (next >= (stages - 1) * stride) patch.add_tile(stage(filled), stage(filled) + a_room);
      }
    }
  }

  const FittedArguments& arguments_;
  Product product_{};
  TilePlace place_{};
  unsigned partial_ = 0;
};

template <class Value, FittedShape Shape, class Epilogue>
TILEFLY_DEVICE_INLINE void multiply_fitted(const FittedArguments& arguments, const Epilogue& epilogue) {
  FittedBlock<Value, Shape> block(arguments);
  overlap_launches();
  block.run(epilogue);
}

}  // namespace tilefly::kernels
