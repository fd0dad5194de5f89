// Host arrays on a GPU: copy up, compute, copy down. The device's arrays are packed in the order of the
// host's, so that a contiguous array crosses in one run of bytes.
#include <algorithm>

#include "base/checked.hpp"
#include "planner/solver.hpp"
#include "problem/layout.hpp"
#include "solvers/host/transfer.hpp"

namespace tilefly {
namespace {

/// From and to ordinary, pageable memory.
constexpr double link_bytes_per_second = 9e9;

/// The share of a GPU's memory that one call may take. The rest is left to the program and the driver.
constexpr double max_share_of_memory = 0.75;

/// The device's copy of one array.
struct Twin {
  Plan upload{};  ///< Neither has a `run` if the array is empty.
  Plan download{};
  std::size_t offset = 0;  ///< In the workspace.
};

std::size_t room_for(const Layout& layout) {
  return round_up(extent_of(layout).bytes(), workspace_alignment);
}

class Staging {
 public:
  Staging(const Problem& problem, const Target& target, PlanPointer child)
      : first_input_(first_input_of(problem)), child_(std::move(child)) {
    if (const auto* product = std::get_if<GemmProblem>(&problem)) scalar_type_ = scalar_type(*product);
    const std::vector<Layout> layouts = layouts_of(problem);
    for (const Layout& host : layouts) {
      const Layout device = packed(host);
      Twin& twin = twins_.emplace_back(Twin{.offset = twin_bytes_});
      twin_bytes_ += room_for(device);
      if (room_for(device) == 0) continue;
      twin.upload = plan_transfer(copy_between(host, device), Direction::to_device, target);
      if (&host == &layouts.back())
        twin.download = plan_transfer(copy_between(device, host), Direction::to_host, target);
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const { return twin_bytes_ + child_->workspace_bytes; }

  void operator()(const Run& host) const {
    const auto upload = [&](const Twin& twin, const void* from) {
      if (twin.upload.run)
        twin.upload.run({.inputs = {from}, .output = host.workspace + twin.offset, .stream = host.stream});
    };
    Run device = host;
    device.output = host.workspace + twins_.back().offset;
    device.workspace = host.workspace + twin_bytes_;
    for (std::size_t input = 0; input + 1 < twins_.size(); ++input) {
      if (reads_inputs(host)) upload(twins_[input], host.inputs[first_input_ + input]);
      device.inputs[first_input_ + input] = host.workspace + twins_[input].offset;
    }
    if (reads_output(host)) upload(twins_.back(), host.output);
    child_->run(device);
    if (host.wrote_to_host != nullptr) *host.wrote_to_host = true;
    twins_.back().download.run({.inputs = {device.output}, .output = host.output, .stream = host.stream});
  }

 private:
  [[nodiscard]] bool reads_inputs(const Run& run) const {
    const void* alpha = run.inputs.front();
    return !scalar_type_ || alpha == nullptr || !is_zero_at(alpha, *scalar_type_);
  }

  [[nodiscard]] bool reads_output(const Run& run) const {
    const void* beta = run.inputs.back();
    return scalar_type_ && beta != nullptr && !is_zero_at(beta, *scalar_type_);
  }

  std::size_t first_input_;
  PlanPointer child_;
  std::optional<DType> scalar_type_;  ///< Only for a product.
  std::vector<Twin> twins_;
  std::size_t twin_bytes_ = 0;
};

Offer offer(const Problem& problem, const Target& target, Planner& planner) {
  std::vector<Layout> layouts = layouts_of(problem);
  std::size_t twin_bytes = 0;
  for (Layout& layout : layouts) {
    layout = packed(layout);
    twin_bytes += room_for(layout);
  }
  const double share = max_share_of_memory * static_cast<double>(target.device->properties().memory_bytes);
  const std::size_t room = std::min(target.max_workspace_bytes, static_cast<std::size_t>(share));
  if (twin_bytes > room)
    return decline("its arrays need {} bytes on the GPU, and may have {}", twin_bytes, room);

  Problem on_device = with_layouts(problem, layouts);
  if (auto* transform = std::get_if<FftProblem>(&on_device)) transform->in_place = false;
  const std::optional<Choice> choice = planner.choose(on_device, {.place = Place::gpu,
                                                                  .device = target.device,
                                                                  .accuracy = target.accuracy,
                                                                  .max_workspace_bytes = room - twin_bytes});
  if (!choice) return decline("no solver takes it on the GPU");
  return offer_one({.variant = "",
                    .seconds = choice->seconds + static_cast<double>(twin_bytes) / link_bytes_per_second,
                    .workspace_bytes = twin_bytes + choice->workspace_bytes,
                    .build = [problem, target, choice] {
                      const PlanPointer child = choice->build();
                      const Staging staging(problem, target, child);
                      return Plan{
                          .run = staging, .workspace_bytes = staging.workspace_bytes(), .children = {child}};
                    }});
}

bool takes(const Problem& problem) { return !std::holds_alternative<CopyProblem>(problem); }

}  // namespace

extern const Solver staging_solver{.name = "staging", .place = Place::staged, .takes = takes, .offer = offer};

}  // namespace tilefly
