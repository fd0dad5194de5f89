// What measuring has found, in this process and in the cache folder. docs/wisdom.md gives the format.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "planner/solver.hpp"

namespace tilefly {

/// About 20000 lines. Beyond it, the oldest are dropped.
inline constexpr std::size_t max_wisdom_bytes = std::size_t{4} << 20;

struct Method {
  std::string solver;
  std::string variant;
};

/// Problems are canonical. The method may be one that no solver offers any more.
std::optional<Method> recall(const Problem& problem, const Target& target);
void remember(const Problem& problem, const Target& target, const Method& method);

std::string export_wisdom();

/// Throws invalid if the text has lines, and none can be used.
void import_wisdom(std::string_view text);

/// In this process only.
void forget_wisdom();

/// The file in the cache folder, which may not exist.
std::optional<std::string> wisdom_path();

}  // namespace tilefly
