"""Tilefly's recipe for Spack 1.0 and later."""

from spack.package import conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Tilefly(AutotoolsPackage, CudaPackage):  # type: ignore[misc]
    """FFT and GEMM routines for NVIDIA GPUs and for CPUs."""

    # An archive cannot hold its own address or checksum. `spack dev-build` needs neither.
    url = "https://project.example/tilefly-0.1.0.tar.gz"

    license("BSD-3-Clause")

    version("0.1.0")

    variant("blas", default=True, description="Use a BLAS for products on the CPU")
    variant("mpi", default=False, description="Also build libtilefly-mpi")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cli11", type="build")
    depends_on("fmt@9:", type="build")
    depends_on("libpng@1.6.22:")
    depends_on("xxhash", type="build")
    depends_on("pkgconfig", type="test")
    depends_on("blas", when="+blas")
    depends_on("cuda@12:13", when="+cuda")
    depends_on("mpi@3:", when="+mpi")

    conflicts("%gcc@:11", msg="Tilefly needs C++20")
    for _system in ("darwin", "freebsd", "windows"):
        conflicts(f"platform={_system}", msg="Tilefly is for Linux only")

    def configure_args(self) -> list[str]:
        spec = self.spec
        # Spack shows the compiler only the headers of the packages that are linked.
        headers = " ".join(f"-I{spec[name].prefix.include}" for name in ("cli11", "fmt", "xxhash"))
        # The BLAS is opened at run time, by this path.
        blas = spec["blas"].libs[0] if spec.satisfies("+blas") else "no"
        cuda = spec["cuda"].prefix if spec.satisfies("+cuda") else "no"
        arguments = [f"CPPFLAGS={headers}", f"--with-blas={blas}", f"--with-cuda={cuda}"]
        if spec.satisfies("+cuda") and not spec.satisfies("cuda_arch=none"):
            arguments.append("--with-cuda-arch=" + ",".join(spec.variants["cuda_arch"].value))
        if spec.satisfies("+mpi"):
            arguments += ["--with-mpi", f"MPICC={spec['mpi'].mpicc}"]
        return arguments
