#!/bin/sh
# A folder includes only itself and the folders before it in this list.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/build/cases.sh"
layers='tilefly base machine problem kernels cpu gpu planner solvers graph api compat mpi cli'

# Prints each include, in the tree at $1, that points down the list or to a folder outside it. A kernel header
# may name its model in the stand-in, on the line after the #ifdef that hides it from every other build.
violations() (
  cd "$1" || exit
  # shellcheck disable=SC2016  # for awk
  find src \( -name '*.[ch]pp' -o -name '*.cu' -o -name '*.cuh' \) -exec awk -v layers="$layers" '
    BEGIN { for (i = split(layers, names); i > 0; i--) rank[names[i]] = i }
    /^ *# *include *("|<tilefly\/)/ && !(previous == "#ifdef TILEFLY_HOST_MODEL" && /"standin\//) {
      split(FILENAME, from, "/")
      split($0, quoted, /["<>]/)
      split(quoted[2], to, "/")
      known = (from[2] in rank) && (to[1] in rank)
      if (!known || rank[to[1]] > rank[from[2]] || quoted[2] ~ /\.\.\//) print FILENAME ":" $0
    }
    { previous = $0 }' {} +
)

folders_include_only_upwards() { expect_equal "$(violations "$test_source_dir")" ''; }

a_violation_is_seen() {
  mkdir -p src/gpu
  printf '#include "base/error.hpp"\n#include "%s"\n' "$1" >src/gpu/file.cpp
  expect_equal "$(violations .)" "src/gpu/file.cpp:#include \"$1\""
}

# So the main library, the drop-ins and the program cannot come to depend on MPI.
only_the_mpi_library_includes_mpi() {
  cd "$test_source_dir" || exit
  users=$(grep -rlE '^ *# *include *[<"](mpi[./]|tilefly/tilefly_mpi)' src include | sed 's|^src/mpi/.*|src/mpi|')
  expect_equal "$(echo "$users" | sort -u | xargs)" 'include/tilefly/tilefly_mpi.h src/mpi'
}

# Solvers ask a machine's profile for features and rates, so that a new GPU is one row in src/machine.
no_solver_reads_an_architectures_number() {
  cd "$test_source_dir" || exit
  expect_equal "$(grep -rlE '[.>]architecture' src/solvers src/graph)" ''
}

# A file that no list names builds in a checkout, but is missing from a release.
every_source_is_listed() {
  cd "$test_source_dir" || exit
  for file in $(git --git-dir=.git ls-files src include tests bench examples docs 2>/dev/null || echo none); do
    [ "$file" != none ] || skip "not a checkout"
    grep -qF "$file" Makefile.in || unlisted="${unlisted-} $file"
  done
  [ -z "${unlisted-}" ] || fail "no local.mk lists:$unlisted"
}

check folders_include_only_upwards
check a_violation_is_seen planner/plan.hpp
check a_violation_is_seen base/../api/private.hpp
check a_violation_is_seen nearby.hpp
check a_violation_is_seen standin/grid.hpp
check only_the_mpi_library_includes_mpi
check no_solver_reads_an_architectures_number
check every_source_is_listed
finish
