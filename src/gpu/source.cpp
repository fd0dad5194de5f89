#include "gpu/source.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"

namespace tilefly::gpu {
namespace {

std::string_view path_of(const EmbeddedSource& source) { return source.path; }
std::string_view text_of(const EmbeddedSource& source) { return {source.text, source.size}; }

/// A file that is not embedded is passed over: either an #if hides it, or the compiler will say so.
void add_headers(std::string_view text, std::vector<EmbeddedSource>& headers) {
  constexpr std::string_view opening = "#include \"";
  for (std::size_t at = text.find(opening); at != std::string_view::npos; at = text.find(opening, at)) {
    at += opening.size();
    const std::string_view path = text.substr(at, text.find('"', at) - at);
    const std::span<const EmbeddedSource> embedded = embedded_sources();
    const auto header = std::ranges::find(embedded, path, path_of);
    if (header == embedded.end() || std::ranges::count(headers, path, path_of) != 0) continue;
    headers.push_back(*header);
    add_headers(text_of(*header), headers);
  }
}

}  // namespace

Source make_source(std::string text, int architecture) {
  Source source{.text = std::move(text), .headers = {}, .options = {}, .architecture = architecture};
  add_headers(source.text, source.headers);
  // The code is for this very GPU, so on Hopper it may use the instructions that only sm_90a has.
  source.options = {"--std=c++20", "--device-as-default-execution-space",
                    format("{}sm_{}{}", architecture_option, architecture, architecture == 90 ? "a" : "")};
  return source;
}

std::string checksum_of(const Source& source) {
  std::string parts = checksum(source.text);
  for (const EmbeddedSource& header : source.headers) parts += checksum(text_of(header));
  for (const std::string& option : source.options) parts += checksum(option);
  return checksum(parts);
}

}  // namespace tilefly::gpu
