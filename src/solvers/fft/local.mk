libinternal_la_SOURCES += \
  src/solvers/fft/bluestein.cpp \
  src/solvers/fft/by_axes.cpp \
  src/solvers/fft/cufft.cpp \
  src/solvers/fft/cufft_shape.cpp \
  src/solvers/fft/cufft_shape.hpp \
  src/solvers/fft/repack.cpp \
  src/solvers/fft/sequence.cpp \
  src/solvers/fft/sequence.hpp \
  src/solvers/fft/steps.cpp \
  src/solvers/fft/steps.hpp \
  src/solvers/fft/via_complex.cpp \
  src/solvers/gpu_cost.hpp
