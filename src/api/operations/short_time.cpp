// The short-time transform and its inverse.
#include <algorithm>
#include <cmath>

#include "api/boundary/forms.hpp"
#include "api/operations/operations.hpp"
#include "api/operations/window.hpp"
#include "base/error.hpp"

namespace tilefly::api {
namespace {

StftProblem bare_transform(const ShortTimeParameters& transform, const tilefly_array& in,
                           const tilefly_array& signal) {
  if (transform.spectrum < TILEFLY_SPECTRUM_COMPLEX || transform.spectrum > TILEFLY_SPECTRUM_POWER) {
    fail(Status::invalid, "spectrum is {}; use a TILEFLY_SPECTRUM_* value", transform.spectrum);
  }
  if (is_half(type_of(signal))) {
    fail(Status::unsupported, "signal is {}; short-time transforms need single or double precision",
         name_of(type_of(signal)));
  }
  if (transform.hop < 1) fail(Status::invalid, "hop is {}; it must be at least 1", transform.hop);
  if (transform.padding < 0) fail(Status::invalid, "padding is {}; it must be 0 or more", transform.padding);
  check_finite(transform.window, real_of(type_of(signal)));
  const Window window(transform.window);
  if (transform.length != 0 && transform.length < window.length()) {
    fail(Status::invalid, "length is {}, but the window has {} values; use at least that, or 0 for the same",
         transform.length, window.length());
  }
  return {.signal_type = type_of(signal),
          .inverse = transform.inverse,
          .spectrum = static_cast<Spectrum>(transform.spectrum),
          .conjugate_input = has_flag(in, TILEFLY_CONJUGATE),
          .reflects = has_flag(in, TILEFLY_REFLECT),
          .window = window,
          .length = std::max(transform.length, window.length()),
          .hop = transform.hop,
          .padding = transform.padding};
}

void check_spectra(const StftProblem& problem, const tilefly_array& signal, const tilefly_array& spectra) {
  if (type_of(spectra) != spectrum_type(problem)) {
    fail(Status::invalid, "spectra is {}; for a signal of {} and {} spectra it must be {}",
         name_of(type_of(spectra)), name_of(problem.signal_type),
         problem.spectrum == Spectrum::complex ? "complex" : "real", name_of(spectrum_type(problem)));
  }
  if (signal.rank == 0 || spectra.rank != signal.rank + 1) {
    fail(Status::invalid,
         "signal is {} and spectra is {}; where signal has its last axis, spectra must have frames and bins",
         shape_text(signal), shape_text(spectra));
  }
  std::vector right_shape(shape_of(signal).begin(), shape_of(signal).end() - 1);
  right_shape.insert(right_shape.end(), {spectra.shape[signal.rank - 1], bin_count(problem)});
  if (!std::ranges::equal(shape_of(spectra), right_shape)) {
    fail(Status::invalid, "spectra is {}; with a signal that is {} and a length of {} it must be {}",
         shape_text(spectra), shape_text(signal), problem.length, shape_text(right_shape));
  }
}

/// Solvers work out where every frame starts, even one that lies beyond the signal.
void check_reach(const StftProblem& problem) {
  const auto real = [](std::int64_t value) { return static_cast<double>(value); };
  const double samples =
      real(problem.frames) * real(problem.hop) + real(problem.length) + real(problem.padding);
  const std::int64_t step = std::max<std::int64_t>(std::abs(problem.sample_stride), 1);
  if (samples * real(in_bytes(step, problem.signal_type)) > max_array_bytes) {
    fail(Status::invalid,
         "sizes overflow: {} frames with a hop of {} and a padding of {} span more than 2^56 bytes",
         problem.frames, problem.hop, problem.padding);
  }
}

void check_weights(const StftProblem& problem) {
  const std::optional<std::int64_t> sample = first_sample_without_weight(problem);
  if (!sample) return;
  const std::int64_t position = *sample + problem.padding;
  const char* way_out = "use a smaller hop, or a window with fewer zeros";
  if (position >= problem.frames * problem.hop) {
    way_out = "pass more frames, or ask for fewer samples";
  } else if (position + problem.hop < problem.window.length() || position == 0) {
    way_out = "use more padding, such as half the window, or a window that does not start at 0";
  }
  fail(Status::invalid,
       "the window cannot be inverted: {} frames with a hop of {} and a padding of {} give sample {} no "
       "weight; {}",
       problem.frames, problem.hop, problem.padding, *sample, way_out);
}

auto short_time(bool inverse, const tilefly_array* in, const tilefly_array* window, const tilefly_array* out,
                std::int64_t hop, std::int64_t length, std::int64_t padding,
                std::int32_t spectrum = TILEFLY_SPECTRUM_COMPLEX) {
  return [=] {
    return call_of(ShortTimeParameters{.inverse = inverse,
                                       .window = window_values(window),
                                       .hop = hop,
                                       .length = length,
                                       .padding = padding,
                                       .spectrum = spectrum},
                   {in}, out);
  };
}

}  // namespace

Roles roles_of(const ShortTimeParameters& transform) {
  static constexpr std::array<Role, 2> forward{
      {{"signal", TILEFLY_CONJUGATE | TILEFLY_REFLECT}, {"spectra"}}};
  static constexpr std::array<Role, 2> inverse{{{"spectra", TILEFLY_CONJUGATE}, {"signal"}}};
  return transform.inverse ? inverse : forward;
}

std::optional<Problem> problem_of(const Call& call, const ShortTimeParameters& transform) {
  const bool inverse = transform.inverse;
  const tilefly_array& in = call.inputs[0];
  const tilefly_array& out = call.output;
  const tilefly_array& signal = inverse ? out : in;
  const tilefly_array& spectra = inverse ? in : out;
  StftProblem problem = bare_transform(transform, in, signal);
  check_spectra(problem, signal, spectra);
  if (is_empty(out)) return std::nullopt;
  if (is_empty(in)) {
    fail(Status::invalid, "{} is {}, which is empty; it needs at least one {}", roles_of(transform)[0].name,
         shape_text(in), inverse ? "frame" : "sample");
  }

  const std::size_t last = shape_of(signal).size() - 1;
  for (std::size_t axis = 0; axis < last; ++axis) {
    problem.loops.push_back(
        {.length = in.shape[axis], .in_stride = stride_of(in, axis), .out_stride = stride_of(out, axis)});
  }
  problem.samples = signal.shape[last];
  problem.sample_stride = stride_of(signal, last);
  problem.frames = spectra.shape[last];
  problem.frame_stride = stride_of(spectra, last);
  problem.bin_stride = stride_of(spectra, last + 1);
  check_reach(problem);
  if (inverse) check_weights(problem);
  return canonical(std::move(problem));
}

}  // namespace tilefly::api

