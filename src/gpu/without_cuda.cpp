// This folder in a build without CUDA. No Device can be opened, so most of it can never be reached.
#include "base/error.hpp"
#include "gpu/call.hpp"
#include "gpu/caller.hpp"
#include "gpu/captured_graph.hpp"
#include "gpu/cublas.hpp"
#include "gpu/cufft.hpp"
#include "gpu/device.hpp"
#include "gpu/kept_workspace.hpp"
#include "gpu/kernel.hpp"
#include "gpu/libraries.hpp"
#include "gpu/memory.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/reference_gpus.hpp"
#include "gpu/timer.hpp"

// NOLINTBEGIN(readability-convert-member-functions-to-static, performance-*): the headers fix the signatures.
namespace tilefly::gpu {
namespace {

constexpr const char* reason = "Tilefly was built without CUDA";

[[noreturn]] void refuse() { fail(Status::no_gpu, "no GPU: {}", reason); }

}  // namespace

std::optional<std::string> why_no_gpu() { return reason; }
bool driver_is_loaded() { return false; }
bool is_started() { return false; }
bool is_forked() { return false; }
int device_count() { return 0; }
const Device& open_device(int) { refuse(); }
const Device& current_device() { refuse(); }
int most_cluster_blocks(const Device& device) { return profile_of(device.properties()).cluster_blocks; }
std::uint64_t Device::generation() const { refuse(); }
DeviceScope::DeviceScope(const Device&) { refuse(); }
DeviceScope::~DeviceScope() = default;

CallState* current_call() { return nullptr; }
JoinedCall::JoinedCall(CallState* call) : outer_(call) {}
JoinedCall::~JoinedCall() = default;
std::size_t free_bytes() { refuse(); }

void require_gpu() { refuse(); }
bool is_default_stream(Stream stream) { return stream == nullptr; }
bool may_be_captured(Stream) { return false; }
const Device* device_of_stream(Stream) { refuse(); }
const Device& open_device(std::optional<int>, Stream, int) { refuse(); }
void check_generation(const Device&, std::uint64_t, const char*) { refuse(); }
RunScope::RunScope(const Device& device, std::uint64_t generation, Stream stream, const char*)
    : device_(&device), generation_(generation), stream_(stream) {
  refuse();
}
RunScope::~RunScope() = default;
void check_context_of(Stream, const Device&, std::uint64_t, const char*) { refuse(); }
bool awaits_memory(const void*) { return false; }
ArraysOnStream::ArraysOnStream(Stream) {}
ArraysOnStream::~ArraysOnStream() = default;
bool can_use_host_memory() { refuse(); }
bool has_only_ordinary_memory() { return true; }
bool is_in_pinned_memory(const void*) { return false; }
void wait_for_caller(Stream) {}

std::uint64_t capture_id(Stream) { refuse(); }
CapturedGraph::CapturedGraph(Stream) { refuse(); }
bool CapturedGraph::has_ended() { refuse(); }

void synchronize(Stream) { refuse(); }
bool is_capturing(Stream) { refuse(); }
OwnedStream create_stream(const Device&) { refuse(); }

Event::Event(const Device&) { refuse(); }
void Event::record(Stream) { refuse(); }
void Event::wait() const { refuse(); }

Timer::Timer(const Device&) { refuse(); }
void Timer::start(Stream) { refuse(); }
void Timer::stop(Stream) { refuse(); }
double Timer::seconds() const { refuse(); }

std::optional<int> device_of(const void*) { return std::nullopt; }
bool is_pinned(const void*, std::size_t) { refuse(); }
Buffer allocate(const Device&, std::size_t) { refuse(); }
Buffer allocate_pinned(const Device&, std::size_t) { refuse(); }
Buffer upload_table(const Device&, std::span<const std::byte>) { refuse(); }
PooledMemory::PooledMemory(const Device&, std::size_t, Stream stream) : stream_(stream) { refuse(); }
PooledMemory::~PooledMemory() = default;
bool empty_pools() { return false; }
void copy_bytes(void*, const void*, std::size_t, Stream) { refuse(); }
std::shared_ptr<KeptWorkspace> KeptWorkspace::of(const Device&, std::size_t, std::size_t) { refuse(); }
void KeptWorkspace::queue_on(Stream, const std::function<void(std::byte*)>&) { refuse(); }
void fill_bytes(void*, unsigned char, std::size_t, Stream) { refuse(); }

int Kernel::resident_blocks() const { refuse(); }
void Kernel::launch_bytes(std::int64_t, std::span<const std::byte>, Stream, bool) const { refuse(); }
Kernel built_in_kernel(const Device&, std::string_view, std::string_view, BlockShape) { refuse(); }
Kernel compiled_kernel(const Device&, const KernelInstance&, BlockShape) { refuse(); }
OrderedCode compile_order(const PrecompiledKernels::Order&, int, bool) { refuse(); }
void forget_loaded_kernels() {}

Cublas::Cublas(const Device&, CublasMath) { refuse(); }
void Cublas::multiply(const CublasCall&, std::span<std::byte>, Stream) const { refuse(); }

CufftPlan::CufftPlan(const Device&, CufftShape) { refuse(); }
void CufftPlan::run(const void*, void*, bool, std::byte*, Stream) const { refuse(); }

SharedLibrary open_library(Library) { throw Error(Status::unsupported, reason); }
std::vector<LibraryReport> report_libraries() { return {}; }
std::optional<std::string> toolkit_version() { return std::nullopt; }
std::optional<std::string> driver_version() { return std::nullopt; }

}  // namespace tilefly::gpu
// NOLINTEND(readability-convert-member-functions-to-static, performance-*)
