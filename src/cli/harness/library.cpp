#include "cli/harness/library.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/harness/image.hpp"
#include "cli/harness/values.hpp"
#include "problem/call_forms.hpp"
#include "problem/text_words.hpp"

namespace tilefly::harness {
namespace {

/// Calls the public function for each type of parameters.
struct PublicCall {
  const Call& call;
  const tilefly_options* options;
  tilefly_plan** plan;
  const tilefly_array* in = call.inputs.begin();
  const tilefly_array* out = &call.output;

  tilefly_status either(auto one_call_form, auto planning_form, auto... arguments) const {
    return plan != nullptr ? planning_form(plan, arguments..., options)
                           : one_call_form(arguments..., options);
  }

  tilefly_status with_lengths(const TransformParameters& given, const std::int64_t* lengths) const {
    if (given.kinds) {
      const std::int32_t* const kinds = given.kinds->data();
      return given.inverse
                 ? either(tilefly_ir2r_sized, tilefly_plan_ir2r_sized, in, out, kinds, lengths, given.norm)
                 : either(tilefly_r2r_sized, tilefly_plan_r2r_sized, in, out, kinds, lengths, given.norm);
    }
    return given.inverse ? either(tilefly_ifft_sized, tilefly_plan_ifft_sized, in, out, lengths, given.norm)
                         : either(tilefly_fft_sized, tilefly_plan_fft_sized, in, out, lengths, given.norm);
  }

  tilefly_status operator()(const TransformParameters& given) const {
    if (given.lengths) return with_lengths(given, given.lengths->data());
    if (given.kinds) {
      return given.inverse ? either(tilefly_ir2r, tilefly_plan_ir2r, in, out, given.kinds->data(), given.norm)
                           : either(tilefly_r2r, tilefly_plan_r2r, in, out, given.kinds->data(), given.norm);
    }
    return given.inverse ? either(tilefly_ifft, tilefly_plan_ifft, in, out, given.axes, given.norm)
                         : either(tilefly_fft, tilefly_plan_fft, in, out, given.axes, given.norm);
  }

  tilefly_status operator()(const CopyParameters& /*given*/) const { return tilefly_copy(in, out, options); }

  tilefly_status operator()(const ProductParameters& /*given*/) const {
    const auto scalar = [this](std::size_t index) { return call.omitted[index] ? nullptr : in + index; };
    return either(tilefly_gemm, tilefly_plan_gemm, scalar(0), in + 1, in + 2, scalar(3), out);
  }

  tilefly_status operator()(const ConvolutionParameters& given) const {
    return given.correlates
               ? either(tilefly_correlate, tilefly_plan_correlate, in, in + 1, out, given.axes, given.mode)
               : either(tilefly_convolve, tilefly_plan_convolve, in, in + 1, out, given.axes, given.mode);
  }

