# shellcheck shell=sh
# A project that uses nothing of Tilefly's but TILEFLY_CHECK_CUDA. Source it after cases.sh.
: "${scratch:?}" "${test_source_dir:?}"
need_programs autoconf
unset NVCC NVCCFLAGS NVCC_CCBIN CUDA_PATH CUDA_HOME CONDA_PREFIX CONFIG_SITE CXX

mkdir "$scratch/project"
cp "$test_source_dir/acinclude/tilefly_check_cuda.m4" "$scratch/project/aclocal.m4"
cat >"$scratch/project/configure.ac" <<'END'
AC_INIT([user], [1])
TILEFLY_CHECK_CUDA([outcome=found], [outcome=absent], [$more_headers])
for name in outcome NVCC NVCC_CPPFLAGS NVCC_LDFLAGS NVCC_LIBS CUDA_PREFIX CUDA_VERSION CUDA_ARCH CUDA_ARCH_LIST \
    CUDA_LIBRARY_PATH CUDART_LIBS; do
  eval "echo \"$name=\$$name\""
done >results
AC_OUTPUT
END
(cd "$scratch/project" && autoconf --warnings=all,error) || fail "Autoconf refuses the macro"

# The cache spares each case the checks of the C compiler. A strict shell shows that the macro is portable.
shell=$(command -v dash || command -v sh)
(cd "$scratch" && project/configure -q -C --without-cuda && grep -v ac_cv_env_ config.cache >site) ||
  fail "configure fails without CUDA"

try_configure() {
  CONFIG_SITE=$scratch/site CONFIG_SHELL=$shell "$shell" "$scratch/project/configure" "$@" >messages 2>&1
}

configure() { try_configure "$@" || fail "configure failed: $(cat messages)"; }
refused() { if try_configure "$@"; then fail "configure succeeded: $(cat results)"; fi; }
result() { sed -n "s/^$1=//p" results; }
expect() { expect_equal "$(result "$1")" "$2"; }
