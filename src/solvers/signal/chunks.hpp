// A plan that takes its work in chunks, each through a buffer that stays in a cache. The GPU does one chunk
// after another. On the CPU each thread has a buffer and a range of chunks, unless they are few and large.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "planner/solver.hpp"

namespace tilefly::signal {

/// The size of the equal parts that `total` goes in, with little more than `most` in each.
std::int64_t part_size(std::int64_t total, std::int64_t most);

/// How many items of `item_bytes` a chunk may have. At least one.
std::int64_t most_items(std::int64_t item_bytes, const Target& target);

/// A low estimate of the time for each point, in a batch of transforms of `points` points. On the GPU, or
/// on one thread of the CPU.
double rough_point_seconds(double points, DType type, const Target& target);

/// Does the chunks from `begin` to `end`. The run's workspace is the transforms'.
using ChunkBody =
    std::function<void(const Run& run, std::byte* buffer, std::int64_t begin, std::int64_t end)>;

struct BuiltChunks {
  ChunkBody body;
  std::size_t table_bytes = 0;
};

struct ChunkTransform {
  FftProblem problem;
  std::int64_t runs = 1;  ///< In each chunk.
};

struct Chunks {
  std::string variant{};
  std::int64_t count = 1;
  std::size_t buffer_bytes = 0;
  double step_seconds = 0;  ///< Of one chunk, besides its transforms.
  std::vector<ChunkTransform> transforms{};
  /// From the transforms' plans, and the target for one chunk's steps.
  std::function<BuiltChunks(const std::vector<PlanPointer>&, const Target&)> build{};
};

/// Whether a solver that was asked before is clearly quicker. The search for the transforms can then wait
/// until that solver's plan has failed to build.
bool is_outdone(const Chunks& chunks, const Target& target, const Planner& planner);

enum class Searching : std::uint8_t { now, when_built };

/// Nothing if no solver takes one of the transforms.
std::optional<Candidate> candidate_of(Chunks chunks, Searching searching, const Target& target,
                                      Planner& planner);

Offer offer_chunks(Chunks chunks, const Target& target, Planner& planner);

/// Runs a transform's plan within a chunk.
inline void transform(const Plan& plan, const void* in, void* out, const Run& run) {
  plan.run(run.on({in, out}));
}

}  // namespace tilefly::signal
