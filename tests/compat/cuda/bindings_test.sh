#!/bin/sh
# However a program finds cuFFT and cuBLAS, `tilefly exec` sees its calls, and passes them to the program's own copy.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/build/cases.sh"
libraries=$test_build_dir/.libs
[ -e "$libraries/libtilefly-audit.so" ] || skip "the drop-ins for cuFFT and cuBLAS were not built"
[ -x "$test_build_dir/tilefly" ] || skip "the program was not built"
need_programs nm objdump cc
# No call is to find a GPU, or one of NVIDIA's libraries.
unset LD_PRELOAD LD_LIBRARY_PATH
export LC_ALL=C CUDA_VISIBLE_DEVICES=
here=$test_source_dir/tests/compat/cuda
loader=$test_build_dir/tests/compat/blas/loader
toys=$scratch/toys
mkdir "$toys"
export LD_LIBRARY_PATH="$toys:$libraries"

# module NAME FLAG... As in NVIDIA's libraries, its symbols have its soname as their version.
# shellcheck disable=SC2086  # CC may hold several words
module() {
  name=$1
  shift
  ${CC:-cc} -shared -fPIC -Wl,--no-as-needed,--default-symver,-soname,"$name" -L"$toys" -DNAME="\"$name\"" \
    -o "$toys/$name" "$@" -ldl
}

for release in 12 13; do
  module libcufft.so.$((release - 1)) -DCUFFT "$here/toy_vendor.c"
  module libcublasLt.so.$release -DLT "$here/toy_vendor.c"
  module libcublas.so.$release "$here/toy_vendor.c" -l:libcublasLt.so.$release
  module client$release.so "$here/toy_client.c" -l:libcufft.so.$((release - 1)) -l:libcublas.so.$release
done
module libcuda.so.1 -xc /dev/null
module unlinked.so -DUNLINKED "$here/toy_client.c"
linked='-l:libcufft.so.12 -l:libcublas.so.13'

# expect_unchanged [--only LIST] STEP... The output stays in the file `with`, and the report in `report`.
expect_unchanged() {
  only=
  if [ "$1" = --only ]; then only="$1 $2" && shift 2; fi
  "$loader" "$@" >without
  # shellcheck disable=SC2086  # an option and its value
  "$test_build_dir/tilefly" exec --report $only -- "$loader" "$@" >with 2>report || fail "$(cat with report)"
  diff -u without with
}

# expect_row ROUTINE CALLS REASON
expect_row() { grep -qE "^$1 .* $2 +[0-9.]+ +passed on +$3" report || fail "no $*, in: $(cat report)"; }

# A plan that gets so far would have been taken.
expect_both_seen() {
  expect_row cublasSgemm_v2 1 'it is small'
  expect_row cufftExecC2C 1 'Tilefly cannot use the GPU'
  expect_text report 'gemm f32 1x2x3 trans=nn' 'fft c64 1x4 axes=1 place=in'
}

they_need_nothing_of_nvidias_or_the_programs() {
  for name in cufft cublas audit; do
    objdump -p "$libraries/libtilefly-$name.so" | awk '$1 == "NEEDED" { print $2 }' >needed
    expect_equal "$(grep -vE '^(ld-|ld64|lib(c|m|dl|pthread|rt|tilefly-preload)\.so)' needed)" ''
  done
}

# every_function_has_its_twin_and_no_default_version NAME
every_function_has_its_twin_and_no_default_version() {
  nm -D --defined-only "$libraries/libtilefly-$1.so" | awk '$2 == "T" { print $3 }' >all
  sed -n 's/^tilefly_private_audited_\(.*\)@@TILEFLY$/\1/p' all | sed 'p; p' | sort >thrice
  [ -s thrice ] || fail "it exports nothing"
  sed '/^tilefly_private_audited_/d; s/@TILEFLY$//; s/@libcu[a-zL]*\.so\.1[123]$//' all | sort | diff -u thrice -
}

# Otherwise the audit module would leave every plan to it.
the_toolkits_cufft_has_no_setter_that_is_unknown() {
  for toolkit in ${CUDA_PREFIX-} ${OTHER_TOOLKITS-}; do
    find -L "$toolkit"/lib* -maxdepth 2 -name 'libcufft.so.??' -exec nm -D --defined-only {} +
  done | sed -n 's/.* \(_*cufft[A-Za-z]*Set[^@]*\).*/\1/p' | sort -u >setters
  [ -s setters ] || skip "no cuFFT was found"
  nm -D --defined-only "$libraries/libtilefly-cufft.so" | sed 's/.* //; s/@.*//' | sort -u >ours
  expect_equal "$(comm -23 setters ours)" ''
}

