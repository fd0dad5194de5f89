## The drop-ins for cuFFT and cuBLAS, which `tilefly exec` preloads, and the audit module that completes them.
EXTRA_DIST += src/compat/cuda/audit.map src/compat/cuda/exports.map
dist_doc_DATA += docs/cuda-programs.md docs/porting.md

if BUILD_PRELOAD
if BUILD_CUDA_DROP_INS
## They offer their calls to the copy of Tilefly in libtilefly-preload.
libcompat_preload_la_SOURCES += \
  src/compat/cuda/allocations.cpp \
  src/compat/cuda/allowance.cpp \
  src/compat/cuda/allowance.hpp \
  src/compat/cuda/offer.cpp \
  src/compat/cuda/offer.hpp \
  src/compat/cuda/route.cpp \
  src/compat/cuda/route.hpp \
  src/compat/cuda/route_cache.cpp \
  src/compat/cuda/route_cache.hpp \
  src/compat/cuda/shapes.cpp \
  src/compat/cuda/shapes.hpp \
  src/compat/cuda/vendor_libraries.hpp \
  src/compat/cuda/vendor_symbol.cpp \
  src/compat/cuda/vendor_symbol.hpp

noinst_LTLIBRARIES += libcompat_cufft.la libcompat_cublas.la libcompat_audit.la
libcompat_cufft_la_SOURCES = \
  src/compat/cuda/cufft_exports.cpp \
  src/compat/cuda/cufft_layout.cpp \
  src/compat/cuda/cufft_layout.hpp \
  src/compat/cuda/cufft_plans.cpp \
  src/compat/cuda/cufft_plans.hpp \
  src/compat/cuda/intercept.hpp
libcompat_cufft_la_CPPFLAGS = $(cuda_cppflags)
libcompat_cublas_la_SOURCES = \
  src/compat/cuda/cublas_exports.cpp \
  src/compat/cuda/cublas_gemm.cpp \
  src/compat/cuda/cublas_gemm.hpp \
  src/compat/cuda/cublas_lt.cpp \
  src/compat/cuda/cublas_lt.hpp \
  src/compat/cuda/cublas_terms.cpp \
  src/compat/cuda/cublas_terms.hpp
libcompat_cublas_la_CPPFLAGS = $(cuda_cppflags)
libcompat_audit_la_SOURCES = src/compat/cuda/audit.cpp
$(libcompat_cufft_la_OBJECTS) $(libcompat_cublas_la_OBJECTS): host-compiler.stamp cuda-headers.stamp
$(libcompat_audit_la_OBJECTS): host-compiler.stamp

## Like libtilefly-preload, each is linked as C, and needs no C++ runtime of the program's.
lib_LTLIBRARIES += libtilefly-cufft.la libtilefly-cublas.la libtilefly-audit.la
cuda_drop_in_ldflags = $(preload_ldflags) -Wl,--version-script=$(srcdir)/src/compat/cuda/exports.map
libtilefly_cufft_la_SOURCES =
libtilefly_cufft_la_LIBADD = libcompat_cufft.la libtilefly-preload.la
libtilefly_cufft_la_LDFLAGS = $(cuda_drop_in_ldflags)
EXTRA_libtilefly_cufft_la_DEPENDENCIES = src/compat/cuda/exports.map
libtilefly_cublas_la_SOURCES =
libtilefly_cublas_la_LIBADD = libcompat_cublas.la libtilefly-preload.la
libtilefly_cublas_la_LDFLAGS = $(cuda_drop_in_ldflags)
EXTRA_libtilefly_cublas_la_DEPENDENCIES = src/compat/cuda/exports.map
libtilefly_audit_la_SOURCES =
libtilefly_audit_la_LIBADD = libcompat_audit.la
libtilefly_audit_la_LDFLAGS = $(preload_ldflags) -Wl,--version-script=$(srcdir)/src/compat/cuda/audit.map
EXTRA_libtilefly_audit_la_DEPENDENCIES = src/compat/cuda/audit.map
endif
endif
