#include "solvers/signal/chunks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checked.hpp"
#include "planner/side_by_side.hpp"
#include "solvers/fft/cpu/node.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::signal {
namespace {

/// Half of a small second-level cache of a CPU, and a third of an H100's, through which the arrays stream
/// too.
constexpr std::int64_t cpu_chunk_bytes = 256 << 10;
constexpr std::int64_t gpu_chunk_bytes = 16 << 20;

/// The CPU's transforms take up to this many lines at once.
constexpr std::int64_t most_lanes = 16;

/// With more parts than this, a short last one wastes little. Their size then no longer depends on the total.
constexpr std::int64_t few_parts = 8;
/// A part may be too large by one in this many, which a cache hardly notices.
constexpr std::int64_t excess_ratio = 32;

/// A smaller chunk is done before other threads have woken for each of its steps.
constexpr std::size_t least_shared_bytes = 1 << 20;
/// With this many chunks for each thread, at most a fifth of their time is idle.
constexpr std::int64_t ample_chunks = 4;

/// The CPU engine's time for each byte in each halving of a transform's length.
constexpr double cpu_level_seconds = machine::cpu::seconds_of_cycles(0.048);

/// What one block of a GPU transforms in one trip to memory, and how much more each further trip takes.
constexpr double gpu_block_bytes = 64 << 10;
constexpr double gpu_trip_growth = 1024;

/// How much a rough estimate may be too high.
constexpr double rough_margin = 1.25;

double rough_seconds(const FftProblem& problem, const Target& target) {
  const auto points = static_cast<double>(element_count(problem.axes));
  const DType type = problem.kind == FftKind::complex ? complex_of(problem.precision) : problem.precision;
  return (target.device != nullptr ? launch_seconds : 0.0) +
         static_cast<double>(element_count(problem.loops)) * points *
             rough_point_seconds(points, type, target);
}

double rough_chunk_seconds(const Chunks& chunks, const Target& target) {
  double seconds = chunks.step_seconds;
  for (const auto& [problem, runs] : chunks.transforms)
    seconds += static_cast<double>(runs) * rough_seconds(problem, target);
  return seconds;
}

/// Each has a buffer, and does a range of the chunks. A GPU is one worker.
struct Workers {
  int count = 1;
  Target each;           ///< For one chunk's steps and transforms.
  int threads_each = 1;  ///< On the CPU, the threads that share one chunk.

  [[nodiscard]] double seconds(const Chunks& chunks, double chunk_seconds) const {
    return static_cast<double>(divide_up(chunks.count, count)) * chunk_seconds;
  }
};

Workers workers_for(const Chunks& chunks, const Target& target) {
  Workers workers{.each = target};
  if (target.device == nullptr) {
    const double seconds = static_cast<double>(chunks.count) * rough_chunk_seconds(chunks, target);
    const int threads = cpu_fft::useful_threads(seconds * machine::cpu::clock_hertz, target.threads);
    const bool is_large = chunks.buffer_bytes == 0 || chunks.buffer_bytes >= least_shared_bytes;
    if (is_large && chunks.count < ample_chunks * threads) {
      workers.threads_each = threads;
    } else {
      workers.count = static_cast<int>(std::min<std::int64_t>(threads, chunks.count));
    }
    workers.each.threads = workers.threads_each;
  }
  workers.each.negligible_seconds /= static_cast<double>(chunks.count);
  const std::size_t others_bytes = target.max_workspace_bytes - target.max_workspace_bytes / workers.count;
  workers.each = without_workspace(without_workspace(workers.each, others_bytes), chunks.buffer_bytes);
  return workers;
}

Choice deferred_choice(const FftProblem& problem, const Workers& workers, Planner& planner) {
  const double seconds = rough_seconds(problem, workers.each) / workers.threads_each;
  return {
      .seconds = seconds,
      .build =
          [problem, target = workers.each, &planner] {
            const std::optional<Choice> choice = planner.choose(problem, target);
            if (!choice) fail(Status::unsupported, "no solver takes its step {}", to_text(problem));
            return choice->build();
          },
      // The search will most likely compile a kernel, unless the whole time is too little to be worth one.
      .compiles = workers.each.device != nullptr && seconds > workers.each.negligible_seconds};
}

std::size_t worker_bytes(const Chunks& chunks, std::size_t transform_bytes) {
  return chunks.buffer_bytes + round_up(transform_bytes, workspace_alignment);
}

Plan build(const Chunks& chunks, const std::vector<Choice>& choices, const Workers& workers) {
  Plan plan;
  plan.children.resize(choices.size());
  build_side_by_side(choices.size(), workers.each,
                     [&](std::size_t index) { plan.children[index] = choices[index].build(); });
  std::size_t each_bytes = chunks.buffer_bytes;
  for (const PlanPointer& child : plan.children)
    each_bytes = std::max(each_bytes, worker_bytes(chunks, child->workspace_bytes));
  BuiltChunks built = chunks.build(plan.children, workers.each);
  plan.workspace_bytes = workers.count * each_bytes;
  plan.table_bytes = built.table_bytes;
  plan.run = [body = std::move(built.body), worker_count = workers.count, count = chunks.count, each_bytes,
              buffer_bytes = chunks.buffer_bytes](const Run& run) {
    parallel_for(worker_count, count, [&](std::int64_t begin, std::int64_t end, int worker) {
      std::byte* const buffer = run.workspace + worker * each_bytes;
      Run own = run;
      own.workspace = buffer + buffer_bytes;
      body(own, buffer, begin, end);
    });
  };
  return plan;
}

}  // namespace

