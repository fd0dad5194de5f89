! Plans through one Fortran interface and runs through the other, in both precisions. Prints "right" if all is.
module modern
  use, intrinsic :: iso_c_binding
  implicit none
  include 'fftw3.f03'
end module modern

module checks
  use modern
  implicit none
  integer, parameter :: rows = 6, columns = 5
  character(len=4096) :: wisdom
  integer :: wisdom_length = 0, wisdom_read = 0
contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (holds) return
    print *, 'wrong: ', what
    error stop 1
  end subroutine expect

  ! The spectrum of an impulse at (2, 3).
  function wave() result(values)
    complex(C_DOUBLE_COMPLEX) :: values(rows, columns)
    integer :: row, column
    do column = 1, columns
      do row = 1, rows
        values(row, column) = exp(cmplx(0, -2 * acos(-1d0) * (dble(row - 1) / rows + 2d0 * (column - 1) / columns), &
                                        C_DOUBLE))
      end do
    end do
  end function wave

  subroutine legacy_plan_in_double()
    complex(C_DOUBLE_COMPLEX) :: signal(rows, columns), spectrum(rows, columns)
    integer(C_INT64_T) :: plan
    real(C_DOUBLE) :: additions, multiplications, fused, cost
    call dfftw_plan_dft_2d(plan, rows, columns, signal, spectrum, FFTW_FORWARD, FFTW_ESTIMATE)
    signal = 0
    signal(2, 3) = 1
    call fftw_execute_dft(transfer(plan, C_NULL_PTR), in=signal, out=spectrum)
    call expect(all(abs(spectrum - wave()) < 1d-14), 'a legacy plan')
    call dfftw_flops(plan, additions, multiplications, fused)
    call expect(additions > 0, 'the operations')
    call dfftw_estimate_cost(cost, plan)
    call expect(abs(cost - fftw_estimate_cost(transfer(plan, C_NULL_PTR))) < 1d-9, 'the cost')
    call fftw_destroy_plan(transfer(plan, C_NULL_PTR))
  end subroutine legacy_plan_in_double

  subroutine modern_plan_in_single()
    real(C_FLOAT), pointer :: signal(:, :)
    complex(C_FLOAT_COMPLEX) :: spectrum(rows / 2 + 1, columns)
    complex(C_DOUBLE_COMPLEX) :: expected(rows, columns)
    type(fftwf_iodim64) :: axes(2)
    type(C_PTR) :: plan, memory
    memory = fftwf_alloc_real(int(rows * columns, C_SIZE_T))
    call c_f_pointer(memory, signal, [rows, columns])
    axes = [fftwf_iodim64(columns, rows, rows / 2 + 1), fftwf_iodim64(rows, 1, 1)]
    plan = fftwf_plan_guru64_dft_r2c(2, axes, 0, axes, signal, spectrum, ior(FFTW_ESTIMATE, FFTW_UNALIGNED))
    signal = 0
    signal(2, 3) = 1
    call sfftw_execute_dft_r2c(plan, signal, spectrum)
    expected = wave()
    call expect(all(abs(spectrum - expected(1:rows / 2 + 1, :)) < 1d-6), 'a modern plan')
    call sfftw_destroy_plan(plan)
    call fftwf_free(memory)
  end subroutine modern_plan_in_single

  subroutine write_character(letter, length) bind(C)
    character(C_CHAR), intent(in) :: letter
    integer(C_INT), intent(inout) :: length
    length = length + 1
    wisdom(length:length) = letter
  end subroutine write_character

  subroutine read_character(code, position) bind(C)
    integer(C_INT), intent(out) :: code
    integer(C_INT), intent(inout) :: position
    position = position + 1
    code = -1
    if (position <= wisdom_length) code = ichar(wisdom(position:position))
  end subroutine read_character

  subroutine wisdom_and_threads()
    integer :: answer
    call dfftw_export_wisdom(write_character, wisdom_length)
    call expect(index(wisdom(1:wisdom_length), 'fftw_wisdom') > 0, 'exported wisdom')
    call dfftw_forget_wisdom()
    call dfftw_import_wisdom(answer, read_character, wisdom_read)
    call expect(answer == 1, 'imported wisdom')
    call expect(fftw_import_wisdom_from_string(wisdom(1:20) // C_NULL_CHAR) == 0, 'damaged wisdom')
    call dfftw_init_threads(answer)
    call expect(answer == 1, 'starting threads')
    call dfftw_plan_with_nthreads(3)
    call dfftw_planner_nthreads(answer)
    call expect(answer == 3, 'the count of threads')
    call expect(fftw_planner_nthreads() == 3, 'the count of threads in C')
    call dfftw_cleanup_threads()
  end subroutine wisdom_and_threads
end module checks

program mixed
  use checks
  implicit none
  call legacy_plan_in_double()
  call modern_plan_in_single()
  call wisdom_and_threads()
  print '(a)', 'right'
end program mixed
