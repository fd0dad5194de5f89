#include "solvers/fft/steps.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/checked.hpp"
#include "gpu/kernel.hpp"
#include "gpu/memory.hpp"
#include "solvers/fft/host_gather.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

namespace steps = kernels::steps;

/// A guess at what the table, the divisions and reads out of order add to a plain copy's time.
constexpr double gather_slowdown = 1.5;

/// Enough to fill any GPU many times over. Past it, a thread makes several values.
constexpr std::int64_t max_blocks = std::int64_t{1} << 20;

std::int64_t blocks_for(std::int64_t count) { return std::min(divide_up(count, steps::threads), max_blocks); }

gpu::Kernel step_kernel(const gpu::Device& device, const std::string& name) {
  return gpu::built_in_kernel(device, "steps", name, {.threads = steps::threads});
}

struct Table {
  gpu::Buffer buffer;
  std::size_t bytes;
};

template <class Real>
Table upload_terms(const Terms& terms, std::int64_t length, const gpu::Device& device) {
  std::vector<steps::Term<Real>> table(length);
  for (std::int64_t index = 0; index < length; ++index) {
    const Term term = terms(index);
    table[index] = {.weight = {static_cast<Real>(term.weight.real()), static_cast<Real>(term.weight.imag())},
                    .source = term.source};
  }
  const std::span<const std::byte> bytes = std::as_bytes(std::span(table));
  return {.buffer = gpu::upload_table(device, bytes), .bytes = bytes.size()};
}

Plan build_gather(steps::GatherArguments fixed, const LineMap& map, DType in, DType out,
                  const gpu::Device& device) {
  const auto upload = is_double(in) ? upload_terms<double> : upload_terms<float>;
  const Table table = upload(map.make_terms(), fixed.along.length, device);
  fixed.terms = table.buffer.get();
  return {.run =
              [fixed, table, kernel = step_kernel(device, format("gather_{}_{}", name_of(in), name_of(out)))](
                  const Run& run) {
                steps::GatherArguments arguments = fixed;
                arguments.in = run.input();
                arguments.out = run.output();
                kernel.launch(blocks_for(fixed.lines * fixed.along.length), arguments, run.stream);
              },
          .table_bytes = table.bytes};
}

/// Whether neighbours in the output belong to different lines. The buffer then interleaves its lines too.
bool runs_across_lines(const FftProblem& problem) {
  return !problem.loops.empty() &&
         std::abs(problem.loops.back().out_stride) < std::abs(problem.axes[0].out_stride);
}

/// The map with each term passed through `change(terms, index)`.
template <class Change>
LineMap changed(LineMap map, Change change) {
  map.make_terms = [make_terms = map.make_terms, change]() -> Terms {
    return [terms = make_terms(), change](std::int64_t index) { return change(terms, index); };
  };
  return map;
}

}  // namespace

BufferedLines::BufferedLines(const FftProblem& problem, std::int64_t length, Target target)
    : problem_(problem), target_(std::move(target)) {
  const bool across = runs_across_lines(problem);
  const std::int64_t along = across ? element_count(problem.loops) : 1;
  buffered_ = {.precision = problem.precision,
               .axes = {{.length = length, .in_stride = along, .out_stride = along}},
               .loops = problem.loops,
               .in_place = true};
  std::int64_t stride = across ? 1 : length;
  for (std::size_t position = buffered_.loops.size(); position-- > 0;) {
    Axis& loop = buffered_.loops[position];
    loop.in_stride = loop.out_stride = stride;
    stride = checked_multiply(stride, loop.length);
  }
}

std::size_t BufferedLines::bytes() const {
  return checked_multiply(static_cast<std::size_t>(input_count(buffered_)), size_of(input_type(buffered_)));
}

SequenceStep BufferedLines::load(LineMap map) const {
  const Axis axis = problem_.axes[0];
  map.conjugate = map.conjugate != problem_.conjugate_input;
  const auto rotate = [axis](const Terms& terms, std::int64_t index) {
    Term term = terms(index);
    if (term.source != nowhere) term.source = (term.source + axis.in_origin) % axis.length;
    return term;
  };
  return gather(changed(std::move(map), rotate), Endpoint::input, Endpoint::buffer);
}

