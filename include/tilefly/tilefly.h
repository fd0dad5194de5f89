/* Tilefly: Fourier transforms, convolutions and matrix products on NVIDIA GPUs, or on the CPU without one.
 *
 * This header is C99 and needs no CUDA header. Every function may be called from many threads at once, except
 * on one streaming filter. None keeps a pointer to its arguments, prints, aborts or throws. Every operation
 * comes in two forms: one call that does the work, and a tilefly_plan_* call with the same arguments that
 * prepares it for tilefly_run. A flag or value that this release does not know is TILEFLY_INVALID. */
#ifndef TILEFLY_TILEFLY_H
#define TILEFLY_TILEFLY_H

/* NOLINTBEGIN(modernize-*, cppcoreguidelines-*, readability-identifier-naming, performance-enum-size) */
#include <stddef.h>
#include <stdint.h>

/* The release of this header, as major * 10000 + minor * 100 + patch. */
#define TILEFLY_VERSION_NUMBER 100

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* ==== Statuses ======================================================================================== */

/* Later releases may add values, so test against TILEFLY_OK. */
typedef int32_t tilefly_status;
enum {
  TILEFLY_OK = 0,
  TILEFLY_INVALID = 1,      /* An argument is wrong. No output was touched. */
  TILEFLY_UNSUPPORTED = 2,  /* The request makes sense, but nothing here can carry it out. */
  TILEFLY_NO_MEMORY = 3,    /* Host or device memory ran out, or max_device_bytes is too small. */
  TILEFLY_NO_GPU = 4,       /* The call needs a GPU, and this process can use none. */
  TILEFLY_DEVICE_ERROR = 5, /* The driver or one of NVIDIA's libraries failed. */
  TILEFLY_INTERNAL = 6,     /* A fault in Tilefly; please report it. */
  TILEFLY_OUT_OF_RANGE = 7  /* An expression that checks its indices met a bad one. */
};

/* The function and the cause of the calling thread's latest failure, such as
 *   "tilefly_matmul: a is 128x64 but b is 32x256; a's columns must equal b's rows"
 * The text lasts until that thread fails again, and is empty before the first failure. */
const char* tilefly_last_error(void);

/* The release of the library in use, as "major.minor.patch". */
const char* tilefly_version(void);

/* ==== Arrays ========================================================================================== */

/* Element types. A complex value is its real part, then its imaginary part. */
enum {
  TILEFLY_F32 = 1,
  TILEFLY_F64 = 2,
  TILEFLY_C64 = 3,  /* Two F32. */
  TILEFLY_C128 = 4, /* Two F64. */
  TILEFLY_F16 = 5,  /* IEEE half precision; for transforms, products and copies. */
  TILEFLY_BF16 = 6, /* bfloat16; for the same. */
  /* For expressions and copies. */
  TILEFLY_I32 = 7,
  TILEFLY_I64 = 8,
  TILEFLY_BOOL = 9, /* One byte. Any value but 0 is true, and Tilefly writes 1. */
  /* For transforms and copies. */
  TILEFLY_CF16 = 10,  /* Two F16. */
  TILEFLY_CBF16 = 11, /* Two BF16. */
  /* Signed integers, for a transform's input and for copies. */
  TILEFLY_I8 = 12,
  TILEFLY_I16 = 13,
  TILEFLY_CI8 = 14, /* Two I8. */
  TILEFLY_CI16 = 15 /* Two I16. */
};

/* Where an array lives. Pinned memory is host memory, and managed memory is device memory. */
enum {
  TILEFLY_MEMORY_DETECT = 0, /* Found from the address, which never starts CUDA. */
  TILEFLY_MEMORY_HOST = 1,
  TILEFLY_MEMORY_DEVICE = 2
};

