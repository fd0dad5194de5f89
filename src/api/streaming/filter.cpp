#include "api/streaming/filter.hpp"

#include <algorithm>
#include <utility>

#include "api/boundary/guard.hpp"
#include "api/operations/operations.hpp"
#include "api/plans/captured_plans.hpp"
#include "base/checked.hpp"
#include "gpu/caller.hpp"
#include "solvers/copy/copies.hpp"

using namespace tilefly;
using namespace tilefly::api;

namespace {

/// From one block size to the next. A smaller step would waste less on padding, but make more plans.
constexpr std::int64_t block_ratio = 8;

// Values in a block, over all channels. Below the least, calls and launches cost more than the work. From the
// ample size up they no longer count, and the most bounds the buffers.
constexpr std::int64_t least_on_host = 256;
constexpr std::int64_t least_on_device = std::int64_t{1} << 14;
constexpr std::int64_t ample_block = std::int64_t{1} << 16;
constexpr std::int64_t most_in_block = std::int64_t{1} << 22;

std::int64_t length_of(const tilefly_array& array) { return shape_of(array).back(); }

std::span<const std::int64_t> channels_of(const tilefly_array& array) {
  return shape_of(array).first(array.rank - 1);
}

std::int64_t channel_count(const tilefly_array& array) { return checked_product(channels_of(array)); }

/// `length` samples of each channel, from `start` on.
tilefly_array part_of(tilefly_array array, std::int64_t start, std::int64_t length) {
  const std::int64_t offset = in_bytes(start * stride_of(array, array.rank - 1), type_of(array));
  array.data = static_cast<std::byte*>(array.data) + offset;
  array.shape[array.rank - 1] = length;
  return array;
}

/// Contiguous rows of `length` samples, with the type and the channels of `model`.
tilefly_array rows_like(tilefly_array model, const Memory& memory, std::int64_t length) {
  model.shape[model.rank - 1] = length;
  return tilefly_dense(memory.get(), model.dtype, model.rank, model.shape);
}

Memory allocate_rows(const gpu::Device* device, const tilefly_array& model, std::int64_t length) {
  return allocate_on(device, checked_multiply(in_bytes(channel_count(model), type_of(model)), length));
}

/// For two arrays with the same channels.
bool same_strides(const tilefly_array& left, const tilefly_array& right) {
  for (std::size_t axis = 0; axis < shape_of(left).size(); ++axis) {
    if (stride_of(left, axis) != stride_of(right, axis)) return false;
  }
  return true;
}

/// The usual chunk's length is among them unless it is too long, since it then needs no padding. Every block
/// moves the whole history, so another that is far shorter would save nothing, and the longest is never
/// shorter.
std::vector<std::int64_t> block_lengths(std::int64_t usual, std::int64_t taps, std::int64_t channels,
                                        bool on_device) {
  const std::int64_t least =
      std::max(divide_up(on_device ? least_on_device : least_on_host, channels), taps / block_ratio);
  const std::int64_t ample = std::max(divide_up(ample_block, channels), taps);
  const std::int64_t most = std::max(most_in_block / channels, ample);
  std::vector lengths{std::clamp(usual, least, most)};
  if (usual > 0 && usual < least) lengths.insert(lengths.begin(), usual);
  while (lengths.back() < ample) lengths.push_back(std::min(lengths.back() * block_ratio, ample));
  while (lengths.front() / block_ratio >= least)
    lengths.insert(lengths.begin(), lengths.front() / block_ratio);
  return lengths;
}

Call convolution_of(const tilefly_array* signal, const tilefly_array* filter, const tilefly_array* out,
                    std::int32_t mode) {
  return call_of(ConvolutionParameters{.axes = TILEFLY_LAST_AXIS, .mode = mode}, {signal, filter}, out);
}

void check_like(const char* name, const tilefly_array& array, const tilefly_array& usual,
                const gpu::Device* device) {
  if (array.dtype != usual.dtype || array.rank != usual.rank ||
      !std::ranges::equal(channels_of(array), channels_of(usual))) {
    fail(Status::invalid,
         "{} is {} of {}, but the filter was made for {} of {}; only the last length may differ", name,
         shape_text(array), name_of(type_of(array)), shape_text(usual), name_of(type_of(usual)));
  }
  if (is_empty(array)) return;
  if (array.data == nullptr) fail(Status::invalid, "{}.data is NULL, but it has elements", name);
  check_alignment(name, array.data, type_of(array));
  check_memory(name, array.data, device, array.memory == TILEFLY_MEMORY_DEVICE);
}

tilefly_filter& checked(tilefly_filter* state) {
  if (state == nullptr) fail(Status::invalid, "state is NULL; did tilefly_filter_create fail?");
  return *state;
}

}  // namespace

