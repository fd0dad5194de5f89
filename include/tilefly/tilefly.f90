! Tilefly for Fortran 2018. Compile this file with the program, since each compiler has its own .mod format.
!
!   tilefly     subroutines for Fortran's arrays and sections, with optional arguments
!   tilefly_c   tilefly.h and graph.h as they are: row-major, counting from 0, and returning statuses
!
! Those headers give the meaning of each call. The other two modules here are only parts of these.

module tilefly_types
  use, intrinsic :: iso_c_binding, only: c_int32_t, c_int64_t, c_null_ptr, c_ptr, c_size_t, c_sizeof
  implicit none
  private :: c_int32_t, c_int64_t, c_null_ptr, c_ptr, c_size_t, c_sizeof

  integer(c_int32_t), parameter :: TILEFLY_VERSION_NUMBER = 100
  integer(c_int32_t), parameter :: TILEFLY_MAX_RANK = 8
  integer(c_int32_t), parameter :: TILEFLY_LAST_AXIS = ibset(0_c_int32_t, 31)
  integer(c_int32_t), parameter :: TILEFLY_ALL_AXES = not(0_c_int32_t)

  enum, bind(c)
    enumerator :: TILEFLY_OK = 0, TILEFLY_INVALID = 1, TILEFLY_UNSUPPORTED = 2, TILEFLY_NO_MEMORY = 3, &
        TILEFLY_NO_GPU = 4, TILEFLY_DEVICE_ERROR = 5, TILEFLY_INTERNAL = 6, TILEFLY_OUT_OF_RANGE = 7
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_F32 = 1, TILEFLY_F64 = 2, TILEFLY_C64 = 3, TILEFLY_C128 = 4, TILEFLY_F16 = 5, &
        TILEFLY_BF16 = 6, TILEFLY_I32 = 7, TILEFLY_I64 = 8, TILEFLY_BOOL = 9
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_MEMORY_DETECT = 0, TILEFLY_MEMORY_HOST = 1, TILEFLY_MEMORY_DEVICE = 2
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_CONJUGATE = 1, TILEFLY_IN_PLACE = 2, TILEFLY_CENTERED = 4, &
        TILEFLY_POINTER_TABLE = 8, TILEFLY_FIXED = 16
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_BACKEND_AUTO = 1, TILEFLY_BACKEND_CPU = 2, TILEFLY_BACKEND_GPU = 3
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_EFFORT_ESTIMATE = 1, TILEFLY_EFFORT_MEASURE = 2
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_ACCURACY_FULL = 1, TILEFLY_ACCURACY_IEEE = 2, TILEFLY_ACCURACY_FAST = 3
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_NORM_BACKWARD = 0, TILEFLY_NORM_ORTHO = 1, TILEFLY_NORM_FORWARD = 2, &
        TILEFLY_NORM_NONE = 3
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_KIND_NONE = 0, TILEFLY_KIND_DCT1 = 1, TILEFLY_KIND_DCT2 = 2, &
        TILEFLY_KIND_DCT3 = 3, TILEFLY_KIND_DCT4 = 4, TILEFLY_KIND_DST1 = 5, TILEFLY_KIND_DST2 = 6, &
        TILEFLY_KIND_DST3 = 7, TILEFLY_KIND_DST4 = 8, TILEFLY_KIND_HARTLEY = 9, &
        TILEFLY_KIND_TO_HALFCOMPLEX = 10, TILEFLY_KIND_FROM_HALFCOMPLEX = 11
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_MODE_FULL = 0, TILEFLY_MODE_SAME = 1, TILEFLY_MODE_VALID = 2, &
        TILEFLY_MODE_CIRCULAR = 3
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_SPECTRUM_COMPLEX = 0, TILEFLY_SPECTRUM_MAGNITUDE = 1, TILEFLY_SPECTRUM_POWER = 2
  end enum

  ! Those of graph.h.
  enum, bind(c)
    enumerator :: TILEFLY_OP_NEGATIVE = 1, TILEFLY_OP_CONJUGATE = 2, TILEFLY_OP_ABSOLUTE = 3, &
        TILEFLY_OP_NORM = 4, TILEFLY_OP_REAL = 5, TILEFLY_OP_IMAGINARY = 6, TILEFLY_OP_SQRT = 10, &
        TILEFLY_OP_EXP = 11, TILEFLY_OP_LOG = 12, TILEFLY_OP_SIN = 13, TILEFLY_OP_COS = 14, &
        TILEFLY_OP_ANGLE = 15, TILEFLY_OP_IS_NAN = 16, TILEFLY_OP_IS_FINITE = 17, TILEFLY_OP_TAN = 20, &
        TILEFLY_OP_ASIN = 21, TILEFLY_OP_ACOS = 22, TILEFLY_OP_ATAN = 23, TILEFLY_OP_SINH = 24, &
        TILEFLY_OP_COSH = 25, TILEFLY_OP_TANH = 26, TILEFLY_OP_LOG2 = 27, TILEFLY_OP_LOG10 = 28, &
        TILEFLY_OP_EXPM1 = 29, TILEFLY_OP_LOG1P = 30, TILEFLY_OP_ERF = 31, TILEFLY_OP_FLOOR = 32, &
        TILEFLY_OP_CEIL = 33, TILEFLY_OP_ROUND = 34, TILEFLY_OP_SIGN = 40, TILEFLY_OP_NOT = 41, &
        TILEFLY_OP_ADD = 50, TILEFLY_OP_SUBTRACT = 51, TILEFLY_OP_MULTIPLY = 52, TILEFLY_OP_DIVIDE = 53, &
        TILEFLY_OP_POWER = 54, TILEFLY_OP_FLOOR_DIVIDE = 60, TILEFLY_OP_REMAINDER = 61, &
        TILEFLY_OP_MINIMUM = 62, TILEFLY_OP_MAXIMUM = 63, TILEFLY_OP_ATAN2 = 70, TILEFLY_OP_HYPOT = 71, &
        TILEFLY_OP_COMPLEX = 72, TILEFLY_OP_EQUAL = 80, TILEFLY_OP_NOT_EQUAL = 81, TILEFLY_OP_LESS = 82, &
        TILEFLY_OP_LESS_EQUAL = 83, TILEFLY_OP_AND = 90, TILEFLY_OP_OR = 91, TILEFLY_OP_XOR = 92, &
        TILEFLY_OP_SHIFT_LEFT = 93, TILEFLY_OP_SHIFT_RIGHT = 94, TILEFLY_OP_SELECT = 100
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_OP_CAST = 200, TILEFLY_OP_INDEX = 201, TILEFLY_OP_SLICE = 210, &
        TILEFLY_OP_BROADCAST = 211, TILEFLY_OP_TRANSPOSE = 212, TILEFLY_OP_RESHAPE = 213, &
        TILEFLY_OP_SHIFT = 214, TILEFLY_OP_GATHER = 220, TILEFLY_OP_SCATTER = 221, TILEFLY_OP_REDUCE = 230, &
        TILEFLY_OP_REDUCE_SEGMENTS = 231, TILEFLY_OP_INCLUSIVE_SCAN = 232, TILEFLY_OP_EXCLUSIVE_SCAN = 233, &
        TILEFLY_OP_FFT = 240, TILEFLY_OP_IFFT = 241, TILEFLY_OP_RFFT = 242, TILEFLY_OP_IRFFT = 243, &
        TILEFLY_OP_R2R = 244, TILEFLY_OP_IR2R = 245, TILEFLY_OP_CONVOLVE = 246, TILEFLY_OP_CORRELATE = 247, &
        TILEFLY_OP_MATMUL = 248
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_COMBINE_SUM = 0, TILEFLY_COMBINE_PRODUCT = 1, TILEFLY_COMBINE_MINIMUM = 2, &
        TILEFLY_COMBINE_MAXIMUM = 3, TILEFLY_COMBINE_ARGMIN = 4, TILEFLY_COMBINE_ARGMAX = 5, &
        TILEFLY_COMBINE_LAST = 6
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_EDGE_CLAMP = 0, TILEFLY_EDGE_WRAP = 1, TILEFLY_EDGE_MIRROR = 2, &
        TILEFLY_EDGE_CONSTANT = 3
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_CHECK_INDICES = 1
  end enum
  enum, bind(c)
    enumerator :: TILEFLY_PRINT_TEXT = 0, TILEFLY_PRINT_GRAPHVIZ = 1, TILEFLY_PRINT_HTML = 2
  end enum

  type, bind(c) :: tilefly_array
    type(c_ptr) :: data = c_null_ptr
    integer(c_int32_t) :: dtype = 0, rank = 0, memory = TILEFLY_MEMORY_DETECT, flags = 0
    integer(c_int64_t) :: shape(TILEFLY_MAX_RANK) = 0, stride(TILEFLY_MAX_RANK) = 0
  end type

  ! A type cannot ask for its own size, so these two add up their members'.
  integer(c_size_t), parameter, private :: word_bytes = c_sizeof(0_c_size_t)

  type, bind(c) :: tilefly_options
    integer(c_size_t) :: size = 4 * word_bytes + 6 * c_sizeof(0_c_int32_t)
    integer(c_int32_t) :: backend = 0, effort = 0, accuracy = 0, threads = 0, device = 0, reserved = 0
    integer(c_size_t) :: max_device_bytes = 0
    type(c_ptr) :: solver = c_null_ptr, stream = c_null_ptr
  end type

  type, bind(c) :: tilefly_launch
    integer(c_size_t) :: size = 4 * word_bytes
    type(c_ptr) :: stream = c_null_ptr, workspace = c_null_ptr
    integer(c_size_t) :: workspace_bytes = 0
  end type