std::int64_t part_size(std::int64_t total, std::int64_t most) {
  // A power of two and one frame more is common, and should not halve the parts.
  const std::int64_t parts = divide_up(total, most + most / excess_ratio);
  if (parts > few_parts) return most;
  const std::int64_t size = divide_up(total, parts);
  return parts > 1 && most % most_lanes == 0 ? round_up(size, most_lanes) : size;
}

std::int64_t most_items(std::int64_t item_bytes, const Target& target) {
  std::int64_t items = (target.device != nullptr ? gpu_chunk_bytes : cpu_chunk_bytes) / item_bytes;
  // Half is left for the transforms and the filters.
  const std::size_t room = target.max_workspace_bytes / 2 / (target.device != nullptr ? 1 : target.threads);
  items = std::min(items, static_cast<std::int64_t>(room / static_cast<std::size_t>(item_bytes)));
  return items > most_lanes ? items / most_lanes * most_lanes : std::max<std::int64_t>(items, 1);
}

double rough_point_seconds(double points, DType type, const Target& target) {
  const double bytes = bytes_of(1, type);
  if (target.device != nullptr) {
    const double further = std::ceil(std::log(points * bytes / gpu_block_bytes) / std::log(gpu_trip_growth));
    return (1 + std::max(further, 0.0)) * memory_seconds(*target.device, 2 * bytes);
  }
  // Each level that overflows the cache costs twice as much.
  const double overflowing = std::max(std::log2(points * bytes / cpu_chunk_bytes), 0.0);
  return bytes * cpu_level_seconds * (std::log2(points) + overflowing);
}

bool is_outdone(const Chunks& chunks, const Target& target, const Planner& planner) {
  const Workers workers = workers_for(chunks, target);
  return workers.seconds(chunks, rough_chunk_seconds(chunks, target)) / workers.threads_each >
         rough_margin * planner.time_to_beat();
}

std::optional<Candidate> candidate_of(Chunks chunks, Searching searching, const Target& target,
                                      Planner& planner) {
  const Workers workers = workers_for(chunks, target);
  double seconds = chunks.step_seconds / workers.threads_each;
  std::size_t transform_bytes = 0;
  bool compiles = false;
  std::vector<Choice> choices;
  for (const auto& [problem, runs] : chunks.transforms) {
    std::optional<Choice> choice = searching == Searching::now ? planner.choose(problem, workers.each)
                                                               : deferred_choice(problem, workers, planner);
    if (!choice) return std::nullopt;
    seconds += static_cast<double>(runs) * choice->seconds;
    compiles = compiles || choice->compiles;
    transform_bytes = std::max(transform_bytes, choice->workspace_bytes);
    choices.push_back(std::move(*choice));
  }
  Candidate candidate{.variant = chunks.variant,
                      .seconds = workers.seconds(chunks, seconds),
                      .workspace_bytes = workers.count * worker_bytes(chunks, transform_bytes),
                      .build = {},
                      .compiles = compiles};
  candidate.build = [chunks = std::move(chunks), choices, workers] {
    return build(chunks, choices, workers);
  };
  return candidate;
}

Offer offer_chunks(Chunks chunks, const Target& target, Planner& planner) {
  const Searching searching = is_outdone(chunks, target, planner) ? Searching::when_built : Searching::now;
  std::optional<Candidate> candidate = candidate_of(std::move(chunks), searching, target, planner);
  return candidate ? offer_one(std::move(*candidate)) : decline("no solver takes its transforms");
}

}  // namespace tilefly::signal
