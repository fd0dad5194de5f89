test_scripts += \
  tests/build/abi_test.sh \
  tests/build/cuda_macro_test.sh \
  tests/build/install_test.sh \
  tests/build/kernel_switches_test.sh \
  tests/build/layering_test.sh \
  tests/build/packaging_test.sh

large_test_scripts += \
  tests/build/real_toolkits_test.sh \
  tests/build/rebuild_test.sh

EXTRA_DIST += \
  tests/build/abi-layouts.txt \
  tests/build/abi-mpi.txt \
  tests/build/abi-symbols.txt \
  tests/build/cases.sh \
  tests/build/check-installed \
  tests/build/check-packages \
  tests/build/check-release \
  tests/build/consumer.c \
  tests/build/describe-abi \
  tests/build/expression.c \
  tests/build/kernel_project.sh \
  tests/build/macro.sh \
  tests/build/mock-nvcc \
  tests/build/stray-paths
