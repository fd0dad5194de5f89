/* Tilefly on MPI: Fourier transforms and matrix products of arrays that are spread over many processes, each
 * with a GPU of its own or on CPUs. This header is C99. Link with `pkg-config --libs tilefly-mpi`.
 *
 * Planning, running and destroying are collective: every rank of the communicator makes the same calls in the
 * same order, from one thread at a time. A planning call or a run that fails on any rank returns on all of
 * them, with one status and one tilefly_last_error. If the fault is one rank's, that names the rank.
 *
 * A rank's arrays are all on the host, where its CPU computes, or all on one GPU. Options are those of a
 * planning call in tilefly.h, and may differ between ranks, except that `solver` is "slabs", "pencils",
 * "summa" or NULL on all. By default, the ranks of a machine divide its CPUs among them. */
#ifndef TILEFLY_TILEFLY_MPI_H
#define TILEFLY_TILEFLY_MPI_H

/* NOLINTBEGIN(modernize-*, cppcoreguidelines-*, readability-identifier-naming) */
#include <mpi.h>
#include <tilefly/tilefly.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

/* An operation made ready for fixed layouts. It owns its workspace. Planning reads and writes no array, and
 * an array's data may be NULL if its `memory` says where it will be. On failure *plan is NULL. */
typedef struct tilefly_mpi_plan tilefly_mpi_plan;

/* ==== Transforms ====================================================================================== */

/* One rank's part of an array with 2 or 3 axes. Element (i, j, ...) of `local` is element (start[0] + i,
 * start[1] + j, ...) of the whole. The ranks' boxes hold each element once. A box with a length of 0 is
 * empty, and needs no data. Entries beyond local.rank are not read. */
typedef struct tilefly_mpi_box {
  tilefly_array local;
  int64_t whole[TILEFLY_MAX_RANK]; /* The shape of the whole array. */
  int64_t start[TILEFLY_MAX_RANK];
} tilefly_mpi_box;

/* Sets the boxes, for rank `process` of `processes`, between which a transform or its inverse is quickest.
 * The whole signal has `dtype`, `rank` axes and `shape`; if it is real, the spectrum's last axis is halved.
 * The views are dense and row-major, with no data yet, and `memory` is TILEFLY_MEMORY_HOST or _DEVICE. This
 * call does not communicate. */
tilefly_status tilefly_mpi_propose_boxes(tilefly_mpi_box* signal, tilefly_mpi_box* spectrum, int32_t dtype,
                                         int32_t rank, const int64_t* shape, int32_t memory, int32_t process,
                                         int32_t processes);

/* tilefly_fft and tilefly_ifft of the whole arrays, along all their axes. Types, half spectra and flags are
 * as they are there. Each rank may work in place or not. */
tilefly_status tilefly_mpi_plan_fft(tilefly_mpi_plan** plan, const tilefly_mpi_box* in,
                                    const tilefly_mpi_box* out, int32_t norm, MPI_Comm communicator,
                                    const tilefly_options* options);
tilefly_status tilefly_mpi_plan_ifft(tilefly_mpi_plan** plan, const tilefly_mpi_box* in,
                                     const tilefly_mpi_box* out, int32_t norm, MPI_Comm communicator,
                                     const tilefly_options* options);

/* ==== Products ======================================================================================== */

/* How the rows, or the columns, of a stored matrix are dealt to one axis of a grid of processes: index g is
 * with process (first_process + g / block) % processes, and each keeps its own in order. ScaLAPACK's names
 * for the rows are on the right. */
typedef struct tilefly_mpi_cyclic {
  int64_t length;        /* M       The product takes `length` indices, */
  int64_t start;         /* IA - 1  from this one. */
  int64_t block;         /* MB */
  int32_t first_process; /* RSRC */
  int32_t processes;     /* NPROW */
  int32_t process;       /* MYROW, or -1 on a rank outside the grid, whose other fields are then not read. */
  uint32_t reserved;     /* 0. */
} tilefly_mpi_cyclic;

/* One rank's part of a matrix in ScaLAPACK's block-cyclic layout. `local` has rank 2, any strides, and at
 * least the lengths that tilefly_mpi_local_length gives. ScaLAPACK's strides are {1, LLD}. */
typedef struct tilefly_mpi_matrix {
  tilefly_array local;
  tilefly_mpi_cyclic rows;
  tilefly_mpi_cyclic columns;
} tilefly_mpi_matrix;

/* How many of the indices below start + length this process keeps, as ScaLAPACK's NUMROC. -1 if a field is
 * out of range. */
int64_t tilefly_mpi_local_length(tilefly_mpi_cyclic axis);

/* The same memory as the transposed matrix. For the conjugate transpose, add TILEFLY_CONJUGATE to its view.
 */
tilefly_mpi_matrix tilefly_mpi_transpose(tilefly_mpi_matrix matrix);

/* c = alpha a b + beta c, in F32, F64, C64 or C128, as tilefly_gemm. The three may differ in their blocks,
 * starts, first processes and grids. */
tilefly_status tilefly_mpi_plan_gemm(tilefly_mpi_plan** plan, const tilefly_mpi_matrix* a,
                                     const tilefly_mpi_matrix* b, const tilefly_mpi_matrix* c,
                                     MPI_Comm communicator, const tilefly_options* options);

/* ==== Plans =========================================================================================== */

/* Runs a plan on this rank's data pointers: {in} and {out} for a transform, {alpha, a, b, beta} and {c} for a
 * product. The scalars are on the host and equal on all ranks; NULL stands for alpha = 1 and for beta = 0.
 *
 * Work on device arrays is ordered on the stream of `launch`, which may be NULL and gives no workspace. The
 * call may wait for that stream, so it cannot be captured in a graph. After TILEFLY_INVALID no output was
 * touched. After any other failure the outputs are undefined, and the plan can be run again. */
tilefly_status tilefly_mpi_run(tilefly_mpi_plan* plan, const void* const* inputs, void* const* outputs,
                               const tilefly_launch* launch);

/* All the scratch memory that the plan takes on this rank, pinned buffers included. 0 for a NULL plan. */
size_t tilefly_mpi_plan_workspace_bytes(const tilefly_mpi_plan* plan);

/* The method, and what this rank receives in a run, for people to read. The text lasts as long as the plan.
 * Empty for a NULL plan. */
const char* tilefly_mpi_plan_describe(const tilefly_mpi_plan* plan);

/* The plan may be NULL, and may outlive its communicator. It may be destroyed after MPI_Finalize. */
void tilefly_mpi_plan_destroy(tilefly_mpi_plan* plan);

/* ==== For Fortran, and others who hold a communicator as an integer =================================== */

tilefly_status tilefly_mpi_plan_fft_f(tilefly_mpi_plan** plan, const tilefly_mpi_box* in,
                                      const tilefly_mpi_box* out, int32_t norm, MPI_Fint communicator,
                                      const tilefly_options* options);
tilefly_status tilefly_mpi_plan_ifft_f(tilefly_mpi_plan** plan, const tilefly_mpi_box* in,
                                       const tilefly_mpi_box* out, int32_t norm, MPI_Fint communicator,
                                       const tilefly_options* options);
tilefly_status tilefly_mpi_plan_gemm_f(tilefly_mpi_plan** plan, const tilefly_mpi_matrix* a,
                                       const tilefly_mpi_matrix* b, const tilefly_mpi_matrix* c,
                                       MPI_Fint communicator, const tilefly_options* options);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, cppcoreguidelines-*, readability-identifier-naming) */

#endif
