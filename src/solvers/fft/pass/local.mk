libinternal_la_SOURCES += \
  src/solvers/fft/pass/cluster_search.cpp \
  src/solvers/fft/pass/design.cpp \
  src/solvers/fft/pass/design.hpp \
  src/solvers/fft/pass/estimate.cpp \
  src/solvers/fft/pass/estimate.hpp \
  src/solvers/fft/pass/instance.cpp \
  src/solvers/fft/pass/instance.hpp \
  src/solvers/fft/pass/launch.cpp \
  src/solvers/fft/pass/launch.hpp \
  src/solvers/fft/pass/long_route.cpp \
  src/solvers/fft/pass/method.cpp \
  src/solvers/fft/pass/method.hpp \
  src/solvers/fft/pass/pitches.cpp \
  src/solvers/fft/pass/pitches.hpp \
  src/solvers/fft/pass/route.cpp \
  src/solvers/fft/pass/route.hpp \
  src/solvers/fft/pass/search.cpp \
  src/solvers/fft/pass/search.hpp \
  src/solvers/fft/pass/tables.cpp \
  src/solvers/fft/pass/tables.hpp \
  src/solvers/fft/pass/tiling.cpp \
  src/solvers/fft/pass/tiling.hpp \
  src/solvers/fft/pass/workload.cpp \
  src/solvers/fft/pass/workload.hpp