contains

  elemental integer(c_int32_t) function TILEFLY_DEVICE(ordinal)
    integer, intent(in) :: ordinal
    TILEFLY_DEVICE = ordinal + 1
  end function

  elemental integer(c_int32_t) function TILEFLY_AXIS(i)
    integer, intent(in) :: i
    TILEFLY_AXIS = ibset(0_c_int32_t, i)
  end function
end module

! An absent argument is C's NULL. Plans, filters, graphs, streams and returned strings are of type(c_ptr).
module tilefly_c
  use, intrinsic :: iso_c_binding, only: c_char, c_int32_t, c_int64_t, c_ptr, c_size_t
  use tilefly_types
  implicit none
  private :: c_char, c_int32_t, c_int64_t, c_ptr, c_size_t

  interface
    type(c_ptr) function tilefly_last_error() bind(c)
      import
    end function

    type(c_ptr) function tilefly_version() bind(c)
      import
    end function

    type(tilefly_array) function tilefly_scalar(data, dtype) bind(c)
      import
      type(c_ptr), value :: data
      integer(c_int32_t), value :: dtype
    end function

    type(tilefly_array) function tilefly_vector(data, dtype, length) bind(c)
      import
      type(c_ptr), value :: data
      integer(c_int32_t), value :: dtype
      integer(c_int64_t), value :: length
    end function

    type(tilefly_array) function tilefly_matrix(data, dtype, rows, columns) bind(c)
      import
      type(c_ptr), value :: data
      integer(c_int32_t), value :: dtype
      integer(c_int64_t), value :: rows, columns
    end function

    type(tilefly_array) function tilefly_dense(data, dtype, rank, shape) bind(c)
      import
      type(c_ptr), value :: data
      integer(c_int32_t), value :: dtype, rank
      integer(c_int64_t), intent(in) :: shape(*)
    end function

    type(tilefly_array) function tilefly_transpose(array) bind(c)
      import
      type(tilefly_array), value :: array
    end function

    integer(c_int32_t) function tilefly_fft(in, out, axes, norm, options) bind(c)
      import
      type(tilefly_array), intent(in) :: in, out
      integer(c_int32_t), value :: axes, norm
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_ifft(in, out, axes, norm, options) bind(c)
      import
      type(tilefly_array), intent(in) :: in, out
      integer(c_int32_t), value :: axes, norm
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_r2r(in, out, kinds, norm, options) bind(c)
      import
      type(tilefly_array), intent(in) :: in, out
      integer(c_int32_t), intent(in) :: kinds(*)
      integer(c_int32_t), value :: norm
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_ir2r(in, out, kinds, norm, options) bind(c)
      import
      type(tilefly_array), intent(in) :: in, out
      integer(c_int32_t), intent(in) :: kinds(*)
      integer(c_int32_t), value :: norm
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int64_t) function tilefly_next_fast_size(length) bind(c)
      import
      integer(c_int64_t), value :: length
    end function

    integer(c_int32_t) function tilefly_gemm(alpha, a, b, beta, c, options) bind(c)
      import
      type(tilefly_array), intent(in), optional :: alpha, beta
      type(tilefly_array), intent(in) :: a, b, c
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_matmul(a, b, c, options) bind(c)
      import
      type(tilefly_array), intent(in) :: a, b, c
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_convolve(signal, filter, out, axes, mode, options) bind(c)
      import
      type(tilefly_array), intent(in) :: signal, filter, out
      integer(c_int32_t), value :: axes, mode
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_correlate(signal, filter, out, axes, mode, options) bind(c)
      import
      type(tilefly_array), intent(in) :: signal, filter, out
      integer(c_int32_t), value :: axes, mode
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_stft(signal, window, spectra, hop, length, padding, spectrum, &
        options) bind(c)
      import
      type(tilefly_array), intent(in) :: signal, window, spectra
      integer(c_int64_t), value :: hop, length, padding
      integer(c_int32_t), value :: spectrum
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_istft(spectra, window, signal, hop, length, padding, options) &
        bind(c)
      import
      type(tilefly_array), intent(in) :: spectra, window, signal
      integer(c_int64_t), value :: hop, length, padding
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_plan_fft(plan, in, out, axes, norm, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_array), intent(in) :: in, out
      integer(c_int32_t), value :: axes, norm
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_plan_ifft(plan, in, out, axes, norm, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_array), intent(in) :: in, out
      integer(c_int32_t), value :: axes, norm
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_plan_r2r(plan, in, out, kinds, norm, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_array), intent(in) :: in, out
      integer(c_int32_t), intent(in) :: kinds(*)
      integer(c_int32_t), value :: norm
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_plan_ir2r(plan, in, out, kinds, norm, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_array), intent(in) :: in, out
      integer(c_int32_t), intent(in) :: kinds(*)
      integer(c_int32_t), value :: norm
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_plan_gemm(plan, alpha, a, b, beta, c, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_array), intent(in), optional :: alpha, beta
      type(tilefly_array), intent(in) :: a, b, c
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_plan_convolve(plan, signal, filter, out, axes, mode, options) &
        bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_array), intent(in) :: signal, filter, out
      integer(c_int32_t), value :: axes, mode
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_plan_correlate(plan, signal, filter, out, axes, mode, options) &
        bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_array), intent(in) :: signal, filter, out
      integer(c_int32_t), value :: axes, mode
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_plan_stft(plan, signal, window, spectra, hop, length, padding, &
        spectrum, options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_array), intent(in) :: signal, window, spectra
      integer(c_int64_t), value :: hop, length, padding
      integer(c_int32_t), value :: spectrum
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_plan_istft(plan, spectra, window, signal, hop, length, padding, &
        options) bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(tilefly_array), intent(in) :: spectra, window, signal
      integer(c_int64_t), value :: hop, length, padding
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_run(plan, inputs, outputs, launch) bind(c)
      import
      type(c_ptr), value :: plan
      type(c_ptr), intent(in) :: inputs(*), outputs(*)
      type(tilefly_launch), intent(in), optional :: launch
    end function

    integer(c_int32_t) function tilefly_run_generated(bundle, bundle_bytes, inputs, outputs, stream) bind(c)
      import
      type(c_ptr), value :: bundle, stream
      integer(c_size_t), value :: bundle_bytes
      type(c_ptr), intent(in) :: inputs(*), outputs(*)
    end function

    integer(c_size_t) function tilefly_plan_workspace_bytes(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    type(c_ptr) function tilefly_plan_describe(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end function

    subroutine tilefly_plan_destroy(plan) bind(c)
      import
      type(c_ptr), value :: plan
    end subroutine

    integer(c_int32_t) function tilefly_filter_create(state, signal, filter, out, options) bind(c)
      import
      type(c_ptr), intent(out) :: state
      type(tilefly_array), intent(in) :: signal, filter, out
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_filter_apply(state, signal, out, stream) bind(c)
      import
      type(c_ptr), value :: state, stream
      type(tilefly_array), intent(in) :: signal, out
    end function

    integer(c_int32_t) function tilefly_filter_flush(state, out, stream) bind(c)
      import
      type(c_ptr), value :: state, stream
      type(tilefly_array), intent(in) :: out
    end function

    integer(c_int32_t) function tilefly_filter_reset(state, stream) bind(c)
      import
      type(c_ptr), value :: state, stream
    end function

    subroutine tilefly_filter_destroy(state) bind(c)
      import
      type(c_ptr), value :: state
    end subroutine

    integer(c_int32_t) function tilefly_export_wisdom(text) bind(c)
      import
      type(c_ptr), intent(out) :: text
    end function

    integer(c_int32_t) function tilefly_import_wisdom(text) bind(c)
      import
      character(kind=c_char), intent(in) :: text(*)
    end function

    subroutine tilefly_forget_wisdom() bind(c)
    end subroutine

    integer(c_int32_t) function tilefly_malloc(data, bytes, memory, options) bind(c)
      import
      type(c_ptr), intent(out) :: data
      integer(c_size_t), value :: bytes
      integer(c_int32_t), value :: memory
      type(tilefly_options), intent(in), optional :: options
    end function

    subroutine tilefly_free(data) bind(c)
      import
      type(c_ptr), value :: data
    end subroutine

    integer(c_int32_t) function tilefly_copy(from, to, options) bind(c)
      import
      type(tilefly_array), intent(in) :: from, to
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_wait(options) bind(c)
      import
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_graph_create(graph) bind(c)
      import
      type(c_ptr), intent(out) :: graph
    end function

    subroutine tilefly_graph_destroy(graph) bind(c)
      import
      type(c_ptr), value :: graph
    end subroutine

    integer(c_int32_t) function tilefly_graph_input(graph, node, array, name) bind(c)
      import
      type(c_ptr), value :: graph
      integer(c_int32_t), intent(out) :: node
      type(tilefly_array), intent(in) :: array
      character(kind=c_char), intent(in), optional :: name(*)
    end function

    integer(c_int32_t) function tilefly_graph_constant(graph, node, dtype, value) bind(c)
      import
      type(c_ptr), value :: graph, value
      integer(c_int32_t), intent(out) :: node
      integer(c_int32_t), value :: dtype
    end function

    integer(c_int32_t) function tilefly_graph_apply(graph, node, operation, operands, operand_count, &
        parameters, parameter_count) bind(c)
      import
      type(c_ptr), value :: graph
      integer(c_int32_t), intent(out) :: node
      integer(c_int32_t), value :: operation, operand_count, parameter_count
      integer(c_int32_t), intent(in), optional :: operands(*)
      integer(c_int64_t), intent(in), optional :: parameters(*)
    end function

    integer(c_int32_t) function tilefly_graph_shape(graph, node, array) bind(c)
      import
      type(c_ptr), value :: graph
      integer(c_int32_t), value :: node
      type(tilefly_array), intent(out) :: array
    end function

    integer(c_int32_t) function tilefly_plan_graph(plan, graph, results, outputs, count, flags, options) &
        bind(c)
      import
      type(c_ptr), intent(out) :: plan
      type(c_ptr), value :: graph
      integer(c_int32_t), intent(in) :: results(*)
      type(tilefly_array), intent(in) :: outputs(*)
      integer(c_int32_t), value :: count, flags
      type(tilefly_options), intent(in), optional :: options
    end function

    integer(c_int32_t) function tilefly_print_graph(plan, form, text) bind(c)
      import
      type(c_ptr), value :: plan
      integer(c_int32_t), value :: form
      type(c_ptr), intent(out) :: text
    end function
  end interface
end module

! A view has an array's dimensions in reverse, so where tilefly.h speaks of the last axis, this module means the
! first dimension. Batches follow: a(rows, columns, batch), signal(samples, channels), spectra(bins, frames).
!
! As with ALLOCATE, a failure sets `stat` and `errmsg`, or stops the program if `stat` is absent.
module tilefly_wrappers
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: compiler_version
  use tilefly_types
  implicit none
  private
  public :: tilefly_plan, tilefly_filter, tilefly_view, tilefly_transpose, tilefly_fft, tilefly_plan_fft, &
      tilefly_ifft, tilefly_plan_ifft, tilefly_r2r, tilefly_plan_r2r, tilefly_ir2r, tilefly_plan_ir2r, &
      tilefly_gemm, tilefly_plan_gemm, tilefly_matmul, tilefly_convolve, tilefly_plan_convolve, &
      tilefly_correlate, tilefly_plan_correlate, tilefly_stft, tilefly_plan_stft, tilefly_istft, &
      tilefly_plan_istft, tilefly_next_fast_size, tilefly_run, tilefly_plan_workspace_bytes, &
      tilefly_plan_describe, tilefly_plan_destroy, tilefly_filter_create, tilefly_filter_apply, &
      tilefly_filter_flush, tilefly_filter_reset, tilefly_filter_destroy, tilefly_export_wisdom, &
      tilefly_import_wisdom, tilefly_forget_wisdom, tilefly_malloc, tilefly_free, tilefly_copy, &
      tilefly_wait, tilefly_version, tilefly_last_error, tilefly_graph, tilefly_graph_create, &
      tilefly_graph_destroy, tilefly_graph_input, tilefly_graph_constant, tilefly_graph_apply, &
      tilefly_graph_shape, tilefly_plan_graph, tilefly_print_graph

  !> It remembers its arrays' layouts, so that tilefly_run can refuse others.
  type :: tilefly_plan
    private
    type(c_ptr) :: handle = c_null_ptr
    type(tilefly_array), allocatable :: arrays(:)
    logical :: is_product = .false.
    integer :: graph_inputs = -1  ! How many of a graph's arrays are inputs.
  end type

  type :: tilefly_graph
    private
    type(c_ptr) :: handle = c_null_ptr
    type(tilefly_array), allocatable :: inputs(:)
    integer :: input_count = 0
  end type

  type :: tilefly_filter
    private
    type(c_ptr) :: handle = c_null_ptr
  end type

  !> tilefly_view(x [, flags]) views an array or section in place. It must have the TARGET or POINTER attribute,
  !> which tells the compiler that a later call may read or write it.
  !> tilefly_view(data, dtype, shape [, flags]) views contiguous memory at a type(c_ptr), as on a GPU.
  interface tilefly_view
    module procedure view_f32, view_f64, view_at
    type(tilefly_array) function pass_c64(x, flags) bind(c, name='tilefly_detail_view_c64')
      import
      complex(c_float_complex), pointer, intent(in) :: x(..)
      integer(c_int32_t), intent(in), optional :: flags
    end function
    type(tilefly_array) function pass_c128(x, flags) bind(c, name='tilefly_detail_view_c128')
      import
      complex(c_double_complex), pointer, intent(in) :: x(..)
      integer(c_int32_t), intent(in), optional :: flags
    end function
  end interface

  ! The names are generic because gfortran confuses a procedure with the C function of the same name.
  interface tilefly_transpose; procedure transpose_wrapper; end interface
  interface tilefly_fft; procedure fft_wrapper; end interface
  interface tilefly_plan_fft; procedure plan_fft_wrapper; end interface
  interface tilefly_ifft; procedure ifft_wrapper; end interface
  interface tilefly_plan_ifft; procedure plan_ifft_wrapper; end interface
  interface tilefly_r2r; procedure r2r_wrapper; end interface
  interface tilefly_plan_r2r; procedure plan_r2r_wrapper; end interface
  interface tilefly_ir2r; procedure ir2r_wrapper; end interface
  interface tilefly_plan_ir2r; procedure plan_ir2r_wrapper; end interface
  interface tilefly_gemm; procedure gemm_wrapper; end interface
  interface tilefly_plan_gemm; procedure plan_gemm_wrapper; end interface
  interface tilefly_matmul; procedure matmul_wrapper; end interface
  interface tilefly_convolve; procedure convolve_wrapper; end interface
  interface tilefly_plan_convolve; procedure plan_convolve_wrapper; end interface
  interface tilefly_correlate; procedure correlate_wrapper; end interface
  interface tilefly_plan_correlate; procedure plan_correlate_wrapper; end interface
  interface tilefly_stft; procedure stft_wrapper; end interface
  interface tilefly_plan_stft; procedure plan_stft_wrapper; end interface
  interface tilefly_istft; procedure istft_wrapper; end interface
  interface tilefly_plan_istft; procedure plan_istft_wrapper; end interface
  interface tilefly_next_fast_size; procedure next_fast_size_wrapper; end interface
  interface tilefly_run; procedure run_wrapper, run_graph_wrapper; end interface
  interface tilefly_plan_workspace_bytes; procedure plan_workspace_bytes_wrapper; end interface
  interface tilefly_plan_describe; procedure plan_describe_wrapper; end interface
  interface tilefly_plan_destroy; procedure plan_destroy_wrapper; end interface
  interface tilefly_filter_create; procedure filter_create_wrapper; end interface
  interface tilefly_filter_apply; procedure filter_apply_wrapper; end interface
  interface tilefly_filter_flush; procedure filter_flush_wrapper; end interface
  interface tilefly_filter_reset; procedure filter_reset_wrapper; end interface
  interface tilefly_filter_destroy; procedure filter_destroy_wrapper; end interface
  interface tilefly_export_wisdom; procedure export_wisdom_wrapper; end interface
  interface tilefly_import_wisdom; procedure import_wisdom_wrapper; end interface
  interface tilefly_forget_wisdom; procedure forget_wisdom_wrapper; end interface
  interface tilefly_malloc; procedure malloc_wrapper; end interface
  interface tilefly_free; procedure free_wrapper; end interface
  interface tilefly_copy; procedure copy_wrapper; end interface
  interface tilefly_wait; procedure wait_wrapper; end interface
  interface tilefly_version; procedure version_wrapper; end interface
  interface tilefly_last_error; procedure last_error_wrapper; end interface
  interface tilefly_graph_create; procedure graph_create_wrapper; end interface
  interface tilefly_graph_destroy; procedure graph_destroy_wrapper; end interface
  interface tilefly_graph_input; procedure graph_input_wrapper; end interface
  interface tilefly_graph_constant; procedure graph_constant_wrapper; end interface
  interface tilefly_graph_apply; procedure graph_apply_wrapper; end interface
  interface tilefly_graph_shape; procedure graph_shape_wrapper; end interface
  interface tilefly_plan_graph; procedure plan_graph_wrapper; end interface
  interface tilefly_print_graph; procedure print_graph_wrapper; end interface

  !> alpha or beta, in both precisions. `view` has no value for one that is absent, and so passes as absent.
  type :: factor
    complex(c_float_complex) :: single
    complex(c_double_complex) :: double
    type(tilefly_array), allocatable :: view
  end type

  integer, parameter :: element_bytes(TILEFLY_F32:TILEFLY_BOOL) = [4, 8, 8, 16, 2, 2, 4, 8, 1]

  ! gfortran rounds down a stride that is no whole number of elements, as that of a complex component may be,
  ! when a procedure takes an array from its C descriptor. So complex arrays are passed to functions that take
  ! the descriptor's address, as C's would. Only gfortran's is read: a head, then three words a dimension.
  logical, parameter :: is_gfortran = index(compiler_version(), 'GCC') == 1
  integer, parameter :: head_words = 2 + 8 / c_intptr_t

  abstract interface
    type(tilefly_array) function view_by_address(descriptor, flags) bind(c)
      import
      type(c_ptr), value :: descriptor
      integer(c_int32_t), intent(in), optional :: flags
    end function
  end interface

contains

  ! ==== Views

  ! These four are BIND(C) because otherwise gfortran 12 misplaces a section such as points%x or z%im.
  type(tilefly_array) function view_f32(x, flags) result(view) bind(c, name='')
    real(c_float), pointer, intent(in) :: x(..)
    integer(c_int32_t), intent(in), optional :: flags
    integer(c_int64_t) :: i(TILEFLY_MAX_RANK)
    integer :: dim
    if (.not. associated(x)) return
    view = view_of_shape(TILEFLY_F32, shape(x, c_int64_t), flags)
    do dim = 0, last_probe(view)
      i = probe_index(view, lbound(x, kind=c_int64_t), dim)
      select rank (x)
      rank (0); call locate(view, dim, c_loc(x))
      rank (1); call locate(view, dim, c_loc(x(i(1))))
      rank (2); call locate(view, dim, c_loc(x(i(1), i(2))))
      rank (3); call locate(view, dim, c_loc(x(i(1), i(2), i(3))))
      rank (4); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4))))
      rank (5); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5))))
      rank (6); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6))))
      rank (7); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7))))
      rank (8); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8))))
      end select
    end do
  end function

  type(tilefly_array) function view_f64(x, flags) result(view) bind(c, name='')
    real(c_double), pointer, intent(in) :: x(..)
    integer(c_int32_t), intent(in), optional :: flags
    integer(c_int64_t) :: i(TILEFLY_MAX_RANK)
    integer :: dim
    if (.not. associated(x)) return
    view = view_of_shape(TILEFLY_F64, shape(x, c_int64_t), flags)
    do dim = 0, last_probe(view)
      i = probe_index(view, lbound(x, kind=c_int64_t), dim)
      select rank (x)
      rank (0); call locate(view, dim, c_loc(x))
      rank (1); call locate(view, dim, c_loc(x(i(1))))
      rank (2); call locate(view, dim, c_loc(x(i(1), i(2))))
      rank (3); call locate(view, dim, c_loc(x(i(1), i(2), i(3))))
      rank (4); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4))))
      rank (5); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5))))
      rank (6); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6))))
      rank (7); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7))))
      rank (8); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8))))
      end select
    end do
  end function

  type(tilefly_array) function view_c64(x, flags) result(view) bind(c, name='')
    complex(c_float_complex), pointer, intent(in) :: x(..)
    integer(c_int32_t), intent(in), optional :: flags
    integer(c_int64_t) :: i(TILEFLY_MAX_RANK)
    integer :: dim
    if (.not. associated(x)) return
    view = view_of_shape(TILEFLY_C64, shape(x, c_int64_t), flags)
    do dim = 0, last_probe(view)
      i = probe_index(view, lbound(x, kind=c_int64_t), dim)
      select rank (x)
      rank (0); call locate(view, dim, c_loc(x))
      rank (1); call locate(view, dim, c_loc(x(i(1))))
      rank (2); call locate(view, dim, c_loc(x(i(1), i(2))))
      rank (3); call locate(view, dim, c_loc(x(i(1), i(2), i(3))))
      rank (4); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4))))
      rank (5); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5))))
      rank (6); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6))))
      rank (7); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7))))
      rank (8); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8))))
      end select
    end do
  end function

  type(tilefly_array) function view_c128(x, flags) result(view) bind(c, name='')
    complex(c_double_complex), pointer, intent(in) :: x(..)
    integer(c_int32_t), intent(in), optional :: flags
    integer(c_int64_t) :: i(TILEFLY_MAX_RANK)
    integer :: dim
    if (.not. associated(x)) return
    view = view_of_shape(TILEFLY_C128, shape(x, c_int64_t), flags)
    do dim = 0, last_probe(view)
      i = probe_index(view, lbound(x, kind=c_int64_t), dim)
      select rank (x)
      rank (0); call locate(view, dim, c_loc(x))
      rank (1); call locate(view, dim, c_loc(x(i(1))))
      rank (2); call locate(view, dim, c_loc(x(i(1), i(2))))
      rank (3); call locate(view, dim, c_loc(x(i(1), i(2), i(3))))
      rank (4); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4))))
      rank (5); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5))))
      rank (6); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6))))
      rank (7); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7))))
      rank (8); call locate(view, dim, c_loc(x(i(1), i(2), i(3), i(4), i(5), i(6), i(7), i(8))))
      end select
    end do
  end function

  type(tilefly_array) function take_c64(descriptor, flags) bind(c, name='tilefly_detail_view_c64')
    type(c_ptr), value :: descriptor
    integer(c_int32_t), intent(in), optional :: flags
    type(c_funptr) :: viewer
    viewer = c_funloc(view_c64)
    take_c64 = view_described(descriptor, flags, TILEFLY_C64, viewer)
  end function

  type(tilefly_array) function take_c128(descriptor, flags) bind(c, name='tilefly_detail_view_c128')
    type(c_ptr), value :: descriptor
    integer(c_int32_t), intent(in), optional :: flags
    type(c_funptr) :: viewer
    viewer = c_funloc(view_c128)
    take_c128 = view_described(descriptor, flags, TILEFLY_C128, viewer)
  end function

  type(tilefly_array) function view_described(descriptor, flags, dtype, viewer) result(view)
    type(c_ptr), intent(in) :: descriptor
    integer(c_int32_t), intent(in), optional :: flags
    integer(c_int32_t), intent(in) :: dtype
    type(c_funptr), intent(in) :: viewer
    procedure(view_by_address), pointer :: view_of
    integer(c_intptr_t), pointer :: words(:)
    integer :: dim
    call c_f_procpointer(viewer, view_of)
    view = view_of(descriptor, flags)
    if (.not. (is_gfortran .and. c_associated(view%data))) return
    call c_f_pointer(descriptor, words, [head_words + 3 * view%rank])
    view%dtype = dtype
    view%data = transfer(words(1), view%data)
    do dim = 1, view%rank
      if (view%shape(view%rank + 1 - dim) > 1) call set_stride(view, dim, words(head_words + 3 * dim))
    end do
  end function

  type(tilefly_array) function view_at(data, dtype, shape, flags) result(view)
    type(c_ptr), intent(in) :: data
    integer(c_int32_t), intent(in) :: dtype
    integer, intent(in) :: shape(:)
    integer(c_int32_t), intent(in), optional :: flags
    view = view_of_shape(dtype, int(shape, c_int64_t), flags)
    view%data = data
  end function

  type(tilefly_array) function view_of_shape(dtype, extents, flags) result(view)
    use tilefly_c, only: tilefly_dense
    integer(c_int32_t), intent(in) :: dtype
    integer(c_int64_t), intent(in) :: extents(:)
    integer(c_int32_t), intent(in), optional :: flags
    view = tilefly_dense(c_null_ptr, dtype, size(extents, kind=c_int32_t), [extents(size(extents):1:-1)])
    view%flags = given(flags)
    ! An empty array has no address to detect that from.
    if (any(extents == 0)) view%memory = TILEFLY_MEMORY_HOST
  end function

  ! Fortran does not reveal strides. They are found from the address of the first element (probe 0), and that
  ! of its neighbour along each dimension.
  integer function last_probe(view)
    type(tilefly_array), intent(in) :: view
    last_probe = -1
    if (view%rank > TILEFLY_MAX_RANK) return
    if (all(view%shape(:view%rank) > 0)) last_probe = view%rank
  end function

  function probe_index(view, lower, dim) result(index)
    type(tilefly_array), intent(in) :: view
    integer(c_int64_t), intent(in) :: lower(:)
    integer, intent(in) :: dim
    integer(c_int64_t) :: index(TILEFLY_MAX_RANK)
    index = 0
    index(:size(lower)) = lower
    if (dim == 0) return
    if (view%shape(view%rank + 1 - dim) > 1) index(dim) = index(dim) + 1
  end function

  subroutine locate(view, dim, address)
    type(tilefly_array), intent(inout) :: view
    integer, intent(in) :: dim
    type(c_ptr), intent(in) :: address
    if (dim == 0) view%data = address
    if (dim > 0) call set_stride(view, dim, transfer(address, 0_c_intptr_t) - transfer(view%data, 0_c_intptr_t))
  end subroutine

  subroutine set_stride(view, dim, bytes)
    type(tilefly_array), intent(inout) :: view
    integer, intent(in) :: dim
    integer(c_intptr_t), intent(in) :: bytes
    if (view%dtype == 0) return
    view%stride(view%rank + 1 - dim) = bytes / element_bytes(view%dtype)
    ! A component of a derived type may lie a fractional number of elements apart. Such a view is refused.
    if (mod(bytes, int(element_bytes(view%dtype), c_intptr_t)) /= 0) view%dtype = 0
  end subroutine

  !> The same memory with the first two dimensions exchanged.
  type(tilefly_array) function transpose_wrapper(array)
    use tilefly_c, only: c_function => tilefly_transpose
    type(tilefly_array), intent(in) :: array
    transpose_wrapper = c_function(array)
  end function

  ! ==== Operations, each followed by its planning form. `dims` defaults to [1], and other integers to C's 0.

  subroutine fft_wrapper(in, out, dims, norm, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_fft
    type(tilefly_array), intent(in) :: in, out
    integer, intent(in), optional :: dims(:)
    integer(c_int32_t), intent(in), optional :: norm
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: axes
    if (.not. found_axes(dims, out, axes, stat, errmsg)) return
    call finish(c_function(in, out, axes, given(norm), options), stat, errmsg)
  end subroutine

  subroutine plan_fft_wrapper(plan, in, out, dims, norm, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_plan_fft
    type(tilefly_plan), intent(out) :: plan
    type(tilefly_array), intent(in) :: in, out
    integer, intent(in), optional :: dims(:)
    integer(c_int32_t), intent(in), optional :: norm
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: axes
    if (.not. found_axes(dims, out, axes, stat, errmsg)) return
    plan%arrays = [in, out]
    call finish(c_function(plan%handle, in, out, axes, given(norm), options), stat, errmsg)
  end subroutine

  subroutine ifft_wrapper(in, out, dims, norm, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_ifft
    type(tilefly_array), intent(in) :: in, out
    integer, intent(in), optional :: dims(:)
    integer(c_int32_t), intent(in), optional :: norm
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: axes
    if (.not. found_axes(dims, out, axes, stat, errmsg)) return
    call finish(c_function(in, out, axes, given(norm), options), stat, errmsg)
  end subroutine

  subroutine plan_ifft_wrapper(plan, in, out, dims, norm, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_plan_ifft
    type(tilefly_plan), intent(out) :: plan
    type(tilefly_array), intent(in) :: in, out
    integer, intent(in), optional :: dims(:)
    integer(c_int32_t), intent(in), optional :: norm
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: axes
    if (.not. found_axes(dims, out, axes, stat, errmsg)) return
    plan%arrays = [in, out]
    call finish(c_function(plan%handle, in, out, axes, given(norm), options), stat, errmsg)
  end subroutine

  subroutine r2r_wrapper(in, out, kinds, norm, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_r2r
    type(tilefly_array), intent(in) :: in, out
    integer(c_int32_t), intent(in) :: kinds(:)
    integer(c_int32_t), intent(in), optional :: norm
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. has_all_kinds(kinds, in, stat, errmsg)) return
    call finish(c_function(in, out, [kinds(size(kinds):1:-1)], given(norm), options), stat, errmsg)
  end subroutine

  subroutine plan_r2r_wrapper(plan, in, out, kinds, norm, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_plan_r2r
    type(tilefly_plan), intent(out) :: plan
    type(tilefly_array), intent(in) :: in, out
    integer(c_int32_t), intent(in) :: kinds(:)
    integer(c_int32_t), intent(in), optional :: norm
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. has_all_kinds(kinds, in, stat, errmsg)) return
    plan%arrays = [in, out]
    call finish(c_function(plan%handle, in, out, [kinds(size(kinds):1:-1)], given(norm), options), stat, &
        errmsg)
  end subroutine

  subroutine ir2r_wrapper(in, out, kinds, norm, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_ir2r
    type(tilefly_array), intent(in) :: in, out
    integer(c_int32_t), intent(in) :: kinds(:)
    integer(c_int32_t), intent(in), optional :: norm
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. has_all_kinds(kinds, in, stat, errmsg)) return
    call finish(c_function(in, out, [kinds(size(kinds):1:-1)], given(norm), options), stat, errmsg)
  end subroutine

  subroutine plan_ir2r_wrapper(plan, in, out, kinds, norm, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_plan_ir2r
    type(tilefly_plan), intent(out) :: plan
    type(tilefly_array), intent(in) :: in, out
    integer(c_int32_t), intent(in) :: kinds(:)
    integer(c_int32_t), intent(in), optional :: norm
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. has_all_kinds(kinds, in, stat, errmsg)) return
    plan%arrays = [in, out]
    call finish(c_function(plan%handle, in, out, [kinds(size(kinds):1:-1)], given(norm), options), stat, &
        errmsg)
  end subroutine

  !> c = alpha a b + beta c. alpha and beta are numbers of any type, and default to 1 and 0.
  subroutine gemm_wrapper(a, b, c, alpha, beta, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_gemm
    type(tilefly_array), intent(in) :: a, b, c
    class(*), intent(in), optional :: alpha, beta
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(factor), target :: first, second
    call convert(alpha, a, first)
    call convert(beta, a, second)
    call finish(c_function(first%view, tilefly_transpose(a), tilefly_transpose(b), second%view, &
        product_view(a, b, c), options), stat, errmsg)
  end subroutine

  subroutine plan_gemm_wrapper(plan, a, b, c, alpha, beta, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_plan_gemm
    type(tilefly_plan), intent(out) :: plan
    type(tilefly_array), intent(in) :: a, b, c
    class(*), intent(in), optional :: alpha, beta
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(factor), target :: first, second
    call convert(alpha, a, first)
    call convert(beta, a, second)
    plan%arrays = [a, b, c]
    plan%is_product = .true.
    call finish(c_function(plan%handle, first%view, tilefly_transpose(a), tilefly_transpose(b), second%view, &
        product_view(a, b, c), options), stat, errmsg)
  end subroutine

  subroutine matmul_wrapper(a, b, c, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_matmul
    type(tilefly_array), intent(in) :: a, b, c
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_function(tilefly_transpose(a), tilefly_transpose(b), product_view(a, b, c), options), &
        stat, errmsg)
  end subroutine

  subroutine convolve_wrapper(signal, filter, out, dims, mode, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_convolve
    type(tilefly_array), intent(in) :: signal, filter, out
    integer, intent(in), optional :: dims(:)
    integer(c_int32_t), intent(in), optional :: mode
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: axes
    if (.not. found_axes(dims, out, axes, stat, errmsg)) return
    call finish(c_function(signal, filter, out, axes, given(mode), options), stat, errmsg)
  end subroutine

  subroutine plan_convolve_wrapper(plan, signal, filter, out, dims, mode, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_plan_convolve
    type(tilefly_plan), intent(out) :: plan
    type(tilefly_array), intent(in) :: signal, filter, out
    integer, intent(in), optional :: dims(:)
    integer(c_int32_t), intent(in), optional :: mode
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: axes
    if (.not. found_axes(dims, out, axes, stat, errmsg)) return
    plan%arrays = convolution_arrays(signal, filter, out)
    call finish(c_function(plan%handle, signal, filter, out, axes, given(mode), options), stat, errmsg)
  end subroutine

  subroutine correlate_wrapper(signal, filter, out, dims, mode, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_correlate
    type(tilefly_array), intent(in) :: signal, filter, out
    integer, intent(in), optional :: dims(:)
    integer(c_int32_t), intent(in), optional :: mode
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: axes
    if (.not. found_axes(dims, out, axes, stat, errmsg)) return
    call finish(c_function(signal, filter, out, axes, given(mode), options), stat, errmsg)
  end subroutine

  subroutine plan_correlate_wrapper(plan, signal, filter, out, dims, mode, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_plan_correlate
    type(tilefly_plan), intent(out) :: plan
    type(tilefly_array), intent(in) :: signal, filter, out
    integer, intent(in), optional :: dims(:)
    integer(c_int32_t), intent(in), optional :: mode
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t) :: axes
    if (.not. found_axes(dims, out, axes, stat, errmsg)) return
    plan%arrays = convolution_arrays(signal, filter, out)
    call finish(c_function(plan%handle, signal, filter, out, axes, given(mode), options), stat, errmsg)
  end subroutine

  subroutine stft_wrapper(signal, window, spectra, hop, length, padding, spectrum, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_stft
    type(tilefly_array), intent(in) :: signal, window, spectra
    integer, intent(in) :: hop
    integer, intent(in), optional :: length, padding
    integer(c_int32_t), intent(in), optional :: spectrum
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_function(signal, window, spectra, wide(hop), wide(length), wide(padding), given(spectrum), &
        options), stat, errmsg)
  end subroutine

  subroutine plan_stft_wrapper(plan, signal, window, spectra, hop, length, padding, spectrum, options, stat, &
      errmsg)
    use tilefly_c, only: c_function => tilefly_plan_stft
    type(tilefly_plan), intent(out) :: plan
    type(tilefly_array), intent(in) :: signal, window, spectra
    integer, intent(in) :: hop
    integer, intent(in), optional :: length, padding
    integer(c_int32_t), intent(in), optional :: spectrum
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    plan%arrays = [signal, spectra]
    call finish(c_function(plan%handle, signal, window, spectra, wide(hop), wide(length), wide(padding), &
        given(spectrum), options), stat, errmsg)
  end subroutine

  subroutine istft_wrapper(spectra, window, signal, hop, length, padding, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_istft
    type(tilefly_array), intent(in) :: spectra, window, signal
    integer, intent(in) :: hop
    integer, intent(in), optional :: length, padding
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_function(spectra, window, signal, wide(hop), wide(length), wide(padding), options), stat, &
        errmsg)
  end subroutine

  subroutine plan_istft_wrapper(plan, spectra, window, signal, hop, length, padding, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_plan_istft
    type(tilefly_plan), intent(out) :: plan
    type(tilefly_array), intent(in) :: spectra, window, signal
    integer, intent(in) :: hop
    integer, intent(in), optional :: length, padding
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    plan%arrays = [spectra, signal]
    call finish(c_function(plan%handle, spectra, window, signal, wide(hop), wide(length), wide(padding), &
        options), stat, errmsg)
  end subroutine

  !> -1 if the result is too large for a default integer.
  integer function next_fast_size_wrapper(length)
    use tilefly_c, only: c_function => tilefly_next_fast_size
    integer, intent(in) :: length
    integer(c_int64_t) :: fast
    fast = c_function(wide(length))
    next_fast_size_wrapper = int(merge(fast, -1_c_int64_t, fast <= huge(length)))
  end function

  ! ==== Plans

  !> Takes the arrays of the planning call, in order and laid out alike, but for a window or a fixed filter.
  subroutine run_wrapper(plan, x, y, z, alpha, beta, launch, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_run
    type(tilefly_plan), intent(in) :: plan
    type(tilefly_array), intent(in) :: x, y
    type(tilefly_array), intent(in), optional :: z
    class(*), intent(in), optional :: alpha, beta
    type(tilefly_launch), intent(in), optional :: launch
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(factor), target :: first, second
    type(c_ptr) :: inputs(4), output
    if (.not. fits_plan(plan, x, y, z, present(alpha) .or. present(beta), stat, errmsg)) return
    inputs = [x%data, y%data, c_null_ptr, c_null_ptr]
    output = y%data
    if (present(z)) output = z%data
    if (plan%is_product) then
      if (.not. factor_fits(alpha, x, first, stat, errmsg)) return
      if (.not. factor_fits(beta, x, second, stat, errmsg)) return
      inputs = [c_null_ptr, x%data, y%data, c_null_ptr]
      if (present(alpha)) inputs(1) = first%view%data
      if (present(beta)) inputs(4) = second%view%data
    end if
    call finish(c_function(plan%handle, inputs, [output], launch), stat, errmsg)
  end subroutine

  integer(c_size_t) function plan_workspace_bytes_wrapper(plan)
    use tilefly_c, only: c_function => tilefly_plan_workspace_bytes
    type(tilefly_plan), intent(in) :: plan
    plan_workspace_bytes_wrapper = c_function(plan%handle)
  end function

  function plan_describe_wrapper(plan) result(text)
    use tilefly_c, only: c_function => tilefly_plan_describe
    type(tilefly_plan), intent(in) :: plan
    character(:), allocatable :: text
    call read_string(c_function(plan%handle), text)
  end function

  subroutine plan_destroy_wrapper(plan)
    use tilefly_c, only: c_function => tilefly_plan_destroy
    type(tilefly_plan), intent(inout) :: plan
    call c_function(plan%handle)
    plan = tilefly_plan()
  end subroutine

  ! ==== Streaming filters

  subroutine filter_create_wrapper(state, signal, filter, out, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_filter_create
    type(tilefly_filter), intent(out) :: state
    type(tilefly_array), intent(in) :: signal, filter, out
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_function(state%handle, signal, filter, out, options), stat, errmsg)
  end subroutine

  subroutine filter_apply_wrapper(state, signal, out, stream, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_filter_apply
    type(tilefly_filter), intent(inout) :: state
    type(tilefly_array), intent(in) :: signal, out
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_function(state%handle, signal, out, given_stream(stream)), stat, errmsg)
  end subroutine

  subroutine filter_flush_wrapper(state, out, stream, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_filter_flush
    type(tilefly_filter), intent(inout) :: state
    type(tilefly_array), intent(in) :: out
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_function(state%handle, out, given_stream(stream)), stat, errmsg)
  end subroutine

  subroutine filter_reset_wrapper(state, stream, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_filter_reset
    type(tilefly_filter), intent(inout) :: state
    type(c_ptr), intent(in), optional :: stream
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_function(state%handle, given_stream(stream)), stat, errmsg)
  end subroutine

  subroutine filter_destroy_wrapper(state)
    use tilefly_c, only: c_function => tilefly_filter_destroy
    type(tilefly_filter), intent(inout) :: state
    call c_function(state%handle)
    state = tilefly_filter()
  end subroutine

  ! ==== Array expressions
  !
  ! A node is an integer(c_int32_t). Operands and parameters are graph.h's, for the views' reversed dimensions: the
  ! axis -d is dimension d, and TILEFLY_OP_MATMUL of [b, a] is Fortran's matmul(a, b).

  subroutine graph_create_wrapper(graph, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_graph_create
    type(tilefly_graph), intent(out) :: graph
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    allocate (graph%inputs(0))
    call finish(c_function(graph%handle), stat, errmsg)
  end subroutine

  subroutine graph_destroy_wrapper(graph)
    use tilefly_c, only: c_function => tilefly_graph_destroy
    type(tilefly_graph), intent(inout) :: graph
    call c_function(graph%handle)
    graph = tilefly_graph()
  end subroutine

  subroutine graph_input_wrapper(graph, node, array, name, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_graph_input
    type(tilefly_graph), intent(inout) :: graph
    integer(c_int32_t), intent(out) :: node
    type(tilefly_array), intent(in) :: array
    character(*), intent(in), optional :: name
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: text
    text = c_null_char
    if (present(name)) text = trim(name) // c_null_char
    call finish(c_function(graph%handle, node, array, text), stat, errmsg)
    if (node == 0) return
    if (graph%input_count == size(graph%inputs)) graph%inputs = [graph%inputs, graph%inputs, array]
    graph%input_count = graph%input_count + 1
    graph%inputs(graph%input_count) = array
  end subroutine

  !> The node has the dtype of `value`, a number or a logical.
  subroutine graph_constant_wrapper(graph, node, value, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_graph_constant
    type(tilefly_graph), intent(inout) :: graph
    integer(c_int32_t), intent(out) :: node
    class(*), intent(in) :: value
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int8_t), target :: bytes(maxval(element_bytes))
    integer(c_int32_t) :: dtype
    bytes = 0
    select type (value)
    type is (real(c_float)); dtype = TILEFLY_F32; bytes(:element_bytes(dtype)) = transfer(value, bytes)
    type is (real(c_double)); dtype = TILEFLY_F64; bytes(:element_bytes(dtype)) = transfer(value, bytes)
    type is (complex(c_float_complex)); dtype = TILEFLY_C64; bytes(:element_bytes(dtype)) = transfer(value, bytes)
    type is (complex(c_double_complex)); dtype = TILEFLY_C128; bytes(:element_bytes(dtype)) = transfer(value, bytes)
    type is (integer(c_int32_t)); dtype = TILEFLY_I32; bytes(:element_bytes(dtype)) = transfer(value, bytes)
    type is (integer(c_int64_t)); dtype = TILEFLY_I64; bytes(:element_bytes(dtype)) = transfer(value, bytes)
    type is (logical); dtype = TILEFLY_BOOL; if (value) bytes = 1
    class default; dtype = 0
    end select
    call finish(c_function(graph%handle, node, dtype, c_loc(bytes)), stat, errmsg)
  end subroutine

  subroutine graph_apply_wrapper(graph, node, operation, operands, parameters, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_graph_apply
    type(tilefly_graph), intent(inout) :: graph
    integer(c_int32_t), intent(inout) :: node
    integer(c_int32_t), intent(in) :: operation
    integer(c_int32_t), intent(in), optional :: operands(:)
    integer, intent(in), optional :: parameters(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(c_int32_t), allocatable :: nodes(:)
    integer(c_int64_t), allocatable :: numbers(:)
    allocate (nodes(0), numbers(0))
    if (present(operands)) nodes = operands
    if (present(parameters)) numbers = parameters
    ! Fortran has no unsigned integers, so a set of axes with TILEFLY_LAST_AXIS comes as a negative number.
    if (size(numbers) > 0 .and. any(operation == [TILEFLY_OP_REDUCE, TILEFLY_OP_FFT, TILEFLY_OP_IFFT, &
        TILEFLY_OP_RFFT, TILEFLY_OP_IRFFT, TILEFLY_OP_CONVOLVE, TILEFLY_OP_CORRELATE])) &
        numbers(1) = ibits(numbers(1), 0, bit_size(TILEFLY_ALL_AXES))
    call finish(c_function(graph%handle, node, operation, nodes, size(nodes, kind=c_int32_t), numbers, &
        size(numbers, kind=c_int32_t)), stat, errmsg)
  end subroutine

  subroutine graph_shape_wrapper(graph, node, array, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_graph_shape
    type(tilefly_graph), intent(in) :: graph
    integer(c_int32_t), intent(in) :: node
    type(tilefly_array), intent(out) :: array
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_function(graph%handle, node, array), stat, errmsg)
  end subroutine

  subroutine plan_graph_wrapper(plan, graph, results, outputs, flags, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_plan_graph
    type(tilefly_plan), intent(out) :: plan
    type(tilefly_graph), intent(in) :: graph
    integer(c_int32_t), intent(in) :: results(:)
    type(tilefly_array), intent(in) :: outputs(:)
    integer(c_int32_t), intent(in), optional :: flags
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (size(results) /= size(outputs)) then
      call refuse('tilefly_plan_graph: results and outputs have the sizes ' // &
          listed(int([size(results), size(outputs)], c_int64_t)) // '; give an output for each result', stat, errmsg)
      return
    end if
    call finish(c_function(plan%handle, graph%handle, results, outputs, size(results, kind=c_int32_t), &
        given(flags), options), stat, errmsg)
    if (.not. c_associated(plan%handle)) return
    plan%arrays = [graph%inputs(:graph%input_count), outputs]
    plan%graph_inputs = graph%input_count
  end subroutine

  subroutine run_graph_wrapper(plan, inputs, outputs, launch, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_run
    type(tilefly_plan), intent(in) :: plan
    type(tilefly_array), intent(in) :: inputs(:), outputs(:)
    type(tilefly_launch), intent(in), optional :: launch
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: i
    if (plan%graph_inputs < 0) then
      call refuse('tilefly_run: lists of arrays are for a plan from tilefly_plan_graph', stat, errmsg)
    else if (size(inputs) /= plan%graph_inputs .or. size(inputs) + size(outputs) /= size(plan%arrays)) then
      call refuse('tilefly_run: inputs and outputs must have the sizes ' // &
          listed(int([plan%graph_inputs, size(plan%arrays) - plan%graph_inputs], c_int64_t)), stat, errmsg)
    else if (all_as_planned('inputs', inputs, plan%arrays(:size(inputs)), stat, errmsg)) then
      if (.not. all_as_planned('outputs', outputs, plan%arrays(size(inputs) + 1:), stat, errmsg)) return
      call finish(c_function(plan%handle, [(inputs(i)%data, i=1, size(inputs))], &
          [(outputs(i)%data, i=1, size(outputs))], launch), stat, errmsg)
    end if
  end subroutine

  subroutine print_graph_wrapper(plan, text, form, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_print_graph
    type(tilefly_plan), intent(in) :: plan
    character(:), allocatable, intent(out) :: text
    integer(c_int32_t), intent(in), optional :: form
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: string
    call finish(c_function(plan%handle, given(form), string), stat, errmsg)
    call take_string(string, text)
  end subroutine

  ! ==== Wisdom

  subroutine export_wisdom_wrapper(text, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_export_wisdom
    character(:), allocatable, intent(out) :: text
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr) :: string
    call finish(c_function(string), stat, errmsg)
    call take_string(string, text)
  end subroutine

  subroutine import_wisdom_wrapper(text, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_import_wisdom
    character(*), intent(in) :: text
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_function(text // c_null_char), stat, errmsg)
  end subroutine

  subroutine forget_wisdom_wrapper()
    use tilefly_c, only: c_function => tilefly_forget_wisdom
    call c_function()
  end subroutine

  ! ==== Memory

  !> Makes `array` a view of new, contiguous TILEFLY_MEMORY_HOST or TILEFLY_MEMORY_DEVICE.
  subroutine malloc_wrapper(array, dtype, shape, memory, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_malloc
    type(tilefly_array), intent(out) :: array
    integer(c_int32_t), intent(in) :: dtype, memory
    integer, intent(in) :: shape(:)
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    real(c_double), parameter :: most_bytes = 2.0_c_double**(digits(0_c_size_t) - 1)
    integer(c_size_t) :: bytes
    if (dtype < lbound(element_bytes, 1) .or. dtype > ubound(element_bytes, 1)) then
      call refuse('tilefly_malloc: dtype is ' // listed([int(dtype, c_int64_t)]) // &
          '; give one such as TILEFLY_F32', stat, errmsg)
    else if (any(shape < 0) .or. product(real(shape, c_double)) * element_bytes(dtype) > most_bytes) then
      call refuse('tilefly_malloc: shape is ' // listed(int(shape, c_int64_t)) // &
          '; give extents from 0 up that fit in memory', stat, errmsg)
    else
      array = view_at(c_null_ptr, dtype, shape)
      array%memory = memory
      bytes = product(int(shape, c_size_t)) * element_bytes(dtype)
      call finish(c_function(array%data, bytes, memory, options), stat, errmsg)
    end if
  end subroutine

  subroutine free_wrapper(array)
    use tilefly_c, only: c_function => tilefly_free
    type(tilefly_array), intent(inout) :: array
    call c_function(array%data)
    array = tilefly_array()
  end subroutine

  subroutine copy_wrapper(from, to, options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_copy
    type(tilefly_array), intent(in) :: from, to
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_function(from, to, options), stat, errmsg)
  end subroutine

  subroutine wait_wrapper(options, stat, errmsg)
    use tilefly_c, only: c_function => tilefly_wait
    type(tilefly_options), intent(in), optional :: options
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call finish(c_function(options), stat, errmsg)
  end subroutine

  ! ==== Statuses

  function version_wrapper() result(text)
    use tilefly_c, only: c_function => tilefly_version
    character(:), allocatable :: text
    call read_string(c_function(), text)
  end function

  function last_error_wrapper() result(text)
    use tilefly_c, only: c_function => tilefly_last_error
    character(:), allocatable :: text
    call read_string(c_function(), text)
  end function

  subroutine finish(status, stat, errmsg)
    use tilefly_c, only: last_error => tilefly_last_error
    integer(c_int32_t), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(:), allocatable :: message
    if (status /= TILEFLY_OK) then
      call read_string(last_error(), message)
      call refuse(message, stat, errmsg)
    end if
    if (present(stat)) stat = status
  end subroutine

  subroutine refuse(message, stat, errmsg)
    character(*), intent(in) :: message
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. present(stat)) error stop message
    stat = TILEFLY_INVALID
    if (present(errmsg)) errmsg = message
  end subroutine

  ! ==== From Fortran's arguments to C's

  integer(c_int32_t) function given(number)
    integer(c_int32_t), intent(in), optional :: number
    given = 0
    if (present(number)) given = number
  end function

  integer(c_int64_t) function wide(number)
    integer, intent(in), optional :: number
    wide = 0
    if (present(number)) wide = number
  end function

  type(c_ptr) function given_stream(stream)
    type(c_ptr), intent(in), optional :: stream
    given_stream = c_null_ptr
    if (present(stream)) given_stream = stream
  end function

  logical function found_axes(dims, array, axes, stat, errmsg)
    integer, intent(in), optional :: dims(:)
    type(tilefly_array), intent(in) :: array
    integer(c_int32_t), intent(out) :: axes
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    found_axes = .true.
    axes = TILEFLY_LAST_AXIS
    if (.not. present(dims) .or. array%rank > TILEFLY_MAX_RANK) return
    found_axes = all(dims >= 1 .and. dims <= array%rank)
    if (found_axes) then
      axes = iany(TILEFLY_AXIS(array%rank - dims))
    else
      call refuse('tilefly: dims is ' // listed(int(dims, c_int64_t)) // &
          '; each must be from 1 to the rank, ' // listed([int(array%rank, c_int64_t)]), stat, errmsg)
    end if
  end function

  logical function has_all_kinds(kinds, array, stat, errmsg)
    integer(c_int32_t), intent(in) :: kinds(:)
    type(tilefly_array), intent(in) :: array
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    has_all_kinds = size(kinds) == array%rank
    if (has_all_kinds) return
    call refuse('tilefly: kinds has size ' // listed([size(kinds, kind=c_int64_t)]) // &
        '; give one kind for each dimension, ' // listed([int(array%rank, c_int64_t)]) // ' in all', &
        stat, errmsg)
  end function

  !> A product with a vector has no matrix in c to put in C's order.
  type(tilefly_array) function product_view(a, b, c)
    type(tilefly_array), intent(in) :: a, b, c
    product_view = c
    if (a%rank > 1 .and. b%rank > 1) product_view = tilefly_transpose(c)
  end function

  function convolution_arrays(signal, filter, out) result(arrays)
    type(tilefly_array), intent(in) :: signal, filter, out
    type(tilefly_array), allocatable :: arrays(:)
    arrays = pack([signal, filter, out], [.true., iand(filter%flags, TILEFLY_FIXED) == 0, .true.])
  end function

  !> Gives the number the dtype that `matrix` needs. If it cannot have that, the library refuses its view.
  subroutine convert(number, matrix, converted)
    class(*), intent(in), optional :: number
    type(tilefly_array), intent(in) :: matrix
    type(factor), intent(out), target :: converted
    integer(c_int32_t) :: dtype
    if (.not. present(number)) return
    dtype = factor_dtype(matrix)
    converted%double = 0
    select type (number)
    type is (integer); converted%double = number
    type is (real(c_float)); converted%double = number
    type is (real(c_double)); converted%double = number
    type is (complex(c_float_complex)); converted%double = number
    type is (complex(c_double_complex)); converted%double = number
    class default; dtype = 0
    end select
    if (abs(aimag(converted%double)) > 0 .and. dtype /= TILEFLY_C64) dtype = TILEFLY_C128
    if (dtype == TILEFLY_F64 .or. dtype == TILEFLY_C128) then
      converted%view = tilefly_array(data=c_loc(converted%double), dtype=dtype, memory=TILEFLY_MEMORY_HOST)
    else
      converted%single = cmplx(converted%double, kind=c_float_complex)
      converted%view = tilefly_array(data=c_loc(converted%single), dtype=dtype, memory=TILEFLY_MEMORY_HOST)
    end if
  end subroutine

  integer(c_int32_t) function factor_dtype(matrix)
    type(tilefly_array), intent(in) :: matrix
    factor_dtype = matrix%dtype
    if (matrix%dtype == TILEFLY_F16 .or. matrix%dtype == TILEFLY_BF16) factor_dtype = TILEFLY_F32
  end function

  ! A run hands the library only addresses, so what they point to is checked here.
  logical function factor_fits(number, matrix, converted, stat, errmsg)
    class(*), intent(in), optional :: number
    type(tilefly_array), intent(in) :: matrix
    type(factor), intent(out), target :: converted
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call convert(number, matrix, converted)
    factor_fits = .true.
    if (present(number)) factor_fits = converted%view%dtype == factor_dtype(matrix)
    if (factor_fits) return
    call refuse('tilefly_run: alpha and beta must be numbers, and real if the matrices are', stat, errmsg)
  end function

  logical function fits_plan(plan, x, y, z, has_factors, stat, errmsg)
    type(tilefly_plan), intent(in) :: plan
    type(tilefly_array), intent(in) :: x, y
    type(tilefly_array), intent(in), optional :: z
    logical, intent(in) :: has_factors
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(tilefly_array) :: arrays(3)
    integer :: i
    fits_plan = .false.
    arrays(:2) = [x, y]
    if (present(z)) arrays(3) = z
    if (.not. c_associated(plan%handle)) then
      call refuse('tilefly_run: plan was not made, or was destroyed; make it with tilefly_plan_*', stat, errmsg)
    else if (plan%graph_inputs >= 0) then
      call refuse('tilefly_run: this plan is a graph''s; pass a list of inputs and one of outputs', stat, errmsg)
    else if (size(plan%arrays) /= merge(3, 2, present(z))) then
      call refuse('tilefly_run: this plan takes ' // listed([size(plan%arrays, kind=c_int64_t)]) // ' arrays', &
          stat, errmsg)
    else if (has_factors .and. .not. plan%is_product) then
      call refuse('tilefly_run: this plan is no product; leave out alpha and beta', stat, errmsg)
    else
      do i = 1, size(plan%arrays)
        if (same_layout(arrays(i), plan%arrays(i))) cycle
        call refuse_layout('xyz'(i:i), arrays(i), plan%arrays(i), stat, errmsg)
        return
      end do
      fits_plan = .true.
    end if
  end function

  logical function all_as_planned(name, arrays, planned, stat, errmsg)
    character(*), intent(in) :: name
    type(tilefly_array), intent(in) :: arrays(:), planned(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer :: i
    all_as_planned = .false.
    do i = 1, size(arrays)
      if (same_layout(arrays(i), planned(i))) cycle
      call refuse_layout(name // '(' // listed([int(i, c_int64_t)]) // ')', arrays(i), planned(i), stat, errmsg)
      return
    end do
    all_as_planned = .true.
  end function

  subroutine refuse_layout(name, array, planned, stat, errmsg)
    character(*), intent(in) :: name
    type(tilefly_array), intent(in) :: array, planned
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call refuse('tilefly_run: ' // name // ' has ' // layout_text(array) // ', but the plan is for ' // &
        layout_text(planned) // '; make another plan', stat, errmsg)
  end subroutine

  logical function same_layout(array, planned)
    type(tilefly_array), intent(in) :: array, planned
    associate (n => planned%rank)
      same_layout = array%dtype == planned%dtype .and. array%rank == n .and. &
          all(array%shape(:n) == planned%shape(:n)) .and. &
          all(array%stride(:n) == planned%stride(:n) .or. planned%shape(:n) == 1)
    end associate
  end function

  ! ==== Text

  function layout_text(array) result(text)
    type(tilefly_array), intent(in) :: array
    character(:), allocatable :: text
    associate (n => min(array%rank, TILEFLY_MAX_RANK))
      text = 'dtype ' // listed([int(array%dtype, c_int64_t)]) // ', shape (' // &
          listed(array%shape(n:1:-1)) // ') and strides (' // listed(array%stride(n:1:-1)) // ')'
    end associate
  end function

  function listed(numbers) result(text)
    integer(c_int64_t), intent(in) :: numbers(:)
    character(:), allocatable :: text
    character(len(', -9223372036854775808') * (size(numbers) + 1)) :: line
    write (line, '(*(i0, :, ", "))') numbers
    text = trim(line)
  end function

  !> Reads and releases a string of the library's, unless the call that was to make it failed.
  subroutine take_string(string, text)
    use tilefly_c, only: release => tilefly_free
    type(c_ptr), intent(in) :: string
    character(:), allocatable, intent(out) :: text
    if (.not. c_associated(string)) return
    call read_string(string, text)
    call release(string)
  end subroutine

  subroutine read_string(string, text)
    type(c_ptr), intent(in) :: string
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(string) bind(c)
        import
        type(c_ptr), value :: string
      end function
    end interface
    call c_f_pointer(string, letters, [strlen(string)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end subroutine
end module

module tilefly
  use tilefly_types
  use tilefly_wrappers
  implicit none
end module
