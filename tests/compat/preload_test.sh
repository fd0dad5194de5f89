#!/bin/sh
# A program that works must work the same with libtilefly-preload, whichever libraries it has.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/compat/blas/drop_in.sh"
library=$test_build_dir/.libs/libtilefly-preload.so
[ -e "$library" ] || skip "libtilefly-preload was not built"
[ -z "$sanitizers" ] || skip "a sanitizer is a library that the program does not have"
need_programs nm objdump cc c++
# Nothing here needs a GPU, and the stand-in preloads the C++ library.
unset LD_PRELOAD LD_LIBRARY_PATH
export LC_ALL=C
here=$test_source_dir/tests/compat
loader=$test_build_dir/tests/compat/blas/loader
toys=$scratch/toys
mkdir "$toys"

# program NAME FLAG... links in the folder of toys.
# shellcheck disable=SC2086  # CC may hold several words
program() { ${CC:-cc} -Wl,--no-as-needed -L"$toys" -Wl,-rpath,"$toys" -o "$@"; }

# module NAME FLAG...
module() {
  name=$1
  shift
  program "$toys/$name" -shared -fPIC -Wl,-soname,"$name" "$@"
}

for bits in 32 64; do
  module libtoy$bits.so -DBITS=$bits "$here/blas/toy_blas.c"
  module module$bits.so -DBITS=$bits "$here/blas/toy_module.c" -ltoy$bits
done

# expect_unchanged COMMAND... Its output stays in the file `with`, and our log in `log`.
expect_unchanged() {
  "$@" >without
  preloaded TILEFLY_LOG=1 "$@" >with 2>log || fail "exit status $?: $(cat with log)"
  # A valid call of CBLAS goes on under the Fortran name.
  grep -v 'cblas_dgemm 102 111' without >expected || :
  grep -v 'cblas_dgemm 102 111' with | diff -u expected -
}

needs_only_the_c_library() {
  objdump -p "$library" | awk '$1 == "NEEDED" || $1 ~ /PATH$/ { print $2 }' >needed
  expect_text needed libc.so
  expect_equal "$(grep -vE '^(ld-|ld64|lib(c|m|dl|pthread|rt)\.so)' needed)" ''
  expect_equal "$(nm -D --undefined-only "$library" | grep ' U ' | grep -v @GLIBC_)" ''
}

exports_only_the_drop_ins_functions() {
  functions() { nm -D --defined-only "$@" | awk '$2 == "T" { print $3 }'; }
  { echo dlclose && functions "${library%preload.so}blas.so" "${library%preload.so}fftw3.so"; } | sort >expected
  nm -D --defined-only "$library" | awk '{ print $3 }' | grep -v '^tilefly_private_' | sort | diff -u expected -
}

