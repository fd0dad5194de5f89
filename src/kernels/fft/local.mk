kernel_headers += \
  src/kernels/fft/butterfly.cuh \
  src/kernels/fft/constant_roots.cuh
