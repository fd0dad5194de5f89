EXTRA_DIST += \
  tests/standin/ampere_model.hpp \
  tests/standin/async_copy_model.hpp \
  tests/standin/compile-kernel \
  tests/standin/barriers_model.hpp \
  tests/standin/hopper_model.hpp \
  tests/standin/packed_words_model.hpp \
  tests/standin/primitives_model.hpp \
  tests/standin/tensor_core_model.hpp \
  tests/standin/wgmma_model.hpp \
  tests/standin/with-gpu \
  tests/standin/words_model.hpp

if HAVE_GTEST
libsupport_la_SOURCES += tests/standin/test_gpu.cpp tests/standin/test_gpu.hpp
endif

## Libtool builds the stand-in's libraries only where it builds shared ones.
if BUILD_SHARED
if HAVE_CUDA
if HAVE_BOOST_CONTEXT
standin_libraries = tests/standin/libcuda.la tests/standin/nvrtc.la tests/standin/hollow.la
check_LTLIBRARIES += $(standin_libraries)

tests_standin_libcuda_la_SOURCES = \
  src/gpu/source.cpp \
  tests/standin/driver_devices.cpp \
  tests/standin/driver_kernels.cpp \
  tests/standin/driver_memory.cpp \
  tests/standin/driver_state.hpp \
  tests/standin/driver_streams.cpp \
  tests/standin/grid.cpp \
  tests/standin/grid.hpp \
  tests/standin/host_compiler.cpp \
  tests/standin/host_compiler.hpp \
  tests/standin/machine.hpp \
  tests/standin/observer.hpp \
  tests/standin/poisoned_memory.hpp
nodist_tests_standin_libcuda_la_SOURCES = src/gpu/embedded_tables.S
tests_standin_libcuda_la_CPPFLAGS = $(cuda_cppflags)
## ThreadSanitizer cannot follow fibres. It still sees the driver's locks and copies.
tests_standin_libcuda_la_CXXFLAGS = $(AM_CXXFLAGS) -fno-sanitize=thread
tests_standin_libcuda_la_LIBADD = libcommon.la $(BOOST_CONTEXT_LIBS)
tests_standin_libcuda_la_LDFLAGS = $(test_module_ldflags) -version-info 1
tests_standin_nvrtc_la_SOURCES = tests/standin/image.hpp tests/standin/nvrtc.cpp
tests_standin_nvrtc_la_CPPFLAGS = $(cuda_cppflags)
tests_standin_nvrtc_la_LDFLAGS = $(test_module_ldflags)
tests_standin_hollow_la_SOURCES = tests/standin/hollow.c
tests_standin_hollow_la_LDFLAGS = $(test_module_ldflags)

## The folder that with-gpu puts on the loader's path, with the sonames of CUDA 12 and 13.
check_DATA += tests/standin/lib/libcuda.so.1
tests/standin/lib/libcuda.so.1: $(standin_libraries)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cd $(@D) && \
	for name in libcufft.so.11 libcufft.so.12 libcublas.so.12 libcublas.so.13; do \
	  ln -sf ../.libs/hollow.so $$name; \
	done && \
	for name in libnvrtc.so.12 libnvrtc.so.13; do ln -sf ../.libs/nvrtc.so $$name; done && \
	ln -sf ../.libs/libcuda.so.1 .
CLEANFILES += tests/standin/lib/*
endif
endif
endif
