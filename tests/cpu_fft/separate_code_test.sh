#!/bin/sh
# Every function that is compiled for a wider instruction set must have that set's namespace in its name. The
# linker keeps one copy of any other, and on an older CPU that copy could be the wrong one.
set -eu

for set in avx2 avx512; do
  name="functions for $set are in its namespace"
  archive=${test_build_dir:?}/.libs/lib$set.a
  if [ ! -f "$archive" ]; then
    echo "ok - $name # SKIP not built for $set"
    continue
  fi
  mangled=${#set}$set
  symbols=$(nm -P "$archive")
  strays=$(echo "$symbols" | awk -v own="$mangled" '$2 ~ /^[TW]$/ && /^_Z/ && !index($1, own) { print $1 }')
  case $symbols in *"${mangled}10kernel_set"*) ;; *) strays="no kernel_set in $archive" ;; esac
  if [ -z "$strays" ]; then
    echo "ok - $name"
  else
    echo "not ok - $name"
    echo "$strays"
    status=1
  fi
done
exit "${status:-0}"
