#include "base/host_ranges.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <thread>

namespace tilefly {
namespace {

constexpr std::size_t mapping_bytes = 1 << 20;

/// Stands for device memory, which lies among the other mappings.
class HostRanges : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mapping_, MAP_FAILED); }
  void TearDown() override { munmap(mapping_, mapping_bytes); }
  [[nodiscard]] char* mapping() const { return static_cast<char*>(mapping_); }

 private:
  void* mapping_ = mmap(nullptr, mapping_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

TEST_F(HostRanges, EveryThreadKnowsStaticDataAndItsOwnStackButNoMapping) {
  static std::array<int, 1000> zeros;
  static int initialized = 1;
  const auto look = [&] {
    EXPECT_TRUE(is_plainly_on_host(&zeros.back()));
    EXPECT_TRUE(is_plainly_on_host(&initialized));
    // AddressSanitizer may keep variables elsewhere.
    EXPECT_TRUE(is_plainly_on_host(__builtin_frame_address(0)));
    EXPECT_FALSE(is_plainly_on_host(mapping()));
  };
  look();
  std::jthread(look).join();
}

TEST_F(HostRanges, TheStackOfAThreadThatEndedIsForgotten) {
  const void* frame = nullptr;
  std::jthread([&] {
    frame = __builtin_frame_address(0);
    EXPECT_TRUE(is_plainly_on_host(frame));
  }).join();
  EXPECT_FALSE(is_plainly_on_host(frame));
}

TEST_F(HostRanges, TheHeapEndsWhereItDoesNow) {
  constexpr std::intptr_t growth = 4096;
  const void* const added = sbrk(growth);
  const bool was_known = is_plainly_on_host(added);
  sbrk(-growth);
  const bool is_known = is_plainly_on_host(added);
  EXPECT_TRUE(was_known);
  EXPECT_FALSE(is_known);
}

TEST_F(HostRanges, WhatLiesAboveACoroutinesStackIsNotKnown) {
  static const void* above = nullptr;
  static bool is_known = true;
  above = mapping() + mapping_bytes / 2;
  ucontext_t caller{};
  ucontext_t coroutine{};
  ASSERT_EQ(getcontext(&coroutine), 0);
  coroutine.uc_stack = {.ss_sp = mapping(), .ss_flags = 0, .ss_size = mapping_bytes / 2};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, [] { is_known = is_plainly_on_host(above); }, 0);
  ASSERT_EQ(swapcontext(&caller, &coroutine), 0);
  EXPECT_FALSE(is_known);
}

}  // namespace
}  // namespace tilefly
