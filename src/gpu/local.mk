noinst_LTLIBRARIES += libgpu.la
libinternal_la_LIBADD += libgpu.la
libgpu_la_CPPFLAGS = $(cuda_cppflags)
libgpu_la_SOURCES = \
  src/gpu/call.hpp \
  src/gpu/caller.hpp \
  src/gpu/captured_graph.hpp \
  src/gpu/cublas.hpp \
  src/gpu/cufft.hpp \
  src/gpu/device.hpp \
  src/gpu/embedded.hpp \
  src/gpu/kept_workspace.hpp \
  src/gpu/kernel.hpp \
  src/gpu/kernel_cache.cpp \
  src/gpu/kernel_cache.hpp \
  src/gpu/libraries.hpp \
  src/gpu/memory.hpp \
  src/gpu/reference_gpus.cpp \
  src/gpu/reference_gpus.hpp \
  src/gpu/precompiled_kernels.hpp \
  src/gpu/switches.cpp \
  src/gpu/switches.hpp \
  src/gpu/timer.hpp \
  src/gpu/trace.cpp \
  src/gpu/trace.hpp

if HAVE_CUDA
libgpu_la_SOURCES += \
  src/gpu/call.cpp \
  src/gpu/call_scope.hpp \
  src/gpu/captured_graph.cpp \
  src/gpu/compiler.cpp \
  src/gpu/compiler.hpp \
  src/gpu/context.cpp \
  src/gpu/context.hpp \
  src/gpu/cublas.cpp \
  src/gpu/cufft.cpp \
  src/gpu/device.cpp \
  src/gpu/driver.cpp \
  src/gpu/driver.hpp \
  src/gpu/exit.cpp \
  src/gpu/exit.hpp \
  src/gpu/kept_workspace.cpp \
  src/gpu/kernel.cpp \
  src/gpu/libraries.cpp \
  src/gpu/memory.cpp \
  src/gpu/module.cpp \
  src/gpu/module.hpp \
  src/gpu/pool.cpp \
  src/gpu/pool.hpp \
  src/gpu/queued_work.cpp \
  src/gpu/queued_work.hpp \
  src/gpu/precompiled_kernels.cpp \
  src/gpu/source.cpp \
  src/gpu/source.hpp \
  src/gpu/stream.cpp \
  src/gpu/switched_source.cpp \
  src/gpu/switched_source.hpp
else
libgpu_la_SOURCES += src/gpu/without_cuda.cpp
endif
