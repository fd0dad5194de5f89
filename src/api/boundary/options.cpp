#include "api/boundary/options.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <span>

#include "base/error.hpp"
#include "gpu/caller.hpp"

namespace tilefly::api {
namespace {

/// No release will come near it, so a larger size was never set.
constexpr std::size_t max_struct_bytes = 4096;

/// The fields that the caller has, and zeros for the rest. Those before `narrow_end` may be 32 bits wide.
template <class Struct>
Struct known_fields(const Struct* given, const char* name, std::size_t narrow_end) {
  Struct known{};
  if (given == nullptr) return known;
  const std::size_t size = given->size == 0 ? sizeof known : given->size;
  const std::size_t field_bytes = size < narrow_end ? sizeof(std::int32_t) : sizeof(void*);
  if (size < sizeof given->size || size > max_struct_bytes ||
      (size < sizeof known && size % field_bytes != 0)) {
    fail(Status::invalid, "{0}.size is {1}; set it to sizeof(tilefly_{0})", name, size);
  }
  const std::span bytes(reinterpret_cast<const unsigned char*>(given), size);
  const std::size_t known_bytes = std::min(size, sizeof known);
  if (std::ranges::any_of(bytes.subspan(known_bytes), [](unsigned char byte) { return byte != 0; })) {
    fail(Status::unsupported, "{} sets a field that Tilefly {} does not have; update the library", name,
         tilefly_version());
  }
  std::memcpy(&known, given, known_bytes);
  return known;
}

template <class Enum>
Enum choice(std::int32_t value, const char* field, const char* prefix, Enum last, Enum (*by_default)()) {
  if (value < 0 || value > static_cast<std::int32_t>(last)) {
    fail(Status::invalid, "options.{} is {}; use 0 or a {}_* value", field, value, prefix);
  }
  return value == 0 ? by_default() : static_cast<Enum>(value);
}

Effort default_effort() { return Effort::estimate; }

}  // namespace

const gpu::Device& Options::open_device() const { return gpu::open_device(device, stream, turn); }

Options read_options(const tilefly_options* options) {
  const tilefly_options given = known_fields(options, "options", offsetof(tilefly_options, max_device_bytes));
  if (given.reserved != 0) fail(Status::unsupported, "options.reserved is {}; leave it 0", given.reserved);
  if (given.threads < 0) fail(Status::invalid, "options.threads is {}; use 0 or a count", given.threads);
  if (given.device < 0) {
    fail(Status::invalid, "options.device is {}; use 0 or TILEFLY_DEVICE(ordinal)", given.device);
  }
  return {
      .backend = choice(given.backend, "backend", "TILEFLY_BACKEND", Backend::gpu, default_backend),
      .effort = choice(given.effort, "effort", "TILEFLY_EFFORT", Effort::measure, default_effort),
      .accuracy = choice(given.accuracy, "accuracy", "TILEFLY_ACCURACY", Accuracy::fast, default_accuracy),
      .threads = given.threads == 0 ? default_threads() : std::min(given.threads, most_threads),
      .device = given.device == 0 ? std::nullopt : std::optional(given.device - 1),
      .max_device_bytes =
          given.max_device_bytes == 0 ? std::numeric_limits<std::size_t>::max() : given.max_device_bytes,
      .solver = given.solver == nullptr ? "" : given.solver,
      .stream = given.stream,
  };
}

Options planning_options(const tilefly_options* given) {
  const Options options = read_options(given);
  if (options.stream != nullptr) {
    fail(Status::invalid, "options.stream is set, but a plan has no stream; pass it to tilefly_run instead");
  }
  return options;
}

tilefly_launch read_launch(const tilefly_launch* launch) { return known_fields(launch, "launch", 0); }

}  // namespace tilefly::api
