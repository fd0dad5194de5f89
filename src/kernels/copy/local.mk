kernel_headers += \
  src/kernels/copy/arguments.cuh \
  src/kernels/copy/operand.cuh \
  src/kernels/copy/operand_shape.cuh
portable_kernels += src/kernels/copy/operand_copy.cu src/kernels/copy/strided_copy.cu
