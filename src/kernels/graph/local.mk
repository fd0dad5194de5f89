kernel_headers += \
  src/kernels/graph/access.cuh \
  src/kernels/graph/bindings.cuh \
  src/kernels/graph/combine.cuh \
  src/kernels/graph/complex_operations.cuh \
  src/kernels/graph/integer_operations.cuh \
  src/kernels/graph/lines.cuh \
  src/kernels/graph/map.cuh \
  src/kernels/graph/map_shape.cuh \
  src/kernels/graph/mathematics.cuh \
  src/kernels/graph/operations.cuh \
  src/kernels/graph/real_operations.cuh \
  src/kernels/graph/reduce.cuh \
  src/kernels/graph/scan.cuh \
  src/kernels/graph/scatter.cuh \
  src/kernels/graph/scratch.cuh \
  src/kernels/graph/segments.cuh \
  src/kernels/graph/tallies.cuh \
  src/kernels/graph/values.cuh \
  src/kernels/graph/words.cuh
