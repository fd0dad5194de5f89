// A bundle's text stands for arrays that its caller has compiled in. The other tests lay theirs out by the
// parser, so they would follow a changed default. Lines may be added to format-1.problems, but never changed.
#include <gtest/gtest.h>

#include <fstream>

#include "api/generated/call.hpp"
#include "base/format.hpp"
#include "cli/harness/data.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

std::string meaning_of(const tilefly_array& array) {
  std::string text = format("[dtype {} memory {} flags {}", array.dtype, array.memory, array.flags);
  for (int axis = 0; axis < array.rank; ++axis)
    text += format(" {}:{}", array.shape[axis], array.stride[axis]);
  return text + "]";
}

/// In the numbers of tilefly.h, without those that are 0.
std::string meaning_of(const Call& call) {
  std::string text = " ";
  for (const tilefly_array& input : call.inputs) text += " " + meaning_of(input);
  text += " -> " + meaning_of(call.output);
  const auto add = [&](std::string_view name, double value) {
    if (value != 0) text += format(" {} {:.6g}", name, value);
  };
  const auto& transform = call.as<TransformParameters>();
  const auto& convolution = call.as<ConvolutionParameters>();
  const auto& short_time = call.as<ShortTimeParameters>();
  add("inverse", transform.inverse || convolution.correlates || short_time.inverse ? 1 : 0);
  add("axes", transform.axes | convolution.axes);
  add("norm", transform.norm);
  add("scale", harness::given_scale(call).value_or(0));
  add("mode", convolution.mode);
  add("hop", static_cast<double>(short_time.hop));
  add("length", static_cast<double>(short_time.length));
  add("padding", static_cast<double>(short_time.padding));
  add("spectrum", short_time.spectrum);
  add("accuracy", call.options.accuracy);
  const auto kinds = transform.kinds.value_or(TransformParameters::Kinds{});
  for (std::size_t axis = 0; axis < kinds.size(); ++axis) add(format("kind{}", axis), kinds[axis]);
  const auto lengths = transform.lengths.value_or(TransformParameters::Lengths{});
  for (std::size_t axis = 0; axis < lengths.size(); ++axis)
    add(format("length{}", axis), static_cast<double>(lengths[axis]));
  for (std::size_t index = 1; index < short_time.window.size(); ++index)
    add("window", short_time.window[index]);
  return text;
}

TEST(StoredProblems, KeepTheirMeaning) {
  std::ifstream lines(variable("test_source_dir") + "/tests/generate/format-1.problems");
  int count = 0;
  for (std::string problem, meaning; std::getline(lines, problem) && std::getline(lines, meaning); ++count)
    EXPECT_EQ(meaning_of(api::GeneratedCall(problem).call()), meaning) << problem;
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace tilefly::test
