portable_kernels += src/kernels/fft/built_in_passes.cu
kernel_headers += \
  src/kernels/fft/bounds.cuh \
  src/kernels/fft/built_in_shapes.cuh \
  src/kernels/fft/butterfly.cuh \
  src/kernels/fft/constant_roots.cuh \
  src/kernels/fft/fft.cuh \
  src/kernels/fft/index.cuh \
  src/kernels/fft/line_map.cuh \
  src/kernels/fft/locate.cuh \
  src/kernels/fft/overlap_add.cuh \
  src/kernels/fft/pass.cuh \
  src/kernels/fft/real_butterfly.cuh \
  src/kernels/fft/shape.cuh \
  src/kernels/fft/stage.cuh \
  src/kernels/fft/stage_shape.cuh \
  src/kernels/fft/steps.cuh \
  src/kernels/fft/streaming.cuh \
  src/kernels/fft/tile.cuh \
  src/kernels/fft/tile_copy.cuh \
  src/kernels/fft/twiddles.cuh
