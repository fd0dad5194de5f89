portable_kernels += src/kernels/copy/strided_copy.cu
kernel_headers += src/kernels/copy/arguments.cuh
