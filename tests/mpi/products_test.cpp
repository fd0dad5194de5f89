// Products across ranks, against the whole product on one CPU.
#include <algorithm>
#include <numeric>

#include "base/format.hpp"
#include "faults/injector.hpp"
#include "mpi/plan.hpp"
#include "mpi/support.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

/// The index in the stored matrix of each that this process keeps, by ScaLAPACK's rule.
std::vector<std::int64_t> indices_kept(const tilefly_mpi_cyclic& axis) {
  std::vector<std::int64_t> indices;
  for (std::int64_t index = 0; index < axis.start + axis.length; ++index) {
    if ((axis.first_process + index / axis.block) % axis.processes == axis.process) indices.push_back(index);
  }
  return indices;
}

/// What lies before a submatrix's start.
constexpr double bystander = 77;

/// This rank's part of a whole matrix, which is row-major.
Stored::ValueAt own_part(const tilefly_mpi_matrix& matrix, const Values& values) {
  return [&, rows = indices_kept(matrix.rows), columns = indices_kept(matrix.columns)](const Shape& at) {
    const std::int64_t row = rows[static_cast<std::size_t>(at[0])] - matrix.rows.start;
    const std::int64_t column = columns[static_cast<std::size_t>(at[1])] - matrix.columns.start;
    return row < 0 || column < 0 ? bystander
                                 : values[static_cast<std::size_t>(row * matrix.columns.length + column)];
  };
}

struct Trial {
  std::int32_t dtype = TILEFLY_F64;
  std::array<tilefly_mpi_matrix, 3>
      matrices{};  ///< As the product takes them, with only flags in their views.
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;
  mpi::Limits limits{};
};

class Products : public OnRanks {
 protected:
  /// By rows, by columns or at random, and sometimes with a rank left out.
  tilefly_mpi_matrix draw_grid() {
    const int ranks = rank_count() > 1 && one_in(5) ? rank_count() - 1 : rank_count();
    auto rows = static_cast<int>(draw(1, ranks));
    while (ranks % rows != 0) --rows;
    const int columns = ranks / rows;
    std::vector<int> places(static_cast<std::size_t>(rank_count()));
    std::iota(places.begin(), places.end(), 0);
    if (one_in(3)) std::shuffle(places.begin(), places.end(), random);
    const int place = places[static_cast<std::size_t>(own_rank())];
    const bool by_rows = one_in(2);
    tilefly_mpi_matrix matrix{};
    matrix.rows.processes = rows;
    matrix.columns.processes = columns;
    matrix.rows.process = place >= ranks ? -1 : by_rows ? place / columns : place % rows;
    matrix.columns.process = place >= ranks ? -1 : by_rows ? place % columns : place / rows;
    return matrix;
  }

  void draw_dealing(tilefly_mpi_cyclic& axis, std::int64_t length) {
    axis.length = length;
    axis.start = one_in(3) ? draw(1, 9) : 0;
    axis.block = one_in(8) ? 1000 : draw(1, 6);
    axis.first_process = static_cast<std::int32_t>(draw(0, axis.processes - 1));
  }

  Trial draw_trial(std::int64_t least = 1, std::int64_t most = 30) {
    Trial trial{.dtype = static_cast<std::int32_t>(draw(TILEFLY_F32, TILEFLY_C128)), .limits = draw_limits()};
    const auto length = [&] { return least == 1 && one_in(25) ? 0 : draw(least, most); };
    const tilefly_mpi_matrix grid = draw_grid();
    auto& [a, b, c] = trial.matrices;
    c = grid;
    draw_dealing(c.rows, length());
    draw_dealing(c.columns, length());
    const std::int64_t depth = length();
    for (tilefly_mpi_matrix* factor : {&a, &b}) {
      const std::int64_t kind = draw(0, 4);
      *factor = kind == 0 ? draw_grid() : kind == 1 ? tilefly_mpi_transpose(grid) : grid;
      draw_dealing(factor->rows, factor == &a ? c.rows.length : depth);
      draw_dealing(factor->columns, factor == &a ? depth : c.columns.length);
      if (kind > 2) (factor == &a ? a.rows : b.columns) = factor == &a ? c.rows : c.columns;
      if (one_in(3)) factor->local.flags = TILEFLY_CONJUGATE;
    }
    const Values scalars = draw_values(2, trial.dtype);
    trial.alpha = one_in(10) ? 0 : one_in(3) ? 1 : scalars[0];
    trial.beta = one_in(3) ? 0 : scalars[1];
    return trial;
  }

  tilefly_array draw_local(const Trial& trial, const tilefly_mpi_matrix& matrix) {
    const Shape shape{tilefly_mpi_local_length(matrix.rows), tilefly_mpi_local_length(matrix.columns), 1};
    EXPECT_EQ(shape[0], std::ssize(indices_kept(matrix.rows)));
    tilefly_array local = draw_layout(trial.dtype, 2, shape);
    local.flags = matrix.local.flags;
    local.memory = GetParam();
    return local;
  }

  static Plan plan_for(const Trial& trial) {
    const auto& [a, b, c] = trial.matrices;
    tilefly_mpi_plan* plan = nullptr;
    EXPECT_EQ(plan_product(&plan, {&a, &b, &c}, MPI_COMM_WORLD, nullptr, trial.limits), TILEFLY_OK)
        << tilefly_last_error();
    return {plan, tilefly_mpi_plan_destroy};
  }

