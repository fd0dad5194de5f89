libinternal_la_SOURCES += \
  src/solvers/convolution/fused/cuts.cpp \
  src/solvers/convolution/fused/cuts.hpp \
  src/solvers/convolution/fused/direct.cpp \
  src/solvers/convolution/fused/passes.cpp \
  src/solvers/convolution/fused/passes.hpp \
  src/solvers/convolution/fused/round_trip.cpp \
  src/solvers/convolution/fused/schemes.cpp \
  src/solvers/convolution/fused/schemes.hpp \
  src/solvers/convolution/fused/solvers.cpp \
  src/solvers/stft/fused.cpp \
  src/solvers/stft/fused_inverse.cpp \
  src/solvers/stft/one_frame.hpp
