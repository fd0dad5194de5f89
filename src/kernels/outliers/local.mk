kernel_headers += \
  src/kernels/outliers/arguments.cuh \
  src/kernels/outliers/geometry.cuh \
  src/kernels/outliers/magnitudes.cuh \
  src/kernels/outliers/passages.cuh \
  src/kernels/outliers/regions.cuh \
  src/kernels/outliers/repair_arguments.cuh \
  src/kernels/outliers/repair_tile.cuh \
  src/kernels/outliers/screen.cuh \
  src/kernels/outliers/cells.cuh
portable_kernels += src/kernels/outliers/repair.cu