/* Flags of an array. */
enum {
  /* On an input: its values are conjugated as they are read. A real input is unaffected. */
  TILEFLY_CONJUGATE = 1,
  /* On a transform's output whose data is NULL, when planning: runs will pass the input's pointer. */
  TILEFLY_IN_PLACE = 2,
  /* On either array of a Fourier transform: index 0 of each transformed axis is stored at floor(m/2) of the
   * array's m places, as after numpy.fft.fftshift. The halved axis of a half spectrum still starts at 0. */
  TILEFLY_CENTERED = 4,
  /* On a, b or c of a product: `data` points into a table of pointers, one to each matrix of the batch. The
   * strides of the batch axes count the table's entries, and those of a matrix its elements. */
  TILEFLY_POINTER_TABLE = 8,
  /* On a convolution's filter, only when planning: the plan reads it now, and keeps it transformed. It may be
   * on the host or the device, wherever the signal is; on the device it is read on the legacy default stream.
   * Runs do not look at their pointer for it. */
  TILEFLY_FIXED = 16,
  /* On either array of tilefly_fft_sized or tilefly_ifft_sized: m places along a transformed axis hold the
   * indices from 0 up to ceil(m/2) - 1, and then from -floor(m/2) up to -1, as numpy.fft.fftfreq orders them.
   * The halved axis of a half spectrum still holds its first m. */
  TILEFLY_AROUND_ZERO = 32,
  /* On the signal of tilefly_stft: beyond its ends it is mirrored about its first and its last sample, as by
   * numpy.pad with mode="reflect". */
  TILEFLY_REFLECT = 64
};

#define TILEFLY_MAX_RANK 8

/* A view of memory that the caller owns. Element (i, j, ...) is i * stride[0] + j * stride[1] + ... elements
 * from `data`, so transposes, padding, batches and column-major order are all just strides. */
typedef struct tilefly_array {
  void* data;     /* The element whose indices are all 0, aligned as its real type (4 bytes for C64). */
  int32_t dtype;  /* TILEFLY_F32, ... */
  int32_t rank;   /* From 0 to TILEFLY_MAX_RANK. Entries of shape and stride beyond it are not read. */
  int32_t memory; /* TILEFLY_MEMORY_* */
  uint32_t flags; /* TILEFLY_CONJUGATE | ... */
  int64_t shape[TILEFLY_MAX_RANK];
  /* In elements. Negative runs backwards, and 0 repeats an input. Ignored where the length is 1. */
  int64_t stride[TILEFLY_MAX_RANK];
} tilefly_array;

/* Otherwise GCC takes a const pointer for an input, and warns of an output that is not yet initialised. */
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__)
#define TILEFLY_DATA_UNREAD __attribute__((__access__(__none__, 1)))
#else
#define TILEFLY_DATA_UNREAD
#endif

/* Contiguous, row-major views of rank 0, 1, 2 and any rank, with TILEFLY_MEMORY_DETECT and no flags. From
 * bad arguments they make a view that every operation refuses. */
tilefly_array tilefly_scalar(const void* data, int32_t dtype) TILEFLY_DATA_UNREAD;
tilefly_array tilefly_vector(const void* data, int32_t dtype, int64_t length) TILEFLY_DATA_UNREAD;
tilefly_array tilefly_matrix(const void* data, int32_t dtype, int64_t rows,
                             int64_t columns) TILEFLY_DATA_UNREAD;
tilefly_array tilefly_dense(const void* data, int32_t dtype, int32_t rank,
                            const int64_t* shape) TILEFLY_DATA_UNREAD;
#undef TILEFLY_DATA_UNREAD

/* The same memory with the last two axes exchanged. A scalar or vector is returned as it is. */
tilefly_array tilefly_transpose(tilefly_array array);

/* ==== Options ========================================================================================= */

/* Where host arrays are computed. The variable TILEFLY_BACKEND sets the default. */
enum {
  TILEFLY_BACKEND_AUTO =
      1, /* Tilefly chooses, and a one-call form may choose anew. Small work never starts CUDA. */
  TILEFLY_BACKEND_CPU = 2,
  TILEFLY_BACKEND_GPU = 3 /* Copied to a GPU and back; TILEFLY_NO_GPU if there is none. */
};

/* How a method is chosen. Both follow wisdom where there is some for the problem. */
enum {
  TILEFLY_EFFORT_ESTIMATE = 1, /* From a model of the costs. */
  TILEFLY_EFFORT_MEASURE = 2   /* By timing the likeliest on scratch memory. The winner becomes wisdom. */
};

/* Which arithmetic may be used. The variable TILEFLY_ACCURACY sets the default. */
enum {
  TILEFLY_ACCURACY_FULL = 1, /* Any that keeps the usual error bound of the dtype. */
  TILEFLY_ACCURACY_IEEE = 2, /* Only ordinary operations in the dtype itself. */
  TILEFLY_ACCURACY_FAST = 3  /* Also TF32, and partial sums in f16 or bf16. */
};

