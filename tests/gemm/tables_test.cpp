// Tables of pointers on their way to cuBLAS.
#include <gmock/gmock.h>

#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "api/solver_table.hpp"
#include "gemm/trial.hpp"
#include "gpu/libraries.hpp"
#include "gpu/reference_gpus.hpp"
#include "gpu/support.hpp"
#include "planner/planner.hpp"
#include "solvers/gemm/cublas_tables.hpp"

namespace tilefly::test {
namespace {

/// Dense matrices, column by column, of which a and c are in tables.
GemmProblem tabled(DType type, std::int64_t m, std::int64_t n, std::int64_t k, std::int64_t members) {
  return {.input_type = type,
          .output_type = type,
          .m = m,
          .n = n,
          .k = k,
          .a = {.row_stride = 1, .column_stride = m, .is_table = true},
          .b = {.row_stride = 1, .column_stride = k},
          .c = {.row_stride = 1, .column_stride = m, .is_table = true},
          .batch = {{.length = members, .a_stride = 1, .b_stride = k * n, .c_stride = 1}}};
}

TEST(TablePlans, GoToCublasUnlessAStrideMisalignsMembers) {
  if (!gpu::toolkit_version()) GTEST_SKIP() << "built without CUDA";
  const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(90));
  const auto solver_of = [&](const GemmProblem& problem) {
    const Target target{.place = Place::gpu, .device = &device};
    return FreePlanner(solver_table(), Effort::estimate).choose(problem, target).value().solver;
  };
  for (const DType type : {DType::f16, DType::bf16}) {
    GemmProblem problem = tabled(type, 256, 256, 256, 100);
    EXPECT_EQ(solver_of(problem), "cublas");
    problem.batch[0].b_stride += 4;
    EXPECT_EQ(solver_of(problem), "plain");
  }
}

using DenseTables = OnGpu;

/// The plain kernel takes cuBLAS's place, so this needs no real GPU. With beta = 1, a member that is computed
/// twice shows.
TEST_F(DenseTables, HoldOnlyAlignedMembersAndTheRestAreComputedOnce) {
  constexpr std::int64_t m = 8;
  constexpr std::int64_t n = 3;
  constexpr std::int64_t k = 4;
  constexpr std::int64_t members = 4;
  constexpr std::int64_t room = 40;  // For any matrix, and for its shift.
  const std::vector<std::int64_t> a_shifts{0, 1, 4, 0};
  const std::vector<std::int64_t> c_shifts{4, 0, 0, 2};
  const auto upload = [](const auto& values) {
    const auto bytes = std::as_bytes(std::span(values));
    return Memory(std::vector(bytes.begin(), bytes.end()), TILEFLY_MEMORY_DEVICE);
  };
  std::vector<float> values(members * room);
  for (std::size_t index = 0; index < values.size(); ++index) values[index] = static_cast<float>(index % 11);
  const Memory inputs = upload(values);
  const Memory outputs = upload(values);
  std::vector<float> expected = values;
  std::vector<const void*> a_members;
  std::vector<const void*> c_members;
  for (std::int64_t member = 0; member < members; ++member) {
    const std::int64_t a = (members - 1 - member) * room + a_shifts[member];
    const std::int64_t c = member * room + c_shifts[member];
    a_members.push_back(inputs.data() + in_bytes(a, DType::f32));
    c_members.push_back(outputs.data() + in_bytes(c, DType::f32));
    for (std::int64_t entry = 0; entry < m * n; ++entry) {
      for (std::int64_t term = 0; term < k; ++term)
        expected[c + entry] += values[a + entry % m + term * m] * values[(member * n + entry / m) * k + term];
    }
  }
  const Memory a_table = upload(a_members);
  const Memory c_table = upload(c_members);

  const BlasProduct product = arranged_for_blas(tabled(DType::f32, m, n, k, members)).value();
  const ProductLaunch plainly = plain_product_launch(device(), with_dense_tables(product.problem));
  kernels::Product listed{};
  const ProductLaunch launch =
      through_dense_tables(device(), product, [&](const kernels::Product& first, const tilefly::Run& run) {
        listed = first;
        plainly(first, run);
      });
  const Memory workspace(table_workspace_bytes(product), TILEFLY_MEMORY_DEVICE);
  const ProgramStream stream;
  const auto replay = stream.capture([&] {
    const float one = 1;
    const std::vector<const void*> arrays{&one, a_table.data(), inputs.data(), &one, c_table.data()};
    const tilefly::Run run{.arrays = {const_cast<void* const*>(arrays.data()), arrays.size()},
                           .workspace = workspace.data(),
                           .stream = stream.get()};
    launch(product_of(product.problem, run), run);
  });
  replay();
  EXPECT_EQ(download<float>(outputs.data(), values.size(), stream.get()), expected);
  const std::vector<const void*> given = download<const void*>(listed.c, members);
  EXPECT_THAT(given, testing::ElementsAre(c_members[0], given[3], c_members[2], testing::Ne(c_members[3])));
}

class CublasTables : public SolverTest {};

/// Each mixture of tables has another shape, so that members fall on every kind of address.
TEST_P(CublasTables, TakeEveryTypeAndAlignment) {
  using enum DType;
  for (const auto& [type, wide_output] : {std::pair(f16, false),
                                          {f16, true},
                                          {bf16, false},
                                          {bf16, true},
                                          {f32, false},
                                          {c64, false},
                                          {f64, false},
                                          {c128, false}}) {
    for (unsigned tables = 1; tables < 8; ++tables) {
      for (const bool misaligned : {false, true}) {
        SCOPED_TRACE(
            format("{} to f32 {}, tables {}, misaligned {}", name_of(type), wide_output, tables, misaligned));
        Trial trial{.type = type,
                    .m = 40,
                    .n = 24,
                    .k = 32 + tables,
                    .c = {uniform(3)},
                    .alpha = 2,
                    .beta = 0.5,
                    .batch = {5},
                    .wide_output = wide_output,
                    .misaligned = misaligned};
        trial.a.table = (tables & 1U) != 0;
        trial.b.table = (tables & 2U) != 0;
        trial.c.table = (tables & 4U) != 0;
        expect_accurate(GetParam(), trial);
      }
    }
  }
}

/// A gap of one element follows each run of the inner batch axis, which misaligns only some members.
TEST_P(CublasTables, MixAlignedAndMisalignedMembers) {
  for (const DType type : {DType::f16, DType::bf16, DType::f32, DType::c64, DType::f64, DType::c128}) {
    for (const auto& [m, n, k] :
         {std::tuple(64, 64, 64), {33, 17, 9}, {64, 48, 7}, {31, 1, 64}, {1, 34, 18}}) {
      SCOPED_TRACE(format("{} {}x{}x{}", name_of(type), m, n, k));
      Trial trial{.type = type, .m = m, .n = n, .k = k, .batch = {9, 2}};
      trial.a.table = trial.b.table = trial.c.table = true;
      expect_accurate(GetParam(), trial);
    }
  }
}

TEST_P(CublasTables, TakeOneMemberOrMoreThanOneCallDoes) {
  for (const std::int64_t members : {1, 70'000}) {
    Trial trial{.type = DType::f16, .m = 2, .n = 4, .k = 2, .batch = {members}};
    trial.a.table = trial.c.table = true;
    expect_accurate(GetParam(), trial);
  }
}

INSTANTIATE_TEST_SUITE_P(Solver, CublasTables, testing::Values("cublas"), SolverTest::name);

}  // namespace
}  // namespace tilefly::test
