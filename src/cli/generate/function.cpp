// The header and the source of a generated function.
#include "cli/generate/function.hpp"

#include <algorithm>
#include <span>

#include "base/format.hpp"
#include "base/text.hpp"

namespace tilefly::cli {
namespace {

enum class Language : std::uint8_t { c, cxx };

DType type_of(const ParameterReport& parameter) { return static_cast<DType>(parameter.view.dtype); }

/// C has none for narrow parts, so such an array is passed as those.
bool has_complex_type(const ParameterReport& parameter) {
  return is_complex(type_of(parameter)) && !is_narrow(type_of(parameter));
}

std::string value_type(const ParameterReport& parameter, Language language) {
  const std::string_view real = real_type_in_c(parameter);
  if (!has_complex_type(parameter)) return std::string(real);
  return language == Language::c ? format("{} _Complex", real) : format("std::complex<{}>", real);
}

std::string declaration(const Function& function, Language language) {
  const std::vector<ParameterReport> parameters = function.parameters();
  std::string text = format("tilefly_status {}(", function.name);
  for (const ParameterReport& parameter : parameters) {
    const bool is_written = &parameter == &parameters.back() || function.writes_input;
    text += format("{}{}*{} {}, ", is_written ? "" : "const ", value_type(parameter, language),
                   is_table(parameter) ? " const*" : "", parameter.name);
  }
  return text + "void* stream)";
}

std::string layout_line(const ParameterReport& parameter) {
  const tilefly_array& view = parameter.view;
  const std::string start = format(" *   {:<8} {}", parameter.name, name_of(type_of(parameter)));
  if (parameter.is_scalar) {
    return format("{}, one value{}; NULL stands for {}\n", start,
                  view.memory == TILEFLY_MEMORY_DEVICE ? " where the matrices are" : " on the host",
                  parameter.name == "alpha" ? 1 : 0);
  }
  const auto rank = static_cast<std::size_t>(view.rank);
  return format("{} {}, with strides {}{}\n", start, join(std::span(view.shape, rank), 'x'),
                join(std::span(view.stride, rank), ','), is_table(parameter) ? "; a table of pointers" : "");
}

std::string description(const Function& function) {
  std::string text =
      "/* Queues the work on `stream`, a cudaStream_t or NULL, if the arrays are on a GPU, and does it on "
      "the CPU\n"
      " * if they are on the host. Many threads may call it at once. Strides count elements.\n *\n";
  for (const ParameterReport& input : function.generated.inputs) text += layout_line(input);
  text += layout_line(function.generated.output);
  if (function.in_place()) text += " *\n * Both are at `data`.\n";
  if (function.writes_input) text += " *\n * The input may be overwritten.\n";
  return text + " */\n";
}

std::string byte_lines(std::string_view bytes) {
  constexpr std::size_t bytes_per_line = 25;
  std::string text;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    text += index % bytes_per_line == 0 ? "\n  " : "";
    text += std::to_string(static_cast<unsigned char>(bytes[index])) + ',';
  }
  return text;
}

}  // namespace

std::vector<ParameterReport> Function::parameters() const {
  std::vector<ParameterReport> all = generated.inputs;
  if (in_place()) {
    all.front().name = "data";
    all.front().extent = covering(all.front().extent, generated.output.extent);
  } else {
    all.push_back(generated.output);
  }
  return all;
}

std::string_view real_type_in_c(const ParameterReport& parameter) {
  const DType real = real_of(type_of(parameter));
  if (is_half(real)) return "uint16_t";
  if (is_narrow_integer(real)) return real == DType::i8 ? "int8_t" : "int16_t";
  return is_double(type_of(parameter)) ? "double" : "float";
}

std::string opening_comment(const Function& function) {
  // The problem's text has been parsed, so it holds no star that could end the comment.
  return format("/* {} {}, for the problem\n *   {}\n */\n", generated_mark, tilefly_version(),
                function.problem);
}

std::string include_line(const Function& function) { return format("#include \"{}.h\"", function.name); }

std::string header_text(const Function& function) {
  const bool has_complex = std::ranges::any_of(function.parameters(), has_complex_type);
  return format(R"({0}#ifndef TILEFLY_GENERATED_{1}
#define TILEFLY_GENERATED_{1}

#include <tilefly/tilefly.h>

{2}#ifdef __cplusplus
{3}extern "C" {4};
#else
{5};
#endif

#endif
)",
                opening_comment(function), function.name, description(function),
                has_complex ? "extern \"C++\" {\n#include <complex>\n}\n" : "",
                declaration(function, Language::cxx), declaration(function, Language::c));
}

std::string source_text(const Function& function) {
  const std::vector<ParameterReport> parameters = function.parameters();
  const std::string inputs =
      join(std::span(parameters).first(function.generated.inputs.size()), ", ", &ParameterReport::name);
  return format(R"({0}{1}

static const unsigned char tilefly_bundle[] = {{{2}
}};

{3} {{
  const void* const inputs[] = {{{4}}};
  void* const outputs[] = {{(void*){5}}};
  return tilefly_run_generated(tilefly_bundle, sizeof tilefly_bundle, inputs, outputs, stream);
}}
)",
                opening_comment(function), include_line(function), byte_lines(function.generated.bundle),
                declaration(function, Language::c), inputs, parameters.back().name);
}

}  // namespace tilefly::cli
