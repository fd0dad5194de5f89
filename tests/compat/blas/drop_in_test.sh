#!/bin/sh
# libtilefly-blas on each back end, and in front of other libraries.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/compat/blas/drop_in.sh"
built=$test_build_dir/tests/compat/blas
toy=$built/.libs/toy_blas.so
toy_call='toy32 dgemm_ NN 1x1x1 1 1 1'

has_configured_blas() { grep -q '^#define TILEFLY_BLAS_LIBRARY' "$test_build_dir/src/base/config.h"; }

need_test_program() { [ -x "$built/$1" ] || skip "$1 was not built"; }

# forced_tests BACK-END FILTER
forced_tests() {
  need_test_program blas_test
  TILEFLY_BACKEND=$1 TILEFLY_LOG=1 "$built/blas_test" --gtest_brief=1 --gtest_filter="$2" 2>log ||
    fail "$(grep -v '^tilefly: ' log)"
}

all_symbols() { for type in s d c z; do routines "$type"; done | sed 's/.*/&_\ncblas_&/'; }

# shellcheck disable=SC2046  # one symbol a line
cpu_computes_every_call() {
  forced_tests cpu '*'
  expect_computed log cpu $(all_symbols)
}

gpu_computes_every_call() {
  case ${TILEFLY_TEST_GPU-} in
    real) filter='*' symbols=$(all_symbols) ;;
    standin) filter='*Once*:BlasUses.*:*ForAGpu' symbols=$(all_symbols | grep -v cblas) ;;
    *) skip "there is no GPU" ;;
  esac
  forced_tests gpu "$filter"
  expect_text log 'dtrsm_: CPU, because a forked child'
  grep -v 'because a forked child' log >parents
  # shellcheck disable=SC2086  # one symbol a line
  expect_computed parents gpu $symbols
}

# every_routine_takes_64_bit_integers BACK-END
every_routine_takes_64_bit_integers() {
  need_shared
  [ "$(env LD_PRELOAD=libblas64.so.3 true 2>&1)" = '' ] || skip "needs libblas64.so.3, from Debian's libblas64-3"
  export TILEFLY_TEST_WIDE_BLAS=1 LD_PRELOAD="${LD_PRELOAD-}${test_sanitizer_libraries-} $library libblas64.so.3"
  forced_tests "$1" '*EveryInterface*'
  if [ "$1" = auto ]; then place='passed on, because it is small'; else place='CPU, because the back end is cpu'; fi
  for symbol in $(all_symbols); do expect_text log "tilefly: $symbol: $place"; done
}

dispatch_tests() {
  need_test_program dispatch_test
  env "$@" "$built/dispatch_test" --gtest_brief=1
}

exports_only_level_3_without_versions() {
  need_shared
  need_programs nm objdump
  all_symbols | sed 's/.*/&\n&64_\nscipy_&\nscipy_&64_/' | sort >expected
  nm -D --defined-only "$library" | awk '{ print $3 }' | sort | diff -u expected -
  objdump -p "$library" >headers
  grep 'SONAME *libtilefly-blas.so.1$' headers
  expect_equal "$(grep -E 'NEEDED.*(blas|blis|cuda)' headers)" ''
}

# load OUTPUT [VARIABLE=VALUE...] COMMAND... expects the lines of OUTPUT, joined by commas, and keeps `log`.
load() {
  need_shared
  expected=$1
  shift
  env TILEFLY_LOG=1 "$@" >output 2>log || fail "exit status $?: $(cat log)"
  expect_equal "$(paste -s -d , output)" "$expected"
}
loader=$built/loader
first=$(preload_setting)

# The toy's own cblas_dgemm would come back through our dgemm_, and be counted again.
small_calls_go_once_to_the_programs_blas() {
  load "$toy_call,6" "$first" "$loader" "$1=$toy" multiply=1
  expect_equal "$(places log)" 'cblas_dgemm: passed on, because it is small'
}

a_blas_loaded_before_us_is_found() {
  load "$toy_call,6" "$loader" "local=$toy" "local=$library" multiply=1
  expect_text log 'cblas_dgemm: passed on'
}

the_next_blas_outlives_its_dlclose() {
  load "$toy_call,6,$toy_call,6" "$first" "$loader" "local=$toy" multiply=1 close multiply=1
}

the_last_resort_is_the_cpu() {
  load 18 "$first" "$loader" multiply=3
  expect_equal "$(places log)" 'cblas_dgemm: CPU, because it is small'
}

two_copies_do_not_call_each_other_forever() {
  need_shared
  cp "$library" copy.so
  load "$toy_call,6" "$first" "$loader" "global=$PWD/copy.so" "local=$toy" multiply=1
}

