# conda-forge's own pinnings take the place of these in a feedstock.
cuda_compiler_version: ["None"]
c_compiler_version: ["14"]
cxx_compiler_version: ["14"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
