// Products in plain arithmetic, for every type, layout and batch.
#include "kernels/gemm/plain_tile.cuh"

namespace tilefly::kernels {

template <class Input, class Output>
TILEFLY_DEVICE_INLINE Product product_in_batch(const PlainArguments& arguments, Int64 member) {
  Product product = arguments.product;
  TILEFLY_UNROLL
  for (const Batch& axis : arguments.batch) {
    if (member == 0) break;
    product = batch_member<Input, Output>(product, axis, member % axis.length);
    member /= axis.length;
  }
  return product;
}

template <class Input, class Output>
TILEFLY_DEVICE_INLINE void multiply_plainly(const PlainArguments& arguments) {
  constexpr PlainShape shape = plain_shape(sizeof(Input));
  const Int64 row_tiles = tiles_over(arguments.product.a.lines, shape.rows);
  const Int64 tiles_each = row_tiles * tiles_over(arguments.product.b.lines, shape.columns);
  for (Int64 tile = block_index(); tile < tiles_each * arguments.members; tile += block_count()) {
    const Corner corner{tile % row_tiles * shape.rows, tile % tiles_each / row_tiles * shape.columns};
    multiply_plain_tile<Input, Output>(product_in_batch<Input, Output>(arguments, tile / tiles_each), corner,
                                       thread_index(), shared_memory(), [] { sync_block(); });
  }
}

/// c = alpha sums + beta c, where `a` holds the sums of a product that was computed elsewhere: dense, column
/// by column and then member by member. If alpha is 0 they are not read.
template <class Output>
TILEFLY_DEVICE_INLINE void update_from_sums(const PlainArguments& arguments) {
  using Value = Widened<Output>;
  const Factors<Value> factors = factors_of<Value>(arguments.product);
  const auto* const sums = static_cast<const Value*>(arguments.product.a.data);
  const Int64 rows = arguments.product.a.lines;
  const Int64 columns = arguments.product.b.lines;
  for (Int64 index = Int64{block_index()} * plain_threads + thread_index();
       index < rows * columns * arguments.members; index += Int64{block_count()} * plain_threads) {
    const Product product = product_in_batch<Value, Output>(arguments, index / rows / columns);
    update_output(*output_at<Output>(product, index % rows, index / rows % columns),
                  is_zero(factors.alpha) ? Value{} : sums[index], factors);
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
  TILEFLY_KERNEL(name, PlainArguments, plain_threads, 1) { update_from_sums<Output>(arguments); }

TILEFLY_UPDATE(update_f32, float)
TILEFLY_UPDATE(update_f64, double)
TILEFLY_UPDATE(update_c64, Complex<float>)
TILEFLY_UPDATE(update_c128, Complex<double>)
TILEFLY_UPDATE(update_f16, Float16)
TILEFLY_UPDATE(update_bf16, BFloat16)

}  // namespace tilefly::kernels
