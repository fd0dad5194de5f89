kernel_headers += src/kernels/steps/arguments.cuh
portable_kernels += src/kernels/steps/steps.cu
