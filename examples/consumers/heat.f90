! From Fortran: diffusion on a periodic grid, solved in one step through the spectrum. The field has a border
! of ghost cells, so the transforms work on a section of it.
program heat
  use, intrinsic :: iso_fortran_env, only: real64
  use tilefly
  implicit none
  integer, parameter :: nx = 24, ny = 10
  real(real64), parameter :: pi = acos(-1.0_real64), time = 0.01_real64
  real(real64), target :: field(0:nx + 1, 0:ny + 1)
  complex(real64), target :: modes(nx / 2 + 1, ny)
  real(real64) :: start(nx, ny), error
  integer :: i, j

  do concurrent(i=1:nx, j=1:ny)
    start(i, j) = sin(2 * pi * (3.0_real64 * i / nx - 2.0_real64 * j / ny))
  end do
  field = 0
  field(1:nx, 1:ny) = start

  call tilefly_fft(tilefly_view(field(1:nx, 1:ny)), tilefly_view(modes), dims=[1, 2])
  do concurrent(i=0:nx / 2, j=0:ny - 1)
    modes(i + 1, j + 1) = modes(i + 1, j + 1) * exp(-time * (i**2 + min(j, ny - j)**2))
  end do
  call tilefly_ifft(tilefly_view(modes), tilefly_view(field(1:nx, 1:ny)), dims=[1, 2])

  error = sum(abs(field(1:nx, 1:ny) - start * exp(-time * (3**2 + 2**2))))
  print '(a, es8.1, a)', 'The errors add up to', error, '.'
  if (.not. error < 1e-11_real64) error stop 1
end program
