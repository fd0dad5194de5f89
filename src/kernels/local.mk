kernel_headers += \
  src/kernels/common/barriers.cuh \
  src/kernels/common/bits.cuh \
  src/kernels/common/complex.cuh \
  src/kernels/common/indices.cuh \
  src/kernels/common/language.cuh \
  src/kernels/common/modulus.cuh \
  src/kernels/common/one_kernel.cuh \
  src/kernels/common/primitives.cuh \
  src/kernels/common/register_cap.cuh \
  src/kernels/common/tickets.cuh
