libinternal_la_SOURCES += \
  src/solvers/gemm/arranged.cpp \
  src/solvers/gemm/arranged.hpp \
  src/solvers/gemm/blas.cpp \
  src/solvers/gemm/cpu_blocks.cpp \
  src/solvers/gemm/cpu_blocks.hpp \
  src/solvers/gemm/cpu_plain.cpp \
  src/solvers/gemm/cpu_tiny.cpp \
  src/solvers/gemm/cublas.cpp \
  src/solvers/gemm/fitted/boxes.cpp \
  src/solvers/gemm/fitted/boxes.hpp \
  src/solvers/gemm/fitted/design.cpp \
  src/solvers/gemm/fitted/design.hpp \
  src/solvers/gemm/fitted/estimate.cpp \
  src/solvers/gemm/fitted/estimate.hpp \
  src/solvers/gemm/fitted/search.cpp \
  src/solvers/gemm/fitted/search.hpp \
  src/solvers/gemm/fitted/solver.cpp \
  src/solvers/gemm/gpu_rates.hpp \
  src/solvers/gemm/plain.cpp \
  src/solvers/gemm/plain_kernels.cpp \
  src/solvers/gemm/plain_kernels.hpp \
  src/solvers/gemm/repack.cpp \
  src/solvers/gemm/split.cpp \
  src/solvers/gemm/split_tiling.cpp \
  src/solvers/gemm/split_tiling.hpp \
  src/solvers/gemm/system_blas.cpp \
  src/solvers/gemm/system_blas.hpp
