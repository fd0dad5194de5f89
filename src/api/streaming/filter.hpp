// What a tilefly_filter is. Its state is the signal's latest taps - 1 samples, and a piece of the output is
// the valid convolution of those and the next samples. They meet in a buffer of its own, in one of a few
// block sizes, so that every plan is made at the start whatever chunks come. A long chunk is its own history
// after its first samples, and is filtered where it lies.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "api/plans/fixed_filter.hpp"
#include "api/plans/plan.hpp"

struct tilefly_filter {
 public:
  /// From a convolution along the last axis, with the arrays of a usual chunk.
  tilefly_filter(tilefly::Call usual, tilefly::api::Options options);

  void apply(const tilefly_array* signal, const tilefly_array* out, tilefly::gpu::Stream stream);
  void flush(const tilefly_array* out, tilefly::gpu::Stream stream);
  void reset(tilefly::gpu::Stream stream);

 private:
  /// A plan that gives `length` values for each channel.
  struct Block {
    std::int64_t length = 0;
    std::unique_ptr<tilefly_plan> plan{};

    [[nodiscard]] bool is_on_cpu() const { return plan && plan->target.place == tilefly::Place::cpu; }
  };

  void run(const Block& block, void* samples, void* results, tilefly::gpu::Stream stream) const;
  [[nodiscard]] Block plan_block(tilefly_array signal, tilefly_array out,
                                 const tilefly::api::Options& options) const;
  void check_chunk(const tilefly_array* signal, const tilefly_array* out) const;
  void check_device() const;

  /// Each takes what it can from the start of the arrays, and says how many samples that was.
  std::int64_t through_buffer(const tilefly_array& signal, const tilefly_array& out,
                              tilefly::gpu::Stream stream);
  std::int64_t without_buffer(const tilefly_array& signal, const tilefly_array& out,
                              tilefly::gpu::Stream stream);

  void copy(const tilefly_array& from, const tilefly_array& to, tilefly::gpu::Stream stream) const;
  [[nodiscard]] tilefly_array buffered(std::int64_t start, std::int64_t length) const;
  [[nodiscard]] tilefly_array history() const { return buffered(0, history_length_); }
  [[nodiscard]] tilefly_array silence(std::int64_t length) const;

  // As they were given, without data.
  tilefly_array signal_{};
  tilefly_array filter_{};
  tilefly_array out_{};

  const tilefly::gpu::Device* device_ = nullptr;  ///< Null for host arrays.
  std::uint64_t generation_ = 0;
  int threads_ = 1;

  std::int64_t history_length_ = 0;
  tilefly::api::Memory zero_{};
  std::int64_t row_length_ = 0;
  tilefly::api::Memory samples_{};  ///< Each row starts with its history.
  tilefly::api::Memory spare_history_{};
  tilefly::api::Memory results_{};
  /// Of the plans on the CPU, where an audio callback may neither allocate nor lock.
  tilefly::api::Memory workspace_{};
  std::vector<Block> blocks_{};  ///< From the shortest up.
  Block unbuffered_{};           ///< For the usual chunk's strides. No plan unless that is long.
};
