libinternal_la_SOURCES += \
  src/problem/graph/builder.cpp \
  src/problem/graph/builder.hpp \
  src/problem/graph/builder_combinations.cpp \
  src/problem/graph/builder_elementwise.cpp \
  src/problem/graph/builder_rules.cpp \
  src/problem/graph/builder_rules.hpp \
  src/problem/graph/builder_transforms.cpp \
  src/problem/graph/builder_views.cpp \
  src/problem/graph/graph.hpp \
  src/problem/graph/node_text.cpp \
  src/problem/graph/node_text.hpp \
  src/problem/graph/node_layout.hpp \
  src/problem/graph/operations.hpp \
  src/problem/graph/placement.cpp \
  src/problem/graph/placement.hpp \
  src/problem/graph/work.cpp \
  src/problem/graph/work.hpp
