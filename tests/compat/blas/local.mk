conformance_scripts += \
  tests/compat/blas/lapack_test.sh \
  tests/compat/blas/netlib_test.sh \
  tests/compat/blas/programs_test.sh

EXTRA_DIST += \
  tests/compat/blas/conformance.sh \
  tests/compat/blas/drop_in.sh \
  tests/compat/blas/numpy_products.py
