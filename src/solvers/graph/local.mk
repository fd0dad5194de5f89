libinternal_la_SOURCES += \
  src/solvers/graph/functions.hpp \
  src/solvers/graph/fusion.hpp \
  src/solvers/graph/graph_plan.hpp \
  src/solvers/graph/steps.hpp \
  src/solvers/graph/workspace.cpp \
  src/solvers/graph/workspace.hpp