# a_linked_client_is_seen global|local FLAG
a_linked_client_is_seen() {
  # shellcheck disable=SC2086  # several flags
  module client.so "$2" "$here/toy_client.c" $linked
  expect_unchanged "$1=$toys/client.so" call=multiply call=transform
  expect_text with 'libcublas.so.13 cublasSgemm_v2' 'libcufft.so.12 cufftExecC2C'
  expect_both_seen
}

a_client_without_versions_is_seen() {
  module bare.so -fno-plt "$here/toy_client.c"
  expect_unchanged "global=$toys/client13.so" "local=$toys/bare.so" call=multiply call=transform
  expect_both_seen
}

# It could have taken a setter's address.
a_deeply_bound_client_keeps_its_plans() {
  expect_unchanged "deep=$toys/client13.so" call=multiply call=transform
  expect_row cublasSgemm_v2 1 'it is small'
  expect_row cufftExecC2C 1 'its plan could change unseen'
}

a_client_that_asks_a_handle_is_seen() {
  expect_unchanged "local=$toys/unlinked.so" call=multiply call=transform
  expect_both_seen
}

# As in CuPy.
a_callback_that_is_set_through_a_handle_is_seen() {
  export LOOK_UP=cufftXtSetCallback
  expect_unchanged "local=$toys/client13.so" call=transform_with_callback
  expect_row cufftExecC2C 1 'its plan has a callback'
}

without_the_audit_module_no_plan_is_taken() {
  "$test_build_dir/tilefly" exec --report -- env -u LD_AUDIT "$loader" "local=$toys/client13.so" call=multiply \
    call=transform 2>report
  expect_row cublasSgemm_v2 1 'it is small'
  expect_row cufftExecC2C 1 'its plan could change unseen'
}

a_cufft_with_a_new_setter_keeps_its_plans() {
  toys=$PWD module libcufft.so.12 -DCUFFT -DNEWER "$here/toy_vendor.c"
  expect_unchanged "local=$PWD/libcufft.so.12" "local=$scratch/toys/client13.so" call=transform
  expect_row cufftExecC2C 1 'its plan could change unseen'
}

# each_client_keeps_its_own_release SCOPE RELEASE RELEASE
each_client_keeps_its_own_release() {
  calls='call=multiply call=transform'
  # shellcheck disable=SC2086  # several steps
  expect_unchanged "$1=$toys/client$2.so" $calls "local=$toys/client$3.so" $calls "local=$toys/unlinked.so" $calls
  expect_text with libcublas.so.12 libcublas.so.13 libcufft.so.11 libcufft.so.12
  expect_text report 'Tilefly cannot use the GPU' 'its plan could change unseen'
}

# a_tail_call_reaches_its_own_release OTHER-LIBRARY
a_tail_call_reaches_its_own_release() {
  module "$1" -DCUFFT "$here/toy_vendor.c"
  echo 'int cufftExecC2C(int, void*, void*, int); int go(void) { return cufftExecC2C(0, 0, 0, 1); }' >tail.c
  module tail.so -O2 tail.c -l:libcufft.so.11
  expect_unchanged "global=$toys/$1" "local=$toys/tail.so" call=go
  expect_text with 'libcufft.so.11 cufftExecC2C'
}

an_unknown_release_is_left_alone() {
  module libcublas.so.14 "$here/toy_vendor.c" -l:libcublasLt.so.13
  module client14.so "$here/toy_client.c" -l:libcufft.so.12 -l:libcublas.so.14
  expect_unchanged "local=$toys/client14.so" call=multiply
  expect_text with 'libcublas.so.14 cublasSgemm_v2'
  expect_text report 'saw no call'
}

the_vendors_own_products_are_passed_on() {
  # shellcheck disable=SC2086  # several flags
  module libcusolver.so.12 "$here/toy_client.c" $linked
  expect_unchanged "local=$toys/libcusolver.so.12" call=multiply call=solve
  expect_row cublasSgemm_v2 1 "it is a step of one of NVIDIA's routines"
  expect_text with 'libcublasLt.so.13 cublasLtMatmul'
  expect_equal "$(grep -c cublasLt report)" 0
}

