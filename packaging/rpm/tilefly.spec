# rpmbuild -tb tilefly-VERSION.tar.gz [--without cuda] [--define 'NAME VALUE']..., with the names below.
%bcond_without cuda
%{!?cuda_version: %global cuda_version 13.0}
%{!?cuda_root: %global cuda_root /usr/local/cuda-%{cuda_version}}
%{!?cuda_arch: %global cuda_arch all-major}
%{!?blas: %global blas flexiblas}

# NVIDIA's packages end in their release, as in cuda-nvcc-13-0.
%global cuda_release %(echo %{cuda_version} | tr . -)

%global about %{expand:
Tilefly computes Fourier transforms and matrix products of any size and
strides, behind a C ABI.}

Name:           tilefly
Version:        0.1.0
Release:        1%{?dist}
Summary:        FFT and GEMM routines for NVIDIA GPUs and for CPUs
License:        BSD-3-Clause
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc-c++ >= 12
BuildRequires:  libstdc++-static
BuildRequires:  make
BuildRequires:  pkgconfig
BuildRequires:  cli11-devel
BuildRequires:  fmt-devel
BuildRequires:  libpng-devel
BuildRequires:  xxhash-devel
BuildRequires:  %{blas}-devel
%if %{with cuda}
BuildRequires:  cuda-nvcc-%{cuda_release}
BuildRequires:  cuda-cudart-devel-%{cuda_release}
BuildRequires:  cuda-nvrtc-devel-%{cuda_release}
BuildRequires:  cuda-nvtx-%{cuda_release}
BuildRequires:  libcublas-devel-%{cuda_release}
BuildRequires:  libcufft-devel-%{cuda_release}
%endif
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}

%description %{about}

This package has the manual and the tilefly program, which computes on .npy
files, speeds up unmodified programs, and explains, verifies
and times the library's plans.

%package libs
Summary:        Shared libraries of Tilefly
# These are opened at run time, where rpmbuild does not see them.
Requires:       %{blas}%{?_isa}
%if %{with cuda}
Recommends:     cuda-nvrtc-%{cuda_release}
Recommends:     libcublas-%{cuda_release}
Recommends:     libcufft-%{cuda_release}
Suggests:       libcuda.so.1()(64bit)
%endif

%description libs %{about}

This package has the shared library, and the drop-in libraries for programs
that call cuFFT, cuBLAS, FFTW or a BLAS. They replace none of those for the
rest of the system.

%package devel
Summary:        Development files for Tilefly
Requires:       %{name}-libs%{?_isa} = %{version}-%{release}
Requires:       %{blas}-devel%{?_isa}
Recommends:     %{name} = %{version}-%{release}

%description devel %{about}

This package has the headers, and the files for other projects' build systems.

%prep
%autosetup

%build
# Libtool gives the program a run path unless it is told that the loader searches this folder.
%configure --disable-static --disable-silent-rules --with-blas=%{blas} LT_SYS_LIBRARY_PATH=%{_libdir}: \
%if %{with cuda}
  --with-cuda=%{cuda_root} --with-cuda-arch=%{cuda_arch}
%else
  --without-cuda
%endif
%make_build

%install
%make_install
rm %{buildroot}%{_libdir}/*.la %{buildroot}%{_datadir}/doc/%{name}/COPYING

%check
make installcheck DESTDIR=%{buildroot}

%files
%{_bindir}/*
%{_datadir}/bash-completion/
%{_datadir}/zsh/
%{_mandir}/man1/*
%doc %{_datadir}/doc/%{name}/

%files libs
%license COPYING
%{_libdir}/*.so.1*

%files devel
%{_includedir}/*
%{_libdir}/*.so
%{_libdir}/cmake/
%{_libdir}/pkgconfig/*
%{_datadir}/aclocal/
%{_datadir}/%{name}/

%changelog
* Sat Dec 26 2026 The Tilefly project <tilefly@project.example> - 0.1.0-1
- Package the first release.
