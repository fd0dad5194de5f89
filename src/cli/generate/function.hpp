// A generated function, and the texts that are written about it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/private/generate.hpp"

namespace tilefly::cli {

/// In the first line of each text, so that a file of the user's is never taken for an old one of ours.
inline constexpr std::string_view generated_mark = "Written by tilefly generate";

struct Function {
  std::string name;
  std::string problem;
  Generated generated{};
  bool writes_input = false;

  [[nodiscard]] bool in_place() const { return (generated.output.view.flags & TILEFLY_IN_PLACE) != 0; }

  /// The pointers that it takes, in order. In place there is one, which has the input's type.
  [[nodiscard]] std::vector<ParameterReport> parameters() const;
};

inline bool is_table(const ParameterReport& parameter) {
  return (parameter.view.flags & TILEFLY_POINTER_TABLE) != 0;
}

/// The C type of a value, or of each part of a complex one.
std::string_view real_type_in_c(const ParameterReport& parameter);

/// The comment that opens a C file.
std::string opening_comment(const Function& function);

/// Of its header, without the newline.
std::string include_line(const Function& function);

std::string header_text(const Function& function);
std::string source_text(const Function& function);

/// Throws unsupported for tables of pointers.
std::string runner_text(const Function& function);

std::string plan_text(const Function& function);
std::string html_text(const Function& function);

}  // namespace tilefly::cli