/* The value of tilefly_options.device for CUDA's device `ordinal`. */
#define TILEFLY_DEVICE(ordinal) ((ordinal) + 1)

/* A field that is 0 takes its default: the environment's choice, else the first value listed. A NULL
 * pointer to options takes them all. Start from `tilefly_options options = {sizeof options};`.
 *
 * Later releases only append fields, and leave no padding. `size` tells which the caller knows, and 0 stands
 * for those below. Fields beyond `size` count as 0. Fields that the library does not know must be 0, or the
 * call is TILEFLY_UNSUPPORTED. */
typedef struct tilefly_options {
  size_t size;
  int32_t backend;  /* TILEFLY_BACKEND_*. Device arrays ignore it, and stay on their GPU. */
  int32_t effort;   /* TILEFLY_EFFORT_* */
  int32_t accuracy; /* TILEFLY_ACCURACY_* */
  /* The most CPU threads to use. Default: TILEFLY_THREADS, else OMP_NUM_THREADS, else the affinity mask. */
  int32_t threads;
  /* TILEFLY_DEVICE(ordinal). Default: the arrays' GPU, else the stream's, else the first. */
  int32_t device;
  uint32_t reserved;       /* 0. */
  size_t max_device_bytes; /* The most device memory for workspace and staging. Default: no limit. */
  const char* solver;      /* The one algorithm to use. `tilefly explain` lists names, which may change. */
  /* A cudaStream_t. Default: the legacy default stream. Planning calls refuse one: see tilefly_launch. */
  void* stream;
} tilefly_options;

/* ==== Operations ======================================================================================
 *
 * A call's arrays are all on the host or all on one GPU, except for scalars, windows, fixed filters and
 * tilefly_copy. Work on device arrays is queued on the stream, and the call returns. Work on host arrays
 * follows the stream, and is complete on return. A call works in the CUDA context of its stream.
 *
 * A transform whose two arrays have the same `data` is in place, and their layouts may differ; a short-time
 * transform cannot be. Otherwise no input is written to. Views may interleave, as long as an output shares no
 * element with itself or with an input. Such sharing is TILEFLY_INVALID where it is cheap to see, and
 * undefined where it is not.
 *
 * Where a Fourier or real-to-real transform takes F32 or C64, it also takes narrow types: F16, BF16, CF16 and
 * CBF16, and as its input I8, I16, CI8 and CI16. The arithmetic is in single precision. Integers are not
 * scaled. Results are rounded to nearest once, and become infinite if they are too large. A transform with a
 * narrow array cannot be in place.
 *
 * A call whose output has no elements succeeds and touches nothing. */

/* Sets of axes, joined with |. With no axes, a transform copies. */
#define TILEFLY_AXIS(i) (UINT32_C(1) << (i))
#define TILEFLY_LAST_AXIS (UINT32_C(1) << 31)
#define TILEFLY_ALL_AXES UINT32_MAX

/* Scaling, where N is the product of the transformed lengths. The first three are NumPy's. */
enum {
  TILEFLY_NORM_BACKWARD = 0, /* The inverse is divided by N. */
  TILEFLY_NORM_ORTHO = 1,    /* Both directions are divided by sqrt(N). */
  TILEFLY_NORM_FORWARD = 2,  /* The forward transform is divided by N. */
  TILEFLY_NORM_NONE = 3      /* Neither is, as in FFTW and cuFFT. */
};

/* One of these may be joined with | to the norm of a real-to-real transform. They are scipy.fft.dct's
 * `orthogonalize`, which otherwise is on for TILEFLY_NORM_ORTHO alone. */
enum { TILEFLY_ORTHOGONALIZE = 16, TILEFLY_NO_ORTHOGONALIZE = 32 };

/* The Fourier transform along `axes`, with exp(-2 pi i jk/n), and its inverse, with exp(+2 pi i jk/n).
 *
 * The arrays have one precision and one rank. Both are complex, with equal shapes; or either one is real,
 * and the complex one holds a half spectrum, indices 0 to n/2 of one transformed axis. That axis is the one
 * whose lengths differ or, if none does, the highest with n <= 2. A half spectrum that is not Hermitian is
 * read as numpy.fft.irfftn reads it. */
tilefly_status tilefly_fft(const tilefly_array* in, const tilefly_array* out, uint32_t axes, int32_t norm,
                           const tilefly_options* options);
tilefly_status tilefly_ifft(const tilefly_array* in, const tilefly_array* out, uint32_t axes, int32_t norm,
                            const tilefly_options* options);

