libinternal_la_SOURCES += \
  src/solvers/fft/axis_orders.cpp \
  src/solvers/fft/axis_orders.hpp \
  src/solvers/fft/bluestein.cpp \
  src/solvers/fft/built_in_pass.cpp \
  src/solvers/fft/by_axes.cpp \
  src/solvers/fft/cufft.cpp \
  src/solvers/fft/cufft_cost.cpp \
  src/solvers/fft/cufft_cost.hpp \
  src/solvers/fft/cufft_shape.cpp \
  src/solvers/fft/cufft_shape.hpp \
  src/solvers/fft/host_gather.cpp \
  src/solvers/fft/host_gather.hpp \
  src/solvers/fft/real_kinds.cpp \
  src/solvers/fft/real_kinds.hpp \
  src/solvers/fft/passes.cpp \
  src/solvers/fft/pruned.cpp \
  src/solvers/fft/repack.cpp \
  src/solvers/fft/sequence.cpp \
  src/solvers/fft/sequence.hpp \
  src/solvers/fft/steps.cpp \
  src/solvers/fft/steps.hpp \
  src/solvers/fft/via_complex.cpp \
  src/solvers/gpu_cost.hpp
