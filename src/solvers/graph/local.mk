libinternal_la_SOURCES += \
  src/solvers/graph/functions.hpp \
  src/solvers/graph/fusion.hpp \
  src/solvers/graph/graph_plan.hpp \
  src/solvers/graph/interpreter.cpp \
  src/solvers/graph/interpreter_elementwise.cpp \
  src/solvers/graph/interpreter_folds.cpp \
  src/solvers/graph/interpreter_folds.hpp \
  src/solvers/graph/interpreter_indexed.cpp \
  src/solvers/graph/interpreter_loops.cpp \
  src/solvers/graph/interpreter_loops.hpp \
  src/solvers/graph/interpreter_reductions.cpp \
  src/solvers/graph/interpreter_shift.cpp \
  src/solvers/graph/interpreter_steps.hpp \
  src/solvers/graph/interpreter_values.hpp \
  src/solvers/graph/steps.hpp \
  src/solvers/graph/workspace.cpp \
  src/solvers/graph/workspace.hpp
