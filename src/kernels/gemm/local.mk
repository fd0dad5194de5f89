portable_kernels += \
  src/kernels/gemm/plain_product.cu
hopper_kernels += \
  src/kernels/gemm/split_product.cu
kernel_headers += \
  src/kernels/gemm/arguments.cuh \
  src/kernels/gemm/elements.cuh \
  src/kernels/gemm/hopper.cuh \
  src/kernels/gemm/plain_shape.cuh \
  src/kernels/gemm/plain_tile.cuh \
  src/kernels/gemm/split_finish.cuh \
  src/kernels/gemm/split_format.cuh \
  src/kernels/gemm/split_multiply.cuh \
  src/kernels/gemm/split_pack.cuh \
  src/kernels/gemm/update.cuh
