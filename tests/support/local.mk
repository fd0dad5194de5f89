EXTRA_DIST += \
  tests/support/count-results \
  tests/support/make-bundle \
  tests/support/run-bundle \
  tests/support/run-test \
  tests/support/test-driver

if HAVE_GTEST
check_LTLIBRARIES += libsupport.la
libsupport_la_SOURCES =
endif
