// How programs lay out their matrices, and what they do between calls. These too run on each back end.
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <thread>

#include "compat/blas/trial.hpp"

namespace tilefly::test {
namespace {

/// Holds a call on three blocks, one below the other in a matrix, against the same call on copies of them.
void expect_same_as_on_copies(const BlasCall& call, int side, double* matrix, int leading) {
  const auto at = [&](int block, int index) -> double& {
    return matrix[block * side + index % side + std::int64_t{index / side} * leading];
  };
  std::vector<double> copies[3];
  for (int block = 0; block < 3; ++block) {
    for (int index = 0; index < side * side; ++index) {
      // A triangle of these has a small inverse, in whole numbers.
      const int distance = std::abs(index % side - index / side);
      at(block, index) = block == 0 ? (distance <= 1 ? 1 : 0) : (index + block) % 5;
      copies[block].push_back(at(block, index));
    }
  }
  invoke(call, {copies[0].data(), side, copies[1].data(), side, copies[2].data(), side});
  invoke(call, {&at(0, 0), leading, &at(1, 0), leading, &at(2, 0), leading});
  for (int index = 0; index < 3 * side * side; ++index) {
    ASSERT_EQ(at(index % 3, index / 3), copies[index % 3][index / 3]) << call.routine;
  }
}

void try_blocks_of(double* matrix, int side, int leading) {
  for (const char* routine : {"dgemm", "dsymm", "dsyrk", "dsyr2k", "dtrmm", "dtrsm"}) {
    expect_same_as_on_copies({.routine = routine, .m = side, .n = side, .k = side}, side, matrix, leading);
  }
}

TEST(BlasUses, MatricesMayBeBlocksOfOne) {
  constexpr int side = 40;
  std::vector<double> matrix(3 * side * side);
  try_blocks_of(matrix.data(), side, 3 * side);
}

TEST(BlasUses, OffsetsMayExceed32Bits) {
  constexpr int side = 40;
  constexpr int leading = 1 << 27;
  constexpr std::size_t bytes = sizeof(double) * side * leading;
  void* const memory =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) GTEST_SKIP() << "40 GiB of addresses cannot be reserved";
  try_blocks_of(static_cast<double*>(memory), side, leading);
  munmap(memory, bytes);
}

TEST(BlasUses, AnInfinityDoesNotCrossATrianglesZeros) {
  if (std::getenv("TILEFLY_BACKEND") == nullptr) GTEST_SKIP() << "the next BLAS makes no such promise";
  constexpr int order = 40;
  const std::vector<double> ones(order * order, 1);
  std::vector<double> column(order, 1);
  column.back() = INFINITY;
  invoke({.routine = "dtrmm", .triangle = 'L', .m = order, .n = 1, .alpha = 1},
         {ones.data(), order, nullptr, 0, column.data(), order});
  for (int row = 0; row + 1 < order; ++row) EXPECT_EQ(column[row], row + 1);
  EXPECT_EQ(column.back(), INFINITY);
}

TEST(BlasUses, ThreadsMayCallAtOnce) {
  std::vector<std::jthread> threads;
  for (const char* routine : {"sgemm", "dtrsm", "cherk", "zhemm"}) {
    threads.emplace_back([routine] {
      for (int order = 33; order < 37; ++order)
        EXPECT_TRUE(is_exact(with_sizes({.routine = routine}, order, 5)));
    });
  }
}

bool solves() { return is_exact({.routine = "dtrsm", .m = 70, .n = 9}); }

/// Made before the library's own state, and so destroyed after that would be. It gives the exit status.
const struct LastCaller {
  ~LastCaller() {
    if (is_armed) _exit(solves() ? 0 : 1);
  }
  mutable bool is_armed = false;
} last_caller;

TEST(BlasUses, AForkedChildComputesUntilItHasExited) {
  ASSERT_TRUE(solves());
  ASSERT_EQ(std::fflush(nullptr), 0);
  const pid_t child = fork();
  if (child == 0) {
    last_caller.is_armed = solves();
    std::exit(1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(solves());
}

}  // namespace
}  // namespace tilefly::test