/* What a real-to-real transform does along one axis. Unscaled, each is FFTW's kind of the name on the
 * right, and the cosine and sine kinds are scipy.fft.dct and scipy.fft.dst. */
enum {
  TILEFLY_KIND_NONE = 0,             /* The axis is not transformed. */
  TILEFLY_KIND_DCT1 = 1,             /* REDFT00; the length is at least 2. */
  TILEFLY_KIND_DCT2 = 2,             /* REDFT10 */
  TILEFLY_KIND_DCT3 = 3,             /* REDFT01 */
  TILEFLY_KIND_DCT4 = 4,             /* REDFT11 */
  TILEFLY_KIND_DST1 = 5,             /* RODFT00 */
  TILEFLY_KIND_DST2 = 6,             /* RODFT10 */
  TILEFLY_KIND_DST3 = 7,             /* RODFT01 */
  TILEFLY_KIND_DST4 = 8,             /* RODFT11 */
  TILEFLY_KIND_HARTLEY = 9,          /* DHT */
  TILEFLY_KIND_TO_HALFCOMPLEX = 10,  /* R2HC: the real parts of a half spectrum, then the imaginary parts
                                      * in reverse. */
  TILEFLY_KIND_FROM_HALFCOMPLEX = 11 /* HC2R */
};

/* Transforms between two real arrays of one dtype and shape. `kinds` has an entry for each of their axes.
 * tilefly_ir2r undoes tilefly_r2r with the same kinds and norm, as scipy.fft.idct undoes scipy.fft.dct.
 *
 * For `norm`, an axis of length n counts as 2(n-1) under DCT1, 2(n+1) under DST1, 2n under the other cosine
 * and sine kinds, and n under the rest. As in SciPy, TILEFLY_NORM_ORTHO also weights the end points, which
 * makes every cosine and sine transform orthogonal. */
tilefly_status tilefly_r2r(const tilefly_array* in, const tilefly_array* out, const int32_t* kinds,
                           int32_t norm, const tilefly_options* options);
tilefly_status tilefly_ir2r(const tilefly_array* in, const tilefly_array* out, const int32_t* kinds,
                            int32_t norm, const tilefly_options* options);

/* Padded and cropped transforms: the four above, with their lengths apart from the arrays' shapes, as with
 * NumPy's `s`. `lengths` has an entry for each axis of the arrays, and 0 for one that is not transformed.
 * The norm counts these lengths. If one array is real, the last transformed axis is the halved one, and the
 * complex array's full length there is n/2 + 1.
 *
 * Along a transformed axis, an input that is shorter than its full length is padded with zeros, and an output
 * that is shorter keeps only some values. Such an array holds the first indices, or with TILEFLY_AROUND_ZERO
 * or TILEFLY_CENTERED those nearest to 0, and cannot be in place. Of a longer input only the first values are
 * read, and neither flag can apply to that axis. An output cannot be longer. */
tilefly_status tilefly_fft_sized(const tilefly_array* in, const tilefly_array* out, const int64_t* lengths,
                                 int32_t norm, const tilefly_options* options);
tilefly_status tilefly_ifft_sized(const tilefly_array* in, const tilefly_array* out, const int64_t* lengths,
                                  int32_t norm, const tilefly_options* options);
tilefly_status tilefly_r2r_sized(const tilefly_array* in, const tilefly_array* out, const int32_t* kinds,
                                 const int64_t* lengths, int32_t norm, const tilefly_options* options);
tilefly_status tilefly_ir2r_sized(const tilefly_array* in, const tilefly_array* out, const int32_t* kinds,
                                  const int64_t* lengths, int32_t norm, const tilefly_options* options);

/* The least length from `length` up with no prime factor above 7, which transforms quickly everywhere.
 * 1 for a length of 0, and -1 for one that is negative or above 2^61. */
int64_t tilefly_next_fast_size(int64_t length);

/* c = alpha a b + beta c. Shapes follow numpy.matmul: the last two axes are the matrix, the axes before them
 * broadcast, and an `a` or `b` of rank 1 is a row or a column whose axis c lacks. c has the result's shape.
 *
 * All five have one dtype, except that F16 or BF16 matrices a and b take F32 scalars, and a c of their own
 * type or F32. alpha and beta have one element each; NULL stands for alpha = 1 and for beta = 0. A scalar on
 * the host is read before the call returns, and one on the device in stream order. If beta is 0, c is not
 * read; if alpha is 0, a and b are not.
 *
 * A table of pointers lives where its matrices do, and on the device it is read in stream order. Its entries
 * are not checked: each must point to a matrix, and those of c must share no element with each other or with
 * an input. Tables on the host are computed on the CPU, whatever the back end. */