using namespace tilefly::api;

tilefly_status tilefly_stft(const tilefly_array* signal, const tilefly_array* window,
                            const tilefly_array* spectra, int64_t hop, int64_t length, int64_t padding,
                            int32_t spectrum, const tilefly_options* options) {
  return one_call_form(__func__, options,
                       short_time(false, signal, window, spectra, hop, length, padding, spectrum));
}

tilefly_status tilefly_plan_stft(tilefly_plan** plan, const tilefly_array* signal,
                                 const tilefly_array* window, const tilefly_array* spectra, int64_t hop,
                                 int64_t length, int64_t padding, int32_t spectrum,
                                 const tilefly_options* options) {
  return planning_form(__func__, plan, options,
                       short_time(false, signal, window, spectra, hop, length, padding, spectrum));
}

tilefly_status tilefly_istft(const tilefly_array* spectra, const tilefly_array* window,
                             const tilefly_array* signal, int64_t hop, int64_t length, int64_t padding,
                             const tilefly_options* options) {
  return one_call_form(__func__, options, short_time(true, spectra, window, signal, hop, length, padding));
}

tilefly_status tilefly_plan_istft(tilefly_plan** plan, const tilefly_array* spectra,
                                  const tilefly_array* window, const tilefly_array* signal, int64_t hop,
                                  int64_t length, int64_t padding, const tilefly_options* options) {
  return planning_form(__func__, plan, options,
                       short_time(true, spectra, window, signal, hop, length, padding));
}
