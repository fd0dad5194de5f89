#!/bin/sh
# The installed Fortran module has all that tilefly.h and graph.h have, and works. FC may name another compiler than gfortran.
# shellcheck disable=SC2317  # cases are called through `check`
# shellcheck disable=SC2046,SC2086  # lists of flags
. "${test_source_dir:?}/tests/consumers/installed.sh"
FC=${FC:-gfortran}
need_programs "$FC"
module=$(pkg-config --variable=fortran_module tilefly)
header=${module%/*}/graph.h
CC="${CC:-cc} -I${module%/*/*}"
case $FC in *gfortran*) FFLAGS="$FFLAGS -std=f2018 -Wall -Wextra -Werror -fcheck=all" ;; esac
# Given a scalar for any rank, gfortran's own code reads a stride past the descriptor, and never uses it.
FFLAGS="$FFLAGS ${sanitizers:+--param=asan-stack=0}"
(cd "$scratch" && $FC $FFLAGS -O1 -c "$module") || fail "the module does not compile"

# build SOURCE
build() { $FC $FFLAGS -I"$scratch" -o program "$1" "$scratch/tilefly.o" $(pkg-config $linking --libs tilefly); }

functions() { $CC -E -P "$header" | grep -o 'tilefly_[a-z0-9_]*(' | tr -d '('; }

# Every name in capitals, with an argument for those that take one.
constants() {
  $CC -E -P -dD "$header" | grep -v TILEFLY_DATA_UNREAD | tr '{,' '[\n*]' |
    sed -n -e 's/^#define \(TILEFLY_[A-Z0-9_]*\)(.*/\1(3)/p' -e 's/^#define \(TILEFLY_[A-Z0-9_]*\) [^ ].*/\1/p' \
      -e 's/^ *\(TILEFLY_[A-Z0-9_]*\) =.*/\1/p'
}

# constants_have_the_headers_values MODULE
constants_have_the_headers_values() {
  cat >in_c.c <<END
#include <stdio.h>
int main(void) { $(constants | sed 's/.*/printf("& %d\\n", (int)&);/') }
END
  cat >constants.f90 <<END
use $1
implicit none
$(constants | sed "s/.*/print '(a, i0)', '& ', &/")
end
END
  $CC -include "$header" -o in_c in_c.c
  ./in_c >expected
  expect_text expected TILEFLY_OK TILEFLY_MAX_RANK 'TILEFLY_AXIS(3) 8' TILEFLY_PRINT_HTML
  build constants.f90
  ./program | diff -u expected -
}

# tilefly_view stands for the four functions that make row-major views, and generated code is C.
every_function_has_a_wrapper() {
  functions | grep -vxE 'tilefly_(scalar|vector|matrix|dense|run_generated)' | sed 's/^/use tilefly, only: /' >names.f90
  expect_text names.f90 tilefly_fft
  echo end >>names.f90
  $FC -I"$scratch" -fsyntax-only names.f90
}

# Reduces C declarations to what the ABI sees of them: names, order, and each value's kind.
declarations() {
  $CC -E -P -x c - | tr -s ' \n' ' ' | tr ';' '\n' | sed -n '/tilefly_[a-z0-9_]* *(/p' | sed -E '
    s/ __attribute__.*//; s/^.*(\}|visibility [a-z]*(\(default\))?) //; s/ *\( *(void)? *\)/()/; s/ \(/(/; s/^ //
    s/(const )?[a-z0-9_]+ ?\*( ?const)? ?\*? ?/pointer /g
    s/\<(u?int32_t|tilefly_status|tilefly_node)\>/int/g; s/\<(int64_t|size_t)\>/long/g' | sort -u
}

interfaces_match_the_prototypes() {
  case $FC,$(getconf LONG_BIT) in *gfortran*,64) ;; *) skip "needs gfortran on a 64-bit system" ;; esac
  declarations <"$header" >expected
  expect_equal "$(wc -l <expected)" "$(functions | wc -l)"
  $FC -fc-prototypes -fsyntax-only "$module" | declarations >bound
  expect_equal "$(comm -23 expected bound)" ''
}

types_match_the_structures() {
  case $FC,$(getconf LONG_BIT) in *gfortran*,64) ;; *) skip "needs gfortran on a 64-bit system" ;; esac
  sed '/^end module/q' "$module" >types.f90
  $FC -fc-prototypes -fsyntax-only types.f90 >types.h
  for file in "$header" types.h; do
    CC=$CC sh "$test_source_dir/tests/build/describe-abi" layouts "$file" | sed -n -e '/^tilefly/p' -e 's/^\(  at [0-9]*:\).*[ *]/\1 /p' |
      awk '/^tilefly/ { type = $1 } { print type, $0 }' | sort >"$(basename "$file").txt"
  done
  expect_text types.h.txt 'tilefly_options:   at 0: size'
  diff -u graph.h.txt types.h.txt
}

# A binding must not silently lack a declaration.
table_refuses_what_it_cannot_read() {
  for text in 'enum { TILEFLY_A };' 'enum { TILEFLY_A = TILEFLY_B };' '#define TILEFLY_A (1 + 2)' \
    'void tilefly_a(void (*callback)(void));' 'void tilefly_a(int32_t);' 'void tilefly_a(void)'; do
    echo "$text" >odd.h
    if awk -f "$test_source_dir/build-aux/interface-table.awk" odd.h 2>messages; then fail "it took $text"; fi
    expect_text messages 'cannot read this in odd.h'
  done
}

example_passes() {
  make_example heat FC="$FC"
  ./heat
}

arrays_of_each_kind_work() {
  build "$test_source_dir/tests/consumers/arrays.f90"
  TILEFLY_CACHE_DIR=$PWD ./program
}

failure_without_stat_stops_the_program() {
  printf 'use tilefly\ncall tilefly_import_wisdom("nonsense")\nend\n' >stop.f90
  build stop.f90
  if ./program 2>messages; then fail "it went on"; fi
  expect_text messages 'tilefly_import_wisdom: '
}

# The planning calls are bound in their forms that take a Fortran communicator.
mpi_module_matches_its_header() {
  need_mpi
  case $FC,$(getconf LONG_BIT) in *gfortran*,64) ;; *) skip "needs gfortran on a 64-bit system" ;; esac
  grep -v '^#include' "${header%/*}/tilefly_mpi.h" | sed 's/MPI_Fint/int/' | declarations | grep -v MPI_Comm >expected
  expect_text expected tilefly_mpi_plan_gemm_f tilefly_mpi_run
  $FC $FFLAGS -I"$scratch" -fc-prototypes -fsyntax-only "${module%.f90}_mpi.f90" | declarations >bound
  expect_equal "$(comm -23 expected bound)" ''
}

mpi_example_passes() {
  need_mpi
  need_programs mpif90
  make_example mpi_gram FFLAGS="$FFLAGS"
  on_ranks 4 ./mpi_gram
}

check constants_have_the_headers_values tilefly
check constants_have_the_headers_values tilefly_c
check every_function_has_a_wrapper
check interfaces_match_the_prototypes
check types_match_the_structures
check table_refuses_what_it_cannot_read
check example_passes
check arrays_of_each_kind_work
check failure_without_stat_stops_the_program
check mpi_module_matches_its_header
check mpi_example_passes
finish
