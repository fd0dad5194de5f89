! One step of a factorisation by blocks, as LAPACK takes it, on whole numbers.
program cholesky
  implicit none
  integer, parameter :: n = 150, half = 70, rest = n - half
  double precision :: factor(n, n), a(n, n), square(n, n)
  double precision, external :: ddot
  integer :: i, j

  factor = 0
  do j = 1, n
    factor(j, j) = 1
    do i = j + 1, n
      factor(i, j) = mod(i + 2 * j, 3) - 1
    end do
  end do
  call dgemm('No transpose', 'Transpose', n, n, n, 1d0, factor, n, factor, n, 0d0, a, n)
  if (any(a /= matmul(factor, transpose(factor)))) error stop 'dgemm'

  call dtrsm('right', 'lower', 'transpose', 'non-unit', rest, half, 1d0, factor, n, a(half + 1, 1), n)
  if (any(a(half + 1:, :half) /= factor(half + 1:, :half))) error stop 'dtrsm'

  call dsyrk('L', 'N', rest, half, -1d0, a(half + 1, 1), n, 1d0, a(half + 1, half + 1), n)
  square = transpose(factor)
  call dtrmm('L', 'L', 'N', 'U', rest, rest, 1d0, factor(half + 1, half + 1), n, square(half + 1, half + 1), n)
  do j = half + 1, n
    if (any(a(j:, j) /= square(j:, j))) error stop 'dsyrk or dtrmm'
  end do

  ! Level 1 comes from the system's BLAS.
  if (ddot(n, factor, 1, factor, 1) /= sum(factor(:, 1)**2)) error stop 'ddot'
  print '(a)', 'right'
end program cholesky
