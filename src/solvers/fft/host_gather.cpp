#include "solvers/fft/host_gather.hpp"

#include <algorithm>
#include <span>

#include "base/threads.hpp"
#include "machine/cpu_profile.hpp"

namespace tilefly {
namespace {

using kernels::steps::GatherArguments;

/// A guess, for a root of unity and two products in long double.
constexpr double cycles_per_value = 90;

/// Reals to an element of each array: 1 or 2.
struct Widths {
  std::int64_t in;
  std::int64_t out;
};

template <class Real>
void gather_value(const GatherArguments& arguments, Widths widths, const Term& term, const Real* line,
                  Real* to) {
  Weight value = 0;
  if (term.source != nowhere) {
    const Real* const from = line + term.source * arguments.along.in_stride * widths.in;
    const bool is_real = widths.in == 1 || std::ranges::count(arguments.real_sources, term.source) > 0;
    const Weight read(from[0], is_real ? 0 : from[1]);
    value = (arguments.conjugate ? std::conj(read) : read) * term.weight;
  }
  to[0] = static_cast<Real>(value.real());
  if (widths.out == 2) to[1] = static_cast<Real>(value.imag());
}

template <class Real>
Plan build(const GatherArguments& arguments, const Terms& terms, Widths widths, int threads) {
  Axes loops;
  for (const auto& loop : std::span(arguments.loops, static_cast<std::size_t>(arguments.loop_count))) {
    loops.insert(loops.begin(),
                 {.length = loop.length, .in_stride = loop.in_stride, .out_stride = loop.out_stride});
  }
  return {.run = [=](const Run& run) {
    parallel_for(threads, arguments.along.length, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
      for (std::int64_t index = begin; index < end; ++index) {
        const Term term = terms(index);
        for (std::int64_t line = 0; line < arguments.lines; ++line) {
          const Offsets start = offsets_at(loops, line);
          gather_value(arguments, widths, term, static_cast<const Real*>(run.input()) + start.in * widths.in,
                       static_cast<Real*>(run.output()) +
                           (start.out + index * arguments.along.out_stride) * widths.out);
        }
      }
    });
  }};
}

}  // namespace

OwnWork host_gather(const GatherArguments& fixed, const LineMap& map, DType in, DType out, int threads) {
  const Widths widths{.in = parts_of(in), .out = parts_of(out)};
  return {.seconds = machine::cpu::seconds_of_cycles(cycles_per_value *
                                                     static_cast<double>(fixed.lines * fixed.along.length)) /
                     threads,
          .build = [=] {
            return (is_double(in) ? build<double> : build<float>)(fixed, map.make_terms(), widths, threads);
          }};
}

}  // namespace tilefly
