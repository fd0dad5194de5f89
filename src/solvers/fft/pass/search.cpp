#include "solvers/fft/pass/search.hpp"

#include <algorithm>
#include <limits>

#include "base/checked.hpp"
#include "planner/solver.hpp"

namespace tilefly::pass {
namespace {

using kernels::Space;

/// Smaller tiles waste blocks, unless the problem is too small to fill the device with them.
constexpr std::int64_t least_tile_bytes = 4096;
/// Larger tiles only pay where they lengthen short runs in memory.
constexpr std::int64_t ample_tile_bytes = 24576;
constexpr double ample_run_bytes = 256;

/// A copy is worth trying once a transform's own accesses ask for this many times the sectors they need.
constexpr double wasteful_sectors = 1.2;

bool is_wasteful(const Traffic& traffic, bool is_sink) {
  const double sectors = traffic.sectors + (is_sink ? traffic.partial_sectors : 0);
  return sectors * gpu::sector_bytes > wasteful_sectors * traffic.bytes &&
         traffic.run_bytes >= 2 * gpu::sector_bytes;
}

bool add_if_it_fits(PassDesigns& designs, const Tiling& tiling, const gpu::DeviceProperties& device) {
  Workload work = workload_of(tiling);
  if (work.shared_bytes > shared_bytes_each(1, device)) return false;
  designs.push_back(std::make_shared<const PassDesign>(PassDesign{tiling, std::move(work)}));
  return true;
}

/// Every tiling of a task that is worth an estimate.
PassDesigns tilings_of(const PassTask& unsorted, PassEnd source, PassEnd sink, std::int64_t items,
                       const gpu::DeviceProperties& device) {
  const auto task = std::make_shared<const PassTask>(with_sorted_loops(unsorted));
  std::int64_t line_bytes = element_bytes(task->precision, task->axes.front().source);
  for (std::size_t axis = 0; axis < task->rank(); ++axis)
    line_bytes *= task->axes[axis].in_extent + task->axes[axis].source.gap.length;
  const std::int64_t all_lines = items * step_count(task->loops);
  std::int64_t least_lines = 1;
  while (least_lines * line_bytes < least_tile_bytes && all_lines / least_lines > device.multiprocessors) {
    least_lines *= 2;
  }

  PassDesigns designs;
  if (line_bytes > shared_bytes_each(1, device)) return designs;
  for (std::vector<Method>& methods : methods_for(*task)) {
    Tiling tiling{.task = task, .methods = std::move(methods), .source = source, .sink = sink};
    for (std::int64_t lines = least_lines;; lines *= 2) {
      std::vector<std::int64_t> widths = widths_for(*task, lines);
      if (lines > least_lines && widths == tiling.widths) break;
      tiling.widths = std::move(widths);
      const std::size_t before = designs.size();
      add_stagings(designs, tiling, device);
      if (designs.size() == before) break;
      const Workload& work = designs[before]->work;
      const bool has_long_runs = std::min(work.in.run_bytes, work.out.run_bytes) >= ample_run_bytes;
      const std::int64_t tile_bytes = std::max(work.shared_bytes, lines * line_bytes);
      if (tile_bytes >= ample_tile_bytes && (has_long_runs || tile_bytes > shared_bytes_each(2, device)))
        break;
    }
  }
  return designs;
}

std::vector<Design> designs_alone(const PassDesigns& tilings, const std::shared_ptr<const PassSplit>& split,
                                  const gpu::DeviceProperties& device) {
  std::vector<Design> designs;
  for (const auto& tiling : tilings) add_block_sizes(designs, {.passes = {tiling}, .split = split}, device);
  return designs;
}

}  // namespace

void add_stagings(PassDesigns& designs, Tiling tiling, const gpu::DeviceProperties& device) {
  if (!add_if_it_fits(designs, tiling, device)) return;
  const Workload& direct = designs.back()->work;
  const PassTask& task = *tiling.task;
  // A copy needs an axis's natural order, which a tile with only a part of it lacks, and knows no edges.
  const auto can_copy = [&](const kernels::Access& end) {
    return (end.index_step == 1 || task.factored) && !is_bounded(end);
  };
  // Only some of a chirp's threads load and store, which the count of sectors does not show.
  const auto is_chirp = [](const Method& method) {
    return method.prime_method == kernels::PrimeMethod::chirp;
  };
  const bool stage_source = in_device_memory(tiling.source.space) &&
                            (is_wasteful(direct.in, false) || is_chirp(tiling.methods.front())) &&
                            can_copy(task.axes.front().source);
  const bool stage_sink = in_device_memory(tiling.sink.space) &&
                          (is_wasteful(direct.out, true) || is_chirp(tiling.methods.back())) &&
                          can_copy(task.axes.back().sink);
  for (const auto& [source, sink] : {std::pair{true, false}, std::pair{false, true}, std::pair{true, true}}) {
    tiling.source.staged = source;
    tiling.sink.staged = sink;
    if ((stage_source || !source) && (stage_sink || !sink)) add_if_it_fits(designs, tiling, device);
  }
}

void add_block_sizes(std::vector<Design>& designs, Design design, const gpu::DeviceProperties& device) {
  constexpr int most_threads = 1024;
  int fewest = std::numeric_limits<int>::max();
  int most = 0;
  for (const auto& pass : design.passes) {
    for (const StageWork& stage : pass->work.stages) {
      if (stage.is_copy) continue;  // A copy suits any size.
      fewest = std::min(fewest, stage.butterflies);
      most = std::max(most, stage.butterflies);
    }
  }
  std::vector<int> sizes;
  for (const int rounds : {1, 2, 3, 4}) {
    for (const int butterflies : {most, fewest}) {
      const int threads = round_up(divide_up(butterflies, rounds), gpu::warp_threads);
      const bool has_enough = rounds > 2 && sizes.size() > 1;
      if (threads <= most_threads && !has_enough && std::ranges::find(sizes, threads) == sizes.end()) {
        sizes.push_back(threads);
      }
    }
  }
  if (sizes.empty()) sizes = {most_threads, most_threads / 2};
  for (const int threads : sizes) {
    design.threads = threads;
    if (evaluate(design, device)) designs.push_back(design);
  }
}

PassDesigns shortlist(const PassDesigns& tilings, const std::shared_ptr<const PassSplit>& split,
                      const gpu::DeviceProperties& device, std::size_t count, std::string_view wanted) {
  if (tilings.size() <= count) return tilings;
  std::vector<Design> designs = designs_alone(tilings, split, device);
  std::ranges::stable_sort(designs, {}, &Design::seconds);
  PassDesigns best;
  for (const Design& design : designs) {
    const auto& tiling = design.passes.front();
    if (std::ranges::find(best, tiling) != best.end()) continue;
    if (best.size() < count || is_wanted(wanted, [&] { return describe(tiling->tiling); }))
      best.push_back(tiling);
  }
  return best;
}

void keep_best(std::vector<Design>& designs, Breadth breadth) {
  std::ranges::stable_sort(designs, {}, &Design::seconds);
  if (designs.size() <= breadth.designs) return;
  const auto is_unwanted = [&](const Design& design) {
    return !is_wanted(breadth.wanted, [&] { return describe(design); });
  };
  designs.erase(std::remove_if(designs.begin() + static_cast<std::ptrdiff_t>(breadth.designs), designs.end(),
                               is_unwanted),
                designs.end());
}

std::vector<Design> single_designs(const PassTask& task, const gpu::DeviceProperties& device,
                                   Breadth breadth) {
  std::vector<Design> designs = designs_alone(tilings_of(task, {}, {}, 1, device), nullptr, device);
  keep_best(designs, breadth);
  return designs;
}

std::vector<Design> designs_with(Tiling tiling, const gpu::DeviceProperties& device) {
  PassDesigns tilings;
  for (std::vector<Method>& methods : methods_for(*tiling.task)) {
    tiling.methods = std::move(methods);
    add_if_it_fits(tilings, tiling, device);
  }
  return designs_alone(tilings, nullptr, device);
}

std::optional<Design> best_over_items(const PassTask& task, PassLoops items,
                                      const gpu::DeviceProperties& device, std::string_view wanted) {
  const auto split =
      std::make_shared<const PassSplit>(PassSplit{.name = {}, .passes = {task}, .items = std::move(items)});
  const std::vector<Design> designs =
      designs_alone(tilings_of(task, {}, {}, step_count(split->items), device), split, device);
  if (designs.empty()) return std::nullopt;
  return std::ranges::min(designs, {}, [&](const Design& design) {
    return !wanted.empty() && describe(design) == wanted ? 0 : design.seconds;
  });
}

std::vector<Design> through_l2_designs(PassSplit split, const gpu::DeviceProperties& device,
                                       Breadth breadth) {
  const auto shared = std::make_shared<const PassSplit>(std::move(split));
  std::vector<PassDesigns> combinations{{}};
  for (const PassTask& task : shared->passes) {
    const PassEnd joined{.space = Space::joined, .outermost = false};
    const PassEnd source = &task == &shared->passes.front() ? PassEnd{} : joined;
    const PassEnd sink = &task == &shared->passes.back() ? PassEnd{} : joined;
    const PassDesigns tilings = tilings_of(task, source, sink, step_count(shared->items), device);
    std::vector<PassDesigns> longer;
    for (const auto& tiling : shortlist(tilings, shared, device,
                                        breadth.joined_tilings * 2 / shared->passes.size(), breadth.wanted)) {
      for (const PassDesigns& earlier : combinations) longer.emplace_back(earlier).push_back(tiling);
    }
    combinations = std::move(longer);
  }
  std::vector<Design> designs;
  for (PassDesigns& passes : combinations) {
    add_block_sizes(
        designs, {.join = kernels::Join::through_l2, .passes = std::move(passes), .split = shared}, device);
  }
  keep_best(designs, breadth);
  return designs;
}

}  // namespace tilefly::pass
