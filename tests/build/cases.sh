# shellcheck shell=sh
# What the shell tests share. A case is a function; it runs in a fresh folder and stops at its first failure.
: "${test_source_dir:?run this test through tests/support/run-test}" "${test_build_dir:?}"

# A library with sanitizers needs programs with the same.
# shellcheck disable=SC2034  # for the tests
sanitizers=$(echo " ${CFLAGS-}" | grep -o ' -fsanitize=[^ ]*' | xargs)

scratch=$(mktemp -d "$test_build_dir/test-scratch.XXXXXX")
scratch=$(cd -P "$scratch" && pwd)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
# An outer make's jobs and variables are not meant for the builds that tests start.
unset MAKEFLAGS MFLAGS MAKELEVEL
failures=0

fail() {
  echo "$*"
  exit 1
}

# Outside a case, this skips the whole test.
skip() {
  echo "$*"
  exit 77
}

need_programs() {
  for program; do command -v "$program" >/dev/null || skip "needs $program"; done
}

expect_equal() { [ "$1" = "$2" ] || fail "got '$1', expected '$2'"; }

# expect_text FILE TEXT...
expect_text() {
  file=$1
  shift
  for text; do grep -qF -e "$text" "$file" || fail "no '$text' in: $(cat "$file")"; done
}

# check FUNCTION [ARGUMENT...]
check() {
  rm -rf "$scratch/case"
  mkdir "$scratch/case"
  (
    set -e
    cd "$scratch/case"
    "$@"
  ) >"$scratch/output" 2>&1
  case $? in
    0) echo "ok - $*" ;;
    77) echo "ok - $* # SKIP $(tail -n 1 "$scratch/output")" ;;
    *)
      echo "not ok - $*"
      sed 's/^/#   /' "$scratch/output"
      failures=$((failures + 1))
      ;;
  esac
}

finish() { exit $((failures > 0)); }
