// The model in docs/mpi.md: against what MPI is asked to do in real runs, against the schedules for thousands
// of ranks, and against the manual's tables. Only the numbers of chunks and panels come from the planner.
#include <fstream>
#include <numeric>
#include <sstream>

#include "base/format.hpp"
#include "machine/network_profile.hpp"
#include "mpi/plan.hpp"
#include "mpi/summa.hpp"
#include "mpi/support.hpp"
#include "mpi/transform.hpp"

namespace tilefly::test {
namespace {

using mpi::Traffic;

/// cuBLAS's on an H100, from `gemm f64 8192x8192x8192` in bench/results/h100.tsv.
constexpr double double_flops_per_second = 54e12;

struct Grid {
  std::int64_t rows = 1;
  std::int64_t columns = 1;

  [[nodiscard]] std::int64_t ranks() const { return rows * columns; }
};

struct Prediction {
  Traffic traffic{};
  std::string cuts{};  ///< The chunks of each exchange, or the panels' width.
  double compute_seconds = 0;
  mpi::Schedule schedule{};  ///< Of the first rank.
};

/// The first rank of a job, with dense arrays.
mpi::LocalRank first_member(DType type, const std::array<std::vector<std::int64_t>, 3>& shapes,
                            bool on_device) {
  mpi::LocalRank member{.transport = on_device ? mpi::Transport::device : mpi::Transport::host};
  for (std::size_t buffer = 0; buffer < shapes.size(); ++buffer) {
    mpi::View& view =
        member.arrays[buffer] = {.place = {.buffer = static_cast<int>(buffer)}, .layout = {.type = type}};
    std::int64_t stride =
        std::reduce(shapes[buffer].begin(), shapes[buffer].end(), std::int64_t{1}, std::multiplies());
    for (const std::int64_t length : shapes[buffer])
      view.layout.dimensions.push_back({length, stride /= length});
  }
  return member;
}

mpi::MaxOverRanks speaking_for_all(const mpi::LocalRank& member) {
  return [&](const auto& figures_for) { return figures_for(member); };
}

std::vector<std::int64_t> lengths(const mpi::Box& box) {
  return {box[0].length(), box[1].length(), box[2].length()};
}

mpi::TransformJob cube(std::int64_t length, Grid grid, bool on_device) {
  const Shape shape{length, length, length};
  return {.in = {.shape = shape, .boxes = grid_of_boxes(shape, {grid.rows, grid.columns, 1})},
          .out = {.shape = shape, .boxes = grid_of_boxes(shape, {1, grid.rows, grid.columns})},
          .order = {0, 1, 2},
          .on_device = on_device};
}

Prediction predict(const mpi::TransformJob& job, Grid grid) {
  const mpi::LocalRank member =
      first_member(DType::c64, {lengths(job.in.boxes[0]), {}, lengths(job.out.boxes[0])}, job.on_device);
  const mpi::Decomposition decomposition = choose_decomposition(job, speaking_for_all(member));
  std::vector<std::int64_t> chunks;
  for (std::size_t phase = 0; phase < decomposition.phases.size(); ++phase) {
    for (const mpi::Redistribution& redistribution : redistributions_of(job, decomposition, phase)) {
      if (redistribution.is_exchange()) chunks.push_back(decomposition.phases[phase].chunks);
    }
  }
  Prediction prediction{.schedule = schedule_of(job, decomposition, member)};
  const std::int64_t share = in_bytes(volume(mpi::box_of(job.in.shape)), DType::c64) / grid.ranks();
  std::size_t exchanges = 0;
  for (const std::int64_t group : {grid.columns, grid.rows}) {
    if (group == 1) continue;
    prediction.traffic.bytes += share / group * (group - 1);
    prediction.traffic.messages += chunks.at(exchanges) * (group - 1);
    prediction.cuts += format("{}{}", exchanges == 0 ? "" : ", ", chunks[exchanges]);
    ++exchanges;
  }
  prediction.compute_seconds = 2 * static_cast<double>(share) * static_cast<double>(3 + exchanges) /
                               machine::gpu_rank.memory_bytes_per_second;
  return prediction;
}

mpi::ProductJob squares(std::int64_t length, std::int64_t block, Grid grid, bool on_device) {
  const auto dealt_to = [&](std::int64_t processes) {
    return mpi::Cyclic{.length = length, .block = block, .processes = static_cast<int>(processes)}.slice(
        0, length);
  };
  mpi::Matrix matrix{.axes = {dealt_to(grid.rows), dealt_to(grid.columns)}};
  for (int row = 0; row < grid.rows; ++row) {
    for (int column = 0; column < grid.columns; ++column) matrix.positions.push_back({row, column});
  }
  return {.type = DType::f64, .matrices = {matrix, matrix, matrix}, .on_device = on_device};
}

Prediction predict(const mpi::ProductJob& job, std::int64_t block, Grid grid) {
  const std::int64_t length = job.matrices[0].axes[0].length;
  const std::vector<std::int64_t> local{length / grid.rows, length / grid.columns};
  const mpi::LocalRank member = first_member(DType::f64, {local, local, local}, job.on_device);
  const std::int64_t width = choose_panel_width(job, speaking_for_all(member));
  const auto messages = [&](std::int64_t group, std::int64_t most_per_panel) {
    return std::min(length / width * most_per_panel, length / std::min(block, width)) * (group - 1) / group;
  };
  const std::int64_t share = in_bytes(local[0] * local[1], DType::f64);
  return {.traffic = {.bytes = share * (grid.rows + grid.columns - 2),
                      .messages = messages(grid.columns, grid.columns) +
                                  messages(grid.rows, std::lcm(grid.rows, grid.columns))},
          .cuts = std::to_string(width),
          .compute_seconds =
              2 * std::pow(length, 3) / static_cast<double>(grid.ranks()) / double_flops_per_second,
          .schedule = schedule_of(job, width, member)};
}

void expect_traffic(Traffic counted, const Prediction& prediction, Grid grid) {
  SCOPED_TRACE(format("on a {}x{} grid, with {}", grid.rows, grid.columns, prediction.cuts));
  EXPECT_EQ(counted.bytes, prediction.traffic.bytes);
  EXPECT_EQ(counted.messages, prediction.traffic.messages);
}

std::vector<Grid> grids_of_these_ranks() {
  std::vector<Grid> grids;
  for (int rows = 1; rows <= rank_count(); ++rows) {
    if (rank_count() % rows == 0) grids.push_back({.rows = rows, .columns = rank_count() / rows});
  }
  return grids;
}

/// Runs a plan on zeros, and expects the prediction of MPI's calls and of the plan's description.
void expect_of_run(tilefly_mpi_plan* made, std::int64_t bytes, const Prediction& prediction, Grid grid) {
  const Plan plan(made, tilefly_mpi_plan_destroy);
  std::vector<double> zeros(static_cast<std::size_t>(bytes) / sizeof(double));
  std::vector<double> result = zeros;
  const std::array<const void*, 4> inputs{made != nullptr && made->is_product ? nullptr : zeros.data(),
                                          zeros.data(), zeros.data(), nullptr};
  void* const out = result.data();
  wiretap() = {};
  EXPECT_EQ(tilefly_mpi_run(made, inputs.data(), &out, nullptr), TILEFLY_OK) << tilefly_last_error();
  expect_traffic(wiretap().received, prediction, grid);
  const std::string claim =
      format("receives {} bytes in {} messages", prediction.traffic.bytes, prediction.traffic.messages);
  EXPECT_EQ(std::string(tilefly_mpi_plan_describe(made)).find(claim) != std::string::npos, grid.ranks() > 1);
}

void expect_in_manual(std::int64_t length, Grid grid, const Prediction& prediction,
                      std::int64_t share_bytes) {
  expect_traffic(prediction.schedule.received(), prediction, grid);
  EXPECT_LE(prediction.schedule.workspace_bytes, 2 * share_bytes);
  const auto bytes = static_cast<double>(prediction.traffic.bytes);
  const double exchange_seconds =
      bytes / machine::gpu_rank.link_bytes_per_second +
      static_cast<double>(prediction.traffic.messages) * machine::gpu_rank.seconds_per_message;
  const std::string row =
      format("| {} | {} | {}x{} | {} | {:.0f} | {} | {:.2f} | {:.2f} |", length, grid.ranks(), grid.rows,
             grid.columns, prediction.cuts, bytes / 1e6, prediction.traffic.messages,
             1e3 * prediction.compute_seconds, 1e3 * exchange_seconds);
  std::ostringstream manual;
  manual << std::ifstream(std::getenv("test_source_dir") + std::string("/docs/mpi.md")).rdbuf();
  EXPECT_NE(manual.str().find(row), std::string::npos) << "docs/mpi.md lacks " << row;
}

class Model : public OnRanks {};

TEST_P(Model, CountsWhatATransformGivesMpi) {
  constexpr std::int64_t length = 36;
  for (const Grid grid : grids_of_these_ranks()) {
    for (const std::int64_t chunk_bytes : {0, 20000}) {
      mpi::TransformJob job = cube(length, grid, false);
      job.limits.chunk_bytes = chunk_bytes;
      const auto own_box = [](const mpi::DistributedArray& end) {
        const mpi::Box& box = end.boxes[static_cast<std::size_t>(own_rank())];
        tilefly_mpi_box own{.local = tilefly_dense(nullptr, TILEFLY_C64, 3, lengths(box).data()),
                            .whole = {length, length, length},
                            .start = {box[0].begin, box[1].begin, box[2].begin}};
        own.local.memory = TILEFLY_MEMORY_HOST;
        return own;
      };
      const tilefly_mpi_box in = own_box(job.in);
      const tilefly_mpi_box out = own_box(job.out);
      tilefly_mpi_plan* plan = nullptr;
      plan_transform(mpi::Planning::fft, &plan, &in, &out, TILEFLY_NORM_NONE, MPI_COMM_WORLD, nullptr,
                     job.limits);
      expect_of_run(plan, in_bytes(volume(job.in.boxes[0]), DType::c64), predict(job, grid), grid);
    }
  }
}

TEST_P(Model, CountsWhatAProductGivesMpi) {
  constexpr std::int64_t length = 192;
  for (const Grid grid : grids_of_these_ranks()) {
    // Panels of many blocks, and panels within a block.
    for (const auto& [block, chunk_bytes] : {std::pair(1, 40000), std::pair(16, 16000)}) {
      mpi::ProductJob job = squares(length, block, grid, false);
      job.limits.chunk_bytes = chunk_bytes;
      const auto [row, column] = job.matrices[0].positions[static_cast<std::size_t>(own_rank())];
      tilefly_mpi_matrix matrix{
          .local = tilefly_matrix(nullptr, TILEFLY_F64, length / grid.rows, length / grid.columns),
          .rows = {length, 0, block, 0, static_cast<int>(grid.rows), row, 0},
          .columns = {length, 0, block, 0, static_cast<int>(grid.columns), column, 0}};
      matrix.local.memory = TILEFLY_MEMORY_HOST;
      tilefly_mpi_plan* plan = nullptr;
      plan_product(&plan, {&matrix, &matrix, &matrix}, MPI_COMM_WORLD, nullptr, job.limits);
      expect_of_run(plan, in_bytes(length * length / grid.ranks(), DType::f64), predict(job, block, grid),
                    grid);
    }
  }
}

TEST_P(Model, GivesTheManualsTables) {
  if (rank_count() > 1) GTEST_SKIP() << "one process shows it";
  for (const auto& [length, ranks] :
       {std::pair(2048, 8), {2048, 64}, {2048, 512}, {2048, 4096}, {8192, 512}, {8192, 4096}}) {
    const Shape shape{length, length, length};
    tilefly_mpi_box signal{};
    tilefly_mpi_box spectrum{};
    EXPECT_EQ(tilefly_mpi_propose_boxes(&signal, &spectrum, TILEFLY_C64, 3, shape.data(),
                                        TILEFLY_MEMORY_DEVICE, 0, ranks),
              TILEFLY_OK);
    const Grid grid{.rows = length / signal.local.shape[0], .columns = length / signal.local.shape[1]};
    expect_in_manual(length, grid, predict(cube(length, grid, true), grid),
                     in_bytes(volume(mpi::box_of(shape)), DType::c64) / ranks);
  }
  constexpr std::int64_t block = 1024;
  for (const auto& [length, side] :
       {std::pair(65536, 2), {65536, 8}, {65536, 16}, {65536, 64}, {262144, 16}, {262144, 64}}) {
    const Grid grid{.rows = side, .columns = side};
    expect_in_manual(length, grid, predict(squares(length, block, grid, true), block, grid),
                     3 * in_bytes(std::int64_t{length / side} * (length / side), DType::f64));
  }
}

INSTANTIATE_TEST_SUITE_P(Mpi, Model, testing::Values(TILEFLY_MEMORY_HOST), case_name);

}  // namespace
}  // namespace tilefly::test
