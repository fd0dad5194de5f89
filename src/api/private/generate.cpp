#include "api/private/generate.hpp"

#include <algorithm>

#include "api/boundary/guard.hpp"
#include "api/generated/bundle.hpp"
#include "api/generated/call.hpp"
#include "api/solver_table.hpp"
#include "base/error.hpp"
#include "base/threads.hpp"
#include "gpu/libraries.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/reference_gpus.hpp"
#include "problem/text_windows.hpp"

namespace tilefly::api {
namespace {

void refuse_what_runs_decide(const Call& call) {
  if (call.output.memory == TILEFLY_MEMORY_HOST || call.options.backend != 0) {
    fail(Status::invalid,
         "the problem has backend= or memory=host, but the function computes wherever its arrays are; leave "
         "that out");
  }
  if (call.options.effort == TILEFLY_EFFORT_MEASURE) {
    fail(Status::invalid, "the problem has effort=measure, but generating uses no GPU; leave that out");
  }
  if (call.as<ProductParameters>() != ProductParameters{}) {
    fail(Status::invalid, "the problem has alpha= or beta=, but the function takes those; leave them out");
  }
}

/// A log calls any window of the caller's so, and the text reads that back as one that is only as costly.
void refuse_unknown_window(const Call& call) {
  if (!call.is<ShortTimeParameters>() ||
      name_of_window(call.as<ShortTimeParameters>().window) != custom_window_name)
    return;
  fail(Status::invalid,
       "the problem has window={}, but a function cannot take a window; name one such as {}, or call "
       "tilefly_plan_stft",
       custom_window_name, default_window_name);
}

/// cuFFT cannot plan ahead of time, so it gets only what none of our kernels takes.
PlanPointer choose_plan(const Request& request) {
  const Solvers all = solver_table();
  std::vector<const Solver*> ours(all.begin(), all.end());
  std::erase_if(ours, [](const Solver* solver) { return solver->name == "cufft"; });
  try {
    if (request.solver != "cufft") return decide(ours, request).plan;
  } catch (const Error& error) {
    if (error.status() == Status::internal) throw;
  }
  return decide(all, request).plan;
}

ParameterReport parameter_of(const Call& call, std::size_t index) {
  const Role role = roles_of(call)[index];
  const tilefly_array& view = call.array(index);
  return {.name = role.name,
          .view = view,
          .extent =
              extent_of(has_flag(view, TILEFLY_POINTER_TABLE) ? table_layout(call, index) : layout_of(view)),
          .is_scalar = role.is_scalar};
}

struct Job {
  int architecture;
  std::string key;
  gpu::PrecompiledKernels::Order order;
  gpu::OrderedCode code{};
};

class Generator {
 public:
  explicit Generator(const std::string& problem) : call_(problem), bundle_{.problem = problem} {
    refuse_what_runs_decide(call_.call());
    refuse_unknown_window(call_.call());
    const Call& call = call_.call();
    problem_of(call);  // A table's layout needs shapes that fit together.
    for (std::size_t index = 0; index < call.inputs.size(); ++index)
      result_.inputs.push_back(parameter_of(call, index));
    result_.output = parameter_of(call, call.inputs.size());
  }

  void plan_for(const gpu::DeviceProperties& reference) {
    gpu::PrecompiledKernels precompiled;
    const gpu::Device device(gpu::Device::offline, reference, &precompiled);
    Request request = call_.request_on(device);
    request.solver = call_.call().solver;
    const Script script = script_of(*choose_plan(request));

    // Planning again as a run will leaves orders for just the kernels that it needs.
    precompiled.orders.clear();
    const std::unique_ptr<tilefly_plan> plan = call_.plan_on(device, script);
    if (script_of(*plan->root) != script) {
      fail(Status::internal, "the choices for {} do not give the same plan again", bundle_.problem);
    }
    bundle_.code[reference.architecture].script = script;
    for (const auto& [key, order] : precompiled.orders) {
      jobs_.push_back({.architecture = reference.architecture, .key = key, .order = order});
    }
    result_.code.push_back(
        {.architecture = reference.architecture, .gpu = reference.name, .plan = plan->description});
  }

  Generated compile(bool with_ptx) && {
    run_jobs(default_threads(), jobs_.size(), [&](std::size_t index) { run(jobs_[index], with_ptx); });
    for (const Job& job : jobs_) {
      bundle_.code.at(job.architecture).cubins[job.key] = job.code.cubin;
      std::ranges::find(result_.code, job.architecture, &CodeReport::architecture)
          ->kernels.push_back({.name = job.order.name,
                               .instance = job.order.text,
                               .source = job.code.source,
                               .cubin = job.code.cubin,
                               .ptx = job.code.ptx});
    }
    result_.bundle = write_bundle(bundle_);
    return std::move(result_);
  }

 private:
  static void run(Job& job, bool with_ptx) {
    try {
      job.code = gpu::compile_order(job.order, job.architecture, with_ptx);
    } catch (const Error& error) {
      fail(error.status(), "cannot compile for architecture {} with CUDA {}: {}", job.architecture,
           gpu::toolkit_version().value_or(""), error.what());
    }
  }

  GeneratedCall call_;
  Bundle bundle_;
  std::vector<Job> jobs_;
  Generated result_;
};

}  // namespace
}  // namespace tilefly::api

tilefly_status tilefly_private_generate(const tilefly::GenerateRequest* request,
                                        tilefly::Generated* generated) {
  using namespace tilefly;
  return api::guarded("generate", [&] {
    if (!gpu::toolkit_version()) {
      fail(Status::unsupported, "Tilefly was built without CUDA; generate with a build that has it");
    }
    api::Generator generator(request->problem);
    for (const int architecture : request->architectures)
      generator.plan_for(gpu::reference_gpu(architecture));
    *generated = std::move(generator).compile(request->with_ptx);
  });
}
