#include "faults/jobs.hpp"

#include <tilefly/graph.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "api/arrays.hpp"
#include "api/generated/bundle.hpp"
#include "api/generated/run.hpp"
#include "api/private/generate.hpp"
#include "base/files.hpp"
#include "planner/wisdom_book.hpp"

namespace tilefly::test {
namespace {

/// Takes a matrix to the device with gaps between its values, and back transposed.
std::string move_through_device(const Caller& caller) {
  std::array<void*, 2> memory{};
  const std::shared_ptr<void> owner(nullptr, [&](void*) { std::ranges::for_each(memory, tilefly_free); });
  const auto& [on_device, on_host] = memory;
  caller([&] { return tilefly_malloc(&memory.front(), 12 * sizeof(float), TILEFLY_MEMORY_DEVICE, nullptr); });
  caller([&] { return tilefly_malloc(&memory.back(), 6 * sizeof(float), TILEFLY_MEMORY_HOST, nullptr); });
  const std::vector<float> values = counting(6);
  const tilefly_array from = view_of(values.data(), TILEFLY_F32, {2, 3});
  const tilefly_array between = view_of(on_device, TILEFLY_F32, {2, 3}, {6, 2});
  const tilefly_array to = view_of(on_host, TILEFLY_F32, {2, 3}, {1, 2});
  caller([&] { return tilefly_copy(&from, &between, nullptr); });
  caller([&] { return tilefly_wait(nullptr); });
  caller([&] { return tilefly_copy(&between, &to, nullptr); });
  const bool is_right =
      std::ranges::equal(std::span(static_cast<float*>(on_host), 6), std::array{1, 4, 2, 5, 3, 6});
  for (void*& data : memory) {
    caller([&] {
      tilefly_free(std::exchange(data, nullptr));
      return TILEFLY_OK;
    });
  }
  return is_right ? "" : "the values came back wrong";
}

/// Filters 1, 2, 3, 4 with itself, in two chunks.
std::string stream_through_filter(std::int32_t memory, const Caller& caller) {
  const std::vector<float> values = counting(4);
  const harness::Memory signal(4 * sizeof(float), memory);
  const harness::Memory filtered(7 * sizeof(float), memory);
  harness::transfer(signal.data(), values.data(), signal.size(), memory);
  const auto part = [](const harness::Memory& whole, std::size_t start, std::int64_t length) {
    return tilefly_vector(whole.data() + start * sizeof(float), TILEFLY_F32, length);
  };
  const std::array in{part(signal, 0, 2), part(signal, 2, 2)};
  const std::array out{part(filtered, 0, 2), part(filtered, 2, 2), part(filtered, 4, 3)};
  const tilefly_array taps = tilefly_vector(values.data(), TILEFLY_F32, 4);
  tilefly_options options{};
  options.threads = 1;
  options.solver = memory == TILEFLY_MEMORY_HOST ? "cpu-sums" : "sums";

  tilefly_filter* state = nullptr;
  const std::shared_ptr<void> owner(nullptr, [&](void*) { tilefly_filter_destroy(state); });
  caller([&] { return tilefly_filter_create(&state, in.data(), &taps, out.data(), &options); });
  // After a failure the signal starts again.
  caller([&] {
    tilefly_status status = tilefly_filter_reset(state, nullptr);
    for (std::size_t chunk = 0; chunk < in.size() && status == TILEFLY_OK; ++chunk)
      status = tilefly_filter_apply(state, &in[chunk], &out[chunk], nullptr);
    return status == TILEFLY_OK ? tilefly_filter_flush(state, &out.back(), nullptr) : status;
  });
  caller([&] {
    tilefly_filter_destroy(std::exchange(state, nullptr));
    return TILEFLY_OK;
  });
  std::array<float, 7> result{};
  harness::transfer(result.data(), filtered.data(), filtered.size(), memory);
  return result == std::array<float, 7>{1, 4, 10, 20, 25, 24, 16} ? "" : "the filtered values are wrong";
}

/// Doubles two of 1, 2, 3, whose indices it checks. A call that failed is made again on the same graph.
std::string gather_through_graph(std::int32_t memory, std::int32_t backend, const Caller& caller) {
  const std::array<std::int32_t, 7> values{1, 2, 3, /* indices */ 2, 0};
  const harness::Memory data(sizeof values, memory);
  harness::transfer(data.data(), values.data(), data.size(), memory);
  const auto part = [&](std::size_t start, std::int64_t length) {
    return tilefly_vector(data.data() + start * sizeof(std::int32_t), TILEFLY_I32, length);
  };
  const std::array in{part(0, 3), part(3, 2)};
  const tilefly_array out = part(5, 2);
  const std::array<const void*, 2> inputs{in[0].data, in[1].data};
  const std::int64_t axis = 0;
  tilefly_options options{};
  options.threads = 1;
  options.backend = backend;

  tilefly_graph* graph = nullptr;
  tilefly_plan* plan = nullptr;
  char* text = nullptr;
  const auto release = [&] {
    tilefly_free(std::exchange(text, nullptr));
    tilefly_plan_destroy(std::exchange(plan, nullptr));
    tilefly_graph_destroy(std::exchange(graph, nullptr));
    return TILEFLY_OK;
  };
  const std::shared_ptr<void> owner(nullptr, [&](void*) { release(); });
  std::array<tilefly_node, 2> given{};
  std::array<tilefly_node, 2> factors{};
  tilefly_node result = 0;
  caller([&] { return tilefly_graph_create(&graph); });
  caller([&] { return tilefly_graph_input(graph, &given.front(), &in.front(), "values"); });
  caller([&] { return tilefly_graph_input(graph, &given.back(), &in.back(), "indices"); });
  caller([&] {
    return tilefly_graph_apply(graph, &factors.front(), TILEFLY_OP_GATHER, given.data(), 2, &axis, 1);
  });
  caller([&] { return tilefly_graph_constant(graph, &factors.back(), TILEFLY_I32, &values[1]); });
  caller([&] {
    return tilefly_graph_apply(graph, &result, TILEFLY_OP_MULTIPLY, factors.data(), 2, nullptr, 0);
  });
  caller([&] { return tilefly_plan_graph(&plan, graph, &result, &out, 1, TILEFLY_CHECK_INDICES, &options); });
  caller([&] { return tilefly_run(plan, inputs.data(), &out.data, nullptr); });
  caller([&] { return tilefly_print_graph(plan, TILEFLY_PRINT_TEXT, &text); });
  caller(release);
  std::array<std::int32_t, 2> doubled{};
  harness::transfer(doubled.data(), out.data, sizeof doubled, memory);
  return doubled == std::array{6, 2} ? "" : "the gathered values are wrong";
}

std::string import_and_export(const Caller& caller) {
  const auto line = [](const char* problem, const char* solver) {
    return WisdomBook::line_for("a machine", problem, {.solver = solver, .variant = ""}) + "\n";
  };
  const std::string older = line("first", "old") + line("second", "old");
  const std::string newer = line("first", "new") + line("third", "new");
  const std::string both = line("second", "old") + newer;
  char* text = nullptr;
  caller([&] { return tilefly_import_wisdom(older.c_str()); });
  caller([&] { return tilefly_import_wisdom(newer.c_str()); });
  caller([&] { return tilefly_export_wisdom(&text); });
  const std::string exported = std::shared_ptr<char>(text, tilefly_free).get();
  if (exported != both) return "the wisdom is " + exported;
  const std::string stored = read_private_file(wisdom_path().value()).value_or("");
  return stored.ends_with(both) ? "" : "the stored wisdom is " + stored;
}

/// The ways in which a generated function gets its plan.
enum class Route { host, recorded, afresh, cpu_fallback };

Route route_of(const api::GeneratedPlan& prepared) {
  if (!prepared.device) return Route::host;
  if (prepared.plan->root->solver == "cpu-fallback") return Route::cpu_fallback;
  return prepared.is_as_recorded ? Route::recorded : Route::afresh;
}

std::string bundle_for(const std::string& problem, Route route) {
  if (route != Route::recorded) return api::write_bundle({.problem = problem});
  const GenerateRequest request{.problem = problem,
                                .architectures = {gpu::open_device(0).properties().architecture}};
  Generated generated;
  harness::check(tilefly_private_generate(&request, &generated));
  return generated.bundle;
}

/// The plan stays for good, so a fault that passes must not leave the function on a slower route.
Job generated_job(const std::string& problem, Route route) {
  static constexpr std::array names{"on the host", "as recorded", "afresh", "by the CPU fallback"};
  const std::string placed = problem + (route == Route::host ? " memory=host" : " memory=device");
  const auto made = std::make_shared<std::optional<std::pair<Use, std::string>>>();
  return {.name = format("{}, generated and run {}", problem, names.at(static_cast<std::size_t>(route))),
          .uses_gpu = route != Route::host,
          .run = [=](const Caller& caller) {
            if (!*made) made->emplace(placed, bundle_for(problem, route));
            const auto& [use, bundle] = **made;
            std::string fault = use.fault(bundle, caller);
            const auto kept = api::take_generated_plans();
            if (fault.empty() && (kept.size() != 1 || route_of(*kept.front()) != route))
              fault = "it has kept another plan";
            return fault;
          }};
}

std::vector<Job> in_both_forms(std::initializer_list<const char*> problems) {
  std::vector<Job> jobs;
  for (const char* problem : problems) {
    for (const Form form : {Form::one_call, Form::planned}) jobs.push_back(job_for(problem, form));
  }
  return jobs;
}

}  // namespace

Job job_for(const std::string& problem, Form form) {
  const harness::Case given(problem);
  const harness::Case chosen = given.call().options.threads != 0 ? given : given.with("threads", "1");
  // The reference is computed only if the job is run.
  const auto use = std::make_shared<std::optional<Use>>();
  return {.name = format("{}, {}", problem, form == Form::planned ? "planned" : "in one call"),
          .uses_gpu = chosen.call().options.backend != TILEFLY_BACKEND_CPU,
          .threads = chosen.call().options.threads,
          .run = [=](const Caller& caller) {
            if (!*use) use->emplace(chosen.text());
            return (*use)->fault(form, caller);
          }};
}

Job wisdom_job() {
  return {.name = "wisdom", .frames = 16, .run = [](const Caller& caller) {
            return fault_in([&] { return import_and_export(caller); });
          }};
}

Job filter_job(std::int32_t memory) {
  const bool on_gpu = memory == TILEFLY_MEMORY_DEVICE;
  return {.name = format("a streaming filter on the {}", on_gpu ? "GPU" : "CPU"),
          .uses_gpu = on_gpu,
          .run = [=](const Caller& caller) {
            return fault_in([&] { return stream_through_filter(memory, caller); });
          }};
}

Job graph_job(const char* place, std::int32_t memory, std::int32_t backend) {
  return {.name = format("an expression {}", place),
          .uses_gpu = backend == TILEFLY_BACKEND_GPU,
          .run = [=](const Caller& caller) {
            return fault_in([&] { return gather_through_graph(memory, backend, caller); });
          }};
}

std::vector<Job> quick_jobs() {
  std::vector<Job> jobs = in_both_forms({
      "fft c64 3x34 backend=cpu",
      "dct2 f64 6x10 axes=0,1 backend=cpu",
      "gemm f32 9x8x7 backend=cpu",
      "convolve f32 2x40 filter=5 backend=cpu solver=cpu-segments",
      "stft f32 40 frame=8 hop=4 backend=cpu",
      "fft c64 2x64 memory=device solver=built-in-pass",
      "fft c64 2x16 memory=device solver=pass",
      "gemm f32 8x8x8 memory=device solver=plain",
  });
  jobs.push_back(job_for("fft c64 4x64 memory=host backend=gpu solver=built-in-pass max_device_bytes=2048",
                         Form::planned));
  jobs.push_back(job_for("fft c64 8x8 axes=0,1 memory=device solver=through-l2", Form::planned));
  jobs.push_back(job_for("gemm f32 8x8x8 memory=host backend=gpu solver=plain", Form::one_call));
  jobs.push_back(job_for("istft f32 40 frame=8 hop=4 window=hamming backend=cpu", Form::one_call));
  jobs.push_back(job_for("convolve f32 2x40 filter=5 memory=device solver=sums", Form::planned));
  jobs.push_back(generated_job("fft c64 3x34", Route::host));
  jobs.push_back(generated_job("fft c64 2x16 solver=pass", Route::recorded));
  jobs.push_back(generated_job("fft c64 2x64", Route::afresh));
  jobs.push_back(generated_job("fft c64 3", Route::cpu_fallback));
  jobs.push_back(filter_job(TILEFLY_MEMORY_HOST));
  jobs.push_back(graph_job("on the CPU", TILEFLY_MEMORY_HOST, TILEFLY_BACKEND_CPU));
  jobs.push_back(wisdom_job());
  jobs.push_back({.name = "memory", .uses_gpu = true, .run = [](const Caller& caller) {
                    return fault_in([&] { return move_through_device(caller); });
                  }});
  return jobs;
}

std::vector<Job> large_jobs() {
  std::vector<Job> jobs = quick_jobs();
  jobs.push_back(filter_job(TILEFLY_MEMORY_DEVICE));
  jobs.push_back(graph_job("on the GPU", TILEFLY_MEMORY_DEVICE, TILEFLY_BACKEND_GPU));
  jobs.push_back(graph_job("that is staged", TILEFLY_MEMORY_HOST, TILEFLY_BACKEND_GPU));
  for (const char* problem : {
           "rfft f32 2x1009 backend=cpu",
           "fft c64 512x128 backend=cpu threads=3",
           "fft c64 2x16 backend=cpu effort=measure",
           "gemm f64 64x64x64 backend=cpu threads=3 solver=cpu-plain",
           "rfft f32 2x16 memory=device",
           "fft c64 4 memory=device effort=measure",
           "fft c64 8x8 axes=0,1 memory=device solver=by-axes",
           "fft c64 8x8 axes=0,1 memory=device solver=cluster",
           "fft c64 31 memory=device solver=bluestein",
           "gemm f32 16x16x256 memory=device solver=split-mma",
           "gemm f64 5x5x5 batch=9 memory=device solver=fitted",
           "gemm f32 16x16x16 memory=host backend=gpu solver=plain max_device_bytes=2048",
           "fft c64 256 memory=host backend=gpu max_device_bytes=1024",
           "convolve c64 60 filter=5 memory=device",
           "convolve c64 64 mode=circular memory=device solver=segments",
           "convolve f32 300 filter=5 memory=host backend=gpu solver=sums max_device_bytes=2048",
           "stft c64 128 frame=64 hop=32 memory=device",
           "istft c64 128 frame=64 hop=32 window=hamming memory=device",
       }) {
    jobs.push_back(job_for(problem, Form::planned));
  }
  return jobs;
}

}  // namespace tilefly::test
