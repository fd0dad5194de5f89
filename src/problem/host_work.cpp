#include "problem/host_work.hpp"

#include <algorithm>
#include <cmath>

#include "problem/layout.hpp"

namespace tilefly {
namespace {

/// Where identities start, past those of the kinds of transform.
constexpr std::uint64_t convolution_identity = 16;
constexpr std::uint64_t short_time_identity = 17;

double stored_bytes(const Layout& layout) { return static_cast<double>(extent_of(packed(layout)).bytes()); }

/// By sums or by segments of about eight times the taps, whichever is less work.
void add_work(HostWork& work, const ConvolutionProblem& problem) {
  constexpr double segment_to_taps = 8;
  const bool has_complex = is_complex(output_type(problem));
  double points = 1;
  double segment = 1;
  work.identity = mixed(convolution_identity, static_cast<std::int64_t>(output_type(problem)));
  for (const FilterAxis& axis : problem.axes) {
    const auto length = static_cast<double>(problem.circular ? axis.length : axis.length + axis.taps - 1);
    points *= length;
    segment *= std::min(length, segment_to_taps * static_cast<double>(axis.taps));
    work.identity = mixed(work.identity, axis.taps);
  }
  const double by_sums = (has_complex ? 8 : 2) * static_cast<double>(tap_count(problem)) *
                         static_cast<double>(element_count(problem.axes));
  const double by_segments = 2 * points / segment * transform_operations(segment, has_complex);
  work.operations = static_cast<double>(element_count(problem.loops)) * std::min(by_sums, by_segments);
  if (problem.fixed_filter) work.bytes_read = stored_bytes(layouts_of(problem).front());
}

void add_work(HostWork& work, const StftProblem& problem) {
  work.operations =
      static_cast<double>(element_count(problem.loops)) * static_cast<double>(problem.frames) *
      transform_operations(static_cast<double>(problem.length), is_complex(problem.signal_type));
  work.identity = short_time_identity;
  for (const std::int64_t number :
       {static_cast<std::int64_t>(problem.signal_type), static_cast<std::int64_t>(problem.inverse),
        problem.length, problem.hop}) {
    work.identity = mixed(work.identity, number);
  }
}

void add_work(HostWork& work, const GemmProblem& product) {
  work.is_product = true;
  work.operations = is_complex(work.type) ? 8 : 2;
  for (const std::int64_t length : {product.m, product.n, product.k, batch_count(product)}) {
    work.operations *= static_cast<double>(length);
  }
}

void add_work(HostWork& work, const FftProblem& transform) {
  work.operations = static_cast<double>(element_count(transform.loops)) *
                    transform_operations(static_cast<double>(element_count(transform.axes)),
                                         transform.kind == FftKind::complex);
  work.transform_bytes =
      (work.bytes_read + work.bytes_written) / static_cast<double>(element_count(transform.loops));
  for (const Axis& axis : transform.axes) {
    work.line_bytes = std::max(work.line_bytes, work.transform_bytes * static_cast<double>(axis.length) /
                                                    static_cast<double>(element_count(transform.axes)));
  }
  work.identity = 1 + static_cast<std::uint64_t>(transform.kind) * 2 + (is_double(work.type) ? 1 : 0);
  for (const Axis& axis : transform.axes) work.identity = mixed(work.identity, axis.length);
}

void add_work(HostWork& work, const RoundTripProblem& trip) {
  add_work(work, trip.forward);
  work.operations *= 2;
}

void add_work(HostWork& /*work*/, const CopyProblem& /*copy*/) {}

}  // namespace

double transform_operations(double points, bool is_complex) {
  return (is_complex ? 5 : 2.5) * points * std::log2(points);
}

HostWork work_of(const Problem& problem) {
  const std::vector<Layout> layouts = layouts_of(problem);
  HostWork work{.type = layouts.front().type, .bytes_written = stored_bytes(layouts.back())};
  for (std::size_t input = 0; input + 1 < layouts.size(); ++input)
    work.bytes_read += stored_bytes(layouts[input]);

  std::visit([&](const auto& kind) { add_work(work, kind); }, problem);
  return work;
}

std::string_view text_of(PlacementReason reason) {
  switch (reason) {
    case PlacementReason::small: return "it is small";
    case PlacementReason::cpu_is_faster: return "the CPU is faster than the link and the GPU";
    case PlacementReason::start_not_earned: return "the work so far would not repay setting up the GPU";
    case PlacementReason::start_is_the_programs: return "the program has loaded CUDA, but has not started it";
    case PlacementReason::left_out: return "--only leaves it out";
    case PlacementReason::measured_faster: return "it was measured to be faster than FFTW";
    case PlacementReason::gpu_is_faster: return "the GPU is faster, with the link and its set-up counted";
    case PlacementReason::no_gpu: return "there is no GPU";
    case PlacementReason::gpu_failed: return "the GPU was full, or failed";
    case PlacementReason::arguments_refused: return "Tilefly refused its arguments";
    case PlacementReason::forked: return "a forked child cannot use its parent's GPU";
    case PlacementReason::cpu_was_asked_for: return "the back end is cpu";
    case PlacementReason::gpu_was_asked_for: return "the back end is gpu";
    case PlacementReason::device_arrays: return "the arrays are there";
    case PlacementReason::host_tables: return "a table of pointers is on the host";
    case PlacementReason::solver_was_named: return "a solver was named, and the back end is not gpu";
    case PlacementReason::no_code: return "no code for this GPU was compiled ahead of time";
    case PlacementReason::host_arrays:
    case PlacementReason::copy: return "the arrays are on the host";
    case PlacementReason::crossing_copy: return "one array is there";
  }
  return "of something unknown";
}

}  // namespace tilefly
