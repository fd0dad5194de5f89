// The slab and pencil decompositions of a transform, and what each would cost.
//
// A decomposition has two phases. Each is cut into chunks along an axis that it does not transform, so a
// chunk passes through all of the phase's stages and exchanges in small buffers. Only between the phases does
// a rank hold a whole box of its own, and that is the output if it can be.
#pragma once

#include <functional>
#include <optional>

#include "mpi/box.hpp"
#include "mpi/fitting.hpp"

namespace tilefly::mpi {

enum class DecompositionKind : std::uint8_t { any, slabs, pencils };

/// The input or the output, on all ranks.
struct DistributedArray {
  DType type = DType::c64;
  Shape shape{};
  Boxes boxes{};
};

/// From the slowest in memory to the fastest.
using AxisOrder = std::vector<std::size_t>;

/// The same on every rank.
struct TransformJob {
  DistributedArray in{};
  DistributedArray out{};
  AxisOrder order{};
  std::optional<std::size_t> halved_axis{};
  bool on_device = false;
  DecompositionKind kind = DecompositionKind::any;
  Limits limits{};

  /// The input or the output, whichever is complex. The array has its type and shape between any two stages.
  [[nodiscard]] const DistributedArray& spectrum() const { return is_complex(in.type) ? in : out; }

  /// The scratch memory that a rank may take.
  [[nodiscard]] std::int64_t allowance(int rank) const;
};

/// A local transform. The two lists differ only on the halved axis.
struct Stage {
  std::uint32_t axes = 0;
  Boxes before{};
  Boxes after{};
};

/// All its stages cut `chunk_axis` at the same indices.
struct Phase {
  std::vector<Stage> stages{};
  std::size_t chunk_axis = 0;
  std::int64_t chunks = 1;
  std::int64_t most_chunks = 1;
};

struct Decomposition {
  std::array<Phase, 2> phases{};

  [[nodiscard]] bool has_pencils() const { return phases[0].stages.size() + phases[1].stages.size() > 2; }
};

/// From one set of boxes to the next, which takes an all-to-all exchange if they differ.
struct Redistribution {
  const Boxes& from;
  const Boxes& to;

  [[nodiscard]] bool is_exchange() const { return from != to; }
};

/// One before each of the phase's stages, and one after the last.
std::vector<Redistribution> redistributions_of(const TransformJob& job, const Decomposition& decomposition,
                                               std::size_t phase);

int count_exchanges(const TransformJob& job, const Decomposition& decomposition);

/// Whether this rank keeps the array between the phases in its output.
bool waits_in_output(const TransformJob& job, const Decomposition& decomposition,
                     const LocalRank& local_rank);

/// In the same order on every rank. Their number does not grow with the ranks.
void for_each_decomposition(const TransformJob& job, const std::function<void(Decomposition)>& visit);

struct DecompositionCost {
  double seconds = 0;
  double memory_load = 0;  ///< Roughly, if the chunks were as small as they can be.

  /// Those that fit in memory come first, and then the fastest.
  [[nodiscard]] std::pair<double, double> rank() const { return {std::max(memory_load, 1.0), seconds}; }
};

DecompositionCost cost_of(const TransformJob& job, const Decomposition& decomposition,
                          const LocalRank& local_rank);

/// Gives a forward transform the input and output boxes that need the least exchanging.
void propose_boxes(TransformJob& job, int ranks);

}  // namespace tilefly::mpi
