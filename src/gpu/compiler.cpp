#include "gpu/compiler.hpp"

#include <cuda.h>
#include <nvrtc.h>

#include <memory>

#include "base/error.hpp"
#include "gpu/kernel_cache.hpp"
#include "gpu/libraries.hpp"

namespace tilefly::gpu {
namespace {

/// NVRTC opens its built-ins by name when it first compiles, so it misses them in a folder that is off the
/// loader's path, unless they are open already.
SharedLibrary open_with_built_ins() {
  const SharedLibrary library = open_library(Library::nvrtc);
  int major = 0;
  int minor = 0;
  TILEFLY_FUNCTION(library, nvrtcVersion)(&major, &minor);
  const std::string path = library.path();
  SharedLibrary::try_open(
      format("{}libnvrtc-builtins.so.{}.{}", path.substr(0, path.rfind('/') + 1), major, minor));
  return library;
}

struct Nvrtc {
  SharedLibrary library = open_with_built_ins();
  decltype(&nvrtcCreateProgram) create = TILEFLY_FUNCTION(library, nvrtcCreateProgram);
  decltype(&nvrtcDestroyProgram) destroy = TILEFLY_FUNCTION(library, nvrtcDestroyProgram);
  decltype(&nvrtcCompileProgram) compile = TILEFLY_FUNCTION(library, nvrtcCompileProgram);
  decltype(&nvrtcGetProgramLogSize) log_size = TILEFLY_FUNCTION(library, nvrtcGetProgramLogSize);
  decltype(&nvrtcGetProgramLog) log = TILEFLY_FUNCTION(library, nvrtcGetProgramLog);
  decltype(&nvrtcGetCUBINSize) cubin_size = TILEFLY_FUNCTION(library, nvrtcGetCUBINSize);
  decltype(&nvrtcGetCUBIN) cubin = TILEFLY_FUNCTION(library, nvrtcGetCUBIN);
  decltype(&nvrtcGetErrorString) error_text = TILEFLY_FUNCTION(library, nvrtcGetErrorString);
};

const Nvrtc& nvrtc() {
  static const Nvrtc functions;
  return functions;
}

Status status_of(nvrtcResult result) {
  switch (result) {
    case NVRTC_ERROR_OUT_OF_MEMORY: return Status::no_memory;
    // The toolkit is older than the GPU, or is only partly installed.
    case NVRTC_ERROR_INVALID_OPTION:
    case NVRTC_ERROR_BUILTIN_OPERATION_FAILURE: return Status::unsupported;
    default: return Status::internal;
  }
}

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) fail(status_of(result), "NVRTC failed: {}", nvrtc().error_text(result));
}

using Program = std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, void (*)(nvrtcProgram)>;

Program create_program(const Source& source) {
  std::vector<const char*> texts;
  std::vector<const char*> paths;
  for (const EmbeddedSource& header : source.headers) {
    texts.push_back(header.text);
    paths.push_back(header.path);
  }
  nvrtcProgram program = nullptr;
  check(nvrtc().create(&program, source.text.c_str(), "kernel.cu", static_cast<int>(texts.size()),
                       texts.data(), paths.data()));
  return {program, [](nvrtcProgram owned) { nvrtc().destroy(&owned); }};
}

std::string read(const Program& program, decltype(Nvrtc::log_size) get_size, decltype(Nvrtc::log) get) {
  std::size_t size = 0;
  check(get_size(program.get(), &size));
  std::string bytes(size, '\0');
  check(get(program.get(), bytes.data()));
  return bytes;
}

std::string compile(const Source& source) {
  const Program program = create_program(source);
  std::vector<const char*> options;
  options.reserve(source.options.size());
  for (const std::string& option : source.options) options.push_back(option.c_str());
  const nvrtcResult result = nvrtc().compile(program.get(), static_cast<int>(options.size()), options.data());
  if (result != NVRTC_SUCCESS) {
    fail(status_of(result), "NVRTC cannot compile a kernel ({}): {}", nvrtc().error_text(result),
         read(program, nvrtc().log_size, nvrtc().log).c_str());
  }
  return read(program, nvrtc().cubin_size, nvrtc().cubin);
}

}  // namespace

std::string machine_code(const Source& source) {
  const std::string key = format("{}-{}", checksum_of(source), CUDA_VERSION);
  if (std::optional<std::string> cached = find_cached_kernel(key)) return *std::move(cached);
  std::string cubin = compile(source);
  store_cached_kernel(key, cubin);
  return cubin;
}

}  // namespace tilefly::gpu
