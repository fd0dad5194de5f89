#include "gpu/precompiled_kernels.hpp"

#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "gpu/compiler.hpp"
#include "gpu/module.hpp"

namespace tilefly::gpu {
namespace {

/// The compiler's options are left out: they were chosen when the kernels were generated.
std::string key_of(const std::string& text, const Device& device) {
  Source source = make_source(text, device.properties().architecture);
  source.options.clear();
  return checksum_of(source);
}

/// Each header stands in place of its first #include.
std::string with_headers(const std::string& text, const Source& source, std::vector<EmbeddedSource>& unseen) {
  std::string whole;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    line += '\n';
    const auto is_named = [&](const EmbeddedSource& header) { return include_line(header.path) == line; };
    const auto header = std::ranges::find_if(source.headers, is_named);
    if (header == source.headers.end()) {
      if (line != "#pragma once\n") whole += line;
    } else if (std::erase_if(unseen, is_named) > 0) {
      whole += format("// ---- {}\n{}", header->path, with_headers(header->text, source, unseen));
    }
  }
  return whole;
}

}  // namespace

LoadedKernel take_precompiled(const Device& device, const std::string& text, std::string_view name) {
  PrecompiledKernels& precompiled = *device.precompiled();
  const std::string key = key_of(text, device);
  if (device.is_offline()) {
    const std::scoped_lock lock(precompiled.orders_mutex);
    precompiled.orders[key] = {.name = std::string(name), .text = text};
    return std::make_shared<const Kernel::Loaded>(nullptr, nullptr, std::string(name), &device);
  }
  const auto cubin = precompiled.cubins.find(key);
  if (cubin == precompiled.cubins.end()) {
    fail(Status::unsupported, "the kernel {} was not compiled ahead of time in its present form", name);
  }
  // A driver that is older than the cubin's toolkit refuses it every time. Only a second failure counts as
  // that, since the fall-back plan stays for good and a transient fault must not cause it.
  for (bool has_failed = false;; has_failed = true) {
    try {
      return load_cubin(*precompiled.device, cubin->second, name);
    } catch (const Error& error) {
      if (error.status() != Status::device_error) throw;
      if (has_failed) throw Error(Status::unsupported, error.what());
    }
  }
}

OrderedCode compile_order(const PrecompiledKernels::Order& order, int architecture, bool with_ptx) {
  const Source source = make_source(order.text, architecture);
  std::vector<EmbeddedSource> unseen = source.headers;
  return {.source = with_headers(source.text, source, unseen),
          .cubin = machine_code(source),
          .ptx = with_ptx ? portable_code(source) : ""};
}

}  // namespace tilefly::gpu
