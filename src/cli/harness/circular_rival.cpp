#include "cli/harness/circular_rival.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/error.hpp"
#include "cli/harness/data.hpp"
#include "problem/text_terms.hpp"

namespace tilefly::harness {
namespace {

bool is_dense(const tilefly_array& array) {
  std::int64_t stride = 1;
  for (int axis = array.rank - 1; axis >= 0; stride *= array.shape[axis--]) {
    if (array.shape[axis] > 1 && array.stride[axis] != stride) return false;
  }
  return true;
}

/// The lengths of the convolved axes, if the call has the form that the rival takes.
std::optional<Sizes> member_shape(const Call& call) {
  if (call.as<ConvolutionParameters>().mode != TILEFLY_MODE_CIRCULAR) return std::nullopt;
  const tilefly_array signal = broadcast_input(call, 0);
  const tilefly_array filter = broadcast_input(call, 1);
  if (!is_fixed(filter) || signal.dtype != call.output.dtype || (signal.flags & TILEFLY_CONJUGATE) != 0 ||
      !is_dense(signal) || !is_dense(call.output)) {
    return std::nullopt;
  }
  Sizes shape;
  for (int axis = 0; axis < signal.rank; ++axis) {
    if (call.transforms(axis)) {
      shape.push_back(signal.shape[axis]);
    } else if (!shape.empty() || (filter.shape[axis] > 1 && filter.stride[axis] != 0)) {
      return std::nullopt;
    }
  }
  return shape;
}

/// One member's worth of what the signal is convolved with, divided by its size so that no step has to scale.
std::vector<std::byte> padded_filter(const Call& call, std::int64_t size) {
  const RandomArray random(call, 1, 0);
  const bool correlates = call.as<ConvolutionParameters>().correlates;
  const tilefly_array filter = broadcast_input(call, 1);
  const DType type = type_of(call.output);
  std::vector<std::byte> padded(size * size_of(type));
  for (std::int64_t place = 0; place < size; ++place) {
    std::int64_t offset = 0;
    bool is_tap = true;
    std::int64_t rest = place;
    for (int axis = filter.rank - 1; axis >= 0 && call.transforms(axis); --axis) {
      const std::int64_t length = call.output.shape[axis];
      const std::int64_t tap = correlates ? (length - rest % length) % length : rest % length;
      is_tap = is_tap && tap < filter.shape[axis];
      offset += tap * filter.stride[axis];
      rest /= length;
    }
    if (!is_tap) continue;
    const Value value = (correlates ? conjugate(random.read(offset)) : random.read(offset)) *
                        (1 / static_cast<long double>(size));
    std::byte* const to = &padded[place * size_of(type)];
    store_real(real_of(type), static_cast<double>(value.re), to);
    if (is_complex(type))
      store_real(real_of(type), static_cast<double>(value.im), to + size_of(real_of(type)));
  }
  return padded;
}

void run_plan(const tilefly_plan& plan, const void* in, void* out, const Memory& workspace) {
  const tilefly_launch launch{.size = sizeof(tilefly_launch),
                              .stream = nullptr,
                              .workspace = workspace.data(),
                              .workspace_bytes = workspace.size()};
  check(tilefly_run(&plan, &in, &out, &launch));
}

}  // namespace

std::optional<CircularRival> CircularRival::plan(const Call& call, const std::string& solver) {
  const std::optional<Sizes> shape = member_shape(call);
  if (!shape) return std::nullopt;
  const DType type = type_of(call.output);
  const std::int64_t size = std::reduce(shape->begin(), shape->end(), std::int64_t{1}, std::multiplies{});
  const std::int64_t members = element_count(call.output) / size;
  Sizes axes(shape->size());
  std::iota(axes.begin(), axes.end(), 1);
  const auto transform = [&](std::string_view direction, std::int64_t count, std::string_view keys) {
    Call bare = parse_call(format("{}{} {} {}x{} axes={} norm=none memory=device {}", direction,
                                  is_complex(type) ? "fft" : "rfft", name_of(type), count, join(*shape, 'x'),
                                  join(axes, ','), keys));
    bare.solver = solver;
    return bare;
  };

  const Call of_filter = transform("", 1, "");
  OwnedPlan filter_plan;
  CircularRival rival;
  try {
    filter_plan = make_plan(of_filter);
    rival.forward_ = make_plan(transform("", members, ""));
    rival.backward_ = make_plan(transform("i", members, is_complex(type) ? "place=in" : "input=scratch"));
  } catch (const Error& error) {
    if (error.status() != Status::unsupported) throw;
    return std::nullopt;
  }
  const std::int64_t bins = element_count(of_filter.output);
  const std::size_t spectrum_bytes = bins * size_of(complex_of(type));
  check(tilefly_private_spectrum_product(of_filter.output.dtype, bins, members, &rival.multiply_));
  const std::size_t workspace_bytes = std::max(tilefly_plan_workspace_bytes(rival.forward_.get()),
                                               tilefly_plan_workspace_bytes(rival.backward_.get()));
  if (workspace_bytes > 0) rival.workspace_ = Memory(workspace_bytes, TILEFLY_MEMORY_DEVICE);
  if (!is_complex(type)) rival.half_spectra_ = Memory(members * spectrum_bytes, TILEFLY_MEMORY_DEVICE);

  const std::vector<std::byte> padded = padded_filter(call, size);
  const Memory filter(padded.size(), TILEFLY_MEMORY_DEVICE);
  transfer(filter.data(), padded.data(), padded.size(), TILEFLY_MEMORY_DEVICE);
  rival.filter_spectrum_ = Memory(spectrum_bytes, TILEFLY_MEMORY_DEVICE);
  run_plan(*filter_plan, filter.data(), rival.filter_spectrum_.data(), {});
  check(tilefly_wait(nullptr));
  return rival;
}

void CircularRival::run(const void* signal, void* out) const {
  void* const spectra = half_spectra_.size() > 0 ? half_spectra_.data() : out;
  run_plan(*forward_, signal, spectra, workspace_);
  check(multiply_(spectra, filter_spectrum_.data()));
  run_plan(*backward_, spectra, out, workspace_);
}

}  // namespace tilefly::harness
