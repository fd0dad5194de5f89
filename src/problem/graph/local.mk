libinternal_la_SOURCES += \
  src/problem/graph/graph.hpp \
  src/problem/graph/operations.hpp \
  src/problem/graph/placement.cpp \
  src/problem/graph/placement.hpp
