portable_kernels += \
  src/kernels/gemm/plain_product.cu \
  src/kernels/gemm/split_mma_product.cu
hopper_kernels += \
  src/kernels/gemm/split_product.cu
kernel_headers += \
  src/kernels/gemm/ampere.cuh \
  src/kernels/gemm/arguments.cuh \
  src/kernels/gemm/async_copy.cuh \
  src/kernels/gemm/elements.cuh \
  src/kernels/gemm/fitted_box.cuh \
  src/kernels/gemm/fitted_product.cuh \
  src/kernels/gemm/fitted_shape.cuh \
  src/kernels/gemm/hopper.cuh \
  src/kernels/gemm/pipeline.cuh \
  src/kernels/gemm/pipeline_mma.cuh \
  src/kernels/gemm/pipeline_shape.cuh \
  src/kernels/gemm/pipeline_wgmma.cuh \
  src/kernels/gemm/plain_shape.cuh \
  src/kernels/gemm/plain_tile.cuh \
  src/kernels/gemm/split_format.cuh \
  src/kernels/gemm/split_layout.cuh \
  src/kernels/gemm/split_pack.cuh \
  src/kernels/gemm/update.cuh \
  src/kernels/gemm/warp_sum.cuh
