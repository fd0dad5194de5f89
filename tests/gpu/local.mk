if HAVE_GTEST
libsupport_la_SOURCES += tests/gpu/support.cpp tests/gpu/support.hpp

test_programs += tests/gpu/gpu_test
tests_gpu_gpu_test_SOURCES = tests/gpu/cache_test.cpp
if HAVE_CUDA
tests_gpu_gpu_test_SOURCES += \
  tests/gpu/compiler_test.cpp \
  tests/gpu/cufft_model.cpp \
  tests/gpu/cufft_model.hpp \
  tests/gpu/device_test.cpp \
  tests/gpu/model_test.cpp \
  tests/gpu/real_nvrtc.hpp \
  tests/gpu/switches_test.cpp \
  tests/gpu/transforms_test.cpp
endif
tests_gpu_gpu_test_CPPFLAGS = $(cuda_cppflags)
tests_gpu_gpu_test_LDFLAGS = $(test_ldflags)
tests_gpu_gpu_test_LDADD = $(internal_test_ldadd)

if HAVE_CUDA
test_programs += tests/gpu/program_test
tests_gpu_program_test_SOURCES = \
  tests/gpu/capture_test.cpp \
  tests/gpu/context_test.cpp \
  tests/gpu/exit_test.cpp \
  tests/gpu/interim_test.cpp \
  tests/gpu/memory_test.cpp \
  tests/gpu/order_test.cpp \
  tests/gpu/program.cpp \
  tests/gpu/program.hpp
tests_gpu_program_test_CPPFLAGS = $(cuda_cppflags)
tests_gpu_program_test_LDFLAGS = $(test_ldflags)
tests_gpu_program_test_LDADD = $(internal_test_ldadd)
endif
endif
