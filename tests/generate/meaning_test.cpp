// A bundle's text stands for arrays that its caller has compiled in. The other tests lay theirs out by the
// parser, so they would follow a changed default. Lines may be added to format-1.problems, but never changed.
#include <gtest/gtest.h>

#include <fstream>

#include "api/generated/call.hpp"
#include "base/format.hpp"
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
  add("inverse", call.inverse ? 1 : 0);
  add("axes", call.axes);
  add("norm", call.norm);
  add("scale", call.scale.value_or(0));
  add("mode", call.mode);
  add("hop", static_cast<double>(call.hop));
  add("length", static_cast<double>(call.length));
  add("padding", static_cast<double>(call.padding));
  add("spectrum", call.spectrum);
  add("accuracy", call.options.accuracy);
  for (std::size_t axis = 0; axis < call.kinds.size(); ++axis) add(format("kind{}", axis), call.kinds[axis]);
  for (std::size_t index = 1; index < call.window.size(); ++index) add("window", call.window[index]);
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
