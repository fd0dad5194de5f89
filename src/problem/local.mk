libcommon_la_SOURCES += \
  src/problem/axis.cpp \
  src/problem/axis.hpp \
  src/problem/blas_shape.cpp \
  src/problem/blas_shape.hpp \
  src/problem/convolution_mode.hpp \
  src/problem/convolution_problem.cpp \
  src/problem/convolution_problem.hpp \
  src/problem/copy_problem.hpp \
  src/problem/fft_problem.cpp \
  src/problem/fft_problem.hpp \
  src/problem/gemm_problem.cpp \
  src/problem/gemm_problem.hpp \
  src/problem/host_work.cpp \
  src/problem/host_work.hpp \
  src/problem/layout.cpp \
  src/problem/layout.hpp \
  src/problem/problem.hpp \
  src/problem/stft_problem.hpp \
  src/problem/text.cpp \
  src/problem/text_call.cpp \
  src/problem/text_call.hpp \
  src/problem/text_terms.cpp \
  src/problem/text_terms.hpp \
  src/problem/text_windows.cpp \
  src/problem/text_windows.hpp \
  src/problem/text_words.cpp \
  src/problem/text_words.hpp
