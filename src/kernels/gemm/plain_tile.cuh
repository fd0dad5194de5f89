// A tile of a product in plain arithmetic, for any type and strides.
#pragma once

#include "kernels/common/primitives.cuh"
#include "kernels/gemm/plain_shape.cuh"
#include "kernels/gemm/update.cuh"

namespace tilefly::kernels {

/// One thread's share in moving `Lines` lines of an operand to shared memory, plain_depth values at a time.
template <class Input, int Lines>
class PlainPanel {
 public:
  using Value = Widened<Input>;
  static constexpr int group = plain_access_bytes / sizeof(Value);
  static constexpr int pitch = Lines + group;

  TILEFLY_DEVICE_INLINE PlainPanel(const Operand& operand, Int64 first_line, int thread, Value* shared)
      : shared_(shared), conjugate_(operand.conjugate) {
    // Neighbouring threads read neighbouring elements.
    const bool along_depth = runs_along_depth(operand);
    line_ = along_depth ? thread / plain_depth : thread % Lines;
    depth_ = along_depth ? thread % plain_depth : thread / Lines;
    line_step_ = along_depth ? plain_threads / plain_depth : 0;
    depth_step_ = along_depth ? 0 : plain_threads / Lines;
    const Int64 lines_left = operand.lines - first_line;
    lines_ = lines_left < Lines ? static_cast<int>(lines_left) : Lines;
    data_ = static_cast<const Input*>(operand.data);
    offset_ = (first_line + line_) * operand.line_stride + depth_ * operand.depth_stride;
    step_ = line_step_ * operand.line_stride + depth_step_ * operand.depth_stride;
    advance_ = plain_depth * operand.depth_stride;
  }

  /// Loads the next part into registers, with zeros beyond the operand's edges.
  TILEFLY_DEVICE_INLINE void fetch(Int64 depth_left) {
    const int depths = depth_left < plain_depth ? static_cast<int>(depth_left) : plain_depth;
    TILEFLY_UNROLL
    for (int index = 0; index < share; ++index) {
      const bool inside = line_ + index * line_step_ < lines_ && depth_ + index * depth_step_ < depths;
      fetched_[index] = inside ? data_[offset_ + index * step_] : Input{};
    }
    offset_ += advance_;
  }

  TILEFLY_DEVICE_INLINE void store_shared() const {
    TILEFLY_UNROLL
    for (int index = 0; index < share; ++index) {
      shared_[depth_ * pitch + line_ + index * (depth_step_ * pitch + line_step_)] =
          conjugate_if(conjugate_, widen(fetched_[index]));
    }
  }

  /// The line that is number `index` in the patch of the thread at `place`, one of `Threads` along this side.
  /// Patches interleave in groups, so that a warp's reads are wide and free of bank conflicts.
  template <int Threads>
  TILEFLY_DEVICE_INLINE static int line_of(int place, int index) {
    return (index / group * Threads + place) * group + index % group;
  }

  template <int Patch>
  TILEFLY_DEVICE_INLINE void read(int depth, int place, Value (&values)[Patch]) const {
    struct alignas(plain_access_bytes) Group {
      Value values[group];
    };
    TILEFLY_UNROLL
    for (int first = 0; first < Patch; first += group) {
      const Group whole =
          *reinterpret_cast<const Group*>(shared_ + depth * pitch + line_of<Lines / Patch>(place, first));
      TILEFLY_UNROLL
      for (int index = 0; index < group; ++index) values[first + index] = whole.values[index];
    }
  }

 private:
  static constexpr int share = Lines * plain_depth / plain_threads;

  Value* shared_;
  bool conjugate_;
  int line_ = 0;
  int depth_ = 0;
  int line_step_ = 0;
  int depth_step_ = 0;
  int lines_ = 0;
  const Input* data_ = nullptr;
  Int64 offset_ = 0;
  Int64 step_ = 0;
  Int64 advance_ = 0;
  Input fetched_[share]{};
};

/// The block computes and stores the tile that starts at `corner`.
template <class Input, class Epilogue>
TILEFLY_DEVICE_INLINE void multiply_plain_tile(const Product& product, Corner corner,
                                               const Epilogue& epilogue) {
  const int thread = thread_index();
  char* const shared = shared_memory();
  using Output = typename Epilogue::Output;
  using Value = Widened<Input>;
  constexpr PlainShape shape = plain_shape(sizeof(Input));
  constexpr int patch = shape.patch;
  using PanelA = PlainPanel<Input, shape.rows>;
  using PanelB = PlainPanel<Input, shape.columns>;
  PanelA a(product.a, corner.row, thread, reinterpret_cast<Value*>(shared));
  PanelB b(product.b, corner.column, thread, reinterpret_cast<Value*>(shared) + plain_depth * PanelA::pitch);
  const int thread_row = thread % plain_thread_rows;
  const int thread_column = thread / plain_thread_rows;

  const Factors<Value> factors = factors_of<Value>(product);
  // The vote only shows the compiler that the loop is uniform.
  Int64 depth_left = lanes_where(is_zero(factors.alpha)) != 0 ? 0 : product.depth;
  Value sums[patch * patch]{};
  a.fetch(depth_left);
  b.fetch(depth_left);
  while (depth_left > 0) {
    a.store_shared();
    b.store_shared();
    sync_block();
    depth_left -= plain_depth;
    a.fetch(depth_left);
    b.fetch(depth_left);
    TILEFLY_UNROLL
    for (int depth = 0; depth < plain_depth; ++depth) {
      Value left[patch];
      Value right[patch];
      a.read(depth, thread_row, left);
      b.read(depth, thread_column, right);
      TILEFLY_UNROLL
      for (int index = 0; index < patch * patch; ++index) {
        add_product(sums[index], left[index % patch], right[index / patch]);
      }
    }
    sync_block();
  }

  const auto row = [&](int index) {
    return corner.row + PanelA::template line_of<plain_thread_rows>(thread_row, index % patch);
  };
  const auto column = [&](int index) {
    return corner.column + PanelB::template line_of<plain_thread_columns>(thread_column, index / patch);
  };
  const auto wanted = [&](int index) {
    return row(index) < product.a.lines && column(index) < product.b.lines;
  };
  const auto place = [&](int index) { return output_at<Output>(product, row(index), column(index)); };
  apply_factors(sums, factors, wanted, place, epilogue);
  store_results(sums, wanted, place, epilogue);
}

}  // namespace tilefly::kernels