tilefly_status tilefly_gemm(const tilefly_array* alpha, const tilefly_array* a, const tilefly_array* b,
                            const tilefly_array* beta, const tilefly_array* c,
                            const tilefly_options* options);

/* c = a b. */
tilefly_status tilefly_matmul(const tilefly_array* a, const tilefly_array* b, const tilefly_array* c,
                              const tilefly_options* options);

/* Which part of a convolution the output holds, for n samples and m taps along an axis. The first three are
 * scipy.signal's. */
enum {
  TILEFLY_MODE_FULL = 0,    /* All n + m - 1 values. */
  TILEFLY_MODE_SAME = 1,    /* The n values from index (m - 1) / 2 of those. */
  TILEFLY_MODE_VALID = 2,   /* The |n - m| + 1 that need no padding. One input covers the other. */
  TILEFLY_MODE_CIRCULAR = 3 /* n values, with the signal's index taken modulo n. It needs m <= n. */
};

/* out[k] = sum over j of filter[j] signal[k - j], along one to three `axes` of out, as
 * scipy.signal.fftconvolve. tilefly_correlate reverses and conjugates the filter, as scipy.signal.correlate
 * does; its circular form is out[k] = sum over j of conj(filter[j]) signal[k + j].
 *
 * The arrays have one precision, and out is complex if either input is. Shapes line up at their last axes,
 * and the other axes broadcast as in NumPy, so one signal can meet a bank of filters. Neither input may be
 * empty along a convolved axis.
 *
 * A NaN, an infinity or a sample that dwarfs the rest reaches only the outputs whose sums contain it. */
tilefly_status tilefly_convolve(const tilefly_array* signal, const tilefly_array* filter,
                                const tilefly_array* out, uint32_t axes, int32_t mode,
                                const tilefly_options* options);
tilefly_status tilefly_correlate(const tilefly_array* signal, const tilefly_array* filter,
                                 const tilefly_array* out, uint32_t axes, int32_t mode,
                                 const tilefly_options* options);

/* What a short-time transform stores of each value X. The last two are real. */
enum {
  TILEFLY_SPECTRUM_COMPLEX = 0,   /* X */
  TILEFLY_SPECTRUM_MAGNITUDE = 1, /* |X| */
  TILEFLY_SPECTRUM_POWER = 2      /* |X|^2 */
};

/* The short-time transform along the signal's last axis. Frame t is window[i] signal[t hop - padding + i],
 * with zeros after it up to `length` values; a length of 0 stands for the window's. The signal is 0 beyond
 * its ends, unless it has TILEFLY_REFLECT. A padding of half the window centres frame t on sample t hop.
 * Nothing is scaled.
 *
 * `spectra` has the signal's other axes, then as many frames as are wanted, then the bins: `length` of them,
 * or length / 2 + 1 for a real signal. The window is a vector of at most 2^24 finite F32 or F64 values on the
 * host, wherever the other arrays are. It is read before the call returns, and a plan keeps it. */
tilefly_status tilefly_stft(const tilefly_array* signal, const tilefly_array* window,
                            const tilefly_array* spectra, int64_t hop, int64_t length, int64_t padding,
                            int32_t spectrum, const tilefly_options* options);

/* Undoes tilefly_stft with the same arguments. For spectra that were changed, it gives the signal whose own
 * are nearest. It is TILEFLY_INVALID if the windows give some sample of `signal` no weight. */
tilefly_status tilefly_istft(const tilefly_array* spectra, const tilefly_array* window,
                             const tilefly_array* signal, int64_t hop, int64_t length, int64_t padding,
                             const tilefly_options* options);

/* ==== Plans =========================================================================================== */

/* An operation made ready for fixed layouts, one GPU and CUDA context, and either in-place or separate
 * arrays. It never changes, so many threads and streams may run it at once. Every run gives the same bits for
 * the same input at the same alignment, unless it has to go on without its GPU.
 *
 * Planning writes no array, and reads only a window or a filter with TILEFLY_FIXED. Any other array's data
 * may be NULL if its `memory` says where it will be. On failure *plan is NULL. */
