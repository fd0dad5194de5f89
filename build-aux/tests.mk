## The tiers of tests.

test_ldflags = -no-install
## A path to install in makes Libtool build a shared library, although this one is never installed.
test_module_ldflags = -module -shared -rpath /nowhere
internal_test_ldadd = libsupport.la libinternal.la $(GTEST_LIBS)
public_test_ldadd = libsupport.la libtilefly.la libcommon.la $(GTEST_LIBS)

TESTS = $(test_programs) $(test_scripts)
EXTRA_DIST += $(test_scripts) $(large_test_scripts) $(conformance_scripts)

test_tier = quick
AM_TESTS_ENVIRONMENT = export test_tier='$(test_tier)' test_source_dir='$(abs_srcdir)' \
  test_build_dir='$(abs_builddir)' PYTHON='$(PYTHON)' CC='$(CC)' CXX='$(CXX)' NVCC='$(NVCC)' MAKE='$(MAKE)' \
  CFLAGS='$(CFLAGS)' CUDA_PREFIX='$(CUDA_PREFIX)' CUDA_LIBRARY_PATH='$(CUDA_LIBRARY_PATH)' \
  MPIRUN='$(MPIRUN)' test_bindir='$(bindir)' test_libdir='$(libdir)' test_datadir='$(datadir)';
LOG_DRIVER = $(SHELL) $(srcdir)/tests/support/test-driver
LOG_COMPILER = $(SHELL) $(srcdir)/tests/support/run-test
TEST_EXTENSIONS = .sh .py
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = $(LOG_COMPILER)
PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(LOG_COMPILER)

check-large:
	$(MAKE) $(AM_MAKEFLAGS) check test_tier=large TESTS='$(test_programs) $(large_test_scripts)'
check-conformance:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(conformance_scripts)'
check-libraries: $(check_LTLIBRARIES) $(check_SCRIPTS) $(check_DATA)
check-programs: $(check_PROGRAMS)

## OTHER_TOOLKITS is a list of the roots of further CUDA toolkits.
check-release:
	MAKE='$(MAKE)' CC='$(CC)' CXX='$(CXX)' $(SHELL) $(srcdir)/tests/build/check-release $(CUDA_PREFIX) $(OTHER_TOOLKITS)

## The built tests, in a folder that can be carried to a machine with a GPU.
test-bundle: all $(check_PROGRAMS) check-libraries
	$(AM_V_GEN)$(SHELL) $(srcdir)/tests/support/make-bundle $@ $(TESTS)

.PHONY: check-conformance check-large check-libraries check-programs check-release test-bundle

## The archive is checked with this build's toolkit, on one architecture.
if HAVE_CUDA
AM_DISTCHECK_CONFIGURE_FLAGS = NVCC='$(NVCC)' --with-cuda=$(CUDA_PREFIX) --with-cuda-arch=90
else
AM_DISTCHECK_CONFIGURE_FLAGS = --without-cuda
endif

clean-local:
	rm -rf test-bundle test-cache test-scratch.* _release _threads _fuzz