the_cpu_solver_does_not_come_back_to_us() {
  has_configured_blas || skip "built without a BLAS"
  load 1200 "$first" TILEFLY_BACKEND=cpu "$loader" multiply=200
  expect_text log 'by blas'
  expect_equal "$(places log)" 'cblas_dgemm: CPU, because the back end is cpu'
}

# the_cpu_solver_bears_another_library_under_its_blas_name LIBRARY SOLVER
the_cpu_solver_bears_another_library_under_its_blas_name() {
  name=$(sed -n 's/^#define TILEFLY_BLAS_LIBRARY "\([^/]*\)"/\1/p' "$test_build_dir/src/base/config.h")
  [ -n "$name" ] || skip "no BLAS is opened by name"
  for file in "$test_build_dir/.libs/$1" /usr/lib/*/"$1"; do [ ! -e "$file" ] || ln -sf "$file" "$name"; done
  [ -e "$name" ] || skip "needs $1"
  load 1200 "$first" TILEFLY_BACKEND=cpu LD_LIBRARY_PATH="$PWD:${LD_LIBRARY_PATH-}" "$loader" multiply=200
  expect_text log "by $2"
}

the_preloaded_copy_of_tilefly_reaches_the_gpu() {
  [ "${TILEFLY_TEST_GPU-none}" != none ] || skip "there is no GPU"
  library=${library%blas.so}preload.so
  load 240 "$(preload_setting)" TILEFLY_BACKEND=gpu "$loader" multiply=40 fork
  expect_equal "$(places log)" 'cblas_dgemm: GPU, because the back end is gpu'
}

# a_rank_takes_its_turn_among_the_gpus GPU [VARIABLE=VALUE...]
a_rank_takes_its_turn_among_the_gpus() {
  [ "${TILEFLY_TEST_GPU-}" = standin ] || skip "needs the stand-in's two GPUs"
  gpu=$1
  shift
  unset OMPI_COMM_WORLD_LOCAL_RANK MPI_LOCALRANKID MV2_COMM_WORLD_LOCAL_RANK PALS_LOCAL_RANKID SLURM_LOCALID
  load 240 "$first" TILEFLY_BACKEND=gpu TILEFLY_STANDIN_DEVICES=90,80 "$@" "$loader" multiply=40
  expect_equal "$(grep -o 'on GPU [0-9]*' log | sort -u)" "on GPU $gpu"
}

unloading_is_silent() {
  # libtilefly never destroys its caches, which a sanitizer reports once it is unloaded.
  export ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0"
  round="local=$library multiply=40 close fork"
  # shellcheck disable=SC2086  # several steps
  load 240,240 TILEFLY_LOG=0 TILEFLY_BACKEND="$1" "$loader" $round $round
  expect_equal "$(cat log)" ''
}

an_error_without_a_handler_is_printed() {
  load 0 TILEFLY_LOG=0 "$first" "$loader" multiply=-1
  expect_equal "$(cat log)" 'tilefly: dgemm_: argument 3 has an illegal value'
}

check cpu_computes_every_call
check gpu_computes_every_call
for backend in auto cpu; do check every_routine_takes_64_bit_integers $backend; done
check dispatch_tests TILEFLY_BACKEND=gpu TILEFLY_ACCURACY=full
check dispatch_tests TILEFLY_ACCURACY= GTEST_FILTER='*Accuracy*'
check exports_only_level_3_without_versions
check small_calls_go_once_to_the_programs_blas global
check small_calls_go_once_to_the_programs_blas local
check a_blas_loaded_before_us_is_found
check the_next_blas_outlives_its_dlclose
check the_last_resort_is_the_cpu
check two_copies_do_not_call_each_other_forever
check the_cpu_solver_does_not_come_back_to_us
check the_cpu_solver_bears_another_library_under_its_blas_name libblas64.so.3 blas
check the_cpu_solver_bears_another_library_under_its_blas_name libtilefly-blas.so cpu-plain
check the_preloaded_copy_of_tilefly_reaches_the_gpu
check a_rank_takes_its_turn_among_the_gpus 1 SLURM_LOCALID=3
check a_rank_takes_its_turn_among_the_gpus 0 SLURM_LOCALID=3 OMPI_COMM_WORLD_LOCAL_RANK=2
check a_rank_takes_its_turn_among_the_gpus 0 MPI_LOCALRANKID=-1
for backend in auto cpu gpu; do check unloading_is_silent $backend; done
check an_error_without_a_handler_is_printed
finish
