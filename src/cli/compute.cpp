#include "cli/compute.hpp"

#include <algorithm>

#include "cli/harness/library.hpp"
#include "problem/text_words.hpp"

namespace tilefly::cli {

Option backend_option(std::string& backend) {
  return {"--backend",
          &backend,
          "Where to compute (default: TILEFLY_BACKEND, else auto: a GPU for large jobs)",
          {"auto", "cpu", "gpu"}};
}

Sizes read_axis_list(const std::string& text, std::int64_t rank) {
  const Word word{.name = "--axes", .text = text};
  Sizes axes = word.integers(',', -rank, rank - 1);
  for (std::int64_t& axis : axes) axis = (axis + rank) % rank;
  if (std::ranges::any_of(axes, [&](std::int64_t axis) { return std::ranges::count(axes, axis) > 1; })) {
    word.refuse("each axis once");
  }
  return axes;
}

void compute(Call call, const std::string& backend) {
  if (!backend.empty()) call.options.backend = read_backend({.name = "--backend", .text = backend});
  // The one-call form, because the automatic back end takes a plan as a sign of many runs.
  harness::check(harness::call_publicly(call));
}

}  // namespace tilefly::cli
