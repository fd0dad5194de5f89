#!/bin/sh
# What can be checked of packaging/ without building a package, which check-packages does.
# shellcheck disable=SC2317  # cases are called through `check`
. "${test_source_dir:?}/tests/build/cases.sh"
packaging=$test_source_dir/packaging
version=$(sed -n 's/^PACKAGE_VERSION = //p' "$test_build_dir/Makefile")

recipes_have_this_version() {
  expect_text "$packaging/conda/recipe.yaml" "  version: $version"
  expect_text "$packaging/spack/package.py" "version(\"$version\")" "tilefly-$version.tar.gz"
  expect_equal "$(sed -n 's/^Version: *//p' "$packaging/rpm/tilefly.spec")" "$version"
  expect_equal "$(sed -n '1s/^tilefly (\(.*\)-[0-9]*).*/\1/p' "$packaging/debian/changelog")" "$version"
}

# CI's scripts and the settings of Git and the linters serve a checkout alone.
release_has_every_tracked_file() {
  git -C "$test_source_dir" --git-dir=.git ls-files ':!.*' ':!ruff.toml' >tracked || skip "this is no checkout"
  expect_text tracked configure.ac
  # shellcheck disable=SC2016  # for make
  echo 'list: ; @: $(foreach name,$(DISTFILES),$(info $(name)))' >list.mk
  "${MAKE:-make}" -s -C "$test_build_dir" -f Makefile -f "$PWD/list.mk" list srcdir=. top_srcdir=. -o Makefile |
    sed 's|^\./||' >released
  expect_equal "$(grep -vxF -f released tracked)" ''
}

recipes_use_only_options_that_configure_has() {
  "$test_source_dir/configure" --help >help
  cd "$packaging" || exit
  for recipe in conda/build.sh debian/rules rpm/tilefly.spec spack/package.py; do
    options=$(grep -oE -e '--(with|without|enable|disable)-[a-z-]+' "$recipe" | sed -E 's/^--[a-z]+//')
    for option in $options; do
      grep -qE -e "--(with|enable|disable)$option([^a-z-]|\$)" "$OLDPWD/help" || fail "$recipe: no option ends in $option"
    done
  done
}

debian_needs_cuda_only_without_the_profile() {
  need_programs dpkg-checkbuilddeps
  : >status
  missing() { dpkg-checkbuilddeps --admindir=. "$@" "$packaging/debian/control" 2>&1 || true; }
  expect_equal "$(missing | grep -c cuda)" 1
  expect_equal "$(missing -P pkg.tilefly.nocuda | grep -c cuda),$(missing -P pkg.tilefly.nocuda | grep -c libfmt)" 0,1
}

rpm_needs_cuda_only_with_the_condition() {
  need_programs rpmspec
  rpmspec --query --buildrequires --define 'cuda_version 12.9' "$packaging/rpm/tilefly.spec" >with
  expect_text with cuda-nvcc-12-9
  rpmspec --parse --without cuda "$packaging/rpm/tilefly.spec" >without
  expect_equal "$(grep -v '^#' without | grep cuda | xargs)" --without-cuda
}

# Through the build's own Libtool, with the flags that our macro finds.
library_with_lto_does_not_name_its_folder() {
  need_programs autoconf
  "$test_build_dir/libtool" --features | grep -q 'enable shared' || skip "no shared library was built"
  flags="-g -O2 -flto -ffile-prefix-map=$PWD=."
  echo 'int next() { static int count; return ++count; }' >probe.cpp
  # shellcheck disable=SC2086  # a command and its flags
  ${CXX:-c++} $flags -shared -fPIC -o direct.so probe.cpp || skip "the compiler has no link-time optimisation"
  cp "$test_source_dir/acinclude/tilefly_packaging.m4" aclocal.m4
  # shellcheck disable=SC2016  # for configure
  printf '%s\n' 'AC_INIT([probe], [1])' TILEFLY_KEEP_PREFIX_MAPS 'echo "$PREFIX_MAP_LDFLAGS" >kept' >configure.ac
  autoconf
  CXXFLAGS=$flags ./configure
  # shellcheck disable=SC2046,SC2086  # lists of flags
  {
    "$test_build_dir/libtool" --tag=CXX --mode=compile ${CXX:-c++} $flags -c probe.cpp
    "$test_build_dir/libtool" --tag=CXX --mode=link ${CXX:-c++} $flags $(cat kept) -rpath /usr/lib -o libprobe.la probe.lo
  }
  expect_equal "$(grep -cF "$PWD" .libs/libprobe.so)" 0
}

check recipes_have_this_version
check release_has_every_tracked_file
check recipes_use_only_options_that_configure_has
check debian_needs_cuda_only_without_the_profile
check rpm_needs_cuda_only_with_the_condition
check library_with_lto_does_not_name_its_folder
finish
