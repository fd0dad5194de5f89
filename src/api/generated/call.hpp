// A generated function's problem text as a call, the same when it is generated and when it runs.
#pragma once

#include <memory>
#include <string_view>

#include "api/plans/plan.hpp"
#include "problem/text_call.hpp"

namespace tilefly::api {

class GeneratedCall {
 public:
  /// Throws invalid. A convolution's filter is an argument of each run, whatever the text says.
  /// The arrays are as a public function would take them, if one could.
  explicit GeneratedCall(std::string_view text);

  [[nodiscard]] const Call& call() const { return call_; }

  /// They name no solver: the text's may be gone by the time the function runs.
  [[nodiscard]] const Options& options() const { return options_; }

  [[nodiscard]] Request request_on(const gpu::Device& device) const;

  /// By estimate if the script is empty. The device must outlive the plan.
  [[nodiscard]] std::unique_ptr<tilefly_plan> plan_on(const gpu::Device& device, const Script& script) const;
  [[nodiscard]] std::unique_ptr<tilefly_plan> plan_on_cpu(PlacementReason reason) const;

 private:
  Call call_;
  Options options_;
};

/// For arrays on `device`.
Residence residence_on(const gpu::Device& device, const Call& call, const Options& options);

}  // namespace tilefly::api
