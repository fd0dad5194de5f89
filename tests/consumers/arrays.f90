! The Fortran module on arrays of each kind, against Fortran's own intrinsics and direct sums.
program arrays
  use, intrinsic :: iso_c_binding
  use tilefly
  implicit none
  real(c_double), parameter :: pi = acos(-1.0_c_double)
  character(300) :: message
  integer :: stat

  call test_views()
  call test_transforms()
  call test_sized_and_narrow()
  call test_products()
  call test_convolutions()
  call test_short_time()
  call test_refusals()
  call test_complex_components()
  call test_expressions()
  call test_memory_and_wisdom()

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop 'wrong: ' // what
  end subroutine

  subroutine expect_refusal(text)
    character(*), intent(in) :: text
    call expect(stat == TILEFLY_INVALID .and. index(message, text) > 0, text // ' in ' // trim(message))
    message = ''
  end subroutine

  function noise(count)
    integer, intent(in) :: count
    real(c_double) :: noise(count)
    integer :: i
    noise = [(sin(real(i, c_double)**2), i=1, count)]
  end function

  function spectrum_of(x) result(y)
    real(c_double), intent(in) :: x(:)
    complex(c_double) :: y(size(x) / 2 + 1)
    integer :: j, k
    y = [(sum([(x(j + 1) * exp(cmplx(0, -2 * pi * j * k / size(x), c_double)), j=0, size(x) - 1)]), &
        k=0, size(x) / 2)]
  end function

  subroutine test_views()
    type point
      real(c_float) :: x, y, z
    end type
    type(point), target :: points(4)
    real(c_float), target :: line(4), one, deep(2, 3, 2, 1, 2, 3, 2, 4), flat(2, 2, 2, 1, 2, 3, 1, 2)
    real(c_float), allocatable, target :: shifted(:, :)
    real(c_float), pointer :: part(:)
    complex(c_float), target :: z(4), w(2)
    type(tilefly_options) :: options
    type(tilefly_launch) :: launch
    integer :: i

    points = [(point(i, 10 * i, 100 * i), i=1, 4)]
    call tilefly_copy(tilefly_view(points%y), tilefly_view(line))
    call expect(all(nint(line) == [10, 20, 30, 40]), 'a component')
    part => points%z
    call tilefly_copy(tilefly_view(part), tilefly_view(line(4:1:-1)))
    call expect(all(nint(line) == [400, 300, 200, 100]), 'a pointer, reversed')
    z = [(cmplx(i, -i), i=1, 4)]
    call tilefly_copy(tilefly_view(z%im), tilefly_view(line))
    call expect(all(nint(line) == [-1, -2, -3, -4]), 'imaginary parts')
    call tilefly_copy(tilefly_view(z(2::2), TILEFLY_CONJUGATE), tilefly_view(w))
    call expect(all(abs(w - conjg(z(2::2))) <= 0), 'flags')
    allocate (shifted(-3:0, 5:6), source=reshape(real(noise(8)), [4, 2]))
    call tilefly_copy(tilefly_view(shifted), tilefly_view(deep(:, :, 1, 1, 1, 1, 1, :2)), stat=stat, errmsg=message)
    call expect_refusal('tilefly_copy')
    call tilefly_copy(tilefly_transpose(tilefly_view(shifted)), tilefly_view(deep(:, 1, 1, 1, 1, 1, 1, :)))
    call expect(all(abs(deep(:, 1, 1, 1, 1, 1, 1, :) - transpose(shifted)) <= 0), 'lower bounds, transposed')
    call tilefly_copy(tilefly_view(line(3)), tilefly_view(one))
    call expect(nint(one) == -3, 'a scalar')
    call tilefly_copy(tilefly_view(line(3:2)), tilefly_view(line(1:0)))
    deep = reshape(real(noise(size(deep))), shape(deep))
    call tilefly_copy(tilefly_view(deep(2:1:-1, ::2, :, :, :, :, 2:, 4:1:-2)), tilefly_view(flat))
    call expect(all(abs(flat - deep(2:1:-1, ::2, :, :, :, :, 2:, 4:1:-2)) <= 0), 'rank 8')
    call expect(options%size == c_sizeof(options) .and. launch%size == c_sizeof(launch), 'sizes')
  end subroutine

  subroutine test_transforms()
    real(c_double), target :: x(6, 10), back(6, 10)
    complex(c_double), target :: by_rows(3, 6), by_columns(4, 10), z(5)
    type(tilefly_plan) :: plan
    integer :: j
    x = reshape(noise(60), shape(x))
    call tilefly_fft(tilefly_view(x(::2, :)), tilefly_view(by_rows), dims=[2])
    call expect(all(abs(by_rows(2, :) - spectrum_of(x(3, :))) < 1e-12), 'the second dimension')
    call tilefly_plan_fft(plan, tilefly_view(back), tilefly_view(by_columns), norm=TILEFLY_NORM_FORWARD)
    call tilefly_run(plan, tilefly_view(x), tilefly_view(by_columns))
    call expect(all(abs(6 * by_columns(:, 7) - spectrum_of(x(:, 7))) < 1e-12), 'the first dimension')
    call expect(index(tilefly_plan_describe(plan), 'fft') > 0, 'a description')
    call expect(tilefly_plan_workspace_bytes(plan) < 2**30, 'a workspace')
    call tilefly_plan_destroy(plan)
    call tilefly_plan_ifft(plan, tilefly_view(by_columns), tilefly_view(back), norm=TILEFLY_NORM_FORWARD)
    call tilefly_run(plan, tilefly_view(by_columns), tilefly_view(back))
    call tilefly_plan_destroy(plan)
    call expect(all(abs(back - x) < 1e-12), 'a planned inverse')
    z = 1
    call tilefly_ifft(tilefly_view(z), tilefly_view(z))
    call expect(all(abs(z - [1, 0, 0, 0, 0]) < 1e-12), 'in place')

    associate (kinds => [TILEFLY_KIND_DCT2, TILEFLY_KIND_NONE])
      call tilefly_r2r(tilefly_view(x), tilefly_view(back), kinds)
      call expect(abs(back(2, 3) - 2 * sum(x(:, 3) * cos(pi * [(j + 0.5, j=0, 5)] / 6))) < 1e-12, 'a DCT')
      call tilefly_plan_ir2r(plan, tilefly_view(back), tilefly_view(back), kinds)
      call tilefly_run(plan, tilefly_view(back), tilefly_view(back))
      call tilefly_plan_destroy(plan)
      call expect(all(abs(back - x) < 1e-12), 'a planned inverse DCT')
      call tilefly_plan_r2r(plan, tilefly_view(back), tilefly_view(back), kinds)
      call tilefly_run(plan, tilefly_view(back), tilefly_view(back))
      call tilefly_plan_destroy(plan)
      call tilefly_ir2r(tilefly_view(back), tilefly_view(back), kinds)
      call expect(all(abs(back - x) < 1e-12), 'an inverse DCT')
    end associate
    call expect(tilefly_next_fast_size(11) == 12 .and. tilefly_next_fast_size(huge(0)) == -1, 'fast sizes')
  end subroutine

  subroutine test_sized_and_narrow()
    integer(c_int16_t), target :: samples(10, 2)
    real(c_float), target :: back(5, 2), first(1, 2)
    complex(c_float), target :: bins(5, 2)
    type(tilefly_plan) :: plan
    samples = reshape(int(100 * noise(20), c_int16_t), shape(samples))
    associate (x => samples(::2, :))
      call tilefly_fft_sized(tilefly_view(x), tilefly_view(bins), [8, 0])
      call expect(all(abs(bins(:, 2) - spectrum_of([1d0 * x(:, 2), 0d0, 0d0, 0d0])) < 1e-3), 'padded integers')
      call tilefly_plan_ifft_sized(plan, tilefly_view(bins), tilefly_view(back), [8, 0])
      call tilefly_run(plan, tilefly_view(bins), tilefly_view(back))
      call tilefly_plan_destroy(plan)
      call expect(all(abs(back - x) < 1e-3), 'a planned, cropped inverse')
      call tilefly_r2r_sized(tilefly_view(x), tilefly_view(first), [TILEFLY_KIND_DCT2, TILEFLY_KIND_NONE], [7, 0], &
          norm=ior(TILEFLY_NORM_NONE, TILEFLY_ORTHOGONALIZE))
      call expect(all(abs(first(1, :) - sqrt(2.0) * sum(x, 1)) < 1e-3), 'a padded, orthogonalized DCT')
      call tilefly_ifft_sized(tilefly_view(bins), tilefly_view(back), [8], stat=stat, errmsg=message)
      call expect_refusal('lengths has size 1; give one length for each dimension')
    end associate
  end subroutine

  subroutine test_products()
    real(c_double), target :: a(3, 4, 2), b(4, 10), c(3, 5, 2), columns(3, 2)
    complex(c_float), target :: p(2, 3), q(2, 2)
    type(tilefly_plan) :: plan
    a = reshape(noise(24), shape(a))
    b = reshape(noise(40), shape(b))
    call tilefly_matmul(tilefly_view(a), tilefly_view(b(:, ::2)), tilefly_view(c))
    call expect(all(abs(c(:, :, 2) - matmul(a(:, :, 2), b(:, ::2))) < 1e-12), 'a batch')
    call tilefly_gemm(tilefly_view(a), tilefly_view(b(:, ::2)), tilefly_view(c), alpha=2, beta=0.5)
    call expect(all(abs(c(:, :, 1) - 2.5 * matmul(a(:, :, 1), b(:, ::2))) < 1e-12), 'factors')
    call tilefly_gemm(tilefly_view(a), tilefly_view(b(:, 3)), tilefly_view(columns))
    call expect(all(abs(columns(:, 2) - matmul(a(:, :, 2), b(:, 3))) < 1e-12), 'a vector')

    p = reshape(cmplx(noise(6), 1, c_float), shape(p))
    q = 1
    call tilefly_plan_gemm(plan, tilefly_view(p), tilefly_transpose(tilefly_view(p, TILEFLY_CONJUGATE)), &
        tilefly_view(q))
    call tilefly_run(plan, tilefly_view(p), tilefly_transpose(tilefly_view(p)), tilefly_view(q), &
        alpha=(0.0_c_double, 1.0_c_double), beta=(3.0, 0.0))
    call expect(all(abs(q - 3 - (0, 1) * matmul(p, conjg(transpose(p)))) < 1e-5), 'a planned product')
    call tilefly_run(plan, tilefly_view(p), tilefly_transpose(tilefly_view(p)), tilefly_view(q), beta='one', &
        stat=stat, errmsg=message)
    call expect_refusal('must be numbers')
    call tilefly_plan_destroy(plan)
    call tilefly_gemm(tilefly_view(a), tilefly_view(b(:, :5)), tilefly_view(c), alpha=(0, 1), stat=stat, &
        errmsg=message)
    call expect_refusal('alpha')
  end subroutine

  subroutine test_convolutions()
    real(c_double), target :: x(9, 2), taps(2), y(10, 2)
    real(c_double) :: full(10, 2)
    type(tilefly_plan) :: plan
    type(tilefly_filter) :: filter
    x = reshape(noise(18), shape(x))
    taps = [2, 3]
    full = 0
    full(:9, :) = 2 * x
    full(2:, :) = full(2:, :) + 3 * x
    call tilefly_convolve(tilefly_view(x), tilefly_view(taps), tilefly_view(y))
    call expect(all(abs(y - full) < 1e-12), 'a convolution')
    call tilefly_correlate(tilefly_view(x), tilefly_view(taps(2:1:-1)), tilefly_view(y(:8, :)), &
        mode=TILEFLY_MODE_VALID)
    call expect(all(abs(y(:8, :) - full(2:9, :)) < 1e-12), 'a correlation')
    call tilefly_plan_convolve(plan, tilefly_view(x), tilefly_view(taps, TILEFLY_FIXED), tilefly_view(y))
    call tilefly_run(plan, tilefly_view(x), tilefly_view(y))
    call tilefly_plan_destroy(plan)
    call expect(all(abs(y - full) < 1e-12), 'a fixed filter')
    y = 0
    call tilefly_plan_correlate(plan, tilefly_view(x), tilefly_view(taps(2:1:-1)), tilefly_view(y), dims=[1])
    call tilefly_run(plan, tilefly_view(x), tilefly_view(taps(2:1:-1)), tilefly_view(y))
    call tilefly_plan_destroy(plan)
    call expect(all(abs(y - full) < 1e-12), 'a planned correlation')

    y = 0
    call tilefly_filter_create(filter, tilefly_view(x(:4, :)), tilefly_view(taps), tilefly_view(y(:4, :)))
    call tilefly_filter_apply(filter, tilefly_view(x(6:, :)), tilefly_view(y(:4, :)))
    call tilefly_filter_reset(filter)
    call tilefly_filter_apply(filter, tilefly_view(x(:4, :)), tilefly_view(y(:4, :)))
    call tilefly_filter_apply(filter, tilefly_view(x(5:, :)), tilefly_view(y(5:9, :)))
    call tilefly_filter_flush(filter, tilefly_view(y(10:, :)))
    call tilefly_filter_destroy(filter)
    call expect(all(abs(y - full) < 1e-12), 'a streaming filter')
  end subroutine

  subroutine test_short_time()
    real(c_double), target :: x(12), window(4), back(12)
    complex(c_double), target :: spectra(4, 6)
    type(tilefly_plan) :: plan
    x = noise(12)
    window = [1, 2, 3, 1]
    call tilefly_stft(tilefly_view(x), tilefly_view(window), tilefly_view(spectra), 2, length=6, padding=1)
    call expect(all(abs(spectra(:, 2) - spectrum_of([window * x(2:5), 0d0, 0d0])) < 1e-12), 'a frame')
    call tilefly_plan_istft(plan, tilefly_view(spectra), tilefly_view(window), tilefly_view(back), 2, 6, 1)
    call tilefly_run(plan, tilefly_view(spectra), tilefly_view(back))
    call tilefly_plan_destroy(plan)
    call expect(all(abs(back - x) < 1e-12), 'a planned inverse of frames')
    back = 2 * x
    call tilefly_plan_stft(plan, tilefly_view(x), tilefly_view(window), tilefly_view(spectra), 2, 6, 1)
    call tilefly_run(plan, tilefly_view(back), tilefly_view(spectra))
    call tilefly_plan_destroy(plan)
    call tilefly_istft(tilefly_view(spectra), tilefly_view(window), tilefly_view(x), 2, 6, 1)
    call expect(all(abs(back - x) < 1e-12), 'an inverse of frames')
    call tilefly_stft(tilefly_view(x, TILEFLY_REFLECT), tilefly_view(window), tilefly_view(spectra), 2, 6, 2)
    call expect(all(abs(spectra(:, 1) - spectrum_of([window * x([3, 2, 1, 2]), 0d0, 0d0])) < 1e-12), 'a reflection')
  end subroutine

  ! Records of one and a half elements. A view is right if all its strides are whole, and else is refused.
  subroutine test_complex_components()
    type narrow
      real(c_float) :: time
      complex(c_float) :: value
    end type
    type wide
      real(c_double) :: time
      complex(c_double) :: value
    end type
    type(narrow), target :: singles(5, 5, 5)
    type(wide), target :: doubles(5, 5, 5)
    integer, parameter :: steps(*) = [1, 2, -1, -2, 3]
    integer :: i, j, k, step(3), last(3)
    logical :: is_whole
    singles = reshape([(narrow(-1, cmplx(i, -i, c_float)), i=1, size(singles))], shape(singles))
    doubles = reshape([(wide(-1, cmplx(i, -i, c_double)), i=1, size(doubles))], shape(doubles))
    do i = 1, size(steps)
      do j = 1, size(steps)
        do k = 1, size(steps)
          step = steps([i, j, k])
          last = merge(5, 1, step > 0)
          ! A step of 3 leaves one element, whose stride does not count.
          is_whole = all(abs(step) > 1)
          block
            complex(c_float), target :: single(1 + 2 / abs(step(1)), 1 + 2 / abs(step(2)), 1 + 2 / abs(step(3)))
            complex(c_double), target :: double(size(single, 1), size(single, 2), size(single, 3))
            call tilefly_copy(tilefly_view(singles(3:last(1):step(1), 3:last(2):step(2), 3:last(3):step(3))%value), &
                tilefly_view(single), stat=stat, errmsg=message)
            call expect(stat == merge(TILEFLY_OK, TILEFLY_INVALID, is_whole), 'the status for a single component')
            call tilefly_copy(tilefly_view(doubles(3:last(1):step(1), 3:last(2):step(2), 3:last(3):step(3))%value), &
                tilefly_view(double), stat=stat, errmsg=message)
            call expect(stat == merge(TILEFLY_OK, TILEFLY_INVALID, is_whole), 'the status for a double component')
            if (is_whole) then
              call expect(all(abs(single - singles(3:last(1):step(1), 3:last(2):step(2), 3:last(3):step(3))%value) &
                  < 0.5) .and. all(abs(double - single) < 0.5), 'a component of several dimensions')
            end if
          end block
        end do
      end do
    end do
  end subroutine

  subroutine test_refusals()
    type sample
      complex(c_float) :: value
      real(c_float) :: time
    end type
    type(sample), target :: samples(12)
    complex(c_float), target :: z(8), w(4), deep(1, 1, 1, 1, 1, 1, 1, 1, 2)
    complex(c_float), pointer :: nowhere(:) => null()
    type(tilefly_plan) :: plan
    integer :: step
    call tilefly_fft(tilefly_view(z), tilefly_view(z), dims=[0], stat=stat, errmsg=message)
    call expect_refusal('dims is 0; each must be from 1 to the rank, 1')
    call tilefly_r2r(tilefly_view(z), tilefly_view(z), [1, 2], stat=stat, errmsg=message)
    call expect_refusal('kinds has size 2')
    call tilefly_fft(tilefly_view(deep), tilefly_view(deep), dims=[9], stat=stat, errmsg=message)
    call expect_refusal('rank')
    call expect(index(tilefly_last_error(), 'tilefly_fft') == 1, 'the last error')
    do step = 1, 3, 2
      call tilefly_fft(tilefly_view(samples(:4 * step:step)%value), tilefly_view(w), stat=stat, errmsg=message)
      call expect_refusal('dtype')
    end do
    samples = [(sample(step, 0), step=1, 12)]
    call tilefly_copy(tilefly_view(samples(:8:2)%value), tilefly_view(w))
    call expect(all(nint(real(w)) == [1, 3, 5, 7]), 'a component that is whole elements apart')
    call tilefly_fft(tilefly_view(nowhere), tilefly_view(w), stat=stat, errmsg=message)
    call expect_refusal('dtype')

    call tilefly_plan_fft(plan, tilefly_view(z(:4)), tilefly_view(w))
    call tilefly_run(plan, tilefly_view(z(::2)), tilefly_view(w), stat=stat, errmsg=message)
    call expect_refusal('x has dtype 3, shape (4) and strides (2), but the plan is for dtype 3, shape (4) and')
    call tilefly_run(plan, tilefly_view(z(:4)), tilefly_view(w(:3)), stat=stat, errmsg=message)
    call expect_refusal('y has dtype 3, shape (3)')
    call tilefly_run(plan, tilefly_view(z(:4)), tilefly_view(w), tilefly_view(w), stat=stat, errmsg=message)
    call expect_refusal('takes 2 arrays')
    call tilefly_run(plan, tilefly_view(z(:4)), tilefly_view(w), alpha=2, stat=stat, errmsg=message)
    call expect_refusal('no product')
    call tilefly_plan_destroy(plan)
    call tilefly_run(plan, tilefly_view(z(:4)), tilefly_view(w), stat=stat, errmsg=message)
    call expect_refusal('was destroyed')
  end subroutine

  subroutine test_expressions()
    real(c_double), target :: x(4, 3), gain, sums(3), picked(2, 3)
    integer(c_int32_t), target :: rows(2)
    integer(c_int32_t) :: x_node, gain_node, rows_node, half, node, results(2)
    type(tilefly_graph) :: graph
    type(tilefly_plan) :: plan
    type(tilefly_array) :: inputs(3), outputs(2), found
    character(:), allocatable :: text
    inputs = [tilefly_view(x), tilefly_view(gain), tilefly_view(c_loc(rows), TILEFLY_I32, shape(rows))]
    outputs = [tilefly_view(sums), tilefly_view(picked)]
    call tilefly_graph_create(graph)
    call tilefly_graph_input(graph, x_node, inputs(1), 'field  ')
    call tilefly_graph_input(graph, node, tilefly_array(), stat=stat, errmsg=message)
    call expect_refusal('dtype is 0')
    call tilefly_graph_input(graph, gain_node, inputs(2))
    call tilefly_graph_input(graph, rows_node, inputs(3))
    call tilefly_graph_constant(graph, half, 0.5_c_double)
    call tilefly_graph_apply(graph, node, TILEFLY_OP_MULTIPLY, [x_node, gain_node])
    call tilefly_graph_apply(graph, node, TILEFLY_OP_ADD, [node, half])
    call tilefly_graph_apply(graph, results(1), TILEFLY_OP_REDUCE, [node], [TILEFLY_LAST_AXIS, TILEFLY_COMBINE_SUM])
    call tilefly_graph_apply(graph, results(2), TILEFLY_OP_GATHER, [x_node, rows_node], [-1])
    call tilefly_graph_shape(graph, results(2), found)
    call expect(found%rank == 2 .and. all(found%shape(2:1:-1) == shape(picked)), 'the shape of a node')
    call tilefly_graph_apply(graph, node, TILEFLY_OP_ADD, [x_node, rows_node], stat=stat, errmsg=message)
    call expect_refusal('"field" (f64[3x4]) and input 2 (i32[2])')
    call tilefly_graph_constant(graph, node, 'text', stat=stat, errmsg=message)
    call expect_refusal('dtype is 0')
    call tilefly_plan_graph(plan, graph, results, outputs(:1), stat=stat, errmsg=message)
    call expect_refusal('the sizes 2, 1')
    call tilefly_plan_graph(plan, graph, results, outputs, TILEFLY_CHECK_INDICES)
    call tilefly_graph_destroy(graph)

    x = reshape(noise(size(x)), shape(x))
    gain = 3
    rows = [3, 0]
    call tilefly_run(plan, inputs, outputs)
    call expect(all(abs(sums - sum(3 * x + 0.5, 1)) < 1e-12), 'a reduction')
    call expect(all(abs(picked - x(rows + 1, :)) < 1e-12), 'a gather')
    rows(2) = 4
    call tilefly_run(plan, inputs, outputs, stat=stat)
    call expect(stat == TILEFLY_OUT_OF_RANGE, 'the check of indices')
    call tilefly_run(plan, inputs(:2), outputs, stat=stat, errmsg=message)
    call expect_refusal('the sizes 3, 2')
    call tilefly_run(plan, inputs, outputs(2:1:-1), stat=stat, errmsg=message)
    call expect_refusal('outputs(1) has dtype 2, shape (2, 3)')
    call tilefly_run(plan, inputs(1), outputs(1), stat=stat, errmsg=message)
    call expect_refusal('a list of inputs')
    call tilefly_print_graph(plan, text)
    call expect(index(text, 'gather') > 0, 'printing')
    call tilefly_plan_destroy(plan)
  end subroutine

  subroutine test_memory_and_wisdom()
    real(c_double), target :: x(64, 3), y(64, 3)
    type(tilefly_array) :: there
    character(:), allocatable :: wisdom, again
    x = reshape(noise(size(x)), shape(x))
    call tilefly_malloc(there, TILEFLY_F64, shape(x), TILEFLY_MEMORY_DEVICE, stat=stat)
    if (stat == TILEFLY_NO_GPU) call tilefly_malloc(there, TILEFLY_F64, shape(x), TILEFLY_MEMORY_HOST)
    call tilefly_copy(tilefly_view(x), there)
    call tilefly_r2r(there, there, [TILEFLY_KIND_HARTLEY, TILEFLY_KIND_NONE])
    call tilefly_wait()
    call tilefly_copy(tilefly_view(there%data, TILEFLY_F64, shape(x)), tilefly_view(y))
    call tilefly_free(there)
    call expect(all(abs(y(1, :) - sum(x, 1)) < 1e-12), 'allocated memory')
    call tilefly_malloc(there, 0, [1], TILEFLY_MEMORY_HOST, stat=stat, errmsg=message)
    call expect_refusal('dtype is 0')
    call tilefly_malloc(there, TILEFLY_F32, [2**30, 2**30, 16], TILEFLY_MEMORY_HOST, stat=stat, errmsg=message)
    call expect_refusal('shape is 1073741824, 1073741824, 16')

    call tilefly_r2r(tilefly_view(x), tilefly_view(y), [TILEFLY_KIND_DCT2, TILEFLY_KIND_NONE], &
        options=tilefly_options(backend=TILEFLY_BACKEND_CPU, effort=TILEFLY_EFFORT_MEASURE))
    call tilefly_export_wisdom(wisdom)
    call expect(index(wisdom, 'tilefly-wisdom') > 0, 'wisdom')
    call tilefly_forget_wisdom()
    call tilefly_export_wisdom(again)
    call expect(len(again) < len(wisdom), 'forgetting')
    call tilefly_import_wisdom(wisdom)
    call tilefly_export_wisdom(again)
    call expect(again == wisdom .and. index(tilefly_version(), '.') > 0, 'importing')
  end subroutine
end program