typedef struct tilefly_plan tilefly_plan;

tilefly_status tilefly_plan_fft(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                uint32_t axes, int32_t norm, const tilefly_options* options);
tilefly_status tilefly_plan_ifft(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                 uint32_t axes, int32_t norm, const tilefly_options* options);
tilefly_status tilefly_plan_r2r(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                const int32_t* kinds, int32_t norm, const tilefly_options* options);
tilefly_status tilefly_plan_ir2r(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                 const int32_t* kinds, int32_t norm, const tilefly_options* options);
tilefly_status tilefly_plan_fft_sized(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                      const int64_t* lengths, int32_t norm, const tilefly_options* options);
tilefly_status tilefly_plan_ifft_sized(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                       const int64_t* lengths, int32_t norm, const tilefly_options* options);
tilefly_status tilefly_plan_r2r_sized(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                      const int32_t* kinds, const int64_t* lengths, int32_t norm,
                                      const tilefly_options* options);
tilefly_status tilefly_plan_ir2r_sized(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                       const int32_t* kinds, const int64_t* lengths, int32_t norm,
                                       const tilefly_options* options);
/* A scalar that is NULL here is planned as a host scalar, which each run may pass or leave NULL. */
tilefly_status tilefly_plan_gemm(tilefly_plan** plan, const tilefly_array* alpha, const tilefly_array* a,
                                 const tilefly_array* b, const tilefly_array* beta, const tilefly_array* c,
                                 const tilefly_options* options);
tilefly_status tilefly_plan_convolve(tilefly_plan** plan, const tilefly_array* signal,
                                     const tilefly_array* filter, const tilefly_array* out, uint32_t axes,
                                     int32_t mode, const tilefly_options* options);
tilefly_status tilefly_plan_correlate(tilefly_plan** plan, const tilefly_array* signal,
                                      const tilefly_array* filter, const tilefly_array* out, uint32_t axes,
                                      int32_t mode, const tilefly_options* options);
tilefly_status tilefly_plan_stft(tilefly_plan** plan, const tilefly_array* signal,
                                 const tilefly_array* window, const tilefly_array* spectra, int64_t hop,
                                 int64_t length, int64_t padding, int32_t spectrum,
                                 const tilefly_options* options);
tilefly_status tilefly_plan_istft(tilefly_plan** plan, const tilefly_array* spectra,
                                  const tilefly_array* window, const tilefly_array* signal, int64_t hop,
                                  int64_t length, int64_t padding, const tilefly_options* options);

/* What may differ from one run to the next. NULL, or a field that is 0, takes the default. */
typedef struct tilefly_launch {
  size_t size;  /* As in tilefly_options. */
  void* stream; /* A cudaStream_t. Default: the legacy default stream. */
  /* At least tilefly_plan_workspace_bytes, aligned to 256 bytes, where the plan computes (on its GPU, or on
   * the host for the CPU), and used by no other run at the time. Default: borrowed from a pool, in stream
   * order. */
  void* workspace;
  size_t workspace_bytes;
} tilefly_launch;

/* Runs a plan on the data pointers in `inputs` and `outputs`, ordered as in the planning call: {in} and
 * {out} for a transform, short-time or not, {alpha, a, b, beta} and {c} for a product, {signal, filter} and
 * {out} for a convolution. Their alignment may change from run to run. Memory of another kind or GPU than was
 * planned, or the other aliasing, is TILEFLY_INVALID.
 *
 * On device arrays a run only queues work, so even the first can be captured in a CUDA graph, given a
 * workspace or a GPU with memory pools. The one-call forms can be captured once they have been called with
 * the same layouts and options; before that they would have to plan, and return TILEFLY_UNSUPPORTED. */
tilefly_status tilefly_run(const tilefly_plan* plan, const void* const* inputs, void* const* outputs,
                           const tilefly_launch* launch);

/* The scratch memory that one run needs. 0 for a NULL plan, and for one that TILEFLY_BACKEND_AUTO has sent to
 * a GPU, which always borrows its own. */
size_t tilefly_plan_workspace_bytes(const tilefly_plan* plan);

/* The plan's steps as an indented tree, for people to read. The text lasts as long as the plan. Empty for a
 * NULL plan. */
const char* tilefly_plan_describe(const tilefly_plan* plan);

