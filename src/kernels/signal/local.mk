kernel_headers += \
  src/kernels/signal/arguments.cuh \
  src/kernels/signal/rows.cuh
portable_kernels += src/kernels/signal/signal_steps.cu