  static Values single_process_result(const Trial& trial, std::array<Values, 3> values) {
    std::array<tilefly_array, 3> views{};
    for (std::size_t index = 0; index < 3; ++index) {
      const tilefly_mpi_matrix& matrix = trial.matrices[index];
      views[index] =
          tilefly_matrix(values[index].data(), TILEFLY_C128, matrix.rows.length, matrix.columns.length);
      views[index].flags = matrix.local.flags;
      views[index].memory = TILEFLY_MEMORY_HOST;
    }
    const tilefly_array alpha = tilefly_scalar(&trial.alpha, TILEFLY_C128);
    const tilefly_array beta = tilefly_scalar(&trial.beta, TILEFLY_C128);
    tilefly_options options{};
    options.backend = TILEFLY_BACKEND_CPU;
    EXPECT_EQ(tilefly_gemm(&alpha, views.data(), &views[1], &beta, &views[2], &options), TILEFLY_OK)
        << tilefly_last_error();
    return values[2];
  }

  void verify(Trial trial) {
    std::vector<Stored> stored;
    std::array<Values, 3> values;
    for (std::size_t index = 0; index < 3; ++index) {
      tilefly_mpi_matrix& matrix = trial.matrices[index];
      matrix.local = stored.emplace_back(draw_local(trial, matrix), GetParam()).view;
      values[index] = draw_values(matrix.rows.length * matrix.columns.length, trial.dtype);
      // What must not be read is NaN.
      const bool is_read = (index == 2 ? trial.beta : trial.alpha) != 0.0;
      stored.back().fill(own_part(matrix, is_read ? values[index] : Values(values[index].size(), NAN)));
    }
    const auto& [a, b, c] = trial.matrices;
    const Plan plan = plan_for(trial);
    const Values expected = single_process_result(trial, values);

    const std::array<std::complex<float>, 2> singles{std::complex<float>(trial.alpha),
                                                     std::complex<float>(trial.beta)};
    const bool is_wide = is_double(static_cast<DType>(trial.dtype));
    const void* const alpha = is_wide ? static_cast<const void*>(&trial.alpha) : singles.data();
    const void* const beta = is_wide ? static_cast<const void*>(&trial.beta) : &singles[1];
    // A rank may leave out a scalar that the others give.
    const bool omits = own_rank() % 2 == 0;
    const std::array<const void*, 4> inputs{omits && trial.alpha == 1.0 ? nullptr : alpha, a.local.data,
                                            b.local.data, omits && trial.beta == 0.0 ? nullptr : beta};
    wiretap().has_queued_work = on_device();
    EXPECT_EQ(tilefly_mpi_run(plan.get(), inputs.data(), &c.local.data, nullptr), TILEFLY_OK)
        << tilefly_last_error();
    expect_stream_was_awaited();
    EXPECT_LE(stored[2].error(c.local, own_part(c, expected)),
              static_cast<double>(a.columns.length + 1) * tolerance(trial.dtype))
        << tilefly_mpi_plan_describe(plan.get());
    EXPECT_TRUE(stored[0].is_intact() && stored[1].is_intact() && stored[2].is_intact(&c.local));
  }

  /// Square blocks on one grid with as many columns as ranks.
  static Trial in_columns(std::int64_t length, std::int64_t block) {
    const tilefly_mpi_matrix matrix{.local = {},
                                    .rows = {length, 0, block, 0, 1, 0, 0},
                                    .columns = {length, 0, block, 0, rank_count(), own_rank(), 0}};
    return {.matrices = {matrix, matrix, matrix}};
  }
};

TEST_P(Products, OfRandomLayoutsMatchOneProcess) {
  const int trials = !on_device() ? 60 : on_standin() ? 8 : 12;
  for (int index = 0; index < trials; ++index) {
    SCOPED_TRACE(format("trial {}", index));
    wiretap().claims_cuda_support = on_standin() && index % 2 == 1;
    verify(draw_trial());
  }
}

TEST_P(Products, OfAlikeMatricesOnlyBroadcastAndOverlapThatWithComputing) {
  Trial trial = in_columns(37, 3);
  trial.limits = {.most_call_bytes = 1000, .chunk_bytes = 4000};
  verify(trial);
  EXPECT_EQ(wiretap().all_to_alls, 0);
  EXPECT_EQ(wiretap().broadcasts > 0, rank_count() > 1);
  EXPECT_EQ(wiretap().runs_during_exchanges > 0, rank_count() > 1);
  EXPECT_LE(wiretap().largest_count, 1000);
  EXPECT_EQ(wiretap().device_buffers > 0, on_device() && rank_count() > 1 && mpi::mpi_is_cuda_aware());
}

TEST_P(Products, TakeAtMostTwiceTheirShare) {
  if (on_device() && on_standin()) GTEST_SKIP() << "the stand-in would compile kernels for these sizes";
  for (int index = 0; index < 4 && rank_count() > 1; ++index) {
    Trial trial = draw_trial(500, 900);
    trial.limits = {};
    std::int64_t own = 0;
    std::int64_t whole = 0;
    for (tilefly_mpi_matrix& matrix : trial.matrices) {
      matrix.local = draw_local(trial, matrix);
      own += matrix.local.shape[0] * matrix.local.shape[1];
      whole += matrix.rows.length * matrix.columns.length;
    }
    const auto share = static_cast<std::size_t>(
        in_bytes(std::max(own, whole / rank_count()), static_cast<DType>(trial.dtype)));
    const std::size_t before = heap_bytes();
    const Plan plan = plan_for(trial);
    if (!on_device()) {
      EXPECT_LE(heap_bytes(), before + 2 * share) << tilefly_mpi_plan_describe(plan.get());
    }
    EXPECT_LE(tilefly_mpi_plan_workspace_bytes(plan.get()), 2 * share)
        << tilefly_mpi_plan_describe(plan.get());
  }
}

TILEFLY_ON_HOST_AND_DEVICE(Products);

}  // namespace
}  // namespace tilefly::test
