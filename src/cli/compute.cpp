#include "cli/compute.hpp"

#include <algorithm>

#include "cli/harness/library.hpp"
#include "problem/text_words.hpp"

namespace tilefly::cli {
namespace {

/// The one-call forms, because the automatic back end takes a plan as a sign of many runs.
tilefly_status call_once(const Call& call) {
  const tilefly_options options = call.all_options();
  const std::vector<tilefly_array>& in = call.inputs;
  if (call.operation == Operation::product) return tilefly_matmul(&in[1], &in[2], &call.output, &options);
  if (call.operation == Operation::convolution) {
    return (call.inverse ? tilefly_correlate : tilefly_convolve)(in.data(), &in[1], &call.output, call.axes,
                                                                 call.mode, &options);
  }
  if (call.operation == Operation::short_time) {
    const tilefly_array window = harness::window_of(call);
    return tilefly_stft(in.data(), &window, &call.output, call.hop, call.length, call.padding, call.spectrum,
                        &options);
  }
  if (call.operation == Operation::real_to_real) {
    return (call.inverse ? tilefly_ir2r : tilefly_r2r)(in.data(), &call.output, call.kinds.data(), call.norm,
                                                       &options);
  }
  return (call.inverse ? tilefly_ifft : tilefly_fft)(in.data(), &call.output, call.axes, call.norm, &options);
}

}  // namespace

Option backend_option(std::string& backend) {
  return {"--backend",
          &backend,
          "Where to compute (default: TILEFLY_BACKEND, else auto: a GPU for large jobs)",
          {"auto", "cpu", "gpu"}};
}

Sizes read_axis_list(const std::string& text, std::int64_t rank) {
  const Word word{.name = "--axes", .text = text};
  Sizes axes = word.integers(',', -rank, rank - 1);
  for (std::int64_t& axis : axes) axis = (axis + rank) % rank;
  if (std::ranges::any_of(axes, [&](std::int64_t axis) { return std::ranges::count(axes, axis) > 1; })) {
    word.refuse("each axis once");
  }
  return axes;
}

void compute(Call call, const std::string& backend) {
  if (!backend.empty()) call.options.backend = read_backend({.name = "--backend", .text = backend});
  harness::check(call_once(call));
}

}  // namespace tilefly::cli
