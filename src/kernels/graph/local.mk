kernel_headers += \
  src/kernels/graph/bindings.cuh
