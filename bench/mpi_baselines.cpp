// Usage: mpirun -np RANKS mpi_baselines fft|gemm LENGTH
// Times CPU ranks of one thread beside FFTW-MPI or ScaLAPACK, on the same arrays in the same layouts, and
// fails if the results differ. FFTW is under the GPL, so this program is never installed.
#include <fftw3-mpi.h>

#include <cmath>
#include <cstdlib>
#include <string>

#include "mpi_timing.hpp"

// ScaLAPACK has no header.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void Cblacs_get(int context, int what, int* value);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_gridexit(int context);
void descinit_(int* descriptor, const int* m, const int* n, const int* row_block, const int* column_block,
               const int* first_row, const int* first_column, const int* context, const int* leading,
               int* info);
void pdgemm_(const char* a_form, const char* b_form, const int* m, const int* n, const int* k,
             const double* alpha, const double* a, const int* ia, const int* ja, const int* a_descriptor,
             const double* b, const int* ib, const int* jb, const int* b_descriptor, const double* beta,
             double* c, const int* ic, const int* jc, const int* c_descriptor);
}
// NOLINTEND(readability-identifier-naming)

namespace tilefly::mpi_timing {
namespace {

/// Far above the rounding errors of either side, and far below any mistake.
constexpr double most_difference = 1e-13;

struct Contest {
  int length = 0;
  int rank = 0;
  int ranks = 0;
  tilefly_options options{};
  bool has_agreed = true;

  [[nodiscard]] Memory doubles(std::int64_t count, int seed) const {
    return random_doubles(count, TILEFLY_MEMORY_HOST, 4 * rank + seed);
  }

