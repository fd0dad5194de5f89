/* Solves Poisson's equation, -laplace(u) = f, in a periodic box that is spread over the ranks.
 *   cc mpi_poisson.c $(pkg-config --cflags --libs tilefly-mpi) -lm && mpirun -np 4 ./a.out */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tilefly/tilefly_mpi.h>

/* Planning and running fail on all ranks or on none. Other calls may fail on one alone. */
static void check(tilefly_status status) {
  if (status == TILEFLY_OK) return;
  fprintf(stderr, "%s\n", tilefly_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static int64_t count_of(const tilefly_mpi_box* box) {
  return box->local.shape[0] * box->local.shape[1] * box->local.shape[2];
}

/* Along an axis of the whole array, the index of a dense box's element number `element`. */
static int64_t index_of(const tilefly_mpi_box* box, int64_t element, int axis) {
  return box->start[axis] + element / box->local.stride[axis] % box->local.shape[axis];
}

/* The solution is sin(x + 2y + 3z), so f is 14 times that. */
static double solution_at(const tilefly_mpi_box* box, int64_t element) {
  double turns = 0;
  for (int axis = 0; axis < 3; ++axis) {
    turns += (double)((axis + 1) * index_of(box, element, axis)) / (double)box->whole[axis];
  }
  return sin(2 * acos(-1) * turns);
}

static void divide_by_wave_numbers(const tilefly_mpi_box* modes, const int64_t* shape) {
  double (*const values)[2] = modes->local.data;
  for (int64_t element = 0; element < count_of(modes); ++element) {
    double square = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const int64_t index = index_of(modes, element, axis);
      square += pow((double)(2 * index <= shape[axis] ? index : index - shape[axis]), 2);
    }
    for (int part = 0; part < 2; ++part) values[element][part] *= square > 0 ? 1 / square : 0;
  }
}

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int64_t shape[] = {50, 35, 22};
  const int32_t memory = TILEFLY_MEMORY_HOST;
  tilefly_mpi_box field;
  tilefly_mpi_box modes;
  check(tilefly_mpi_propose_boxes(&field, &modes, TILEFLY_F64, 3, shape, memory, rank, ranks));
  check(tilefly_malloc(&field.local.data, (size_t)count_of(&field) * sizeof(double), memory, NULL));
  check(tilefly_malloc(&modes.local.data, (size_t)count_of(&modes) * 2 * sizeof(double), memory, NULL));

  tilefly_mpi_plan* forward = NULL;
  tilefly_mpi_plan* backward = NULL;
  check(tilefly_mpi_plan_fft(&forward, &field, &modes, TILEFLY_NORM_BACKWARD, MPI_COMM_WORLD, NULL));
  check(tilefly_mpi_plan_ifft(&backward, &modes, &field, TILEFLY_NORM_BACKWARD, MPI_COMM_WORLD, NULL));

  double* const values = field.local.data;
  for (int64_t at = 0; at < count_of(&field); ++at) values[at] = 14 * solution_at(&field, at);

  check(tilefly_mpi_run(forward, (const void*[]){field.local.data}, &modes.local.data, NULL));
  divide_by_wave_numbers(&modes, shape);
  check(tilefly_mpi_run(backward, (const void*[]){modes.local.data}, &field.local.data, NULL));

  int right = 0;
  for (int64_t at = 0; at < count_of(&field); ++at)
    right += fabs(values[at] - solution_at(&field, at)) < 1e-12;
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("The solution is right at %d of 38500 points.\n", right);

  tilefly_mpi_plan_destroy(forward);
  tilefly_mpi_plan_destroy(backward);
  tilefly_free(field.local.data);
  tilefly_free(modes.local.data);
  MPI_Finalize();
  return 0;
}
