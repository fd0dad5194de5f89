// Products in plain arithmetic, for every type, layout and batch.
#include "kernels/gemm/plain_tile.cuh"
#include "kernels/gemm/warp_sum.cuh"

namespace tilefly::kernels {

template <class Input, class Output>
TILEFLY_DEVICE_INLINE void multiply_plainly(const PlainArguments& arguments) {
  constexpr PlainShape shape = plain_shape(sizeof(Input));
  const Int64 row_tiles = tiles_over(arguments.product.a.lines, shape.rows);
  const Int64 tiles_each = row_tiles * tiles_over(arguments.product.b.lines, shape.columns);
  for (Int64 tile = block_index(); tile < tiles_each * arguments.members; tile += block_count()) {
    const Corner corner{tile % row_tiles * shape.rows, tile % tiles_each / row_tiles * shape.columns};
    const Int64 member = tile / tiles_each;
    multiply_plain_tile<Input>(
        looked_up(product_in_batch<Input, Output>(arguments, member)), member, corner, thread_index(),
        shared_memory(), [] { sync_block(); }, NoEpilogue<Output>{});
  }
}

template <class Value>
TILEFLY_DEVICE_INLINE Value sum_partials(const UpdateArguments& arguments, const Value* first, Int64 stride,
                                         int lane) {
  constexpr int loads_in_flight = 8;
  Value sum{};
  TILEFLY_KEEP_LOOP
  for (int start = lane; start < arguments.partials; start += loads_in_flight * arguments.lanes) {
    Value group{};
    TILEFLY_UNROLL
    for (int load = 0; load < loads_in_flight; ++load) {
      const int partial = start + load * arguments.lanes;
      group = group + (partial < arguments.partials ? first[partial * stride] : Value{});
    }
    sum = sum + group;
  }
  return sum;
}

/// c = alpha sums + beta c. If alpha is 0 the sums are not read.
template <class Output>
TILEFLY_DEVICE_INLINE void update_from_sums(const UpdateArguments& arguments) {
  using Value = Widened<Output>;
  const PlainArguments& whole = arguments.whole;
  const Factors<Value> factors = factors_of<Value>(whole.product);
  const Int64 rows = whole.product.a.lines;
  const Int64 columns = whole.product.b.lines;
  const Int64 count = rows * columns * whole.members;
  const int lane = thread_index() % arguments.lanes;
  const Int64 block_outputs = plain_threads / arguments.lanes;
  for (Int64 first = block_index() * block_outputs; first < count; first += block_count() * block_outputs) {
    const Int64 index = first + thread_index() / arguments.lanes;
    Value sum{};
    if (index < count && !is_zero(factors.alpha)) {
      sum = sum_partials(arguments, static_cast<const Value*>(whole.product.a.data) + index, count, lane);
    }
    sum = sum_over_lanes(sum, arguments.lanes);
    if (index >= count || lane != 0) continue;
    const Product product = looked_up(product_in_batch<Value, Output>(whole, index / rows / columns));
    update_output(*output_at<Output>(product, index % rows, index / rows % columns), sum, factors);
  }
}

#define TILEFLY_PLAIN_PRODUCT(name, Input, Output) \
  TILEFLY_KERNEL(name, PlainArguments, plain_threads, 2) { multiply_plainly<Input, Output>(arguments); }

TILEFLY_PLAIN_PRODUCT(plain_product_f32_f32, float, float)
TILEFLY_PLAIN_PRODUCT(plain_product_f64_f64, double, double)
TILEFLY_PLAIN_PRODUCT(plain_product_c64_c64, Complex<float>, Complex<float>)
TILEFLY_PLAIN_PRODUCT(plain_product_c128_c128, Complex<double>, Complex<double>)
TILEFLY_PLAIN_PRODUCT(plain_product_f16_f16, Float16, Float16)
TILEFLY_PLAIN_PRODUCT(plain_product_f16_f32, Float16, float)
TILEFLY_PLAIN_PRODUCT(plain_product_bf16_bf16, BFloat16, BFloat16)
TILEFLY_PLAIN_PRODUCT(plain_product_bf16_f32, BFloat16, float)

#define TILEFLY_UPDATE(name, Output) \
  TILEFLY_KERNEL(name, UpdateArguments, plain_threads, 1) { update_from_sums<Output>(arguments); }

TILEFLY_UPDATE(update_f32, float)
TILEFLY_UPDATE(update_f64, double)
TILEFLY_UPDATE(update_c64, Complex<float>)
TILEFLY_UPDATE(update_c128, Complex<double>)
TILEFLY_UPDATE(update_f16, Float16)
TILEFLY_UPDATE(update_bf16, BFloat16)

}  // namespace tilefly::kernels
