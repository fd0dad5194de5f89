! tilefly_mpi.h for Fortran 2018, as it is: counting from 0, and returning statuses. Compile this file with the
! program, after tilefly.f90. A communicator is the integer of `use mpi`, or the mpi_val of `use mpi_f08`'s.

module tilefly_mpi_types
  use, intrinsic :: iso_c_binding, only: c_int32_t, c_int64_t
  use tilefly_types, only: tilefly_array, TILEFLY_MAX_RANK
  implicit none
  private
  public :: tilefly_mpi_box, tilefly_mpi_cyclic, tilefly_mpi_matrix

  type, bind(c) :: tilefly_mpi_box
    type(tilefly_array) :: local
    integer(c_int64_t) :: whole(TILEFLY_MAX_RANK) = 0, start(TILEFLY_MAX_RANK) = 0
  end type

  type, bind(c) :: tilefly_mpi_cyclic
    integer(c_int64_t) :: length = 0, start = 0, block = 1
    integer(c_int32_t) :: first_process = 0, processes = 1, process = 0, reserved = 0
  end type

  type, bind(c) :: tilefly_mpi_matrix
    type(tilefly_array) :: local
    type(tilefly_mpi_cyclic) :: rows, columns
  end type
end module

! An absent argument is C's NULL. Plans, streams and returned strings are of type(c_ptr).
module tilefly_mpi
  use, intrinsic :: iso_c_binding, only: c_int, c_int32_t, c_int64_t, c_ptr, c_size_t
  use tilefly_types
  use tilefly_mpi_types
  implicit none
  private :: c_int, c_int32_t, c_int64_t, c_ptr, c_size_t

  interface
    integer(c_int32_t) function tilefly_mpi_propose_boxes(signal, spectrum, dtype, rank, shape, memory, &
        process, processes) bind(c)
      import
      type(tilefly_mpi_box), intent(out) :: signal, spectrum
      integer(c_int32_t), value :: dtype, rank, memory, process, processes
      integer(c_int64_t), intent(in) :: shape(*)
    end function

    integer(c_int32_t) function tilefly_mpi_plan_fft(plan, in, out, norm, communicator, options) &
        bind(c, name="tilefly_mpi_plan_fft_f")
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_mpi_box), intent(in) :: in, out
      integer(c_int32_t), value :: norm
      integer(c_int), value :: communicator
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_mpi_plan_ifft(plan, in, out, norm, communicator, options) &
        bind(c, name="tilefly_mpi_plan_ifft_f")
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_mpi_box), intent(in) :: in, out
      integer(c_int32_t), value :: norm
      integer(c_int), value :: communicator
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int64_t) function tilefly_mpi_local_length(axis) bind(c)
      import
      type(tilefly_mpi_cyclic), value :: axis
    end function

    type(tilefly_mpi_matrix) function tilefly_mpi_transpose(matrix) bind(c)
      import
      type(tilefly_mpi_matrix), value :: matrix
    end function

    integer(c_int32_t) function tilefly_mpi_plan_gemm(plan, a, b, c, communicator, options) &
        bind(c, name="tilefly_mpi_plan_gemm_f")
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_mpi_matrix), intent(in) :: a, b, c
      integer(c_int), value :: communicator
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_mpi_run(plan, inputs, outputs, launch) bind(c)
      import
      type(c_ptr), value :: plan
      type(c_ptr), intent(in) :: inputs(*), outputs(*)
      type(tilefly_launch), intent(in), optional :: launch
    end function

    integer(c_size_t) function tilefly_mpi_plan_workspace_bytes(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    type(c_ptr) function tilefly_mpi_plan_describe(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    subroutine tilefly_mpi_plan_destroy(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end subroutine
  end interface
end module
