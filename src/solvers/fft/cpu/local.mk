libinternal_la_SOURCES += \
  src/solvers/fft/cpu/bluestein.cpp \
  src/solvers/fft/cpu/choice.cpp \
  src/solvers/fft/cpu/dense.cpp \
  src/solvers/fft/cpu/four_step.cpp \
  src/solvers/fft/cpu/kernels.hpp \
  src/solvers/fft/cpu/mixed_radix.cpp \
  src/solvers/fft/cpu/node.cpp \
  src/solvers/fft/cpu/node.hpp \
  src/solvers/fft/cpu/rader.cpp \
  src/solvers/fft/cpu/real.cpp \
  src/solvers/fft/cpu/real_to_real.cpp \
  src/solvers/fft/cpu/solver.cpp \
  src/solvers/fft/cpu/split.cpp \
  src/solvers/fft/cpu/stockham.cpp \
  src/solvers/fft/cpu/stockham.hpp \
  src/solvers/fft/cpu/sweep.cpp \
  src/solvers/fft/cpu/table.hpp \
  src/solvers/fft/cpu/table_transform.cpp \
  src/solvers/fft/cpu/table_transform.hpp \
  src/solvers/fft/cpu/task.cpp \
  src/solvers/fft/cpu/task.hpp \
  src/solvers/fft/cpu/transform.hpp \
  src/solvers/fft/cpu/width.hpp

## The kernels, once for each instruction set.
simd_sources += \
  src/solvers/fft/cpu/simd/copies.hpp \
  src/solvers/fft/cpu/simd/interleaved.hpp \
  src/solvers/fft/cpu/simd/kernel_set.cpp \
  src/solvers/fft/cpu/simd/passes.hpp \
  src/solvers/fft/cpu/simd/stage_set.cpp \
  src/solvers/fft/cpu/simd/stages.hpp \
  src/solvers/fft/cpu/simd/steps.hpp \
  src/solvers/fft/cpu/simd/vectors.hpp
