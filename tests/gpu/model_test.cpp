// The primitives do the same on the stand-in as on a GPU, and the stand-in catches faults that are planted.
#include <gmock/gmock.h>

#include <numeric>

#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

using testing::Each;

constexpr int threads = 96;
constexpr gpu::BlockShape plain{.threads = threads, .shared_bytes = threads * sizeof(unsigned)};

constexpr gpu::BlockShape in_clusters_of(int blocks) {
  return {.threads = threads, .shared_bytes = plain.shared_bytes, .cluster_blocks = blocks};
}

std::vector<unsigned> run(const std::string& body, int blocks, gpu::BlockShape shape = plain) {
  const gpu::Device& device = gpu::open_device(0);
  const gpu::Kernel kernel = gpu::compiled_kernel(device, kernel_with_body(body), shape);
  return run_on_words(device, kernel, blocks, static_cast<std::size_t>(blocks) * threads);
}

using Primitives = OnGpu;

TEST_F(Primitives, WarpsAndBlocksExchangeValues) {
  const std::vector<unsigned> words = run(R"(
      shared[thread] = thread;
      const int odd = count_in_block(thread % 2 == 1);
      const unsigned mirrored = shared[95 - thread];
      const double neighbour = shuffle_xor(thread + 0.5, 1);
      const int fifth = shuffle(thread, 5);
      const unsigned votes = lanes_where(thread % 32 < 3);
      words[block_index() * 96 + thread] = (odd == 48) + (mirrored == 95U - thread) +
          (neighbour == (thread ^ 1) + 0.5) + (fifth == thread / 32 * 32 + 5) + (votes == 7);)",
                                          5);
  EXPECT_THAT(words, Each(5U));
}

TEST_F(Primitives, BlocksWaitForEarlierAndLaterOnes) {
  // Each block waits until all have started, and then for the one before it.
  const std::vector<unsigned> words = run(R"(
      if (thread != 0) return;
      signal_counter(words);
      wait_for_counter(words, block_count());
      wait_for_counter(words + 1, block_index());
      words[2 + block_index()] = atomic_add(words + 50, 1);
      signal_counter(words + 1);)",
                                          20);
  std::vector<unsigned> order(20);
  std::iota(order.begin(), order.end(), 0);
  EXPECT_EQ(std::vector(words.begin() + 2, words.begin() + 22), order);
}

TEST_F(Primitives, ClustersShareMemory) {
  if (!device().properties().has_clusters) GTEST_SKIP() << "the GPU has no clusters";
  for (const int blocks : {2, 16}) {
    const std::vector<unsigned> words = run(R"(
        shared[thread] = block_index();
        arrive_cluster();
        wait_cluster();
        words[block_index() * 96 + thread] = in_cluster_block(shared, cluster_rank() ^ 1)[thread] ^ block_index();
        arrive_cluster();
        wait_cluster();)",
                                            32, in_clusters_of(blocks));
    EXPECT_THAT(words, Each(1U));
  }
}

class PlantedFault : public OnGpu {
 protected:
  void SetUp() override {
    if (!on_standin()) GTEST_SKIP() << "a fault on a real GPU lasts until exit";
    OnGpu::SetUp();
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

 private:
  ScopedVariable quick_reports_{"ASAN_OPTIONS", variable("ASAN_OPTIONS") + ":symbolize=0"};
};

TEST_F(PlantedFault, AMissingBarrierGivesNanInEitherDirection) {
  for (const char* other :
       {"(thread + 1) % 96", "thread == 0 ? 0 : thread - 1", "thread == 95 ? 95 : thread + 1"}) {
    const std::string body =
        format("shared[thread] = 1; words[block_index() * 96 + thread] = shared[{}];", other);
    EXPECT_THAT(run(body, 2), testing::Contains(~0U)) << other;
  }
}

TEST_F(PlantedFault, AWarpsBarrierDoesNotHoldOtherWarps) {
  EXPECT_THAT(run("shared[thread] = 1; sync_warp(); words[thread] = shared[(thread + 32) % 96];", 1),
              testing::Contains(~0U));
}

TEST_F(PlantedFault, BarriersThatNotAllReach) {
  EXPECT_DEATH(run("if (thread < 50) sync_block();\nelse sync_block();", 1), "divergent barrier");
  EXPECT_DEATH(run("if (thread < 50) sync_block();", 1), "deadlock at a barrier");
  EXPECT_DEATH(run("wait_for_counter(words, 1);", 5), "deadlock in a wait for other blocks");
}

TEST_F(PlantedFault, AccessesOutOfBounds) {
  EXPECT_DEATH(run("words[thread + 1] = 1;", 1), "heap-buffer-overflow");
  EXPECT_DEATH(run("shared[thread - 1] = 1;", 1), "heap-buffer-overflow");
  EXPECT_DEATH(run("unsigned own[4] = {}; words[thread] = own[thread % 5];", 1), "out of bounds");
  EXPECT_DEATH(run("words[0] = thread * 100000000;", 1), "signed integer overflow");
}

TEST_F(PlantedFault, AMisalignedAccess) {
  EXPECT_DEATH(run("store_aligned(reinterpret_cast<Complex<float>*>(words + 1), {1, 2});", 1),
               "misaligned address");
}

TEST_F(PlantedFault, TheMemoryOfABlockThatIsNotRunning) {
  if (!device().properties().has_clusters) GTEST_SKIP() << "the GPU has no clusters";
  const std::string touch = "in_cluster_block(shared, cluster_rank() ^ 1)[thread] = 1;";
  const std::string barrier = "arrive_cluster(); wait_cluster();";
  EXPECT_DEATH(run(touch + barrier, 2, in_clusters_of(2)), "use-after-poison");
  EXPECT_DEATH(run(barrier + touch, 2, in_clusters_of(2)), "use-after-poison");
}

TEST_F(PlantedFault, AGridThatIsNotWholeClusters) {
  if (!device().properties().has_clusters) GTEST_SKIP() << "the GPU has no clusters";
  EXPECT_EQ(status_of([] { run("", 3, in_clusters_of(2)); }), Status::device_error);
}

}  // namespace
}  // namespace tilefly::test
