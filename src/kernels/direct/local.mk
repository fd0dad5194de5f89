kernel_headers += \
  src/kernels/direct/direct.cuh \
  src/kernels/direct/shape.cuh