tilefly_filter::tilefly_filter(Call usual, Options options) {
  check_arrays(usual);
  usual.inputs[filter_index].flags |= TILEFLY_FIXED;
  signal_ = usual.inputs[0];
  filter_ = usual.inputs[filter_index];
  out_ = usual.output;
  if (!problem_of(usual) || signal_.rank == 0) {
    fail(Status::invalid, "signal is {} and out is {}; a chunk needs a last axis and at least one channel",
         shape_text(signal_), shape_text(out_));
  }
  Options only_locating = options;
  only_locating.backend = Backend::cpu;
  device_ = locate(usual, only_locating, 1).target.device;
  if (device_ != nullptr) {
    options.device = device_->ordinal();
    generation_ = device_->generation();
  }
  threads_ = options.threads;

  const std::int64_t taps = filter_.rank > 0 ? length_of(filter_) : 1;
  const std::int64_t length = length_of(signal_);
  const std::int64_t channels = channel_count(out_);
  history_length_ = taps - 1;
  const std::vector<std::int64_t> lengths = block_lengths(length, taps, channels, device_ != nullptr);
  samples_ = allocate_rows(device_, signal_, history_length_ + lengths.back());
  results_ = allocate_rows(device_, out_, lengths.back());
  row_length_ = history_length_ + lengths.back();
  spare_history_ = allocate_rows(device_, signal_, history_length_);
  const std::array<double, 2> zero{};
  zero_ = packed_copy(tilefly_scalar(zero.data(), signal_.dtype), device_, options);
  for (const std::int64_t block : lengths) {
    blocks_.push_back(
        plan_block(buffered(0, history_length_ + block), rows_like(out_, results_, block), options));
  }
  // Skipping the buffer takes a second convolution, which on a GPU costs as much as copying a whole block.
  if (device_ != nullptr ? length >= 2 * taps && length > lengths.back()
                         : length >= block_ratio * taps && length * channels >= ample_block) {
    unbuffered_ = plan_block(signal_, part_of(out_, 0, length - history_length_), options);
  }
  std::size_t workspace_bytes = 0;
  const auto make_room = [&](const Block& block) {
    if (block.is_on_cpu()) workspace_bytes = std::max(workspace_bytes, block.plan->root->workspace_bytes);
  };
  std::ranges::for_each(blocks_, make_room);
  make_room(unbuffered_);
  workspace_ = allocate_on(nullptr, workspace_bytes);
  signal_.data = filter_.data = out_.data = nullptr;
  run_and_wait(device_, [this](gpu::Stream stream) { reset(stream); });
}

tilefly_filter::Block tilefly_filter::plan_block(tilefly_array signal, tilefly_array out,
                                                 const Options& options) const {
  signal.memory = out.memory = device_ != nullptr ? TILEFLY_MEMORY_DEVICE : TILEFLY_MEMORY_HOST;
  return {.length = length_of(out),
          .plan = make_plan(convolution_of(&signal, &filter_, &out, TILEFLY_MODE_VALID), options)};
}

void tilefly_filter::run(const Block& block, void* samples, void* results, gpu::Stream stream) const {
  std::array<void*, 3> addresses{samples, nullptr, results};
  execute(*block.plan, addresses, stream, block.is_on_cpu() ? workspace_.get() : nullptr);
}

void tilefly_filter::apply(const tilefly_array* signal, const tilefly_array* out, gpu::Stream stream) {
  const gpu::ArraysOnStream arrays(stream);
  check_chunk(signal, out);
  if (device_ == nullptr)
    wait_for_arrays(std::array{signal->data, out->data}, stream,
                    blocks_.front().plan->ignores_default_stream);
  const bool is_usual = unbuffered_.plan && signal->flags == signal_.flags &&
                        same_strides(*signal, signal_) && same_strides(*out, out_);
  const std::int64_t length = length_of(*out);
  const auto skips_buffer_from = [&](std::int64_t start) {
    return is_usual && length - start >= unbuffered_.length;
  };
  for (std::int64_t done = 0; done < length;) {
    if (done >= history_length_ && skips_buffer_from(done)) {
      done +=
          without_buffer(part_of(*signal, done, length - done), part_of(*out, done, length - done), stream);
      continue;
    }
    const std::int64_t end =
        done < history_length_ && skips_buffer_from(history_length_) ? history_length_ : length;
    done += through_buffer(part_of(*signal, done, end - done), part_of(*out, done, end - done), stream);
  }
}

void tilefly_filter::flush(const tilefly_array* out, gpu::Stream stream) {
  const tilefly_array zeros = silence(history_length_);
  apply(&zeros, out, stream);
}

void tilefly_filter::reset(gpu::Stream stream) {
  check_device();
  copy(silence(history_length_), history(), stream);
}