a_program_without_cublas_finds_none() {
  export LOOK_UP=globally
  expect_unchanged "local=$toys/unlinked.so" call=multiply
  expect_text with 'no cublasSgemm_v2' 'undefined symbol'
  expect_unchanged "local=$toys/libcublas.so.12" "local=$toys/unlinked.so" call=multiply
  expect_unchanged "global=$toys/libcublas.so.13" "local=$toys/unlinked.so" call=multiply
  expect_row cublasSgemm_v2 1 'it is small'
}

a_tracer_still_sees_each_call_once() {
  ${CC:-cc} -shared -fPIC -DTRACER -o tracer.so "$here/toy_vendor.c" -ldl
  export LD_PRELOAD="$PWD/tracer.so"
  expect_unchanged "global=$toys/client13.so" call=multiply
  expect_equal "$(grep -c traced with)" 1
}

# One thread makes the process's first allocation while another holds the loader's lock.
a_constructor_may_allocate_beside_another_thread() {
  cat >allocate.c <<'END'
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>
int cuMemAlloc_v2(void* address, size_t bytes);
#if PART == 1
int cuMemAlloc_v2(void* address, size_t bytes) { return 0; }
#elif PART == 2
__attribute__((constructor)) static void start(void) { usleep(300000), cuMemAlloc_v2(0, 1); }
#else
static void* allocate(void* unused) { return usleep(100000), cuMemAlloc_v2(0, 1), unused; }
void race(void) {
  pthread_t thread;
  pthread_create(&thread, 0, allocate, 0);
  dlopen("./slow.so", RTLD_NOW);
  pthread_join(thread, 0);
}
#endif
END
  toys=$PWD
  module libcuda.so.1 -DPART=1 allocate.c
  module slow.so -DPART=2 allocate.c -l:libcuda.so.1
  module race.so -pthread allocate.c -l:libcuda.so.1
  LD_LIBRARY_PATH=$PWD:$libraries timeout 60 "$test_build_dir/tilefly" exec -- "$loader" "local=$PWD/race.so" call=race
}

# As jemalloc does.
a_library_may_have_static_thread_storage() {
  echo '__thread char cache[4096]; char* cached(void) { return cache; }' >cache.c
  module libcache.so -ftls-model=initial-exec cache.c
  export LD_PRELOAD="$toys/libcache.so"
  expect_unchanged "local=$toys/client13.so" call=multiply
}

only_the_chosen_drop_ins_are_used() {
  expect_unchanged --only cufft,blas "local=$toys/client13.so" call=multiply call=transform
  expect_equal "$(sed -n 's/^\(cu[^ ]*\) .*/\1/p' report)" cufftExecC2C
  expect_unchanged --only cublas "local=$toys/unlinked.so" call=multiply call=transform
  expect_equal "$(sed -n 's/^\(cu[^ ]*\) .*/\1/p' report)" cublasSgemm_v2
  set -- "$test_build_dir/tilefly" exec
  expect_equal "$("$@" --only fftw,blas -- env | grep -cE 'tilefly-(audit|cu)')" 0
  expect_equal "$("$@" -- "$@" --only fftw,blas -- env | grep -cE 'tilefly-(audit|cu)')" 0
}

a_machine_without_a_driver_gets_no_audit_module() {
  : >libcuda.so.1
  expect_equal "$(LD_LIBRARY_PATH=$PWD:$libraries "$test_build_dir/tilefly" exec -- env | grep -c LD_AUDIT)" 0
}

check they_need_nothing_of_nvidias_or_the_programs
for name in cufft cublas; do check every_function_has_its_twin_and_no_default_version $name; done
check the_toolkits_cufft_has_no_setter_that_is_unknown
for scope in global local; do
  for flag in -Wl,-z,lazy -Wl,-z,now -fno-plt; do check a_linked_client_is_seen $scope $flag; done
  check each_client_keeps_its_own_release $scope 12 13
  check each_client_keeps_its_own_release $scope 13 12
done
check a_client_without_versions_is_seen
check a_deeply_bound_client_keeps_its_plans
for other in libcufft.so.12 libcufftMp.so.11; do check a_tail_call_reaches_its_own_release $other; done
check a_client_that_asks_a_handle_is_seen
check a_callback_that_is_set_through_a_handle_is_seen
check without_the_audit_module_no_plan_is_taken
check a_cufft_with_a_new_setter_keeps_its_plans
check an_unknown_release_is_left_alone
check the_vendors_own_products_are_passed_on
check a_program_without_cublas_finds_none
check a_tracer_still_sees_each_call_once
check a_constructor_may_allocate_beside_another_thread
check a_library_may_have_static_thread_storage
check only_the_chosen_drop_ins_are_used
check a_machine_without_a_driver_gets_no_audit_module
finish
