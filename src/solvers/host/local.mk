libinternal_la_SOURCES += \
  src/solvers/host/agenda.cpp \
  src/solvers/host/agenda.hpp \
  src/solvers/host/crossing.cpp \
  src/solvers/host/crossing.hpp \
  src/solvers/host/flow.cpp \
  src/solvers/host/flow.hpp \
  src/solvers/host/four_step.cpp \
  src/solvers/host/lanes.cpp \
  src/solvers/host/lanes.hpp \
  src/solvers/host/link.hpp \
  src/solvers/host/pieces.cpp \
  src/solvers/host/pieces.hpp \
  src/solvers/host/pipeline.cpp \
  src/solvers/host/pipeline.hpp \
  src/solvers/host/prepared_filters.cpp \
  src/solvers/host/prepared_filters.hpp \
  src/solvers/host/slide.cpp \
  src/solvers/host/slide.hpp \
  src/solvers/host/staging.cpp \
  src/solvers/host/tiled_problem.cpp \
  src/solvers/host/tiled_problem.hpp \
  src/solvers/host/tiling.cpp \
  src/solvers/host/tiling.hpp \
  src/solvers/host/transfer.cpp \
  src/solvers/host/transfer.hpp \
  src/solvers/host/unwrapped.cpp