void tilefly_filter::check_chunk(const tilefly_array* signal, const tilefly_array* out) const {
  check_device();
  check_arrays(convolution_of(signal, &filter_, out, TILEFLY_MODE_SAME));
  check_like("out", *out, out_, device_);
  check_like("signal", *signal, signal_, device_);
  if (length_of(*out) != length_of(*signal)) {
    fail(Status::invalid, "out is {}; its last length must be {}", shape_text(*out), length_of(*signal));
  }
  if (is_empty(*out)) return;
  const std::array<PlannedArray, 2> arrays{
      {{.role = {"signal"}, .layout = layout_of(*signal)},
       {.role = {"out"}, .layout = layout_of(*out), .index = 1, .is_output = true}}};
  check_new_arrays(arrays, std::array{signal->data, out->data});
}

void tilefly_filter::check_device() const {
  if (device_ != nullptr) gpu::check_generation(*device_, generation_, "filter");
}

std::int64_t tilefly_filter::through_buffer(const tilefly_array& signal, const tilefly_array& out,
                                            gpu::Stream stream) {
  // Two blocks of one size cost less than one of the next.
  const Block& block = *std::find_if(blocks_.begin(), blocks_.end() - 1,
                                     [&](const Block& next) { return 2 * next.length >= length_of(out); });
  const std::int64_t count = std::min(block.length, length_of(out));
  const std::int64_t unused = block.length - count;
  const tilefly_array results = rows_like(out_, results_, block.length);

  copy(part_of(signal, 0, count), buffered(history_length_, count), stream);
  // Through a transform, what was left here would add its rounding errors to the rest.
  copy(silence(unused), buffered(history_length_ + count, unused), stream);
  const bool fits_out = unused == 0 && same_strides(out, results);
  run(block, samples_.get(), fits_out ? out.data : results.data, stream);
  if (!fits_out) copy(part_of(results, 0, count), part_of(out, 0, count), stream);
  tilefly_array latest = buffered(count, history_length_);
  if (count < history_length_) {  // It overlaps the history.
    const tilefly_array spare = rows_like(signal_, spare_history_, history_length_);
    copy(std::exchange(latest, spare), spare, stream);
  }
  copy(latest, history(), stream);
  return count;
}

std::int64_t tilefly_filter::without_buffer(const tilefly_array& signal, const tilefly_array& out,
                                            gpu::Stream stream) {
  run(unbuffered_, part_of(signal, -history_length_, 0).data, out.data, stream);
  copy(part_of(signal, unbuffered_.length - history_length_, history_length_), history(), stream);
  return unbuffered_.length;
}

void tilefly_filter::copy(const tilefly_array& from, const tilefly_array& to, gpu::Stream stream) const {
  if (is_empty(to)) return;
  const bool conjugate = has_flag(from, TILEFLY_CONJUGATE) && is_complex(type_of(from));
  const std::array arrays{from.data, to.data};
  const Run run{.arrays = arrays, .stream = stream};
  if (device_ == nullptr) {
    copy_on_cpu(layout_of(from), layout_of(to), conjugate, run, threads_);
    return;
  }
  // The copy kernels are built in and take their sizes at run time, so they need no planner.
  CopyProblem problem = copy_between(layout_of(from), layout_of(to));
  problem.conjugate = conjugate;
  gpu::queue_on(*device_, generation_, stream, "filter",
                [&] { run_once(plan_gpu_copy(problem, *device_), run); });
}

tilefly_array tilefly_filter::buffered(std::int64_t start, std::int64_t length) const {
  return part_of(rows_like(signal_, samples_, row_length_), start, length);
}

tilefly_array tilefly_filter::silence(std::int64_t length) const {
  tilefly_array zeros = rows_like(signal_, zero_, length);
  std::ranges::fill(zeros.stride, 0);
  return zeros;
}

tilefly_status tilefly_filter_create(tilefly_filter** state, const tilefly_array* signal,
                                     const tilefly_array* filter, const tilefly_array* out,
                                     const tilefly_options* options) {
  return guarded(__func__, [&] {
    if (state == nullptr) fail(Status::invalid, "state is NULL; pass where the streaming filter is to go");
    *state = nullptr;
    *state = std::make_unique<tilefly_filter>(convolution_of(signal, filter, out, TILEFLY_MODE_SAME),
                                              planning_options(options))
                 .release();
  });
}

tilefly_status tilefly_filter_apply(tilefly_filter* state, const tilefly_array* signal,
                                    const tilefly_array* out, void* stream) {
  return guarded(__func__, [&] { checked(state).apply(signal, out, stream); });
}

tilefly_status tilefly_filter_flush(tilefly_filter* state, const tilefly_array* out, void* stream) {
  return guarded(__func__, [&] { checked(state).flush(out, stream); });
}

tilefly_status tilefly_filter_reset(tilefly_filter* state, void* stream) {
  return guarded(__func__, [&] { checked(state).reset(stream); });
}

void tilefly_filter_destroy(tilefly_filter* state) { delete state; }