/* The plan may be NULL, and its runs may still be queued. Graphs that captured it must be done with it. */
void tilefly_plan_destroy(tilefly_plan* plan);

/* For the functions that `tilefly generate` writes: runs the problem in their `bundle` on pointers as
 * tilefly_run takes them. The first call in a CUDA context, or for host arrays, makes a plan that is kept.
 * It never compiles or measures. Later releases run every bundle that this one writes. */
tilefly_status tilefly_run_generated(const void* bundle, size_t bundle_bytes, const void* const* inputs,
                                     void* const* outputs, void* stream);

/* ==== Streaming filters ===============================================================================
 *
 * A streaming filter convolves a signal that comes in chunks along its last axis. Each chunk gives as many
 * values as it has samples. Those, followed by what tilefly_filter_flush gives, are what tilefly_convolve
 * gives for the whole signal in TILEFLY_MODE_FULL, up to rounding.
 *
 * On device arrays the calls only queue work on `stream`, a cudaStream_t or NULL for the legacy default
 * stream, and can be captured in a graph. Each must follow the one before, so use one thread and one stream
 * at a time. TILEFLY_INVALID leaves the state as it was; after any other failure, reset it. With the CPU as
 * back end and one thread, calls on a filter neither allocate nor lock, so an audio callback may make them.
 */
typedef struct tilefly_filter tilefly_filter;

/* `signal` and `out` are the arrays of a usual chunk, as in a planning call. They fix the types, the memory
 * and the other axes, which broadcast with the filter's as in tilefly_convolve. Chunks with their length and
 * strides are the quickest. The filter is read as with TILEFLY_FIXED, and all planning happens here. On
 * failure *state is NULL. */
tilefly_status tilefly_filter_create(tilefly_filter** state, const tilefly_array* signal,
                                     const tilefly_array* filter, const tilefly_array* out,
                                     const tilefly_options* options);

/* Filters the next chunk. The two arrays have any strides, and one last length, which may be 0. */
tilefly_status tilefly_filter_apply(tilefly_filter* state, const tilefly_array* signal,
                                    const tilefly_array* out, void* stream);

/* Ends the signal: gives its last taps - 1 values for each channel, and resets. */
tilefly_status tilefly_filter_flush(tilefly_filter* state, const tilefly_array* out, void* stream);

/* Forgets the signal so far, so that the next chunk starts another. */
tilefly_status tilefly_filter_reset(tilefly_filter* state, void* stream);

/* The state may be NULL, and its work may still be queued. Graphs that captured it must be done with it. */
void tilefly_filter_destroy(tilefly_filter* state);

/* ==== Wisdom ==========================================================================================
 *
 * Wisdom is what TILEFLY_EFFORT_MEASURE has found: lines of text that name the fastest method for a problem
 * on a kind of machine. It is kept in the cache folder, where later processes find it. */

/* Sets *text to all wisdom, as a string to be released with tilefly_free. On failure *text is NULL. */
tilefly_status tilefly_export_wisdom(char** text);

/* Adds exported text to the wisdom, in this process and in the cache folder. Lines that are damaged or of
 * another format version are passed over; it is TILEFLY_INVALID if there are only such lines. */
tilefly_status tilefly_import_wisdom(const char* text);

/* Makes this process go on without the wisdom that it has so far. The cache folder is left as it is. */
void tilefly_forget_wisdom(void);

/* ==== Memory, for programs that do not use CUDA's headers ============================================= */

/* Sets *data to `bytes` of TILEFLY_MEMORY_HOST or TILEFLY_MEMORY_DEVICE, aligned to 256 bytes. *data is NULL
 * on failure, and for 0 bytes. */
tilefly_status tilefly_malloc(void** data, size_t bytes, int32_t memory, const tilefly_options* options);

/* Releases what Tilefly allocated. `data` may be NULL, and Tilefly's work on it may still be queued. */
void tilefly_free(void* data);

/* Copies between two arrays of one shape and dtype, in any layouts, each on the host or on the GPU. Bytes
 * between the elements of `to` are not touched. If either is on the host, the copy is complete on return. */
tilefly_status tilefly_copy(const tilefly_array* from, const tilefly_array* to,
                            const tilefly_options* options);

/* Waits for all work on the options' stream. Succeeds at once if this process has not started CUDA. */
tilefly_status tilefly_wait(const tilefly_options* options);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, cppcoreguidelines-*, readability-identifier-naming, performance-enum-size) */

#endif
