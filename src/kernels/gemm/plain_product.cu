// The plain products that are built in: those without a fused store.
#include "kernels/gemm/plain_product.cuh"

namespace tilefly::kernels {

#define TILEFLY_PLAIN_PRODUCT(name, Input, Output)            \
  TILEFLY_KERNEL(name, PlainArguments, plain_threads, 2) {    \
    multiply_plainly<Input>(arguments, NoEpilogue<Output>{}); \
  }

TILEFLY_PLAIN_PRODUCT(plain_product_f32_f32, float, float)
TILEFLY_PLAIN_PRODUCT(plain_product_f64_f64, double, double)
TILEFLY_PLAIN_PRODUCT(plain_product_c64_c64, Complex<float>, Complex<float>)
TILEFLY_PLAIN_PRODUCT(plain_product_c128_c128, Complex<double>, Complex<double>)
TILEFLY_PLAIN_PRODUCT(plain_product_f16_f16, Float16, Float16)
TILEFLY_PLAIN_PRODUCT(plain_product_f16_f32, Float16, float)
TILEFLY_PLAIN_PRODUCT(plain_product_bf16_bf16, BFloat16, BFloat16)
TILEFLY_PLAIN_PRODUCT(plain_product_bf16_f32, BFloat16, float)

#define TILEFLY_UPDATE(name, Output)                        \
  TILEFLY_KERNEL(name, UpdateArguments, plain_threads, 1) { \
    update_from_sums(arguments, NoEpilogue<Output>{});      \
  }

TILEFLY_UPDATE(update_f32, float)
TILEFLY_UPDATE(update_f64, double)
TILEFLY_UPDATE(update_c64, Complex<float>)
TILEFLY_UPDATE(update_c128, Complex<double>)
TILEFLY_UPDATE(update_f16, Float16)
TILEFLY_UPDATE(update_bf16, BFloat16)

#define TILEFLY_DOTS(name, Value)                           \
  TILEFLY_KERNEL(name, UpdateArguments, plain_threads, 1) { \
    multiply_by_dots(arguments, NoEpilogue<Value>{});       \
  }

TILEFLY_DOTS(dots_f32, float)
TILEFLY_DOTS(dots_f64, double)
TILEFLY_DOTS(dots_c64, Complex<float>)
TILEFLY_DOTS(dots_c128, Complex<double>)

}  // namespace tilefly::kernels
