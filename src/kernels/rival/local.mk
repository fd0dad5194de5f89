kernel_headers += src/kernels/rival/arguments.cuh
portable_kernels += src/kernels/rival/spectrum_product.cu
