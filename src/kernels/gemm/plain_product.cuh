// Products in plain arithmetic, for every type, layout and batch.
#pragma once

#include "kernels/gemm/plain_tile.cuh"
#include "kernels/gemm/tile_order.cuh"
#include "kernels/gemm/warp_sum.cuh"

namespace tilefly::kernels {

template <class Input, class Epilogue>
TILEFLY_DEVICE_INLINE void multiply_plainly(const PlainArguments& arguments, const Epilogue& epilogue) {
  using Output = typename Epilogue::Output;
  overlap_launches();
  const bool takes_all =
      arguments.selection.flags == nullptr || is_zero(value_of<Widened<Input>>(arguments.product.alpha));
  constexpr PlainShape shape = plain_shape(sizeof(Input));
  const Int64 row_tiles = tiles_over(arguments.product.a.lines, shape.rows);
  const Int64 tiles_each = row_tiles * tiles_over(arguments.product.b.lines, shape.columns);
  const auto corner_of = [&](Int64 tile) {
    return Corner{tile % row_tiles * shape.rows, tile % tiles_each / row_tiles * shape.columns};
  };
  for_each_wanted_tile(
      tiles_each * arguments.members,
      [&](Int64 tile) {
        return takes_all || is_selected(arguments.selection, tile / tiles_each, corner_of(tile));
      },
      [&](Int64 tile) {
        multiply_plain_tile<Input>(looked_up(product_in_batch<Input, Output>(arguments, tile / tiles_each)),
                                   corner_of(tile), epilogue);
      });
}

/// c = alpha sums + beta c, where `term(product, index, row, column, number)` gives the terms of each sum. If
/// alpha is 0 it is not called.
template <class Input, class Epilogue, class Term>
TILEFLY_DEVICE_INLINE void add_up_outputs(const UpdateArguments& arguments, const Epilogue& epilogue,
                                          Term term) {
  using Output = typename Epilogue::Output;
  using Value = Widened<Output>;
  const PlainArguments& whole = arguments.whole;
  overlap_launches();
  const Factors<Value> factors = factors_of<Value>(whole.product);
  const Int64 rows = whole.product.a.lines;
  const Int64 columns = whole.product.b.lines;
  const Int64 count = rows * columns * whole.members;
  const int lane = thread_index() % arguments.lanes;
  const Int64 block_outputs = plain_threads / arguments.lanes;
  for (Int64 first = block_index() * block_outputs; first < count; first += block_count() * block_outputs) {
    const Int64 index = first + thread_index() / arguments.lanes;
    const bool is_inside = index < count;
    const Int64 row = index % rows;
    const Int64 column = index / rows % columns;
    const Product product =
        looked_up(product_in_batch<Input, Output>(whole, is_inside ? index / rows / columns : 0));
    const int terms = is_inside && !is_zero(factors.alpha) ? arguments.partials : 0;
    Value sum{};
    TILEFLY_KEEP_LOOP
    for (int start = lane; start < terms; start += terms_in_flight * arguments.lanes) {
      Value group{};
      TILEFLY_UNROLL
      for (int load = 0; load < terms_in_flight; ++load) {
        const int number = start + load * arguments.lanes;
        group = group + (number < terms ? term(product, index, row, column, number) : Value{});
      }
      sum = sum + group;
    }
    sum = sum_over_lanes(sum, arguments.lanes);
    if (is_inside && lane == 0)
      update_output(output_at<Output>(product, row, column), sum, factors, epilogue);
  }
}

template <class Epilogue>
TILEFLY_DEVICE_INLINE void update_from_sums(const UpdateArguments& arguments, const Epilogue& epilogue) {
  using Value = Widened<typename Epilogue::Output>;
  const Product& first = arguments.whole.product;
  const Int64 count = first.a.lines * first.b.lines * arguments.whole.members;
  add_up_outputs<Value>(arguments, epilogue, [&](const Product&, Int64 index, Int64, Int64, int partial) {
    return static_cast<const Value*>(first.a.data)[index + partial * count];
  });
}

/// A dot product for each output, straight from the caches. Tiles would leave most of the GPU idle on a small
/// product.
template <class Epilogue>
TILEFLY_DEVICE_INLINE void multiply_by_dots(const UpdateArguments& arguments, const Epilogue& epilogue) {
  using Value = typename Epilogue::Output;
  add_up_outputs<Value>(
      arguments, epilogue, [](const Product& product, Int64, Int64 row, Int64 column, int depth) {
        const auto element = [&](const Operand& operand, Int64 line) {
          const Int64 offset = line * operand.line_stride + depth * operand.depth_stride;
          return conjugate_if(operand.conjugate, static_cast<const Value*>(operand.data)[offset]);
        };
        Value term{};
        add_product(term, element(product.a, row), element(product.b, column));
        return term;
      });
}

}  // namespace tilefly::kernels
