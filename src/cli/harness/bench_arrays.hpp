// The arrays that a benchmark runs on. They are kept from problem to problem, and only ever grow.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <span>
#include <utility>

#include "cli/harness/data.hpp"
#include "cli/harness/library.hpp"
#include "cli/harness/reference.hpp"

namespace tilefly::harness {

class BenchArrays {
 public:
  /// Makes room for `call`, whose memory is chosen. The addresses then hold until the next such call.
  void lay_out(const Call& call, std::size_t workspace_bytes);

  /// Gives the inputs their random data, and the output other data, so that no earlier result lingers.
  void fill(int draw);

  /// In the order of Call::inputs, and then the output.
  [[nodiscard]] void* address(std::size_t operand) const { return addresses_.at(operand); }
  [[nodiscard]] void* output() const { return address(call_.inputs.size()); }

  /// The whole extent of an operand.
  [[nodiscard]] std::span<std::byte> bytes(std::size_t operand) const;

  void run(const tilefly_plan& plan) const;

  /// A transform on other arrays, with this workspace.
  void run(const tilefly_plan& plan, const void* in, void* out) const;

  /// Fetches only the sampled outputs, and adds their differences from `scale` times the expected ones.
  void compare(const Expected& expected, long double scale, ErrorSum& sum) const;

 private:
  static constexpr std::size_t workspace_slot = most_problem_arrays;

  std::byte* room(std::size_t slot, std::int32_t memory, std::size_t bytes);
  void fill_device(std::span<std::byte> to, const RandomReals& reals);

  Call call_;
  std::array<void*, most_problem_arrays> addresses_{};
  tilefly_launch launch_{};
  std::map<std::pair<std::size_t, std::int32_t>, Memory> rooms_;
  std::map<std::pair<DType, bool>, Memory> random_blocks_;  ///< One period each, on the device.
};

}  // namespace tilefly::harness
