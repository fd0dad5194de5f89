test_scripts += \
  tests/compat/cuda/bindings_test.sh \
  tests/compat/cuda/calls_test.sh \
  tests/compat/cuda/frameworks_test.py

EXTRA_DIST += \
  tests/compat/cuda/framework_jobs.py \
  tests/compat/cuda/toy_client.c \
  tests/compat/cuda/toy_client.h \
  tests/compat/cuda/toy_vendor.c

if BUILD_CUDA_DROP_INS
if BUILD_PROGRAM
if HAVE_GTEST
test_programs += tests/compat/cuda/epilogue_test
tests_compat_cuda_epilogue_test_SOURCES = \
  src/compat/cuda/allowance.cpp \
  src/compat/cuda/shapes.cpp \
  tests/compat/cuda/epilogue_test.cpp
tests_compat_cuda_epilogue_test_CPPFLAGS = $(cuda_cppflags)
tests_compat_cuda_epilogue_test_LDFLAGS = $(test_ldflags)
tests_compat_cuda_epilogue_test_LDADD = $(internal_test_ldadd)

check_PROGRAMS += tests/compat/cuda/calls
tests_compat_cuda_calls_SOURCES = \
  src/compat/cuda/cufft_layout.cpp \
  tests/compat/cuda/client.cpp \
  tests/compat/cuda/client.hpp \
  tests/compat/cuda/products_test.cpp \
  tests/compat/cuda/transforms_test.cpp \
  tests/gpu/program.cpp
tests_compat_cuda_calls_CPPFLAGS = $(cuda_cppflags)
tests_compat_cuda_calls_LDFLAGS = $(test_ldflags)
tests_compat_cuda_calls_LDADD = $(internal_test_ldadd)

## They have the sonames of CUDA 13.
check_LTLIBRARIES += tests/compat/cuda/libcufft.la tests/compat/cuda/libcublas.la tests/compat/cuda/libcublasLt.la
mock_ldflags = $(test_module_ldflags) -Wl,-Bsymbolic -version-info
tests_compat_cuda_libcufft_la_SOURCES = tests/compat/cuda/mock_cufft.cpp
tests_compat_cuda_libcufft_la_CPPFLAGS = $(cuda_cppflags)
tests_compat_cuda_libcufft_la_LDFLAGS = $(mock_ldflags) 12
tests_compat_cuda_libcublas_la_SOURCES = tests/compat/cuda/mock_cublas.cpp tests/compat/cuda/mock_product.hpp
tests_compat_cuda_libcublas_la_CPPFLAGS = $(cuda_cppflags)
tests_compat_cuda_libcublas_la_LDFLAGS = $(mock_ldflags) 13
tests_compat_cuda_libcublasLt_la_SOURCES = tests/compat/cuda/mock_cublas_lt.cpp
tests_compat_cuda_libcublasLt_la_CPPFLAGS = $(cuda_cppflags)
tests_compat_cuda_libcublasLt_la_LDFLAGS = $(mock_ldflags) 13
endif
endif
endif
