libinternal_la_SOURCES += \
  src/solvers/operands/blocks.cpp \
  src/solvers/operands/copy.cpp \
  src/solvers/operands/copy.hpp \
  src/solvers/operands/dense.cpp \
  src/solvers/operands/dense.hpp \
  src/solvers/operands/separate.cpp
