! Multiplies a block-cyclic matrix by its transpose, as pdgemm('T', 'N', ...) would.
!   mpif90 $(pkg-config --variable=fortran_modules tilefly-mpi) mpi_gram.f90 $(pkg-config --libs tilefly-mpi)
program gram
  use, intrinsic :: iso_c_binding, only: c_double, c_loc, c_null_ptr, c_ptr
  use mpi_f08
  use tilefly, only: tilefly_transpose, tilefly_view
  use tilefly_mpi
  implicit none
  integer, parameter :: m = 50, n = 37, block = 4
  real(c_double), allocatable, target :: x(:, :), g(:, :)
  type(tilefly_mpi_matrix) :: a, c
  type(c_ptr) :: plan
  integer :: rank, ranks, grid(2), i, j

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  grid = 0
  call MPI_Dims_create(ranks, 2, grid)

  a%rows = tilefly_mpi_cyclic(length=m, block=block, processes=grid(1), process=rank / grid(2))
  a%columns = tilefly_mpi_cyclic(length=n, block=block, processes=grid(2), process=mod(rank, grid(2)))
  c = a
  c%rows%length = n
  allocate (x(tilefly_mpi_local_length(a%rows), tilefly_mpi_local_length(a%columns)))
  allocate (g(tilefly_mpi_local_length(c%rows), tilefly_mpi_local_length(c%columns)))
  ! A view lists the dimensions from the last, and a matrix has its rows first.
  a%local = tilefly_transpose(tilefly_view(x))
  c%local = tilefly_transpose(tilefly_view(g))

  ! Each element of a is the number of its column.
  do j = 1, size(x, 2)
    x(:, j) = whole_index(a%columns, j)
  end do

  if (tilefly_mpi_plan_gemm(plan, tilefly_mpi_transpose(a), a, c, MPI_COMM_WORLD%mpi_val) /= TILEFLY_OK) error stop 1
  if (tilefly_mpi_run(plan, [c_null_ptr, c_loc(x), c_loc(x), c_null_ptr], [c_loc(g)]) /= TILEFLY_OK) error stop 2
  call tilefly_mpi_plan_destroy(plan)

  do j = 1, size(g, 2)
    do i = 1, size(g, 1)
      if (nint(g(i, j)) /= m * whole_index(c%rows, i) * whole_index(c%columns, j)) error stop 3
    end do
  end do
  deallocate (x, g)
  call MPI_Finalize()

contains

  integer function whole_index(axis, local_index)
    type(tilefly_mpi_cyclic), intent(in) :: axis
    integer, intent(in) :: local_index
    whole_index = ((local_index - 1) / block * axis%processes + axis%process) * block + mod(local_index - 1, block) + 1
  end function
end program