SequenceStep BufferedLines::transform() const {
  return {.work = buffered_, .from = Endpoint::buffer, .to = Endpoint::buffer};
}

SequenceStep BufferedLines::multiply(const LineMap& map) const {
  return gather(map, Endpoint::buffer, Endpoint::buffer);
}

SequenceStep BufferedLines::store(LineMap map) const {
  const bool conjugate = problem_.conjugate_output;
  map.conjugate = map.conjugate != conjugate;
  const auto finish = [axis = problem_.axes[0], scale = static_cast<long double>(problem_.scale), conjugate](
                          const Terms& terms, std::int64_t index) {
    Term term = terms((index + axis.length - axis.out_origin) % axis.length);
    term.weight = (conjugate ? std::conj(term.weight) : term.weight) * scale;
    return term;
  };
  return gather(changed(std::move(map), finish), Endpoint::buffer, Endpoint::output);
}

SequenceStep BufferedLines::gather(const LineMap& map, Endpoint from, Endpoint to) const {
  const FftProblem& read = from == Endpoint::input ? problem_ : buffered_;
  const FftProblem& written = to == Endpoint::output ? problem_ : buffered_;
  steps::GatherArguments arguments{
      .in = nullptr,
      .out = nullptr,
      .terms = nullptr,
      .along = {output_length(written, 0), read.axes[0].in_stride, written.axes[0].out_stride},
      .loops = {},
      .loop_count = 0,
      .lines = element_count(problem_.loops),
      .across_lines = runs_across_lines(problem_),
      .conjugate = map.conjugate,
      .real_sources = {map.real_sources[0], map.real_sources[1]}};
  if (problem_.loops.size() > steps::max_loops) {
    fail(Status::internal, "{} loops are more than any array has", problem_.loops.size());
  }
  for (std::size_t loop = problem_.loops.size(); loop-- > 0;) {
    arguments.loops[arguments.loop_count++] = {read.loops[loop].length, read.loops[loop].in_stride,
                                               written.loops[loop].out_stride};
  }
  const DType in = input_type(read);
  const DType out = output_type(written);
  if (target_.place == Place::staged) {
    return {.work = host_gather(arguments, map, in, out, target_.threads), .from = from, .to = to};
  }
  const double bytes = bytes_of(input_count(read), in) + bytes_of(output_count(written), out);
  return {
      .work = OwnWork{.seconds = launch_seconds + gather_slowdown * memory_seconds(*target_.device, bytes),
                      .build =
                          [=, device = target_.device] {
                            return build_gather(arguments, map, in, out, *device);
                          }},
      .from = from,
      .to = to};
}

SequenceStep symmetrize_step(const FftProblem& problem, const gpu::Device& device) {
  const Axes& axes = problem.axes;
  const steps::SymmetrizeArguments fixed{.spectra = nullptr,
                                         .count = element_count(problem.loops),
                                         .rows = axes.size() > 2 ? axes[axes.size() - 3].length : 1,
                                         .columns = axes.size() > 1 ? axes[axes.size() - 2].length : 1,
                                         .length = axes.back().length};
  const std::int64_t values = 2 * fixed.count * fixed.rows * fixed.columns;
  const auto build = [fixed, values, type = input_type(problem), &device] {
    return Plan{.run = [fixed, values, kernel = step_kernel(device, format("symmetrize_{}", name_of(type)))](
                           const Run& run) {
      steps::SymmetrizeArguments arguments = fixed;
      arguments.spectra = run.output();
      kernel.launch(blocks_for(values), arguments, run.stream);
    }};
  };
  // Each value is alone in its sector of memory, which is read and written whole.
  const double seconds =
      launch_seconds + memory_seconds(device, 2 * gpu::sector_bytes * static_cast<double>(values));
  return {
      .work = OwnWork{.seconds = seconds, .build = build}, .from = Endpoint::buffer, .to = Endpoint::buffer};
}

}  // namespace tilefly
