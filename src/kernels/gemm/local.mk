portable_kernels += \
  src/kernels/gemm/dmma_product.cu \
  src/kernels/gemm/plain_product.cu \
  src/kernels/gemm/pointer_arrays.cu \
  src/kernels/gemm/residue_mma_product.cu \
  src/kernels/gemm/residue_steps.cu \
  src/kernels/gemm/split_mma_product.cu
hopper_kernels += \
  src/kernels/gemm/bf16x6_product.cu \
  src/kernels/gemm/dmma_hopper_product.cu \
  src/kernels/gemm/residue_product.cu \
  src/kernels/gemm/split_product.cu
kernel_headers += \
  src/kernels/gemm/ampere.cuh \
  src/kernels/gemm/arguments.cuh \
  src/kernels/gemm/async_copy.cuh \
  src/kernels/gemm/barrier_ring.cuh \
  src/kernels/gemm/bf16_pieces.cuh \
  src/kernels/gemm/bf16x6.cuh \
  src/kernels/gemm/dmma.cuh \
  src/kernels/gemm/dmma_hopper.cuh \
  src/kernels/gemm/elements.cuh \
  src/kernels/gemm/fitted_box.cuh \
  src/kernels/gemm/fitted_product.cuh \
  src/kernels/gemm/fitted_shape.cuh \
  src/kernels/gemm/fused_store.cuh \
  src/kernels/gemm/hopper.cuh \
  src/kernels/gemm/layer_arguments.cuh \
  src/kernels/gemm/layer_store.cuh \
  src/kernels/gemm/output_tile.cuh \
  src/kernels/gemm/packed_words.cuh \
  src/kernels/gemm/pipeline.cuh \
  src/kernels/gemm/pipeline_mma.cuh \
  src/kernels/gemm/pipeline_shape.cuh \
  src/kernels/gemm/pipeline_wgmma.cuh \
  src/kernels/gemm/plain_product.cuh \
  src/kernels/gemm/plain_shape.cuh \
  src/kernels/gemm/plain_tile.cuh \
  src/kernels/gemm/pointer_arrays.cuh \
  src/kernels/gemm/residue_format.cuh \
  src/kernels/gemm/residue_guard.cuh \
  src/kernels/gemm/residue_layout.cuh \
  src/kernels/gemm/residue_pack.cuh \
  src/kernels/gemm/residue_rebuild.cuh \
  src/kernels/gemm/slab_feed.cuh \
  src/kernels/gemm/split_format.cuh \
  src/kernels/gemm/split_layout.cuh \
  src/kernels/gemm/split_pack.cuh \
  src/kernels/gemm/store.cuh \
  src/kernels/gemm/stream_k.cuh \
  src/kernels/gemm/tile_order.cuh \
  src/kernels/gemm/unpacked_grid.cuh \
  src/kernels/gemm/unpacked_shape.cuh \
  src/kernels/gemm/unpacked_tile.cuh \
  src/kernels/gemm/update.cuh \
  src/kernels/gemm/warp_sum.cuh \
  src/kernels/gemm/wgmma.cuh
