test_scripts += \
  tests/consumers/autotools_test.sh \
  tests/consumers/cmake_test.sh \
  tests/consumers/fortran_test.sh \
  tests/consumers/generate_test.sh \
  tests/consumers/pkg_config_test.sh

EXTRA_DIST += \
  tests/consumers/arrays.f90 \
  tests/consumers/dlpack.c \
  tests/consumers/installed.sh
