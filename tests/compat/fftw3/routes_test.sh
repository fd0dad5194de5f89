#!/bin/sh
# The library gives FFTW's results, linked in its place or preloaded over it, and computes where it should.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/compat/fftw3/common.sh"
standalone=$test_build_dir/tests/compat/fftw3/fftw3_test
with_fftw=$test_build_dir/tests/compat/fftw3/with_fftw
client=$test_build_dir/tests/compat/fftw3/client
fftw=libfftw3.so.3

need_built() { [ -x "$1" ] || skip "${1##*/} needs GoogleTest and, for some tests, FFTW"; }
need_gpu() { [ "${TILEFLY_TEST_GPU-none}" != none ] || skip "no GPU"; }

# logged COMMAND... Leaves what the library says in the file `log`.
logged() { (export TILEFLY_LOG=1 && "$@" 2>log); }

# The test of a silent exit cannot have a log.
quiet=Lifetime.PlansRunInDestructorsAtExit

fftw_itself_passes_the_tests() {
  need_built "$with_fftw"
  "$with_fftw" --gtest_brief=1 --gtest_filter='-Beyond*'
}

# FFTW accepts some layouts that it gets wrong. Passing those on leaves a program as it was.
preloaded_it_passes_them_in_silence() {
  need_shared
  need_built "$with_fftw"
  preloaded "$with_fftw" --gtest_brief=1 --gtest_filter='-BeyondLayouts*Random*' 2>errors
  expect_equal "$(cat errors)" ''
}

small_calls_are_passed_on() {
  need_shared
  need_built "$with_fftw"
  logged preloaded "$with_fftw" --gtest_brief=1 --gtest_filter='Planners*:Layouts*-*.MeasuringFlags*'
  expect_routes log 'passed on'
}

# a_measured_plan_goes_to_the_faster MICROSECONDS ROUTE
a_measured_plan_goes_to_the_faster() {
  need_shared
  # shellcheck disable=SC2086  # CC may hold several words
  ${CC:-cc} -shared -fPIC -DMICROSECONDS="$1" -o libfftw3-paced.so "$test_source_dir/tests/compat/fftw3/paced_fftw.c" \
    -Wl,--no-as-needed "-l:$fftw" -ldl || skip "needs FFTW"
  logged "$client" measure - "$PWD/libfftw3-paced.so" "$library"
  expect_routes log "$2"
  logged "$client" transform - "$PWD/libfftw3-paced.so" "$library"
  expect_routes log 'passed on'
}

preloaded_the_cpu_computes_when_told() {
  need_shared
  need_built "$with_fftw"
  logged preloaded TILEFLY_BACKEND=cpu "$with_fftw" --gtest_brief=1 --gtest_filter="-PassedOn*:BeyondDevice*:$quiet"
  expect_routes log CPU
}

# the_gpu_computes_when_told env|preloaded
the_gpu_computes_when_told() {
  need_gpu
  program=$standalone tests='FewKernels*'
  if [ "$1" = preloaded ]; then
    need_shared
    program=$with_fftw
  fi
  need_built "$program"
  # Each new transform compiles a kernel, so the longer suites run in one precision each.
  [ "$TILEFLY_TEST_GPU" != real ] || tests='-PassedOn*:Lifetime*:Beyond*Random*:BeyondProcess*:Layouts/1*:Planners/0*'
  logged "$1" TILEFLY_BACKEND=gpu "$program" --gtest_brief=1 --gtest_filter="$tests"
  expect_routes log GPU
}

after_the_gpu_a_child_uses_the_cpu_and_exit_is_silent() {
  need_gpu
  need_built "$standalone"
  export TILEFLY_BACKEND=gpu
  logged "$standalone" --gtest_brief=1 --gtest_filter='Lifetime.AForked*'
  expect_routes log CPU,GPU
  expect_text log 'fftwf_execute_dft: CPU, because a forked child'
  "$standalone" --gtest_brief=1 --gtest_filter="$quiet"
}

repeated_work_moves_to_the_gpu() {
  need_shared
  need_gpu
  logged env TILEFLY_THREADS=16 "$client" repeat - "$fftw" "$library"
  expect_routes log 'GPU,passed on'
}

an_fftw_that_was_opened_locally_is_found() {
  need_shared
  logged "$client" transform - "$fftw" "$library"
  expect_routes log 'passed on'
}

threads_that_a_later_module_brings_are_used() {
  need_shared
  "$client" threads "libfftw3_$1.so.3" "$fftw" "$library"
}

another_copy_of_the_library_is_not_taken_for_fftw() {
  need_shared
  cp "$library" libfftw3-copy.so
  logged preloaded "$client" transform - "$PWD/libfftw3-copy.so"
  expect_routes log CPU
}

closing_the_library_is_silent() {
  need_shared
  expect_equal "$("$client" transform - "$library" 2>&1; echo "exit $?")" 'exit 0'
}

# fftws_wisdom_is_not_lost alone|beside_fftw
fftws_wisdom_is_not_lost() {
  need_shared
  "$client" learn wisdom "$fftw"
  sort wisdom >before
  if [ "$1" = alone ]; then set -- "$library"; else set -- "$fftw" "$library"; fi
  "$client" rewrite wisdom "$@"
  # A plan that we made would add a record, unless FFTW took its problem for the one that it had measured.
  sort wisdom | diff before -
  "$client" recall wisdom "$fftw"
}

wisdom_of_two_builds_goes_back_to_its_own_files() {
  need_shared
  for build in 1 2; do
    printf '(fftw-3.3.10 fftw_wisdom #x%s #x0 #x0 #x0\n  (TIMEOUT 0 #x10 #x10 #x1 #x%s #x0 #x0 #x0)\n)\n' \
      "$build" "$build" |
      tee "wisdom$build" >"before$build"
  done
  "$client" both wisdom "$library"
  diff before1 wisdom1
  diff before2 wisdom2
}

check fftw_itself_passes_the_tests
check preloaded_it_passes_them_in_silence
check small_calls_are_passed_on
check a_measured_plan_goes_to_the_faster 50000 CPU
check a_measured_plan_goes_to_the_faster 0 'passed on'
check preloaded_the_cpu_computes_when_told
check the_gpu_computes_when_told env
check the_gpu_computes_when_told preloaded
check after_the_gpu_a_child_uses_the_cpu_and_exit_is_silent
check repeated_work_moves_to_the_gpu
check an_fftw_that_was_opened_locally_is_found
check threads_that_a_later_module_brings_are_used threads
check threads_that_a_later_module_brings_are_used omp
check another_copy_of_the_library_is_not_taken_for_fftw
check closing_the_library_is_silent
check fftws_wisdom_is_not_lost alone
check fftws_wisdom_is_not_lost beside_fftw
check wisdom_of_two_builds_goes_back_to_its_own_files
finish
