// Threads that start the library, plan, run and empty its caches at once. `make check-threads` runs this
// under ThreadSanitizer.
#include <gtest/gtest.h>

#include <barrier>
#include <deque>
#include <thread>

#include "api/arrays.hpp"
#include "faults/use.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

constexpr int thread_count = 4;

void on_each_thread(const std::function<void(int, std::barrier<>&)>& work) {
  std::barrier meeting(thread_count);
  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  for (int index = 0; index < thread_count; ++index) threads.emplace_back(work, index, std::ref(meeting));
}

void stir_the_caches() {
  const std::string wisdom = harness::exported_wisdom();
  tilefly_forget_wisdom();
  EXPECT_OK(tilefly_import_wisdom(wisdom.c_str()));
  EXPECT_OK(tilefly_private_forget_loaded_kernels());
}

void expect_solved_at_once(const std::vector<const char*>& problems) {
  std::deque<Use> uses;
  for (const char* problem : problems) uses.emplace_back(problem);

  // All meet each problem for the first time together, and then each goes its own way.
  on_each_thread([&](int thread, std::barrier<>& meeting) {
    for (const Use& use : uses) {
      meeting.arrive_and_wait();
      EXPECT_EQ(use.fault(thread % 2 == 0 ? Form::one_call : Form::planned), "");
    }
    for (std::size_t turn = 0; turn < uses.size(); ++turn) {
      EXPECT_EQ(uses[(turn + thread) % uses.size()].fault(Form::one_call), "");
      if (thread == 0) stir_the_caches();
    }
  });

  // One plan serves all, and whichever thread is last destroys it.
  for (const Use& use : uses) {
    std::vector<OwnedPlan> owners(thread_count, harness::make_plan(use.call()));
    on_each_thread([&](int thread, std::barrier<>& meeting) {
      const OwnedPlan plan = std::move(owners[thread]);
      meeting.arrive_and_wait();
      EXPECT_EQ(use.fault(*plan), "");
    });
  }
}

class Threads : public testing::Test {
  ScopedVariable cache_{"TILEFLY_CACHE_DIR", scratch_folder()};
};

TEST_F(Threads, OnTheCpu) {
  EXPECT_IN_NEW_PROCESS([] {
    expect_solved_at_once({
        "fft c64 64x1024 backend=cpu threads=3",
        "fft c64 131072 backend=cpu threads=3",
        "rfft f32 3x1009 backend=cpu",
        "dct2 f64 128x256 axes=0,1 place=in backend=cpu threads=2",
        "fft c64 2x60 backend=cpu effort=measure",
        "gemm f64 128x128x128 backend=cpu threads=3",
        "gemm c64 4x4x4 batch=3000 backend=cpu threads=2",
        "copy f32 512x512 in_strides=1,512 backend=cpu threads=3",
        "convolve f32 4x20000 filter=100 backend=cpu threads=3",
        "correlate f32 4x20000 filter=4 fixed=no backend=cpu threads=2",
        "spectrogram f32 40000 frame=256 hop=64 backend=cpu threads=3",
        "istft f32 40000 frame=256 hop=64 window=hamming backend=cpu threads=3",
        // Large enough for the automatic back end to keep an account, and too small for a GPU.
        "gemm f32 160x160x160 memory=host",
    });
  });
}

TEST_F(Threads, OnTheGpu) {
  SKIP_WITHOUT_GPU();
  EXPECT_IN_NEW_PROCESS([] {
    expect_solved_at_once({
        "fft c64 2x64 memory=device",
        "fft c64 2x16 memory=device",
        "fft c64 8x8 axes=0,1 memory=device solver=through-l2",
        "gemm f32 8x8x8 memory=device solver=plain effort=measure",
        "convolve f32 2x40 filter=5 memory=device solver=sums",
    });
  });
}

TEST_F(Threads, OnStagedData) {
  SKIP_WITHOUT_GPU();
  EXPECT_IN_NEW_PROCESS([] {
    expect_solved_at_once({
        "fft c64 4x64 memory=host backend=gpu max_device_bytes=2048",
        "gemm f32 16x16x16 beta=2 memory=host backend=gpu solver=plain max_device_bytes=2048",
        "convolve f32 300 filter=5 memory=host backend=gpu solver=sums max_device_bytes=2048",
        // Enough for several threads to move its pieces.
        "fft c64 1100x64 memory=host backend=gpu solver=built-in-pass threads=3",
    });
  });
}

}  // namespace
}  // namespace tilefly::test
