## docs/packaging.md says how to use these.
EXTRA_DIST += \
  packaging/conda/build.sh \
  packaging/conda/recipe.yaml \
  packaging/conda/variants.yaml \
  packaging/debian/changelog \
  packaging/debian/control \
  packaging/debian/copyright \
  packaging/debian/libtilefly-dev.install \
  packaging/debian/libtilefly1.install \
  packaging/debian/not-installed \
  packaging/debian/rules \
  packaging/debian/source/format \
  packaging/debian/tilefly.install \
  packaging/rpm/rpmlint.toml \
  packaging/rpm/tilefly.spec \
  packaging/spack/package.py
