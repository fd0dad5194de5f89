#include "cli/harness/circular_baseline.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/checked.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/harness/data.hpp"
#include "problem/text_terms.hpp"

namespace tilefly::harness {
namespace {

/// Multiplies a dense batch of spectra by one spectrum, in place. Lengths count packets, which a thread loads
/// at once.
constexpr std::string_view multiply_kernel = R"(
struct alignas(packet * sizeof(Complex<Real>)) Packet { Complex<Real> values[packet]; };
struct Arguments { Packet* spectra; const Packet* factors; };

TILEFLY_KERNEL(multiply_spectra, Arguments, threads, 1) {
  const Int64 thread = Int64{block_index()} * threads + thread_index();
  const Int64 place = thread / span / groups * span + thread % span;
  if (place >= length) return;
  const Int64 first = thread / span % groups * members_per_thread;
  Packet* const spectra = arguments.spectra + first * length + place;
  const Packet factors = arguments.factors[place];

  Packet packets[members_per_thread] = {};
  TILEFLY_UNROLL
  for (int member = 0; member < members_per_thread; ++member) {
    if (first + member < members) packets[member] = spectra[member * length];
  }
  TILEFLY_UNROLL
  for (int member = 0; member < members_per_thread; ++member) {
    TILEFLY_UNROLL
    for (int index = 0; index < packet; ++index)
      packets[member].values[index] = packets[member].values[index] * factors.values[index];
    if (first + member < members) spectra[member * length] = packets[member];
  }
}
)";

constexpr int threads = 256;

/// A thread takes one place in this many spectra, so that enough loads are in flight to fill the memory bus.
constexpr int members_per_thread = 4;

/// All spectra are multiplied by one span of factors before any by the next. This is at most a megabyte: far
/// less than any L2 cache, and far more than a row of DRAM.
constexpr std::int64_t longest_span = std::int64_t{1} << 16;

auto compile_multiply(DType real, std::int64_t bins, std::int64_t members) {
  const int packet = real == DType::f32 && bins % 2 == 0 ? 2 : 1;
  const std::int64_t length = bins / packet;
  const std::int64_t spans = divide_up(length, longest_span);
  const std::int64_t span = spans == 1 ? length : round_up(divide_up(length, spans), threads);
  const std::int64_t groups = divide_up(members, members_per_thread);
  const std::string source = format(
      "#include \"kernels/common/complex.cuh\"\nusing namespace tilefly::kernels;\nusing Real = {};\n"
      "constexpr int threads = {}, members_per_thread = {}, packet = {};\n"
      "constexpr Int64 length = {}, span = {}, members = {}, groups = {};\n{}",
      real == DType::f32 ? "float" : "double", threads, members_per_thread, packet, length, span, members,
      groups, multiply_kernel);
  KernelLaunch launch;
  check(tilefly_private_compile(source.c_str(), "multiply_spectra", threads, &launch));
  return [launch, blocks = divide_up(spans * groups * span, threads)](void* spectra, const void* factors) {
    check(launch(blocks, {spectra, factors}));
  };
}

bool is_dense(const tilefly_array& array) {
  std::int64_t stride = 1;
  for (int axis = array.rank - 1; axis >= 0; stride *= array.shape[axis--]) {
    if (array.shape[axis] > 1 && array.stride[axis] != stride) return false;
  }
  return true;
}

/// The lengths of the convolved axes, if the call has the form that the baseline takes.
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

std::optional<CircularBaseline> CircularBaseline::plan(const Call& call, const std::string& solver) {
  const std::optional<Sizes> shape = member_shape(call);
  if (!shape) return std::nullopt;
  const DType type = type_of(call.output);
  const std::int64_t size = checked_product(*shape);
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
  const std::int64_t bins = element_count(of_filter.output);
  OwnedPlan filter_plan;
  CircularBaseline baseline;
  try {
    filter_plan = make_plan(of_filter);
    baseline.forward_ = make_plan(transform("", members, ""));
    baseline.backward_ = make_plan(transform("i", members, is_complex(type) ? "place=in" : "input=scratch"));
    baseline.multiply_ = compile_multiply(real_of(type), bins, members);
  } catch (const Error& error) {
    if (error.status() != Status::unsupported) throw;
    return std::nullopt;
  }
  const std::size_t spectrum_bytes = bins * size_of(complex_of(type));
  const std::size_t workspace_bytes = std::max(tilefly_plan_workspace_bytes(baseline.forward_.get()),
                                               tilefly_plan_workspace_bytes(baseline.backward_.get()));
  if (workspace_bytes > 0) baseline.workspace_ = Memory(workspace_bytes, TILEFLY_MEMORY_DEVICE);
  if (!is_complex(type)) baseline.half_spectra_ = Memory(members * spectrum_bytes, TILEFLY_MEMORY_DEVICE);

  const std::vector<std::byte> padded = padded_filter(call, size);
  const Memory filter(padded.size(), TILEFLY_MEMORY_DEVICE);
  transfer(filter.data(), padded.data(), padded.size(), TILEFLY_MEMORY_DEVICE);
  baseline.filter_spectrum_ = Memory(spectrum_bytes, TILEFLY_MEMORY_DEVICE);
  run_plan(*filter_plan, filter.data(), baseline.filter_spectrum_.data(), {});
  check(tilefly_wait(nullptr));
  return baseline;
}

void CircularBaseline::run(const void* signal, void* out) const {
  void* const spectra = half_spectra_.size() > 0 ? half_spectra_.data() : out;
  run_plan(*forward_, signal, spectra, workspace_);
  multiply_(spectra, filter_spectrum_.data());
  run_plan(*backward_, spectra, out, workspace_);
}

}  // namespace tilefly::harness
