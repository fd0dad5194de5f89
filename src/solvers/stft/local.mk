libinternal_la_SOURCES += \
  src/solvers/stft/gathered.cpp \
  src/solvers/stft/overlap_add.cpp
