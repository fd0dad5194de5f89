# For rattler-build, from the unpacked release that holds this file. variants.yaml chooses the CPU or a CUDA release.
context:
  version: 0.1.0
  flavour: ${{ "cpu" if cuda_compiler_version == "None" else "cuda" ~ (cuda_compiler_version | version_to_buildstring) }}

package:
  name: tilefly
  version: ${{ version }}

source:
  path: ../..
  # A release has configure, which a checkout ignores.
  use_gitignore: false

build:
  number: 0
  string: ${{ flavour }}_h${{ hash }}_0
  skip: not linux

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - make
    - pkg-config
    - if: cuda_compiler_version != "None"
      then:
        - cuda-nvcc ${{ cuda_compiler_version }}.*
  host:
    - cli11
    - fmt
    # Only this build has the soname that every BLAS of conda-forge answers to.
    - libblas * *netlib
    - libpng
    - xxhash
    - if: cuda_compiler_version != "None"
      then:
        - cuda-version ${{ cuda_compiler_version }}.*
        - cuda-cudart-dev
        - cuda-nvrtc-dev
        - cuda-nvtx-dev
        - libcublas-dev
        - libcufft-dev
  # Only their headers are used.
  ignore_run_exports:
    from_package: [fmt, xxhash, cuda-cudart-dev, cuda-nvtx-dev]
  run_exports:
    - ${{ pin_subpackage('tilefly', upper_bound='x') }}

tests:
  - script:
      - tilefly verify --on cpu
      - tilefly exec -- true

about:
  summary: FFT and GEMM routines for NVIDIA GPUs and for CPUs
  license: BSD-3-Clause
  license_file: COPYING
