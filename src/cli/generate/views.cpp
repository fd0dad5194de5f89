// A generated function's plans, for people to read.
#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/generate/function.hpp"

namespace tilefly::cli {
namespace {

std::string title_of(const CodeReport& code) {
  return format("sm_{}, planned for: {}", code.architecture, code.gpu);
}

std::string title_of(const KernelReport& kernel, std::size_t index) {
  return format("Kernel {}: {}, {} bytes", index, kernel.name, kernel.cubin.size());
}

}  // namespace

std::string plan_text(const Function& function) {
  std::string text =
      format("{} {}\n{}: {}\n", generated_mark, tilefly_version(), function.name, function.problem);
  for (const CodeReport& code : function.generated.code) {
    text += format("\n{}\n{}", title_of(code), code.plan);
    for (std::size_t index = 0; index < code.kernels.size(); ++index)
      text += title_of(code.kernels[index], index) + "\n";
  }
  return text;
}

std::string html_text(const Function& function) {
  std::string html = format(R"(<!DOCTYPE html><!-- {0} -->
<html lang="en">
<meta charset="utf-8">
<title>{1}</title>
<style>
body {{ font-family: sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em; }}
pre {{ background: #f4f4f4; padding: 1em; overflow-x: auto; }}
</style>
<h1>{1}</h1>
<p><code>{2}</code></p>
<h2>Header</h2>
<pre>{3}</pre>
)",
                            generated_mark, escaped_for_html(function.name),
                            escaped_for_html(function.problem), escaped_for_html(header_text(function)));
  for (const CodeReport& code : function.generated.code) {
    html +=
        format("<h2>{}</h2>\n<pre>{}</pre>\n", escaped_for_html(title_of(code)), escaped_for_html(code.plan));
    for (std::size_t index = 0; index < code.kernels.size(); ++index) {
      html += format("<details><summary>{}</summary><pre>{}</pre></details>\n",
                     escaped_for_html(title_of(code.kernels[index], index)),
                     escaped_for_html(code.kernels[index].instance));
    }
  }
  return html + "</html>\n";
}

}  // namespace tilefly::cli