# Tilefly computes first, and so has loaded all that it would.
a_module_gets_its_own_libraries() {
  configured=$(sed -n 's/^#define TILEFLY_BLAS_LIBRARY "\(.*\/\)*\(.*\)"/\2/p' "$test_build_dir/src/base/config.h")
  mkdir own
  count=0
  for soname in libstdc++.so.6 libgcc_s.so.1 libgfortran.so.5 libtilefly.so.1 libfftw3.so.3 $configured; do
    count=$((count + 1))
    echo "void newer$count(void) {}" >newer.c
    program "own/$soname" -shared -fPIC -Wl,-soname,"$soname" newer.c
    echo "void newer$count(void); void use$count(void) { newer$count(); }" >>user.c
  done
  program user.so -shared -fPIC user.c own/* -Wl,-rpath,"$PWD/own"
  program host "$here/host.c" -ltoy32 -ldl
  preloaded TILEFLY_BACKEND=cpu TILEFLY_LOG=1 ./host "$PWD/user.so" 2>log || fail "$(cat log)"
  expect_computed log cpu cblas_dgemm
}

# each_call_reaches_the_programs_blas global|local BITS
each_call_reaches_the_programs_blas() {
  expect_unchanged "$loader" "$1=$toys/module$2.so" call=fortran call=cblas call=bad_size
  expect_text with "toy$2 dgemm_ NoNot 1x1x1 1 1 1" 'toy xerbla_ DGEMM 3'
  expect_equal "$(places log | paste -s -d ';')" \
    'dgemm_: passed on, because it is small;cblas_dgemm: passed on, because it is small'
  expect_unchanged "$loader" "$1=$toys/module$2.so" call=conjugated
  expect_text with 'cblas_dgemm 102 114 111'
}

# a_renamed_blas_is_reached BITS PREFIX SUFFIX
a_renamed_blas_is_reached() {
  flags="-DBITS=$1"
  for name in dgemm_ dasum_ cblas_dgemm cblas_dasum; do flags="$flags -D$name=$2$name$3"; done
  # shellcheck disable=SC2086  # several flags
  module renamed.so $flags "$here/blas/toy_module.c" "$here/blas/toy_blas.c" -ltoy$((96 - $1))
  expect_unchanged "$loader" "local=$toys/renamed.so" call=fortran call=cblas call=bad_size
  expect_text with "toy$1 dgemm_ NoNot 1x1x1 1 1 1" "toy$1 dgemm_ NN 1x1x1 1 1 1"
  expect_equal "$(places log | paste -s -d ';')" \
    "$2dgemm_$3: passed on, because it is small;$2cblas_dgemm$3: passed on, because it is small"
  expect_equal "$(preloaded TILEFLY_BACKEND=cpu "$loader" "local=$toys/renamed.so" call=fortran call=cblas | xargs)" '6 6'
}

# expect_reasons 'FLAG...' 'STEP...' REASON... Each reason is listed when it is first given.
expect_reasons() {
  # shellcheck disable=SC2086  # several flags
  module paced.so $1 "$here/blas/toy_blas.c"
  # shellcheck disable=SC2086  # several steps
  preloaded TILEFLY_LOG=1 TILEFLY_THREADS=4 "$loader" "global=$toys/paced.so" $2 2>log
  shift 2
  expect_equal "$(places log | sed 's/.*because //')" "$(printf '%s\n' "$@")"
}
cpu_wins='the CPU is faster than the link and the GPU'
gpu_would_win='the work so far would not repay setting up the GPU'
four_products='multiply=600 multiply=600 multiply=600 multiply=600'

the_threads_are_those_of_the_blas() {
  expect_reasons -DTHREADS=1 multiply=600 "$gpu_would_win"
  expect_reasons -DTHREADS=1000 multiply=600 "$cpu_wins"
}

the_pace_of_the_blas_overrules_the_model() {
  expect_reasons -DTHREADS=1 "$four_products $four_products" "$gpu_would_win" "$cpu_wins"
  expect_reasons '-DTHREADS=1000 -DMILLISECONDS=10' "$four_products" "$cpu_wins" "$gpu_would_win"
}

only_products_of_a_like_size_show_the_pace() {
  expect_reasons '-DTHREADS=1000 -DMILLISECONDS=10' 'multiply=130 multiply=130 multiply=130 multiply=600' "$cpu_wins"
  expect_reasons -DTHREADS=1 'scale=600 scale=600 scale=600 multiply=600' 'it is small' "$gpu_would_win"
}

tilefly_computes_for_both_widths_at_once() {
  preloaded TILEFLY_BACKEND=cpu "$loader" "local=$toys/module64.so" call=fortran call=cblas \
    "local=$toys/module32.so" call=fortran call=cblas >output
  expect_equal "$(xargs <output)" '6 6 6 6'
}

sizes_of_64_bits_arrive_whole() {
  for backend in auto cpu; do
    export TILEFLY_BACKEND="$backend"
    expect_unchanged "$loader" "local=$toys/module64.so" call=huge_fortran call=huge_cblas
    expect_text with 'NoNot 1x1x1 4294967297 1 1' 'NN 1x1x1 4294967297 1 1'
  done
}

# each_module_keeps_its_own_blas BITS BITS
each_module_keeps_its_own_blas() {
  first="local=$toys/module$1.so" second="local=$toys/module$2.so" calls='call=fortran call=cblas'
  # shellcheck disable=SC2086  # several steps
  expect_unchanged "$loader" "$first" $calls "$second" $calls "$first" $calls
  expect_text with toy32 toy64
  # A BLAS that becomes global later is not the one that the module was bound to.
  expect_unchanged "$loader" "$first" "global=$toys/libtoy$2.so" "$first" call=fortran
}

# a_module_may_take_the_place_of_another BITS BITS
a_module_may_take_the_place_of_another() {
  # With their libraries loaded first, the loader gives both the same addresses.
  expect_unchanged "$loader" "local=$toys/libtoy32.so" "local=$toys/libtoy64.so" \
    "local=$toys/module$1.so" call=fortran close "local=$toys/module$2.so" call=fortran
}

a_library_has_the_blas_of_the_module_that_brought_it() {
  module libunderlinked.so -DBITS=64 "$here/blas/toy_module.c"
  module root.so -lunderlinked -ltoy64
  expect_unchanged "$loader" "local=$toys/module32.so" "local=$toys/root.so" call=huge_fortran
}

a_caller_without_a_blas_moves_to_one_of_32_bits() {
  preloaded "$loader" "local=$toys/libtoy64.so" multiply=1 "local=$toys/libtoy32.so" multiply=1 >output
  expect_equal "$(cut -d ' ' -f 1 output | xargs)" 'toy64 6 toy32 6'
}

# The return address is in a module whose BLAS has 64 bits.
a_tail_call_keeps_its_32_bits() {
  module libwrapper.so -O2 "$here/blas/tail_caller.c" -ltoy32
  module outer.so -DOUTER -DBITS=64 "$here/blas/tail_caller.c" "$here/blas/toy_module.c" -ltoy64 -lwrapper
  expect_unchanged "$loader" "local=$toys/libwrapper.so" "local=$toys/outer.so" call=wrapped call=huge_fortran
  expect_text with 'toy32 dgemm_ NN 1x1x1 1 1 1' 'toy64 dgemm_ NoNot 1x1x1 4294967297 1 1'
}

# cuda_is_the_programs_to_start SONAME
cuda_is_the_programs_to_start() {
  module libcuda.so.1 "$here/toy_cuda.c"
  module libcudart.so.12 "$here/toy_cuda.c"
  grep -q '^#define TILEFLY_HAVE_CUDA' "$test_build_dir/src/base/config.h" || skip "built without CUDA"
  export TILEFLY_THREADS=1
  preloaded TILEFLY_LOG=1 "$loader" "global=$toys/libtoy32.so" multiply=600 "local=$toys/$1" multiply=600 \
    multiply=130 2>log
  expect_equal "$(places log | grep -n 'has not started' | cut -d : -f 1)" 2
  expect_equal "$(places log | grep -n 'the CPU is faster' | cut -d : -f 1)" 3
  preloaded TILEFLY_LOG=1 "$loader" "global=$toys/libtoy32.so" "local=$toys/$1" \
    "local=$toys/libcuda.so.1" call=start multiply=600 2>log
  expect_equal "$(places log | grep -vc 'has not started')" 1
}

# calls_of_an_unknown_width_are_untouched BITS [STEP...]
calls_of_an_unknown_width_are_untouched() {
  module opaque.so -DBITS="$1" -DNO_LEVEL_1 "$here/blas/toy_module.c" "$here/blas/toy_blas.c"
  shift
  export TILEFLY_BACKEND=cpu
  expect_unchanged "$loader" "local=$toys/module32.so" "local=$toys/opaque.so" call=fortran call=cblas "$@"
  cmp without with
  expect_text log 'opaque.so is unknown'
}

a_library_with_only_cblas_is_used() {
  echo '{ global: cblas_*; local: *; };' >only.map
  module libonly.so "$here/blas/toy_blas.c" -Wl,--version-script=only.map
  expect_unchanged "$loader" "global=$toys/libonly.so" multiply=1
  cmp without with
}

a_profiler_in_front_is_not_called_back() {
  module profiler.so "$here/blas/profiler.c" -ldl
  LD_PRELOAD="$toys/profiler.so $library" "$loader" "local=$toys/module32.so" call=fortran >output
  expect_equal "$(cut -d ' ' -f 1 output | xargs)" 'profiled toy32 6'
}

# The loader runs this constructor before ours.
a_constructor_may_call() {
  module libearly.so -DAT_LOAD "$here/blas/toy_module.c" -ltoy32
  echo 'int main(void) { return 0; }' >empty.c
  program early empty.c -learly
  expect_unchanged ./early
  expect_equal "$(preloaded TILEFLY_BACKEND=cpu ./early)" 6
}

# The program's C++ runtime unwinds through our frames, which have another.
a_handler_may_throw() {
  CC=${CXX:-c++} program thrower "$here/blas/thrower.cpp" -ltoy32
  expect_unchanged ./thrower
  expect_equal "$(grep -c caught with)" 2
}

# the_programs_fftw_keeps_its_own_plans VERSION
the_programs_fftw_keeps_its_own_plans() {
  module "libtoyfftw$1.so" -DVERSION="$1" "$here/fftw3/toy_fftw.c"
  module "user$1.so" -DVERSION="$1" -DUSER "$here/fftw3/toy_fftw.c" -ltoyfftw"$1"
  expect_unchanged "$loader" "local=$toys/user$1.so" call=use
  expect_text with 'toy fftw_destroy_plan' 'release of its own'
}

check needs_only_the_c_library
check exports_only_the_drop_ins_functions
check a_module_gets_its_own_libraries
for scope in global local; do
  for bits in 32 64; do check each_call_reaches_the_programs_blas $scope $bits; done
done
check a_renamed_blas_is_reached 64 scipy_ 64_
check a_renamed_blas_is_reached 32 scipy_ ''
check a_renamed_blas_is_reached 64 '' 64_
check the_threads_are_those_of_the_blas
check the_pace_of_the_blas_overrules_the_model
check only_products_of_a_like_size_show_the_pace
check tilefly_computes_for_both_widths_at_once
check sizes_of_64_bits_arrive_whole
for case in each_module_keeps_its_own_blas a_module_may_take_the_place_of_another; do
  check $case 32 64
  check $case 64 32
done
check a_library_has_the_blas_of_the_module_that_brought_it
check a_caller_without_a_blas_moves_to_one_of_32_bits
check a_tail_call_keeps_its_32_bits
for soname in libcuda.so.1 libcudart.so.12; do check cuda_is_the_programs_to_start $soname; done
check calls_of_an_unknown_width_are_untouched 32
check calls_of_an_unknown_width_are_untouched 64 call=huge_fortran call=huge_cblas
check a_library_with_only_cblas_is_used
check a_profiler_in_front_is_not_called_back
check a_constructor_may_call
check a_handler_may_throw
check the_programs_fftw_keeps_its_own_plans 2
check the_programs_fftw_keeps_its_own_plans 3
finish