  tilefly_status operator()(const ShortTimeParameters& given) const {
    const auto& [inverse, values, hop, length, padding, spectrum] = given;
    const tilefly_array window = tilefly_vector(values.data(), TILEFLY_F64, std::ssize(values));
    return inverse
               ? either(tilefly_istft, tilefly_plan_istft, in, &window, out, hop, length, padding)
               : either(tilefly_stft, tilefly_plan_stft, in, &window, out, hop, length, padding, spectrum);
  }
};

/// Without the function's name, which means nothing to the program's user.
std::string last_cause() {
  const std::string message = tilefly_last_error();
  return message.substr(message.find(": ") + 2);
}

OwnedPlan plan_as_given(const Call& call, const std::string& variant) {
  // A copy has no public plan.
  const auto& transform = call.as<TransformParameters>();
  const std::optional<Call> as_passed = without_operands(call);
  const bool is_public = !call.is<CopyParameters>() && !transform.scale && !transform.scratch_input &&
                         !transform.middle && as_passed;
  tilefly_plan* plan = nullptr;
  check(is_public && variant.empty()
            ? call_publicly(*as_passed, &plan)
            : tilefly_private_plan(&plan, &call, variant.empty() ? nullptr : variant.c_str()));
  return {plan, tilefly_plan_destroy};
}

}  // namespace

void check(tilefly_status status) {
  if (status != TILEFLY_OK) throw Error(static_cast<Status>(status), last_cause());
}

std::optional<std::string> why_no_gpu() {
  if (tilefly_private_find_gpu() == TILEFLY_OK) return std::nullopt;
  return last_cause();
}

tilefly_status call_publicly(const Call& call, tilefly_plan** plan) {
  const tilefly_options options = call.all_options();
  return std::visit(PublicCall{.call = call, .options = &options, .plan = plan}, call.parameters);
}

OwnedPlan make_plan(const Call& call, const std::string& variant) {
  if (!is_fixed(call.inputs.back()) || call.inputs.back().data != nullptr)
    return plan_as_given(call, variant);
  Call with_filter = call;
  tilefly_array& filter = with_filter.inputs.back();
  if (filter.memory == TILEFLY_MEMORY_DETECT) filter.memory = TILEFLY_MEMORY_HOST;
  PlacedImage placed(input_image(call, call.inputs.size() - 1), filter.memory, 0);
  filter.data = placed.data();
  OwnedPlan plan = plan_as_given(with_filter, variant);
  placed.write(blank_image({filter}, input_filler));
  return plan;
}

std::vector<OfferReport> offers_for(const Call& call) {
  std::vector<OfferReport> offers;
  check(tilefly_private_offers(&call, &offers));
  return offers;
}

std::vector<StepReport> steps_of(const tilefly_plan& plan) {
  std::vector<StepReport> steps;
  check(tilefly_private_steps(&plan, &steps));
  return steps;
}

std::vector<SolverReport> all_solvers() {
  std::vector<SolverReport> solvers;
  check(tilefly_private_solvers(&solvers));
  return solvers;
}

std::vector<Fact> machine_facts(bool with_gpus) {
  std::vector<Fact> facts;
  check(tilefly_private_facts(with_gpus, &facts));
  return facts;
}

void require_solver(const std::string& name) {
  const std::vector<SolverReport> solvers = all_solvers();
  if (std::ranges::count(solvers, name, &SolverReport::name) > 0) return;
  fail(Status::invalid, "no solver is named {}; there are {}", in_quotes(name),
       join(solvers, ", ", &SolverReport::name));
}

std::string solvers_of(const tilefly_plan& plan) {
  const std::vector<StepReport> steps = steps_of(plan);
  std::string names;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (std::ranges::find(steps, step->solver, &StepReport::solver) != step) continue;
    names += (names.empty() ? "" : "+") + step->solver;
  }
  return names;
}

std::string exported_wisdom() {
  char* text = nullptr;
  check(tilefly_export_wisdom(&text));
  return std::unique_ptr<char, void (*)(void*)>(text, tilefly_free).get();
}

void require_stored_wisdom() {
  const std::string wisdom = exported_wisdom();
  CacheReport stored;
  check(tilefly_private_cache(false, &stored));
  if (wisdom.empty() || stored.wisdom.find(split(wisdom, '\n').rbegin()[1]) != std::string::npos) return;
  fail(Status::unsupported,
       "the wisdom could not be stored; set TILEFLY_CACHE_DIR to a folder that you can write to");
}

Memory::Memory(std::size_t bytes, std::int32_t memory) : size_(bytes) {
  void* data = nullptr;
  check(tilefly_malloc(&data, bytes, memory, nullptr));
  data_.reset(static_cast<std::byte*>(data));
}

void transfer(void* to, const void* from, std::size_t bytes, std::int32_t memory) {
  if (bytes == 0) return;
  if (memory == TILEFLY_MEMORY_DEVICE) {
    check(tilefly_private_queue_copy(to, from, bytes));
    check(tilefly_wait(nullptr));
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace tilefly::harness
