#include "cli/harness/trial.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/checked.hpp"
#include "cli/harness/operands.hpp"

namespace tilefly::harness {
namespace {

/// Where `image` first differs from `before`, in bytes from its origin.
std::optional<std::int64_t> first_change(const Image& image, const Image& before) {
  if (std::memcmp(image.bytes.data(), before.bytes.data(), image.bytes.size()) == 0) return std::nullopt;
  const auto changed = std::ranges::mismatch(image.bytes, before.bytes).in1;
  return changed - image.bytes.begin() - static_cast<std::int64_t>(image.origin);
}

/// Where the bands around a workspace were written to.
std::optional<std::int64_t> workspace_overrun(Image after, const Image& before, std::size_t bytes) {
  std::memcpy(&after.bytes[after.origin], &before.bytes[before.origin], bytes);
  return first_change(after, before);
}

}  // namespace

Trial::Trial(Call call, const Sampling& sampling) : call_(std::move(call)) {
  if (call_.in_place()) {
    output_ = blank_image({call_.inputs[0], call_.output}, output_filler);
    write_operand(call_, 0, output_);
  } else {
    for (std::size_t operand = 0; operand < call_.inputs.size(); ++operand) {
      if (!is_fixed(call_.inputs[operand])) inputs_.push_back(input_image(call_, operand));
    }
    output_ = blank_image({call_.stored_array(call_.inputs.size())}, output_filler);
    if (call_.is<ProductParameters>()) write_operand(call_, call_.inputs.size(), output_);
  }
  expected_ = expected_output(call_, 0, sampling);
}

Verdict Trial::judge(const Call& placed, const tilefly_plan& plan) const {
  // The workspace of staged host data is on the GPU, where the library lends it.
  const bool own_workspace =
      placed.output.memory == TILEFLY_MEMORY_DEVICE || placed.options.backend == TILEFLY_BACKEND_CPU;
  return judge(placed, own_workspace ? tilefly_plan_workspace_bytes(&plan) : 0,
               [&](const void* const* inputs, void* const* outputs, const tilefly_launch& launch) {
                 check(tilefly_run(&plan, inputs, outputs, &launch));
               });
}

Verdict Trial::judge(const Call& placed, std::size_t workspace_bytes, const Runner& run) const {
  Verdict aligned = run_once(placed, workspace_bytes, run, false);
  if (!aligned.fault.empty()) return aligned;
  Verdict misaligned = run_once(placed, 0, run, true);
  if (!misaligned.fault.empty()) misaligned.fault += " (on the second run, with misaligned pointers)";
  misaligned.error = std::max(misaligned.error, aligned.error);
  return misaligned;
}

Verdict Trial::run_once(const Call& placed, std::size_t workspace_bytes, const Runner& run,
                        bool misaligned) const {
  const auto place = [&](const Image& image, std::size_t index) {
    const tilefly_array array = placed.stored_array(index);
    return PlacedImage(image, array.memory, misaligned ? size_of(real_of(type_of(array))) : 0);
  };
  const PlacedImage output = place(output_, placed.inputs.size());
  std::vector<PlacedImage> inputs;
  std::vector<const void*> addresses;
  addresses.reserve(call_.inputs.size());
  for (std::size_t operand = 0; operand < inputs_.size(); ++operand) {
    addresses.push_back(inputs.emplace_back(place(inputs_[operand], operand)).data());
  }
  if (call_.in_place()) addresses.push_back(output.data());
  addresses.resize(call_.inputs.size());  // A fixed filter's is null.
  const auto workspace_reals = static_cast<std::int64_t>(divide_up(workspace_bytes, sizeof(float)));
  const Image blank_workspace =
      blank_image({tilefly_vector(nullptr, TILEFLY_F32, workspace_reals)}, input_filler);
  const PlacedImage workspace(blank_workspace, placed.output.memory, 0);

  void* const output_address = output.data();
  run(addresses.data(), &output_address,
      {.size = sizeof(tilefly_launch),
       .stream = nullptr,
       .workspace = workspace_bytes > 0 ? workspace.data() : nullptr,
       .workspace_bytes = workspace_bytes});

  for (std::size_t operand = 0; operand < inputs.size() && !call_.as<TransformParameters>().scratch_input;
       ++operand) {
    if (const auto at = first_change(inputs[operand].read_back(), inputs_[operand])) {
      return {.fault = format("input {} was written to, {} bytes from its start", operand, *at)};
    }
  }
  if (const auto at = workspace_overrun(workspace.read_back(), blank_workspace, workspace_bytes)) {
    return {.fault = format("a workspace of {} bytes was written to at byte {}", workspace_bytes, *at)};
  }
  return judge_output(output.read_back());
}

Verdict Trial::judge_output(Image output) const {
  const tilefly_array stored = call_.stored_array(call_.inputs.size());
  ErrorSum sum;
  long double worst_miss = 0;
  std::string worst;
  for (const Sample& sample : expected_.samples) {
    const Value wanted = sample.value * expected_.scale;
    const Value got = load_result(call_, element(output, stored, sample.offset), wanted);
    sum.add(got, wanted);
    if (const long double miss = squared_magnitude(got + wanted * -1); miss > worst_miss) {
      worst_miss = miss;
      worst = format("at offset {} is {:.9g}{:+.9g}i, not {:.9g}{:+.9g}i", sample.offset, got.re, got.im,
                     wanted.re, wanted.im);
    }
  }
  const double error = sum.relative(expected_.typical_size * expected_.scale);

  // Once each element is put back as it was, any difference is a write that went astray.
  const auto restore = [&](const tilefly_array& array, std::int64_t offset) {
    std::byte* const place = element(output, array, offset);
    std::memcpy(place, &output_.bytes[place - output.bytes.data()], element_bytes(array));
  };
  std::int64_t not_finite = 0;
  std::int64_t first_not_finite = 0;
  for_each_offset(stored, [&](std::int64_t offset) {
    const Value value = load(type_of(stored), element(output, stored, offset));
    const bool finite = std::isfinite(value.re + value.im);
    if (!finite && not_finite++ == 0) first_not_finite = offset;
    restore(stored, offset);
  });
  if (call_.in_place()) {
    const tilefly_array& input = call_.inputs[0];
    for_each_offset(input, [&](std::int64_t offset) { restore(input, offset); });
  }

  Verdict verdict{.error = error};
  if (not_finite > 0) {
    verdict.fault = format("{} of {} outputs are NaN or infinite, the first at offset {}", not_finite,
                           element_count(stored), first_not_finite);
  } else if (const auto at = first_change(output, output_)) {
    verdict.fault =
        format("memory that is no element of the output was written to, {} bytes from its start", *at);
  } else if (error > error_bound(call_)) {
    verdict.fault =
        format("the error {:.2e} is over {:.2e}; the worst output, {}", error, error_bound(call_), worst);
  }
  return verdict;
}

}  // namespace tilefly::harness
