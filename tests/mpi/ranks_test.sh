#!/bin/sh
# Runs the GoogleTest program on each number of ranks, and the manual's example.
: "${test_source_dir:?run this test through tests/support/run-test}" "${test_build_dir:?}"
launch() { sh "$test_source_dir/tests/mpi/launch" "$@"; }

if [ "${test_tier-}" = large ]; then filter='*/Large*' counts=2; else filter='-*/Large*' counts='1 2 3 4 6'; fi
status=0
result=$(launch 3 "$test_build_dir/examples/mpi_poisson")
if [ "$result" = 'The solution is right at 38500 of 38500 points.' ]; then
  echo "ok - the example"
else
  echo "not ok - the example: $result"
  status=1
fi
for ranks in $counts; do
  launch "$ranks" "$test_build_dir/tests/mpi/on_ranks" --gtest_color=no --gtest_filter="$filter" "$@" || status=1
done
exit $status