  void report(const std::string& problem, std::array<double, 2> times, const Memory& ours,
              const Memory& theirs, std::int64_t count) {
    std::array<double, 2> squares{};
    for (std::int64_t index = 0; index < count; ++index) {
      const double expected = static_cast<const double*>(theirs.get())[index];
      squares[0] += std::pow(static_cast<const double*>(ours.get())[index] - expected, 2);
      squares[1] += expected * expected;
    }
    MPI_Allreduce(MPI_IN_PLACE, squares.data(), 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    const double difference = std::sqrt(squares[0] / squares[1]);
    has_agreed = has_agreed && difference < most_difference;
    if (rank != 0) return;
    std::printf("%s\t%d\t%.4g\t%.4g\t%.2f\t%.1e\n", problem.c_str(), ranks, times[0], times[1],
                times[1] / times[0], difference);
    static_cast<void>(std::fflush(stdout));
  }

  [[nodiscard]] tilefly_mpi_box slab(std::int64_t count, std::int64_t start) const {
    const std::array<std::int64_t, 3> shape{count, length, length};
    tilefly_mpi_box box{
        tilefly_dense(nullptr, TILEFLY_C128, 3, shape.data()), {length, length, length}, {start}};
    box.local.memory = TILEFLY_MEMORY_HOST;
    return box;
  }

  /// FFTW's transposed output saves it an exchange: it has the first two axes swapped, and the new first one
  /// cut.
  void transform(bool is_transposed) {
    std::ptrdiff_t planes = 0;
    std::ptrdiff_t start = 0;
    const std::int64_t room =
        2 * fftw_mpi_local_size_3d(length, length, length, MPI_COMM_WORLD, &planes, &start);
    const tilefly_mpi_box in = slab(planes, start);
    tilefly_mpi_box out = in;
    if (is_transposed) {
      for (std::int64_t* list : {out.local.shape, out.local.stride, out.start}) std::swap(list[0], list[1]);
    }
    const Memory input = doubles(room, 0);
    const Memory ours = doubles(room, 1);
    const Memory theirs = doubles(room, 2);
    // Measuring overwrites the arrays.
    fftw_plan baseline =
        fftw_mpi_plan_dft_3d(length, length, length, static_cast<fftw_complex*>(ours.get()),
                             static_cast<fftw_complex*>(theirs.get()), MPI_COMM_WORLD, FFTW_FORWARD,
                             FFTW_MEASURE | (is_transposed ? FFTW_MPI_TRANSPOSED_OUT : 0));
    const Plan plan = plan_with(tilefly_mpi_plan_fft, &in, &out, TILEFLY_NORM_NONE, MPI_COMM_WORLD, &options);
    void* const from = input.get();
    void* const to = ours.get();
    const auto times = race(7, {[&] { check(tilefly_mpi_run(plan.get(), &from, &to, nullptr)); },
                                [&] {
                                  fftw_mpi_execute_dft(baseline, static_cast<fftw_complex*>(from),
                                                       static_cast<fftw_complex*>(theirs.get()));
                                }});
    fftw_destroy_plan(baseline);
    report("fft c128 " + std::to_string(length) + (is_transposed ? "^3, transposed output" : "^3"), times,
           ours, theirs, 2 * planes * length * length);
  }

  void product(int block) {
    std::array<int, 2> grid{};
    MPI_Dims_create(ranks, 2, grid.data());
    const auto [columns, rows] = grid;
    tilefly_mpi_matrix matrix{.local = {},
                              .rows = {length, 0, block, 0, rows, rank / columns, 0},
                              .columns = {length, 0, block, 0, columns, rank % columns, 0}};
    const std::int64_t height = tilefly_mpi_local_length(matrix.rows);
    const std::int64_t width = tilefly_mpi_local_length(matrix.columns);
    matrix.local = tilefly_transpose(tilefly_matrix(nullptr, TILEFLY_F64, width, height));
    matrix.local.memory = TILEFLY_MEMORY_HOST;
    const Plan plan = plan_with(tilefly_mpi_plan_gemm, &matrix, &matrix, &matrix, MPI_COMM_WORLD, &options);

    int context = 0;
    Cblacs_get(0, 0, &context);
    Cblacs_gridinit(&context, "Row", rows, columns);
    std::array<int, 9> descriptor{};
    const int zero = 0;
    const int one = 1;
    const int leading = std::max(1, static_cast<int>(height));
    int info = 0;
    descinit_(descriptor.data(), &length, &length, &block, &block, &zero, &zero, &context, &leading, &info);

    const std::array<Memory, 4> arrays{doubles(height * width, 0), doubles(height * width, 1),
                                       doubles(height * width, 2), doubles(height * width, 3)};
    const auto values = [&](std::size_t index) { return static_cast<double*>(arrays.at(index).get()); };
    const double alpha = 1;
    const double beta = 0;
    const std::array<const void*, 4> inputs{&alpha, values(0), values(1), &beta};
    void* const to = values(2);
    const auto times = race(3, {[&] { check(tilefly_mpi_run(plan.get(), inputs.data(), &to, nullptr)); },
                                [&] {
                                  pdgemm_("N", "N", &length, &length, &length, &alpha, values(0), &one, &one,
                                          descriptor.data(), values(1), &one, &one, descriptor.data(), &beta,
                                          values(3), &one, &one, descriptor.data());
                                }});
    Cblacs_gridexit(context);
    report("gemm f64 " + std::to_string(length) + "^3, blocks of " + std::to_string(block), times, arrays[2],
           arrays[3], height * width);
  }
};

}  // namespace
}  // namespace tilefly::mpi_timing

int main(int count, char** words) {
  constexpr long longest = 1 << 16;
  const std::string kind = count == 3 ? words[1] : "";
  const long length = count == 3 ? std::strtol(words[2], nullptr, 10) : 0;
  if ((kind != "fft" && kind != "gemm") || length < 1 || length > longest) {
    std::fputs("usage: OPENBLAS_NUM_THREADS=1 mpirun -np RANKS mpi_baselines fft|gemm LENGTH\n", stderr);
    return 2;
  }
  MPI_Init(&count, &words);
  tilefly::mpi_timing::Contest contest{.length = static_cast<int>(length)};
  contest.options.threads = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &contest.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &contest.ranks);
  if (contest.rank == 0) std::puts("problem\tranks\tms\tbaseline_ms\tspeed\tdifference");
  if (kind == "fft") {
    fftw_mpi_init();
    for (const bool is_transposed : {true, false}) contest.transform(is_transposed);
  } else {
    for (const int block : {64, 256}) contest.product(block);
  }
  MPI_Finalize();
  return contest.has_agreed ? 0 : 1;
}
