libinternal_la_SOURCES += \
  src/solvers/host/array_transfer.cpp \
  src/solvers/host/array_transfer.hpp \
  src/solvers/host/copy_channel.cpp \
  src/solvers/host/copy_channel.hpp \
  src/solvers/host/estimate.cpp \
  src/solvers/host/estimate.hpp \
  src/solvers/host/four_step.cpp \
  src/solvers/host/link.hpp \
  src/solvers/host/pieces.cpp \
  src/solvers/host/pieces.hpp \
  src/solvers/host/pipeline.cpp \
  src/solvers/host/pipeline.hpp \
  src/solvers/host/prepared_filters.cpp \
  src/solvers/host/prepared_filters.hpp \
  src/solvers/host/problem_tiler.cpp \
  src/solvers/host/problem_tiler.hpp \
  src/solvers/host/staging.cpp \
  src/solvers/host/tiling.cpp \
  src/solvers/host/tiling.hpp \
  src/solvers/host/transfer.cpp \
  src/solvers/host/transfer.hpp \
  src/solvers/host/transfer_queue.cpp \
  src/solvers/host/transfer_queue.hpp \
  src/solvers/host/unwrapped.cpp
