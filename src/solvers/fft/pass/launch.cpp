#include "solvers/fft/pass/launch.hpp"

#include <algorithm>
#include <ranges>

#include "base/checked.hpp"
#include "gpu/memory.hpp"
#include "solvers/fft/pass/instance.hpp"
#include "solvers/operands/dense.hpp"

namespace tilefly::pass {
namespace {

using kernels::Join;

DType precision_of(const Design& design) { return design.passes.front()->tiling.task->precision; }

/// Hints pay where the data cannot stay in L2 anyway, and either passes are joined there or tiles share
/// lines.
Tiling with_cache_hints(const PassDesign& pass, const Design& design, const gpu::DeviceProperties& device) {
  Tiling tiling = pass.tiling;
  tiling.source.is_ring = ring_pitch(design) > 0 && &pass == design.passes.back().get();
  const double bytes = pass.work.in.bytes * static_cast<double>(pass.work.tiles * item_count(design));
  if (2 * bytes <= static_cast<double>(device.l2_bytes)) return tiling;
  const bool joined = design.join == Join::through_l2;
  if (tiling.source.outermost && !is_bounded(tiling.task->axes.front().source) &&
      (joined || pass.work.in.run_bytes < kernels::cache_line_bytes)) {
    tiling.source.space = kernels::Space::streamed;
  }
  if (tiling.sink.outermost && joined) tiling.sink.space = kernels::Space::streamed;
  return tiling;
}

kernels::GridDimensions item_dimensions(const PassSplit& split) {
  const DType precision = split.passes.front().precision;
  const std::int64_t in_bytes = element_bytes(precision, split.passes.front().axes.front().source);
  const std::int64_t out_bytes = element_bytes(precision, split.passes.back().axes.back().sink);
  kernels::GridDimensions items;
  for (const PassLoop& loop : std::views::reverse(split.items)) {
    items.at[items.count++] = {.extent = loop.length,
                               .in = loop.in_stride * in_bytes,
                               .out = loop.out_stride * out_bytes,
                               .segment_stride = loop.segment_stride};
  }
  items.at[0].ragged = split.slice_width;
  forget_batch_size(items);
  return items;
}

/// From the array's first element to index 0 of its first segment, which may lie outside it.
std::int64_t shift_bytes(const kernels::ArrayLimits& box, std::int64_t element_size) {
  std::int64_t elements = 0;
  for (const kernels::Limits& limits : box.along) elements += limits.shift * limits.stride;
  return elements * element_size;
}

void attach(const Factors& factors, kernels::FftShape& shape) {
  const auto replace = [](kernels::Staging& copy, kernels::Access& access) {
    kernels::Space& space = copy.elements.count > 0 ? copy.space : access.space;
    space = space == kernels::Space::streamed ? kernels::Space::streamed_function : kernels::Space::function;
  };
  kernels::Pass& last = shape.passes[shape.pass_count - 1];
  shape.passes[0].transforms[0].source.screening = factors.screening;
  last.transforms[last.transform_count - 1].sink.only_conjugates = factors.only_conjugates;
  if (factors.load) replace(shape.passes[0].load, shape.passes[0].transforms[0].source);
  if (factors.store) replace(last.store, last.transforms[last.transform_count - 1].sink);
  for (kernels::Pass& pass : shape.passes) {
    for (kernels::AxisTransform& transform : pass.transforms)
      transform.fused_middle = factors.middle && transform.given_filter;
  }
}

/// The blocks' barrier comes after their tiles.
void add_cluster(KernelConstants& constants, const Design& design) {
  kernels::FftShape& shape = constants.shape;
  kernels::Access& sent = shape.passes[0].transforms[shape.passes[0].transform_count - 1].sink;
  const PassTask& first = *design.passes.front()->tiling.task;
  const PassTask& second = *design.passes.back()->tiling.task;
  const std::int64_t indices = first.axes.back().out_extent;
  const std::int64_t elements = second.axes.front().in_extent * step_count(second.loops);
  constants.block.cluster_blocks = static_cast<int>(design.passes.front()->work.tiles);
  shape.last_cluster_width = static_cast<int>((indices - 1) % sent.cluster_width + 1);
  shape.cluster_index_bytes =
      static_cast<int>(elements / indices / std::max<std::int64_t>(design.split->slice_width, 1) *
                       element_bytes(first.precision, sent));
  sent.cluster_barrier = static_cast<int>(round_up(constants.block.shared_bytes, sizeof(std::uint64_t)));
  constants.block.shared_bytes = static_cast<std::size_t>(sent.cluster_barrier) + sizeof(std::uint64_t);
}

template <class Real>
Launch launcher(const Design& design, const KernelConstants& constants, const gpu::Kernel& kernel,
                const Factors& factors, gpu::Buffer tables) {
  const PassTask& first = *design.passes.front()->tiling.task;
  const PassTask& last = *design.passes.back()->tiling.task;
  const auto scale = static_cast<Real>(factors.scale);
  kernels::FftArguments<Real> fixed{};
  fixed.tables = fixed.inverse_tables = reinterpret_cast<const char*>(tables.get());
  std::ranges::copy(constants.ragged_lengths, std::begin(fixed.ragged_length));
  fixed.input_sign = factors.conjugate_input ? -1 : 1;
  fixed.scale = {scale, factors.conjugate_output ? -scale : scale};
  fixed.source_box = first.source.box;
  fixed.sink_box = last.sink.box;
  fixed.lag = static_cast<unsigned>(design.schedule.lag);
  fixed.ring_slots = static_cast<unsigned>(design.schedule.ring_slots);

  return [fixed, kernel, screens = factors.screening != kernels::outliers::Screening::none,
          is_fused = factors.has_functions(), is_early = may_start_early(design), tables = std::move(tables),
          idle_blocks = block_count(design, 0), item_blocks = block_count(design, 1) - block_count(design, 0),
          in_shift = shift_bytes(first.source.box, element_bytes(first.precision, first.axes.front().source)),
          out_shift = shift_bytes(last.sink.box, element_bytes(last.precision, last.axes.back().sink)),
          counters = static_cast<std::size_t>(counter_bytes(design))](const Run& run, Items items) {
    kernels::FftArguments<Real> arguments = fixed;
    arguments.in = static_cast<const char*>(run.input()) + in_shift;
    arguments.out = static_cast<char*>(run.output()) + out_shift;
    arguments.filter = static_cast<const kernels::Complex<Real>*>(run.input(1));
    if (screens) arguments.screen = *run.screen;
    arguments.first_item = static_cast<unsigned>(items.first);
    arguments.item_count = static_cast<unsigned>(items.count);
    if (counters > 0) {
      gpu::fill_bytes(run.workspace, 0, counters, run.stream);
      arguments.counters = reinterpret_cast<unsigned*>(run.workspace);
      arguments.ring = reinterpret_cast<char*>(run.workspace + counters);
    }
    const std::int64_t blocks = idle_blocks + items.count * item_blocks;
    if (is_fused)
      return kernel.launch(blocks, kernels::FusedArguments<Real>{arguments, bindings_of(run)}, run.stream);
    if (is_early) return kernel.launch_early(blocks, arguments, run.stream);
    kernel.launch(blocks, arguments, run.stream);
  };
}

Launcher launcher_of(const Design& design, const KernelConstants& constants, const gpu::Kernel& kernel,
                     const Factors& factors, const gpu::Device& device) {
  const std::span<const std::byte> bytes = constants.tables.bytes();
  gpu::Buffer tables = bytes.empty() ? nullptr : gpu::upload_table(device, bytes);
  const auto make = is_double(precision_of(design)) ? launcher<double> : launcher<float>;
  return {.launch = make(design, constants, kernel, factors, std::move(tables)), .table_bytes = bytes.size()};
}

Plan plan_of(const Design& design, Launcher launcher) {
  const auto run = [launch = std::move(launcher.launch), items = item_count(design),
                    most = items_per_launch(design)](const Run& given) {
    for (std::int64_t first = 0; first < items; first += most)
      launch(given, {.first = first, .count = std::min(most, items - first)});
  };
  return {.run = run, .workspace_bytes = workspace_bytes(design), .table_bytes = launcher.table_bytes};
}

}  // namespace

Factors factors_of(const FftProblem& problem) {
  return {.conjugate_input = problem.conjugate_input,
          .conjugate_output = problem.conjugate_output,
          .scale = problem.scale,
          .load = problem.operands.front().function,
          .store = problem.operands.back().function};
}

KernelConstants constants_of(const Design& design, const gpu::DeviceProperties& device) {
  KernelConstants constants{
      .shape = {.join = design.join, .threads = design.threads},
      .tables = Tables(precision_of(design)),
      .block = {.threads = design.threads, .shared_bytes = sizeof(unsigned)},  // At least a ticket.
      .ragged_lengths = {}};
  kernels::FftShape& shape = constants.shape;
  for (const auto& pass : design.passes) {
    // Padding may take what residency leaves of the part that L1 loses anyway.
    constexpr std::int64_t least_room = 512;
    const std::int64_t plain = pass->work.shared_bytes;
    gpu::DeviceProperties carved = device;
    carved.shared_bytes_per_multiprocessor = static_cast<std::size_t>(carved_out_bytes(design, device));
    const std::int64_t room =
        std::clamp(shared_bytes_each(design.resident_blocks, carved) - barrier_room(design), plain,
                   plain + plain / 6 + least_room);
    TiledPass tiled = lay_out(with_cache_hints(*pass, design, device), room);
    constants.tables.add(tiled.shape, *pass->tiling.task);
    shape.passes[shape.pass_count++] = tiled.shape;
    constants.block.shared_bytes =
        std::max(constants.block.shared_bytes, static_cast<std::size_t>(tiled.shared_bytes));
    constants.ragged_lengths.push_back(tiled.ragged_length);
  }
  if (!design.split || (design.join == Join::none && design.split->items.empty())) {
    forget_batch_size(shape.passes[0].tiles);
    return constants;
  }
  shape.items = item_dimensions(*design.split);
  shape.chunks = design.schedule.chunks;
  shape.ring_pitch = ring_pitch(design);
  if (design.join == Join::cluster) add_cluster(constants, design);
  return constants;
}

Plan launch_plan(const Design& design, const KernelConstants& constants, const gpu::Kernel& kernel,
                 const Factors& factors, const gpu::Device& device) {
  return plan_of(design, launcher_of(design, constants, kernel, factors, device));
}

Launcher build_launcher(const Design& design, const Factors& factors, const gpu::Device& device) {
  KernelConstants constants = constants_of(design, device.properties());
  attach(factors, constants.shape);
  std::string functions;
  for (const FunctionPointer& function : {factors.load, factors.middle, factors.store}) {
    if (function) functions += function->code();
  }
  const gpu::KernelInstance instance =
      kernel_instance(constants.shape, precision_of(design), design.resident_blocks, functions);
  return launcher_of(design, constants, gpu::compiled_kernel(device, instance, constants.block), factors,
                     device);
}

Candidate candidate_of(const Design& design, const Factors& factors, const gpu::Device& device) {
  return {.variant = describe(design),
          .seconds = design.seconds,
          .workspace_bytes = workspace_bytes(design),
          .build = [design, factors,
                    &device] { return plan_of(design, build_launcher(design, factors, device)); },
          .compiles = true};
}

}  // namespace tilefly::pass
